import { basename } from 'node:path';
import type { FidelityReport } from '../audits/fidelity/result.ts';
import type { SealedAudit } from '../report/audit-view.ts';
import { fairnessDetail } from './fairness-detail.ts';
import { comparedColumns, correlationsOf } from './fidelity-detail.ts';
import type { AuditDetail } from './schema/audits.ts';

const MOST_FINDINGS = 200;

export function auditDetail(audit: SealedAudit): AuditDetail {
  const { id, kind, startedAt, verdict, inputs, view } = audit;
  const report = kind === 'fidelity' ? (audit.result as unknown as FidelityReport) : undefined;
  // The view has only the first few findings of each kind.
  const findings: AuditDetail['findings'] = report
    ? report.findings.map(({ kind, message }) => ({
        name: kind.replace('-', ' '),
        status: 'fail',
        message: quoted(message),
      }))
    : (['fail', 'inconclusive', 'skipped'] as const).flatMap((status) =>
        view.items.flatMap(({ name, outcome, message }) => (outcome === status ? { name, status, message } : [])),
      );
  // The inputs are listed further down, with their whole paths.
  const title = inputs.reduce((text, { name }) => text.replace(name, () => basename(name)), view.title);
  return {
    ...{ id, title, startedAt, verdict, inputs },
    findings: findings.slice(0, MOST_FINDINGS),
    findingCount: findings.length,
    facts: (view.facts ?? []).map(quoted),
    caveat: view.caveat ?? null,
    fairness: report ? null : fairnessDetail(audit),
    fidelity: report
      ? { columns: comparedColumns(report, audit.distributions ?? {}), correlations: correlationsOf(report) }
      : null,
  };
}

/** The terminal puts a column's name in backticks. */
function quoted(text: string): string {
  return text.replace(/`([^`]*)`/g, '“$1”');
}
