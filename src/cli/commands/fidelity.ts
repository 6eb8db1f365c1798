import { auditFidelity } from '../../audits/fidelity/audit.ts';
import type { Tables } from '../../audits/fidelity/fields.ts';
import type { IdentityOptions } from '../../audits/fidelity/identity.ts';
import { fidelityView } from '../../report/fidelity-view.ts';
import { fingerprintTable } from '../../tables/fingerprint.ts';
import type { Table } from '../../tables/table.ts';
import { type Audited, type AuditOptions, runAudit } from '../audit-output.ts';
import type { Output } from '../output.ts';
import { openTable, type TableFlags } from '../table-flags.ts';

export type FidelityFlags = AuditOptions & TableFlags & IdentityOptions;

export default function fidelityCommand(
  output: Output,
  real: string,
  synthetic: string,
  options: FidelityFlags & { holdout?: string },
): Promise<number> {
  return runAudit(output, 'fidelity', options, async () => {
    const tables: Tables = { real: await openTable(real, options), synthetic: await openTable(synthetic, options) };
    if (options.holdout !== undefined) tables.holdout = await openTable(options.holdout, options);
    return auditedFidelity(tables, options);
  });
}

export function auditedFidelity(tables: Tables, { id = [], keep = [] }: IdentityOptions): Audited {
  const { report, distributions, drawn } = auditFidelity(tables, { id, keep });
  return {
    inputs: Object.entries<Table>({ ...tables }).map(([role, table]) => ({
      role,
      name: table.name,
      rows: table.rowCount,
      fingerprint: fingerprintTable(table),
    })),
    settings: { id, keep },
    verdict: report.verdict,
    result: report,
    distributions: drawn,
    view: fidelityView(`Fidelity of ${tables.synthetic.name} to ${tables.real.name}`, report, distributions),
  };
}
