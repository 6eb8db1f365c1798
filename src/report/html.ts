import { createHash } from 'node:crypto';
import { auditDetail } from '../browse/audit-detail.ts';
import type { Report } from '../browse/schema/report.ts';
import type { SealedAudit } from './audit-view.ts';
import { contentPolicy, viewerFile, viewerPage } from './viewer-files.ts';

/** The viewer and its answers in one file, which asks nothing of any server. */
export function htmlReport(contents: Omit<Report, 'madeAt'>): string {
  const report: Report = { ...contents, madeAt: new Date().toISOString() };
  // Without a "<", no text can end its element or open a comment.
  const data = JSON.stringify(report).replaceAll('<', '\\u003c');
  // In a script these stand only in strings and patterns, where the escape means the same.
  const script = asParsed(viewerFile('viewer.js')).replace(/<(?=\/script|!--)/gi, '\\x3c');
  const style = asParsed(viewerFile('viewer.css'));
  const policy = contentPolicy({ script: hashOf(script), style: hashOf(style), connect: "'none'" });
  return viewerPage(
    `<meta http-equiv="Content-Security-Policy" content="${policy}">\n<style>${style}</style>`,
    `<script type="application/json" id="report">${data}</script>\n<script>${script}</script>`,
  );
}

export function auditHtml(audit: SealedAudit): string {
  const home = `/audits/${audit.id}`;
  return htmlReport({ home, notes: [], answers: { [`/viewer${home}`]: auditDetail(audit) } });
}

/** A browser hashes an element's text after it has changed the line endings. */
function asParsed(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
