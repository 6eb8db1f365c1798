import type { Audit } from '../core/audit.ts';
import { writeWhole } from '../core/files.ts';
import { newId } from '../core/hash.ts';
import type { JsonObject } from '../core/json.ts';
import { type AuditView, auditJunit, auditMarkdown, auditText, type SealedAudit } from '../report/audit-view.ts';
import { storeLocation } from '../store/location.ts';
import { auditPayload } from '../store/payloads.ts';
import { type CommonOptions, EXIT_FOR_VERDICT, type Output } from './output.ts';
import { reportFiles } from './report-files.ts';
import { withStore } from './with-store.ts';

export interface AuditOptions extends CommonOptions {
  report?: string[];
}

export interface Audited extends Pick<SealedAudit, 'inputs' | 'verdict' | 'distributions'> {
  /** Both must be JSON. `result` is the command's document, which gains `audit` (the id) and `inputs`. */
  settings: object;
  result: object;
  view: AuditView;
}

/** Checks where the results will go, does the work, seals it, writes the reports, prints, and gives the exit code. */
export async function runAudit(
  output: Output,
  kind: Audit['kind'],
  options: AuditOptions,
  work: () => Promise<Audited>,
): Promise<number> {
  const reports = reportFiles(options.report);
  const location = storeLocation(options.store);
  const startedAt = new Date().toISOString();
  const { inputs, settings, verdict, result, view, distributions } = await work();
  const id = newId();
  const document = { audit: id, ...result, inputs };
  const audit: SealedAudit = {
    id,
    kind,
    startedAt,
    inputs,
    settings: settings as JsonObject,
    verdict,
    result: document,
    view,
    ...(distributions && { distributions }),
  };
  await withStore(location, 'write', (store) => store.append(auditPayload(audit)));

  const formats = {
    json: () => `${JSON.stringify(document, null, 2)}\n`,
    junit: auditJunit,
    markdown: auditMarkdown,
    html: async () => (await import('../report/html.ts')).auditHtml(audit),
  };
  for (const { format, path } of reports) writeWhole(path, await formats[format](audit, view));
  output.result(document, () => auditText(audit, view));
  return EXIT_FOR_VERDICT[verdict];
}
