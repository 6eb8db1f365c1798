import type { Catalog } from '../browse/catalog.ts';
import { capped } from '../browse/experiments/grid.ts';
import { type CaseChange, type ExperimentComparison, ExperimentRow } from '../browse/schema/experiments.ts';
import { OUTCOMES, type Outcome } from '../core/score.ts';
import { clip } from '../core/text.ts';
import { compare } from '../gate/comparison.ts';
import { doubt } from '../gate/objection.ts';
import { applicable, type CaseResult, type Results } from '../gate/tally.ts';
import { type Judged, resultsOf, standardOf } from '../gate/verdict.ts';

const MOST_CASES = 100;
const MOST_REASONS = 30;

/**
 * The comparison that a command made, under its flags. Its baseline may be a file, whose runs no store has. `stored` is
 * the viewer's own comparison of the two, where both are in the store.
 */
export function printedComparison(
  catalog: Catalog,
  judged: Judged & { baseline: Results },
  row: ExperimentRow,
  stored: ExperimentComparison | undefined,
): ExperimentComparison {
  const { experiment, tally, baseline } = judged;
  const [current, standard] = [resultsOf(experiment, tally), standardOf(judged, true)];
  const { comparison, objections, notes } = compare(baseline, current, standard);
  const isWhole = tally.runs >= experiment.planned && tally.erased === 0 && standard.crashesCount;
  const all = [...objections, ...(isWhole ? [] : doubt('some runs are missing, erased or could not be scored'))];
  const [then, now] = [sidesOf(catalog, baseline), sidesOf(catalog, current)];
  const changes = (names: string[], broke: boolean): ExperimentComparison['broke'] =>
    capped(names, MOST_CASES, (name) => {
      const [{ objection: earlier, ...before }, { objection: later, ...after }] = [
        then(name, broke),
        now(name, !broke),
      ];
      return { name, before, after, objection: broke ? later : earlier };
    });
  const named = (names: string[], sideOf: typeof now): ExperimentComparison['added'] =>
    capped(names, MOST_CASES, (name) => {
      const { run, status } = sideOf(name, false);
      return { name, run, status };
    });
  const { comparable, cases, before, after, p, detectableDrop, cost, latencyMs } = comparison;
  return {
    before: stored?.before ?? rowOfFile(baseline),
    after: ExperimentRow.parse(row),
    verdict: all.some(({ verdict }) => verdict === 'fail') ? 'fail' : all.length > 0 ? 'inconclusive' : 'pass',
    reasons: [...all.slice(0, MOST_REASONS).map(({ reason }) => reason), ...notes].map((reason) => clip(reason, 400)),
    ...{ comparable, cost, latencyMs, paired: { cases, before, after, p, detectableDrop } },
    ...{ broke: changes(comparison.broke, true), fixed: changes(comparison.fixed, false) },
    added: named(comparison.added, now),
    removed: named(comparison.removed, then),
    edited: named(comparison.edited, now),
    ...{ code: stored?.code ?? null, setup: stored?.setup ?? null },
  };
}

/** A baseline file holds no verdict and no time. */
function rowOfFile({ experiment: id, name, models, cases }: Results): ExperimentRow {
  const total = (outcome: Outcome): number => cases.reduce((sum, each) => sum + each[outcome], 0);
  const counts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, total(outcome)])) as ExperimentRow['counts'];
  const runs = Object.values(counts).reduce((sum, count) => sum + count);
  return {
    ...{ id, name, models, counts, planned: runs, finished: runs, origin: null, startedAt: '', status: 'unchecked' },
    ...{ reason: null, passRate: null, interval: null, confidence: 0.95, awaitsSignOff: false },
  };
}

type Side = CaseChange['before'] & Pick<CaseChange, 'objection'>;

/** The better side of a change is shown by a run that passed. A run that the store lacks has no id, and so no link. */
function sidesOf(catalog: Catalog, { experiment, cases }: Results): (name: string, isBetter: boolean) => Side {
  const byName = new Map(cases.map((each) => [each.id, each]));
  return (name, isBetter) => {
    const counts = byName.get(name) as CaseResult;
    const status = isBetter && counts.pass > 0 ? 'pass' : (OUTCOMES.find((each) => counts[each] > 0) ?? 'skipped');
    const [{ id = '', objection = null } = {}] = catalog.all<{ id?: string; objection?: string | null }>(
      'SELECT id, objection FROM runs WHERE experiment = ? AND case_id = ? AND status = ? LIMIT 1',
      ...[experiment, name, status],
    );
    return { run: id, status, passed: counts.pass, runs: applicable(counts), objection };
  };
}
