import { percent, plural } from '../core/text.ts';
import { detectableDrop } from '../stats/power.ts';
import { signFlip, sum } from '../stats/significance.ts';
import { categoryObjections, guardedCategories, unjudgedCategories } from './category-guard.ts';
import { type GoldenSetChanges, goldenSetChanges, measurementChanges, notedChanges } from './differences.ts';
import type { Standard } from './floors.ts';
import { doubt, failure, type Objection, pValue } from './objection.ts';
import { dropOf, type Pair, pairCases } from './pairs.ts';
import { type Shift, shiftIn, shiftObjections } from './resources.ts';
import { applicable, type Results } from './tally.ts';

export interface Comparison extends GoldenSetChanges {
  experiment: string;
  /** False when the judge or the tester differs. */
  comparable: boolean;
  /** The cases that both sides judged. */
  cases: number;
  /** Mean pass rates over those cases. */
  before: number | null;
  after: number | null;
  /** The chance of a drop this large from noise alone. */
  p: number | null;
  broke: string[];
  fixed: string[];
  cost: Shift | null;
  latencyMs: Shift | null;
  detectableDrop: number | null;
}

export const DEFAULT_ALPHA = 0.05;
/** The guard's part of alpha, so that all the tests together raise false alarms no more often than alpha. */
const GUARD_SHARE = 0.3;
const HUGE_DROP = 0.5;

export function compare(
  baseline: Results,
  current: Results,
  standard: Standard,
): { comparison: Comparison; objections: Objection[]; notes: string[] } {
  const { alpha = DEFAULT_ALPHA, categoryGuard = true, maxCostIncrease, maxLatencyIncrease } = standard.gate;
  const pairs = pairCases(baseline.cases, current.cases, standard.crashesCount);
  const categories = categoryGuard ? guardedCategories(pairs) : new Map<string, Pair[]>();
  const level = categoryGuard ? alpha * (1 - GUARD_SHARE) : alpha;
  const drops = pairs.map(dropOf);
  const mean = (values: number[]): number | null => (values.length > 0 ? sum(values) / values.length : null);
  const ids = (sign: number): string[] =>
    pairs
      .filter((pair) => sign * dropOf(pair) > 0)
      .sort((a, b) => sign * (dropOf(b) - dropOf(a)))
      .map(({ id }) => id);
  const unlike = measurementChanges(pairs);
  const changes = goldenSetChanges(baseline, current);
  // Improvements can only be noise or good news, so twice their spread stands for the noise on both sides.
  const noise = 2 * (mean(drops.map((drop) => Math.min(0, drop) ** 2)) ?? 0);
  const comparison: Comparison = {
    experiment: baseline.experiment,
    comparable: unlike.length === 0,
    cases: pairs.length,
    before: mean(pairs.map(({ before }) => before)),
    after: mean(pairs.map(({ after }) => after)),
    p: pairs.length > 0 ? signFlip(drops) : null,
    broke: ids(1),
    fixed: ids(-1),
    ...changes,
    cost: shiftIn('cost', pairs),
    latencyMs: shiftIn('latencyMs', pairs),
    detectableDrop: detectableDrop({ cases: pairs.length, runs: sum(pairs.map(({ trials }) => trials)), noise }, level),
  };

  const obstacles = [
    ...unlike.slice(0, 5).flatMap((change) => doubt(`not comparable with the baseline: ${change}`)),
    ...(pairs.length === 0 ? doubt('no case was judged both in the baseline and now') : []),
    ...weakBaseline(baseline, standard),
  ];
  const findings = (): Objection[] => [
    ...dropObjections(comparison, level),
    ...categoryObjections(categories, pairs, alpha * GUARD_SHARE),
    ...(categoryGuard ? unjudgedCategories(baseline, current, pairs) : []),
    ...shiftObjections('cost', comparison.cost, maxCostIncrease, pairs.length, alpha),
    ...shiftObjections('latency', comparison.latencyMs, maxLatencyIncrease, pairs.length, alpha),
  ];
  return {
    comparison,
    objections: obstacles.length > 0 ? obstacles : findings(),
    notes: notedChanges(baseline, current, changes),
  };
}

function dropObjections({ before, after, p, cases, broke, fixed }: Comparison, level: number): Objection[] {
  if (before === null || after === null || p === null || after >= before) return [];
  const fell = `the pass rate fell from ${percent(before)} to ${percent(after)}`;
  if (p <= level)
    return failure(`${fell}: ${plural(broke.length, 'case')} got worse and ${fixed.length} better (${pValue(p)})`);
  // Either no drop could have been significant, or this one is too large to be waved through.
  return 2 ** -cases > level || before - after >= HUGE_DROP
    ? doubt(`${fell}, and ${plural(cases, 'case')} cannot tell that from noise`)
    : [];
}

/** Against a baseline that mostly broke down, anything looks fine. */
function weakBaseline({ cases }: Results, { maxErrorRate }: Standard): Objection[] {
  const runs = sum(cases.map(applicable));
  const unjudged = sum(cases.map(({ error, inconclusive }) => error + inconclusive));
  return unjudged > runs * maxErrorRate
    ? doubt(`only ${runs - unjudged} of the baseline's ${plural(runs, 'run')} could be scored`)
    : [];
}
