import { percent, plural } from '../../core/text.ts';
import { SequentialDifference, type Side } from '../../stats/sequential.ts';

/** `unknown` is a run with no scores, or whose checks broke or could not tell. */
export type Result = 'pass' | 'fail' | 'crashed' | 'unknown' | 'skipped';

export interface Observation {
  side: Side;
  ties: string[];
  result: Result;
}

export interface Rule {
  /** How far below the control's the candidate's pass rate may be. */
  margin: number;
  alpha: number;
}

export interface Variant {
  counts: Record<Result, number>;
  /** Users, or else conversations, or else runs. */
  units: number;
  /** Of runs that were not skipped. */
  passRate: number | null;
}

export interface Decision extends Rule, Record<Side, Variant> {
  decision: 'promote' | 'roll-back' | 'hold';
  reasons: string[];
  paired: number;
  /** Candidate less control, over the paired units. */
  difference: number | null;
  interval: [number, number];
}

interface Unit {
  side: Side;
  passed: number;
  runs: number;
}

const SIDES = ['control', 'candidate'] as const;
const MOST_UNKNOWN = 0.1;

/** `observations` are oldest first. */
export function decide(observations: readonly Observation[], { margin, alpha }: Rule): Decision {
  const counted = observations.filter(({ result }) => result !== 'skipped');
  const known = counted.filter(({ result }) => result !== 'unknown');
  const units = unitsOf(counted);
  // Unknown runs flatter the other side if they count as not passed, and their own if left out. Both must agree.
  const all = differenceOf(units);
  const readings = known.length < counted.length ? [all, differenceOf(unitsOf(known))] : [all];
  const ends = readings.flatMap((reading) => reading.interval(alpha));
  const variants = {
    control: variantOf('control', observations, units),
    candidate: variantOf('candidate', observations, units),
  };
  const answer = (decision: Decision['decision'], ...reasons: string[]): Decision => ({
    decision,
    reasons,
    ...variants,
    paired: all.pairs,
    difference: all.mean,
    interval: [Math.min(...ends), Math.max(...ends)],
    margin,
    alpha,
  });

  const doubts = SIDES.flatMap((side) => doubtsOf(side, variants[side].counts));
  if (doubts.length > 0) return answer('hold', ...doubts);
  const wanted = margin === 0 ? 'better than the control' : `not worse than the control by ${points(margin)} or more`;
  if (readings.every((reading) => reading.isAbove(-margin, alpha)))
    return answer('promote', `the candidate is ${wanted}`);
  if (readings.every((reading) => reading.isBelow(0, alpha)))
    return answer('roll-back', 'the candidate passes less often than the control');
  if (Math.min(...ends) > -margin || Math.max(...ends) < 0)
    return answer('hold', 'the runs that found no partner contradict those that did; both variants need traffic now');
  return answer(
    'hold',
    `${plural(all.pairs, 'pair')} cannot yet show that the candidate is ${wanted}, nor that it is worse`,
  );
}

function points(share: number): string {
  return plural(Number((share * 100).toFixed(1)), 'point');
}

/** In the order of their first runs. Someone who met both variants is a unit on each side. */
function unitsOf(observations: readonly Observation[]): Unit[] {
  const units: Unit[] = [];
  const byTie = { control: new Map<string, Unit>(), candidate: new Map<string, Unit>() };
  for (const { side, ties, result } of observations) {
    const unit = ties.map((tie) => byTie[side].get(tie)).find(Boolean) ?? { side, passed: 0, runs: 0 };
    if (unit.runs++ === 0) units.push(unit);
    if (result === 'pass') unit.passed++;
    for (const tie of ties) byTie[side].set(tie, unit);
  }
  return units;
}

function differenceOf(units: readonly Unit[]): SequentialDifference {
  const difference = new SequentialDifference();
  for (const { side, passed, runs } of units) difference.add(side, passed / runs);
  return difference;
}

function variantOf(side: Side, observations: readonly Observation[], units: readonly Unit[]): Variant {
  const counts = { pass: 0, fail: 0, crashed: 0, unknown: 0, skipped: 0 };
  for (const observation of observations) if (observation.side === side) counts[observation.result]++;
  const runs = countedRuns(counts);
  return {
    counts,
    units: units.filter((unit) => unit.side === side).length,
    passRate: runs === counts.unknown ? null : counts.pass / runs,
  };
}

function countedRuns({ pass, fail, crashed, unknown }: Variant['counts']): number {
  return pass + fail + crashed + unknown;
}

function doubtsOf(side: Side, counts: Variant['counts']): string[] {
  const runs = countedRuns(counts);
  if (runs === 0)
    return [counts.skipped > 0 ? `no check applied to any run of the ${side}` : `the ${side} has no runs`];
  if (counts.unknown <= runs * MOST_UNKNOWN + 1e-9) return [];
  return [
    `the outcome of ${counts.unknown} of the ${side}'s ${plural(runs, 'run')} is unknown, and the limit is ${percent(MOST_UNKNOWN)}: they have no scores, or their checks could not tell`,
  ];
}
