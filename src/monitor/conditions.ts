import { percent } from '../core/text.ts';
import { fisherTwoSided } from '../stats/fisher.ts';
import { countBelow } from '../stats/ranks.ts';
import { incompleteBeta } from '../stats/special.ts';
import { type Point, type Reference, referenceOf, type Series, sortedValues, WINDOW } from './series.ts';

/** A collapse shows in the last ten runs, and a small drop only in hundreds. */
const LENGTHS = [10, 20, 50, 100, 200, WINDOW];
/** Every run is another look, so each has to be this strict. bench/monitor-alerts.mjs measures what comes of it. */
const ALPHA = 1e-6;
const SHORTEST_REFERENCE = 10;
const EXAMPLES = 5;
const QUANTILES = { median: 0.5, '90th percentile': 0.9 };

export interface Finding {
  message: string;
  runs: string[];
  resolvesAt: Record<string, number>;
}

/** Something that can go wrong with a series. */
export interface Condition {
  /** Whether the newest values, `recent`, show it. */
  test(recent: Point[], reference: Reference): Finding | undefined;
  isNormal(recent: Point[], resolvesAt: Finding['resolvesAt']): boolean;
  /** Whether these values show less of it than those before, beyond doubt. */
  hasImproved(recent: Point[], earlier: Point[], resolvesAt: Finding['resolvesAt']): boolean;
}

/** Looks only at what came after `position`, so that an incident that is over cannot fire again. */
export function detect(series: Series, condition: Condition, position: number): Finding | undefined {
  const available = series.countAfter(position);
  for (const length of LENGTHS) {
    if (length > available) break;
    const found = condition.test(series.window.slice(-length), series.before(length));
    if (found) return found;
  }
  return undefined;
}

/** A few good runs are luck. It takes a whole window of them, or a change for the better as clear as an alert needs. */
export function hasRecovered(
  series: Series,
  condition: Condition,
  position: number,
  at: Finding['resolvesAt'],
): boolean {
  const available = series.countAfter(position);
  return LENGTHS.some((length) => {
    if (length > available) return false;
    const recent = series.window.slice(-length);
    if (!condition.isNormal(recent, at)) return false;
    return length === WINDOW || condition.hasImproved(recent, series.window.slice(-2 * length, -length), at);
  });
}

/** Whether `some` of `many` is a greater share than `others` of `rest`, by Fisher's test on counts of clumps. */
function exceeds(some: number, many: number, others: number, rest: number, clump = 1): boolean {
  const [a = 0, b = 0, c = 0, d = 0] = [some, many - some, others, rest - others].map((n) => Math.round(n / clump));
  return a * d > b * c && fisherTwoSided(a, b, c, d) < ALPHA;
}

function count(points: readonly Point[], holds: (value: number) => boolean): number {
  let found = 0;
  for (const { value } of points) if (holds(value)) found++;
  return found;
}

function examples(points: readonly Point[], holds: (value: number) => boolean): string[] {
  return points.flatMap(({ run, value }) => (holds(value) ? [run] : [])).slice(-EXAMPLES);
}

/** Of values that are 1 or 0. */
function ones(points: readonly Point[]): number {
  let sum = 0;
  for (const { value } of points) sum += value;
  return sum;
}

export function hasHigherRate(points: Point[], others: Point[]): boolean {
  return exceeds(ones(points), points.length, ones(others), others.length, referenceOf(others).clump);
}

/** For values that are 1 or 0: the share of ones is `drop` or more below the reference's, or is below the floor. */
export function rateDrop(what: string, drop: number, floor = 0): Condition {
  return {
    test(recent, { sorted: reference, clump }) {
      const { length } = recent;
      const good = ones(recent);
      const wereGood = reference.length - countBelow(reference, 1);
      const usual = wereGood / reference.length;
      const fell =
        reference.length >= SHORTEST_REFERENCE &&
        good / length <= usual - drop &&
        exceeds(wereGood, reference.length, good, length, clump);
      // The binomial chance of so few, were the true rate at the floor.
      if (
        !fell &&
        !(good / length < floor && incompleteBeta(1 - floor, (length - good) / clump, good / clump + 1) < ALPHA)
      )
        return;
      const against = fell ? `down from ${percent(usual)}` : `below the floor of ${percent(floor)}`;
      return {
        message: `${what} is ${percent(good / length)} (${good} of the last ${length}), ${against}.`,
        runs: examples(recent, (value) => value === 0),
        resolvesAt: { rate: Math.max(floor, fell ? usual - drop / 2 : 0) },
      };
    },
    isNormal: (recent, { rate = 0 }) => ones(recent) / recent.length >= rate,
    hasImproved: hasHigherRate,
  };
}

export interface Measure {
  what: string;
  show(value: number): string;
  /** A smaller change matters to nobody, whatever its factor. */
  least: number;
}

/**
 * A quantile has moved by `factor`, and more of the values lie beyond the reference's than chance allows. Counting
 * assumes no distribution, and no single outlier can sway it.
 */
export function shift({ what, show, least }: Measure, direction: 'rise' | 'fall', factor: number): Condition {
  const rises = direction === 'rise';
  const beyond = (limit: number) => (value: number) => (rises ? value > limit : value < limit);
  const moved = (value: number, by: number): number => (rises ? value * by : value / by);
  // A tail that shrinks is no news.
  const quantiles = Object.entries(QUANTILES).slice(0, rises ? undefined : 1);
  const limitsIn = (resolvesAt: Finding['resolvesAt']) =>
    quantiles.map(([name, share]) => ({ share, isOut: beyond(resolvesAt[name] ?? Number.NaN) }));
  return {
    test(recent, { sorted: reference, clump }) {
      if (reference.length < SHORTEST_REFERENCE) return;
      for (const [name, share] of quantiles) {
        const usual = quantile(reference, share);
        // Nearly every look ends here, before anything is sorted.
        if (count(recent, beyond(moved(usual, factor))) < Math.floor(recent.length * (1 - share))) continue;
        const were = rises ? reference.length - countBelow(reference, usual, true) : countBelow(reference, usual);
        if (!exceeds(count(recent, beyond(usual)), recent.length, were, reference.length, clump)) continue;
        const now = quantile(sortedValues(recent), share);
        if (!beyond(moved(usual, factor))(now) || Math.abs(now - usual) < least) continue;
        const halfway = quantiles.map(([key, at]) => {
          const was = quantile(reference, at);
          return [key, rises ? Math.max(moved(was, factor ** 0.5), was + least / 2) : moved(was, factor ** 0.5)];
        });
        return {
          message: `The ${name} ${what} of the last ${recent.length} runs is ${show(now)}, ${rises ? 'up' : 'down'} from ${show(usual)}.`,
          runs: examples(recent, beyond(moved(usual, factor))),
          resolvesAt: Object.fromEntries(halfway),
        };
      }
      return undefined;
    },
    isNormal(recent, resolvesAt) {
      const sorted = sortedValues(recent);
      return limitsIn(resolvesAt).every(({ share, isOut }) => !isOut(quantile(sorted, share)));
    },
    hasImproved: (recent, earlier, resolvesAt) =>
      limitsIn(resolvesAt).some(({ isOut }) =>
        exceeds(count(earlier, isOut), earlier.length, count(recent, isOut), recent.length),
      ),
  };
}

function quantile(sorted: Float64Array, share: number): number {
  return sorted[Math.ceil(sorted.length * share) - 1] ?? Number.NaN;
}
