import { ksDistance, tally, total, totalVariation } from '../../stats/distances.ts';
import { moments } from '../../stats/moments.ts';
import { countBelow, sortedValues } from '../../stats/ranks.ts';
import { type Distribution, labelDistribution, numberDistribution } from './distribution.ts';
import { type Field, type LabelField, missingRates, type NumberField } from './fields.ts';
import type { ColumnScores, Sides } from './result.ts';

/** What one pass over all of a column's rows shows. */
export interface Profile {
  field: Field;
  scores: ColumnScores;
  /** How many values are present, and how many of those differ from the commonest. */
  present: Sides<number>;
  varied: Sides<number>;
  /** The real table's lowest and highest number. */
  range?: [number, number];
  /** Of each label. */
  counts?: Sides<Float64Array>;
  shares: Sides<number[]>;
  distribution: Distribution | undefined;
}

export const BINS = 10;

export function profileOf(field: Field): Profile {
  return field.labels ? labelProfile(field) : numberProfile(field);
}

export function complement(distance: number | null): number | null {
  return distance === null ? null : 1 - distance;
}

/** The inner edges of equal bins. A bin includes its lower edge, and the outer two are open-ended. */
export function edgesOf([low, high]: [number, number]): Float64Array {
  const [from, to] = low === high ? [low - 0.5, high + 0.5] : [low, high];
  return Float64Array.from({ length: BINS - 1 }, (_, index) => from + (index + 1) * ((to - from) / BINS));
}

function numberProfile(field: NumberField): Profile {
  const [real, synthetic] = [sortedValues(field.real), sortedValues(field.synthetic)];
  const [ofReal, ofSynthetic] = [moments(real), moments(synthetic)];
  const [low, high] = [real[0] ?? 0, real.at(-1) ?? 0];
  const hasBoth = real.length > 0 && synthetic.length > 0;
  const uncovered = Math.max((synthetic[0] ?? 0) - low, 0) + Math.max(high - (synthetic.at(-1) ?? 0), 0);
  const inside = countBelow(synthetic, high, true) - countBelow(synthetic, low);
  const edges = [-Infinity, ...edgesOf([low, high]), Infinity];
  const sharesOf = (sorted: Float64Array): number[] => {
    const below = edges.map((edge) => countBelow(sorted, edge));
    return below.slice(1).map((count, bin) => (count - (below[bin] as number)) / (sorted.length || 1));
  };
  return {
    field,
    scores: {
      type: field.kind,
      ksComplement: complement(ksDistance(real, synthetic)),
      mean: { real: ofReal.mean, synthetic: ofSynthetic.mean },
      variance: { real: ofReal.variance, synthetic: ofSynthetic.variance },
      varianceRatio: ofReal.variance && ofSynthetic.variance !== null ? ofSynthetic.variance / ofReal.variance : null,
      rangeCoverage: hasBoth && high > low ? Math.max(1 - uncovered / (high - low), 0) : null,
      // A gap is out of bounds only where the real column has none.
      boundaryAdherence: hasBoth
        ? inside / (real.length < field.real.length ? synthetic : field.synthetic).length
        : null,
      missingRate: missingRates(field.real, field.synthetic),
    },
    present: { real: real.length, synthetic: synthetic.length },
    varied: { real: real.length - longestRun(real), synthetic: synthetic.length - longestRun(synthetic) },
    range: [low, high],
    shares: { real: sharesOf(real), synthetic: sharesOf(synthetic) },
    distribution: numberDistribution({ real, synthetic }, field.kind === 'date'),
  };
}

function longestRun(sorted: Float64Array): number {
  let longest = Math.min(sorted.length, 1);
  for (let index = 1; index < sorted.length; index++) if (sorted[index] === sorted[index - longest]) longest++;
  return longest;
}

function labelProfile(field: LabelField): Profile {
  const [real, synthetic] = [tally(field.real, field.labels.length), tally(field.synthetic, field.labels.length)];
  const present = { real: total(real), synthetic: total(synthetic) };
  const commonest = (counts: Float64Array): number => counts.reduce((most, count) => Math.max(most, count), 0);
  const seen = real.filter((count) => count > 0).length;
  const kept = real.filter((count, index) => count > 0 && (synthetic[index] as number) > 0).length;
  const drawn = [...real.keys()].sort((a, b) => (real[b] as number) - (real[a] as number)).slice(0, BINS);
  const sharesOf = (counts: Float64Array, size: number): number[] =>
    drawn.map((label) => (counts[label] as number) / (size || 1));
  return {
    field,
    scores: {
      type: field.kind,
      tvComplement: complement(totalVariation(real, synthetic)),
      categoryCoverage: seen > 0 ? kept / seen : null,
      missingRate: missingRates(field.real, field.synthetic),
    },
    present,
    varied: { real: present.real - commonest(real), synthetic: present.synthetic - commonest(synthetic) },
    counts: { real, synthetic },
    shares: { real: sharesOf(real, present.real), synthetic: sharesOf(synthetic, present.synthetic) },
    distribution: labelDistribution(field, { real, synthetic }),
  };
}
