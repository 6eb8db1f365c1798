import type { Distribution } from '../audits/fidelity/distribution.ts';
import type { Audit } from '../core/audit.ts';
import { clip, plural } from '../core/text.ts';
import { junitDocument, type TestCase } from './junit.ts';
import { markdownBlocks, markdownTable, plain, SIGN } from './markdown.ts';
import { badge, colour, firstLines } from './style.ts';

/** What an audit says, in no format yet. All of it is plain text, which each format escapes. */
export interface AuditView {
  title: string;
  /** Lines under the title. */
  facts?: string[];
  /** Each is a test in JUnit. The other formats list those that did not pass. */
  items: AuditItem[];
  tables: { title: string; head: string[]; rows: string[][] }[];
  caveat?: string;
}

/** An audit is sealed with its view, so that it is shown later in the words that were read at the time. */
export interface SealedAudit extends Audit {
  view: AuditView;
  /** Of a fidelity audit, by column: what the viewer draws. */
  distributions?: Record<string, Distribution>;
}

export interface AuditItem {
  name: string;
  outcome: 'pass' | 'fail' | 'inconclusive' | 'skipped';
  message: string;
}

const MAX_ITEMS = 20;
const MAX_ROWS = 40;
const ELEMENT = { fail: 'failure', inconclusive: 'error', skipped: 'skipped' } as const;

export function sealedAuditText(audit: SealedAudit): string[] {
  const inputs = audit.inputs.map(
    ({ role, name, rows, fingerprint }) => `${role}: ${clip(name)}, ${plural(rows, 'row')}, fingerprint ${fingerprint}`,
  );
  const facts = [`Audited at ${audit.startedAt}.`, ...inputs, ...(audit.view.facts ?? [])];
  return auditText(audit, { ...audit.view, facts });
}

export function auditText(audit: Audit, view: AuditView): string[] {
  const items = notPassed(view).map(
    ({ name, outcome, message }) => `${badge(outcome)} ${colour.bold(clip(name, 80))}: ${clip(message, 400)}`,
  );
  const tables = view.tables
    .filter(({ rows }) => rows.length > 0)
    .map(({ title, head, rows }) => [
      colour.bold(clip(title)),
      ...firstLines(aligned([head, ...rows]), MAX_ROWS + 1, '  '),
    ]);
  return [
    [colour.bold(clip(view.title)), ...(view.facts ?? []).map((fact) => clip(fact, 400))],
    ...tables,
    firstLines(items, MAX_ITEMS, ''),
    [`${badge(audit.verdict)} Sealed as audit ${audit.id}.`, ...(view.caveat ? [colour.dim(view.caveat)] : [])],
  ]
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : ['', ...block]));
}

/** One test for the verdict, so that the file never reads better than it, and one for each item. */
export function auditJunit(audit: Audit, view: AuditView): string {
  const message = `${audit.verdict}: ${notPassed(view)[0]?.message ?? view.title}`;
  const tests = [{ name: 'verdict', outcome: audit.verdict, message }, ...view.items].map(
    ({ name, outcome, message }): TestCase => ({
      name,
      group: audit.kind,
      seconds: 0,
      ...(outcome !== 'pass' && { problem: { element: ELEMENT[outcome], message, details: message } }),
    }),
  );
  return junitDocument(view.title, { audit: audit.id, ...(view.caveat && { caveat: view.caveat }) }, tests, audit);
}

export function auditMarkdown(audit: Audit, view: AuditView): string {
  const items = notPassed(view).map(
    ({ name, outcome, message }) => `- ${outcome}, **${plain(name)}:** ${plain(message, 400)}`,
  );
  const cells = (row: string[]): string[] => row.map((cell) => plain(cell));
  return markdownBlocks([
    [`## ${SIGN[audit.verdict]} ${plain(view.title, 120)}: ${audit.verdict}`],
    firstLines(items, MAX_ITEMS, '- '),
    ...(view.facts ?? []).map((fact) => [plain(fact, 400)]),
    ...view.tables.map(({ title, head, rows }) =>
      rows.length === 0 ? [] : [`### ${plain(title, 120)}`, '', ...markdownTable(cells(head), rows.map(cells))],
    ),
    [`Sealed as audit \`${audit.id}\`.`],
    audit.inputs.map(
      ({ role, name, rows, fingerprint }) => `- ${role}: ${plain(name)}, ${plural(rows, 'row')}, \`${fingerprint}\``,
    ),
    view.caveat ? [plain(view.caveat, 1000)] : [],
  ]);
}

/** Failures first. */
function notPassed({ items }: AuditView): AuditItem[] {
  return ['fail', 'inconclusive', 'skipped'].flatMap((wanted) => items.filter(({ outcome }) => outcome === wanted));
}

function aligned(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => clip(cell, 60)));
  const shown = cells.slice(0, MAX_ROWS + 1);
  const widths = (cells[0] ?? []).map((_, at) => Math.max(...shown.map((row) => row[at]?.length ?? 0)));
  return cells.map((row) => `  ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')}`.trimEnd());
}
