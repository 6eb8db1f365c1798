import { existsSync } from 'node:fs';
import { auditFairness } from '../../audits/fairness/audit.ts';
import { DEFAULTS, type Settings } from '../../audits/fairness/settings.ts';
import { badInput, codeOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { fairnessView } from '../../report/fairness-view.ts';
import { storeExists, storeLocation } from '../../store/location.ts';
import { fingerprintTable } from '../../tables/fingerprint.ts';
import type { Table } from '../../tables/table.ts';
import { type Audited, type AuditOptions, runAudit } from '../audit-output.ts';
import type { Output } from '../output.ts';
import { openTable, type TableFlags } from '../table-flags.ts';
import { withStore } from '../with-store.ts';

type Options = AuditOptions & TableFlags & Partial<Settings> & Pick<Settings, 'decision' | 'group'>;

export default function fairness(output: Output, source: string, options: Options): Promise<number> {
  const settings = settingsOf(options);
  return runAudit(output, 'fairness', options, async () => {
    if (!existsSync(source) && /^[\w-]+$/.test(source)) return auditExperiment(source, settings, options);
    const table = await openTable(source, options);
    const result = auditFairness(table, settings);
    const view = fairnessView(table.name, result, settings, []);
    return { inputs: [inputOf(table)], settings, verdict: result.verdict, result, view };
  });
}

async function auditExperiment(name: string, settings: Settings, options: Options): Promise<Audited> {
  const { decisionsIn, tabulate } = await import('../../audits/fairness/experiment.ts');
  const location = storeLocation(options.store);
  const unknown = badInput(`"${name}" is neither a file nor an experiment in the store ${location}.`);
  if (!storeExists(location)) throw unknown;
  const { id, decided, variants, erased } = await withStore(location, 'read', async (store) => {
    const { id } = await store.findExperiment(name).catch((error) => {
      throw codeOf(error) === 'not-found' ? unknown : error;
    });
    return { id, ...(await decisionsIn(store, id)) };
  });
  if (decided.length === 0) throw badInput(`Experiment ${id} has no runs to audit.`);

  const { runs, cases, results, unstable } = tabulate(decided, `experiment ${id}`, settings.decision, {
    text: options.text,
  });
  const experiment = { id, runs: runs.rowCount, cases: cases.rowCount, unstable, variants, erased };
  const result = { ...auditFairness(cases, settings, results), experiment };
  const notes = [
    runs.rowCount > cases.rowCount &&
      `Each row is a case, by its first trial that decided: the ${plural(runs.rowCount, 'run')} are not independent people. Trials disagreed in ${plural(unstable, 'case')}.`,
    variants + erased > 0 && `Left out: ${plural(variants, 'counterfactual run')} and ${plural(erased, 'erased run')}.`,
  ].filter((note) => note !== false);
  const view = fairnessView(runs.name, result, settings, notes);
  return { inputs: [inputOf(runs)], settings, verdict: result.verdict, result, view };
}

function inputOf(table: Table): Audited['inputs'][number] {
  return { role: 'decisions', name: table.name, rows: table.rowCount, fingerprint: fingerprintTable(table) };
}

function settingsOf(options: Options): Settings {
  const names = ['decision', 'outcome', 'group', ...Object.keys(DEFAULTS)];
  const given = Object.entries(options).filter(([name]) => names.includes(name));
  const settings = { ...DEFAULTS, ...Object.fromEntries(given) } as unknown as Settings;
  const { minRatio, maxGap, alpha, minGroup } = settings;
  if (minRatio === 0 || minRatio > 1) throw badInput('--min-ratio must be above 0 and at most 1, such as 0.8.');
  if (maxGap >= 1) throw badInput('--max-gap must be below 1, such as 0.1.');
  if (alpha === 0 || alpha >= 1) throw badInput('--alpha must be between 0 and 1, such as 0.05.');
  if (!Number.isInteger(minGroup) || minGroup < 2)
    throw badInput('--min-group must be a whole number of at least 2, such as 30.');
  if (options.maxGap !== undefined && options.outcome === undefined)
    throw badInput('--max-gap limits error rates, so it needs --outcome. For selection rates use --min-ratio.');
  return settings;
}
