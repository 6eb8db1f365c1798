import { crossTable, dependence, total, totalVariation } from '../../stats/distances.ts';
import { pearson } from '../../stats/moments.ts';
import { midRanks, spearman } from '../../stats/ranks.ts';
import { take } from '../../stats/sampling.ts';
import { BINS, complement, edgesOf, type Profile } from './columns.ts';
import type { Side } from './fields.ts';
import { type Correlation, code, type PairScores, type Sides } from './result.ts';

/** A column in few classes, of which the last is "missing". */
export interface Binned extends Sides<Uint8Array> {
  holdout?: Uint8Array;
  size: number;
}

/** A column with more labels than this has the rarest as one class. */
export const MOST_CLASSES = 255;
/** A correlation, or a Cramér's V, from which two columns count as related. */
const RELATED = 0.3;

export function everyPair<T>(items: T[]): [T, T][] {
  return items.flatMap((first, index) => items.slice(index + 1).map((second): [T, T] => [first, second]));
}

export function binned({ field, range, counts }: Profile): Binned {
  if (!field.labels) {
    const edges = edgesOf(range as [number, number]);
    const bin = (values: Float64Array): Uint8Array => binNumbers(values, edges);
    const holdout = field.holdout && bin(field.holdout);
    return { real: bin(field.real), synthetic: bin(field.synthetic), holdout, size: BINS + 1 };
  }
  const { real } = counts as Sides<Float64Array>;
  const size = Math.min(real.length, MOST_CLASSES) + 1;
  const classes = new Uint8Array(real.length + 1).fill(size - 1);
  const byCount = [...real.keys()].sort((a, b) => (real[b] as number) - (real[a] as number));
  for (const [rank, label] of byCount.entries()) classes[label + 1] = Math.min(rank, size - 2);
  const bin = (codes: Int32Array): Uint8Array => {
    const bins = new Uint8Array(codes.length);
    for (let row = 0; row < bins.length; row++) bins[row] = classes[(codes[row] as number) + 1] as number;
    return bins;
  };
  return { real: bin(field.real), synthetic: bin(field.synthetic), holdout: field.holdout && bin(field.holdout), size };
}

function binNumbers(values: Float64Array, edges: Float64Array): Uint8Array {
  const bins = new Uint8Array(values.length);
  for (let row = 0; row < bins.length; row++) {
    const value = values[row] as number;
    let bin = 0;
    for (let edge = 0; edge < BINS - 1; edge++) bin += +(value >= (edges[edge] as number));
    bins[row] = Number.isNaN(value) ? BINS : bin;
  }
  return bins;
}

/** Over all rows, but for Spearman's correlation, which takes the sample. */
export function pairScores(profiles: Profile[], bins: Binned[], sample: Record<Side, Int32Array>): PairScores[] {
  const columns = profiles.map((profile, index) => {
    const { field } = profile;
    const numbers = field.labels ? undefined : field;
    const ranks = numbers && both((side) => midRanks(take(numbers[side], sample[side])));
    return { profile, name: field.name, bins: bins[index] as Binned, numbers, ranks };
  });
  return everyPair(columns).map(([a, b]): PairScores => {
    const names: [string, string] = [a.name, b.name];
    const [{ numbers: xs, ranks: xRanks }, { numbers: ys, ranks: yRanks }] = [a, b];
    if (!xs || !ys || !xRanks || !yRanks) {
      const { real, synthetic } = both((side) => crossTable(a.bins[side], b.bins[side], a.bins.size, b.bins.size));
      const contingencySimilarity = complement(totalVariation(real, synthetic));
      const strength = { real: cramersV(real, b.bins.size), synthetic: cramersV(synthetic, b.bins.size) };
      return { columns: names, related: (strength.real ?? 0) >= RELATED, contingencySimilarity, cramersV: strength };
    }
    const linear = correlation(both((side) => pearson(xs[side], ys[side])));
    return {
      columns: names,
      related: Math.abs(linear.real ?? 0) >= RELATED,
      pearson: linear,
      spearman: correlation(both((side) => spearman(xRanks[side], yRanks[side]))),
      ...(linear.similarity === null && {
        undefinedBecause: whyUndefined(a.profile, b.profile, linear.real === null ? 'real' : 'synthetic'),
      }),
    };
  });
}

function both<T>(measure: (side: keyof Sides<T>) => T): Sides<T> {
  return { real: measure('real'), synthetic: measure('synthetic') };
}

function correlation({ real, synthetic }: Sides<number | null>): Correlation {
  return {
    real,
    synthetic,
    similarity: real === null || synthetic === null ? null : 1 - Math.abs(real - synthetic) / 2,
  };
}

function whyUndefined(a: Profile, b: Profile, side: keyof Sides<number>): string {
  const flat = [a, b].find(({ varied }) => varied[side] === 0);
  if (!flat) return `${code(a.field.name)} and ${code(b.field.name)} never vary in the same rows of the ${side} table`;
  return `${code(flat.field.name)} is ${flat.present[side] === 0 ? 'wholly missing' : 'constant'} in the ${side} table`;
}

/** Less what chance alone gives, or any two columns with many labels would count as related. */
function cramersV(counts: Float64Array, width: number): number | null {
  const size = total(counts);
  const [rows, columns] = [new Set<number>(), new Set<number>()];
  let strength = 0;
  for (const [cell, excess] of dependence(counts, width).entries()) {
    const expected = (counts[cell] as number) / size - excess;
    if (expected <= 0) continue;
    strength += excess ** 2 / expected;
    rows.add(Math.floor(cell / width));
    columns.add(cell % width);
  }
  const freedom = Math.min(rows.size, columns.size) - 1;
  return freedom > 0
    ? Math.sqrt(Math.max(strength - ((rows.size - 1) * (columns.size - 1)) / size, 0) / freedom)
    : null;
}
