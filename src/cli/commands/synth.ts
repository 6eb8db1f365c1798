import { existsSync, statSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { synthesize } from '../../audits/synth/synthesize.ts';
import { isPostgres, targetOf } from '../../audits/synth/target.ts';
import { badInput } from '../../core/errors.ts';
import { whole } from '../../core/rules.ts';
import { plural } from '../../core/text.ts';
import { runAudit } from '../audit-output.ts';
import { flagValues } from '../flags.ts';
import { EXIT, type Output } from '../output.ts';
import { writablePath } from '../report-files.ts';
import { openTable } from '../table-flags.ts';
import { auditedFidelity, type FidelityFlags } from './fidelity.ts';

interface SynthFlags extends FidelityFlags {
  rows: number;
  out: string;
  seed?: number;
  table?: string;
  force?: boolean;
}

const MOST_ROWS = 10_000_000;

/** Making the table is the job, so low fidelity is reported and `inquest fidelity` is the gate. */
export default async function synthCommand(output: Output, source: string, options: SynthFlags): Promise<number> {
  flagValues({ rows: whole(1, MOST_ROWS), seed: whole(0, Number.MAX_SAFE_INTEGER) }, options);
  const { rows, out, seed = 0, force = false } = options;
  if (out.includes('://') && !isPostgres(out)) throw badInput('--out takes a file, or a postgres:// URL.');
  if (!isPostgres(out)) writablePath(out);
  if (isSameFile(source, out)) throw badInput(`--out names the real table, ${source}. Choose another file.`);
  const defaultTable = existsSync(source) ? parse(source).name : 'synthetic';
  const target = targetOf(out, { table: options.table, defaultTable, overwrite: force });

  await runAudit(output, 'fidelity', options, async () => {
    const real = await openTable(source, options);
    const { table, faked, copied, rareFaked } = synthesize(real, { ...options, name: target.name, seed });
    await target.write(table);
    const { view, result, settings, ...audited } = auditedFidelity({ real, synthetic: table }, options);
    const facts = [
      `Wrote ${plural(rows, 'row')} to ${target.name}, with seed ${seed}.`,
      faked.length > 0 ? `Fake values: ${faked.join(', ')}.` : 'No column was taken for an id, a name or an e-mail.',
      ...listed(rareFaked, (names) => `Values that only one or two real rows hold are fake in: ${names}.`),
      ...listed(copied, (names) => `Real text is copied in: ${names}. To fake a column, name it with --id.`),
      ...(view.facts ?? []),
    ];
    return {
      ...audited,
      settings: { ...settings, rows, seed },
      result: { out: target.name, seed, faked, copied, rareFaked, ...result },
      view: { ...view, facts, caveat: 'These rows come with no formal privacy guarantee.' },
    };
  });
  return EXIT.fine;
}

function listed(columns: string[], fact: (names: string) => string): string[] {
  return columns.length > 0 ? [fact(columns.join(', '))] : [];
}

function isSameFile(...paths: [string, string]): boolean {
  if (!paths.every(existsSync)) return false;
  const [a, b] = paths.map((path) => statSync(resolve(path), { bigint: true }));
  return a?.ino === b?.ino && a?.dev === b?.dev;
}
