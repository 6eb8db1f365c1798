import { counterfactualId } from '../audits/counterfactual/beside.ts';
import { Catalog } from '../browse/catalog.ts';
import { counterfactualAudit } from '../browse/counterfactuals.ts';
import { experimentAnswers } from '../browse/experiments/answers.ts';
import { unlessBroken } from '../browse/experiments/reading.ts';
import { flippedPairs } from '../browse/flipped-pairs.ts';
import { runAnswers } from '../browse/run-detail.ts';
import type { ExperimentComparison, ExperimentDetail } from '../browse/schema/experiments.ts';
import { PAIRS_AT_A_TIME, type Report } from '../browse/schema/report.ts';
import { isAmong } from '../core/score.ts';
import { grouped, plural } from '../core/text.ts';
import type { Judged, Summary } from '../gate/verdict.ts';
import type { Store } from '../store/store.ts';
import { printedComparison } from './html-comparison.ts';

/** A verdict as a command printed it, with all that went into it. */
export interface Printed extends Judged {
  summary: Summary;
  /** Where only some checks were counted. */
  checks: string[] | undefined;
}

/** `earlierEntries` is how far before the experiment and its baseline the store is read, for the trend. */
const LIMITS = { runs: 1000, megabytes: 20, earlierEntries: 10_000 };
const MOST_PAIRS = 100;
const FINE = ['pass', 'skipped', 'unchecked'];

type Contents = Omit<Report, 'madeAt'>;

export async function experimentContents(
  store: Store,
  printed: Printed,
  given: Partial<typeof LIMITS> = {},
): Promise<Contents> {
  const limits = { ...LIMITS, ...given };
  const { experiment, summary, checks, baseline } = printed;
  const catalog = new Catalog(store, checks && (({ check }) => isAmong(check, checks)));
  try {
    const needed = [experiment.id, counterfactualId(experiment.id), baseline?.experiment, experiment.plan?.baseline];
    const starts = (await store.history()).flatMap(({ id, seq }) => (needed.includes(id) ? seq - 1 : []));
    const start = Math.max(0, Math.min(...starts) - limits.earlierEntries);
    catalog.position = start;
    const { home, answers, runs } = await experimentAnswers(catalog, experiment.id, summary);
    const contents: Contents = { home, answers, notes: [] };
    if (start > 0)
      contents.notes.push(
        `The trend leaves out what was sealed before entry ${grouped(start + 1)}, and takes a baseline from then as missing.`,
      );
    if (checks)
      contents.notes.push(
        `Verdicts and the grid count only ${checks.join(', ')}. A run's own page has all its scores.`,
      );
    if (baseline) {
      const detail = answers[`/viewer${home}`] as ExperimentDetail;
      const stored = detail.baseline?.isStored
        ? (answers[`/viewer${home}/compare`] as ExperimentComparison)
        : undefined;
      answers[`/viewer${home}/compare`] = printedComparison(catalog, { ...printed, baseline }, detail, stored);
      detail.earlier = baseline.experiment;
    }
    const paired = await addCounterfactuals(catalog, counterfactualId(experiment.id), contents);
    const isFine = (id: string): boolean =>
      FINE.includes(catalog.all<{ status: string }>('SELECT status FROM runs WHERE id = ?', id)[0]?.status ?? '');
    const order = [...runs.filter((id) => !isFine(id)), ...paired, ...runs.filter(isFine)];
    const held = await addRuns(store, order, contents, limits);

    const own = catalog.all<{ id: string }>('SELECT id FROM runs WHERE experiment = ?', experiment.id);
    const absent = own.filter(({ id }) => !held.has(id));
    if (absent.length > 0)
      contents.notes.push(
        `This report has no page for ${grouped(absent.length)} of the ${plural(own.length, 'run')}, of which ` +
          `${grouped(absent.filter(({ id }) => !isFine(id)).length)} did not pass. It holds the grid's runs that can be read, ` +
          `failures first, up to ${plural(limits.runs, 'run')} and ${limits.megabytes} MB. The verdict counts them all.`,
      );
    return contents;
  } finally {
    await catalog.close();
  }
}

/** A run too large for the room that is left does not keep smaller ones out. */
async function addRuns(
  store: Store,
  ids: string[],
  { answers }: Contents,
  limits: typeof LIMITS,
): Promise<Set<string>> {
  const held = new Set<string>();
  let room = limits.megabytes * 1e6;
  for (const id of ids.slice(0, limits.runs)) {
    const pages = await unlessBroken(runAnswers(store, id));
    const size = pages ? Buffer.byteLength(JSON.stringify(pages)) : Number.POSITIVE_INFINITY;
    if (size > room) continue;
    room -= size;
    held.add(id);
    Object.assign(answers, pages);
  }
  return held;
}

/** Gives the runs of the pairs. */
async function addCounterfactuals(catalog: Catalog, id: string, { answers, notes }: Contents): Promise<string[]> {
  if (catalog.all("SELECT 1 FROM experiments WHERE id = ? AND origin = 'audit'", id).length === 0) return [];
  const base = `/viewer/audits/counterfactual/${id}`;
  const audit = counterfactualAudit(catalog, id);
  if (audit.checks.length === 0) return [];
  answers[base] = audit;
  const runs: string[] = [];
  for (let cursor: number | null = 0; cursor !== null; ) {
    const page = await flippedPairs(catalog, id, { cursor, limit: PAIRS_AT_A_TIME });
    answers[`${base}/pairs?${cursor ? `cursor=${cursor}&` : ''}limit=${PAIRS_AT_A_TIME}`] = page;
    runs.push(...page.items.flatMap(({ sides }) => sides.map(({ run }) => run)));
    if (page.next !== null && runs.length >= 2 * MOST_PAIRS) {
      notes.push(`This report holds the first ${MOST_PAIRS} counterfactual pairs.`);
      page.next = null;
    }
    cursor = page.next;
  }
  return runs;
}
