import { Secrets } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import { countBelow } from '../../stats/ranks.ts';
import type { LabelField } from './fields.ts';
import { isIdentifier } from './identity.ts';
import type { Sides } from './result.ts';

// These are sealed, and an audit holds no row. So no extreme value sets an edge, and no label singles a few rows out.

/** The share of a column's present values in each bin. A side without values is null. */
export interface Distribution extends Sides<number[] | null> {
  /** Between the bins of numbers, or of dates in milliseconds. A bin has its lower edge, and the outer two are open. */
  edges?: number[];
  /** A number that a fifth of the real values are, such as 0. A bin would hide that a generator smears it. */
  spike?: Sides<number | null> & { value: number };
  /** The commonest labels. One more bin holds all the others. Null is a label that may identify someone, or is a secret. */
  labels?: (string | null)[];
}

/** How many real rows must hold a label for it to be named, and lie at or beyond each end of the bins' range. */
const FEWEST_ROWS = 10;
const MOST_LABELS = 12;
const ABOUT_BINS = 16;
const TAIL = 0.005;
const [MINUTE, DAY] = [60_000, 86_400_000];

/** Both are sorted. Undefined where the real values are too few to hide among. */
export function numberDistribution(values: Sides<Float64Array>, isDate: boolean): Distribution | undefined {
  const { real } = values;
  if (real.length < 2 * FEWEST_ROWS) return undefined;
  const tail = Math.max(FEWEST_ROWS - 1, Math.floor(real.length * TAIL));
  const [low, high] = [real[tail] as number, real.at(-1 - tail) as number];
  const unit = isDate ? (high - low < 2 * DAY && !real.every((time) => time % DAY === 0) ? MINUTE : DAY) : 1;
  const isWhole = isDate || real.every(Number.isInteger);
  const width = (high - low || Math.abs(isDate ? 0 : low)) / unit / ABOUT_BINS || 1;
  const step = roundStep(isWhole ? Math.max(1, width) : width) * unit;
  const [first, last] = [Math.floor(low / step), Math.floor(high / step) + 1];
  if (!Number.isSafeInteger(first) || !Number.isSafeInteger(last)) return undefined;
  const edges = Array.from({ length: last - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(15)));
  const sharesOf = (sorted: Float64Array): number[] | null => {
    const below = [0, ...edges.map((edge) => countBelow(sorted, edge)), sorted.length];
    return shares(below.slice(1).map((count, bin) => count - (below[bin] as number)));
  };
  return { edges, real: sharesOf(real), synthetic: sharesOf(values.synthetic), ...spikeOf(values) };
}

function spikeOf({ real, synthetic }: Sides<Float64Array>): Pick<Distribution, 'spike'> {
  const times = (sorted: Float64Array, value: number): number =>
    countBelow(sorted, value, true) - countBelow(sorted, value);
  // So long a run of one value takes in one of the tenths.
  const tenths = Array.from({ length: 10 }, (_, at) => real[Math.floor((real.length * at) / 10)] as number);
  const value = tenths.reduce((most, each) => (times(real, each) > times(real, most) ? each : most));
  if (times(real, value) < Math.max(FEWEST_ROWS, real.length / 5)) return {};
  const shareOf = (sorted: Float64Array): number | null =>
    sorted.length > 0 ? times(sorted, value) / sorted.length : null;
  return { spike: { value, real: shareOf(real), synthetic: shareOf(synthetic) } };
}

/** The least of 1, 2 or 5 times a power of ten that is as wide. */
function roundStep(width: number): number {
  const power = 10 ** Math.floor(Math.log10(width));
  return power * ([1, 2, 5].find((factor) => factor * power >= width) ?? 10);
}

export function labelDistribution(field: LabelField, counts: Sides<Float64Array>): Distribution | undefined {
  const { real, synthetic } = counts;
  const weight = (label: number): number => (real[label] as number) + (synthetic[label] as number);
  const drawn = [...real.keys()]
    .filter((label) => (real[label] as number) >= FEWEST_ROWS)
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MOST_LABELS)
    .sort((a, b) => (real[b] as number) - (real[a] as number));
  if (drawn.length === 0) return undefined;
  const sharesOf = (side: Float64Array): number[] | null => {
    const named = drawn.map((label) => side[label] as number);
    return shares([...named, side.reduce(add, 0) - named.reduce(add, 0)]);
  };
  return {
    labels: drawn.map((label) => shownLabel(field, label, real[label] as number)),
    real: sharesOf(real),
    synthetic: sharesOf(synthetic),
  };
}

/** A label as an audit may seal it, in a drawing or a finding. Null where it must be withheld. */
export function shownLabel({ labels, namesPeople }: LabelField, index: number, realRows: number): string | null {
  const label = labels[index] as string;
  if (namesPeople || (realRows > 0 && realRows < FEWEST_ROWS) || isIdentifier(label)) return null;
  return Secrets.fromEnvironment().redactText(label) === label ? clip(label, 80) : null;
}

function add(sum: number, count: number): number {
  return sum + count;
}

function shares(counts: number[]): number[] | null {
  const size = counts.reduce(add, 0);
  return size > 0 ? counts.map((count) => Number((count / size).toPrecision(4))) : null;
}
