import type { Summary } from '../../gate/verdict.ts';
import type { Catalog } from '../catalog.ts';
import type { CaseRow } from '../schema/experiments.ts';
import { compareExperiments } from './comparison.ts';
import { experimentDetail, listCases, ratesOf, reasonsOf } from './detail.ts';
import { experimentHistory } from './list.ts';

/** A report's grid is one page. */
const MAX_CASES = 1000;

/**
 * What the pages of one experiment ask for, by address, and the runs that they would link to, the worst first. A link
 * is drawn only to a run whose own answer is added. `printed` is the verdict of the command that writes the report,
 * whose flags and baseline the plan may not hold.
 */
export async function experimentAnswers(
  catalog: Catalog,
  name: string,
  printed?: Summary,
): Promise<{ home: string; answers: Record<string, unknown>; runs: string[] }> {
  await catalog.catchUp();
  const detail = await experimentDetail(catalog, name);
  const history = await experimentHistory(catalog, detail.id);
  const home = `/experiments/${encodeURIComponent(detail.id)}`;
  if (printed && detail.status !== 'tampered') {
    const id = printed.baseline?.experiment;
    const isStored = catalog.all('SELECT 1 FROM experiments WHERE id = ? AND fault IS NULL', id ?? null).length > 0;
    const baseline = id === undefined ? null : { id, isStored };
    Object.assign(detail, ratesOf(printed), reasonsOf(printed.reasons), { status: printed.verdict, baseline });
    // The plan's own gate need not be the one that was applied.
    Object.assign(detail, { command: null, floor: null }, isStored && { earlier: id });
    for (const row of history.items) if (row.id === detail.id) row.status = printed.verdict;
  }

  const answers: Record<string, unknown> = { [`/viewer${home}`]: detail, [`/viewer${home}/history`]: history };
  const rows: CaseRow[] = [];
  for (const by of ['trials', 'personas'] as const) {
    const { items } = await listCases(catalog, detail.id, { by, limit: MAX_CASES });
    answers[`/viewer${home}/cases?by=${by}`] = { items, next: null };
    rows.push(...items);
  }
  const comparison = detail.earlier ? await compareExperiments(catalog, detail.id, detail.earlier) : undefined;
  if (comparison) {
    comparison.after.status = detail.status;
    answers[`/viewer${home}/compare`] = comparison;
  }
  const runs = [
    ...rows.flatMap(({ objection }) => objection?.run ?? []),
    ...(comparison?.broke.items ?? []).map(({ before }) => before.run),
    ...rows.flatMap(({ groups }) => groups.flatMap(({ cells }) => cells.items.map(({ run }) => run))),
  ];
  return { home, answers, runs: [...new Set(runs)] };
}
