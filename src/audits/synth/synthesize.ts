import { badInput } from '../../core/errors.ts';
import type { Random } from '../../core/random.ts';
import { grouped } from '../../core/text.ts';
import { tally } from '../../stats/distances.ts';
import { quickRandom, sampleRows, take } from '../../stats/sampling.ts';
import { MAX_CELLS } from '../../tables/limits.ts';
import { type Column, columnOf, isNumeric, type LabelColumn, type Table } from '../../tables/table.ts';
import { missingCount, requireNarrow, valuesOf } from '../fidelity/fields.ts';
import { type Identity, type IdentityOptions, identitiesOf, uniqueness } from '../fidelity/identity.ts';
import { drawCopula } from './copula.ts';
import { fakeNumbers, fakeTexts } from './fakes.ts';
import { labelPlaces } from './label-order.ts';
import { codesAt, numbersAt } from './marginals.ts';

export interface SynthOptions extends IdentityOptions {
  name: string;
  rows: number;
  seed: number;
}

/** Correlations are fitted on this many rows; each column's own distribution comes from all. */
const FITTED_ROWS = 20_000;
/** A text that fewer rows hold may be about one person. */
const FEWEST_HOLDERS = 3;

export interface Synthesized {
  table: Table;
  /** The columns whose values are all fake. */
  faked: string[];
  /** The text columns that hold real values. */
  copied: string[];
  /** The text columns whose rare values were replaced. */
  rareFaked: string[];
}

export function synthesize(real: Table, options: SynthOptions): Synthesized {
  if (real.rowCount < 2) throw badInput(`${real.name} has too few rows to learn from. It needs at least 2.`);
  requireNarrow(real);
  const { name, rows, seed } = options;
  const mostRows = Math.floor(MAX_CELLS / real.columns.length);
  if (rows > mostRows)
    throw badInput(
      `The new table would be over the limit of ${grouped(MAX_CELLS)} cells. Give --rows ${mostRows} or less.`,
    );
  const identities = identitiesOf(real, options);
  const random = quickRandom('synth', seed);
  const fitted = sampleRows(real.rowCount, FITTED_ROWS, quickRandom('fit'));
  const sampleOf = (column: Column): Float64Array =>
    isNumeric(column)
      ? take(column.values, fitted)
      : Float64Array.from(take(column.codes, fitted), (code) => (code < 0 ? Number.NaN : code));

  // An id that repeats, such as a foreign key, is drawn like any label and then renamed.
  const drawn = real.columns.filter((column) => {
    const identity = identities.get(column);
    return !identity || (['id', 'code', 'email'].includes(identity) && !isUnique(column));
  });
  const samples = drawn.map(sampleOf);
  const orders = labelPlaces(
    samples,
    drawn.map((column) => (isNumeric(column) ? undefined : column.labels.length)),
  );
  const ordered = samples.map((values, at) =>
    orders[at] ? values.map((code) => orders[at]?.[code] ?? Number.NaN) : values,
  );
  // Whether a value is missing is a variable of its own, so that gaps go with what they go with in the real rows.
  const gapped = real.columns.filter((column) => missingCount(valuesOf(column)) > 0);
  const gaps = gapped.map((column) => sampleOf(column).map((value) => +!Number.isNaN(value)));
  const places = drawCopula([...ordered, ...gaps], rows, random);

  const kept = (options.keep ?? []).map((each) => columnOf(real, each));
  const [copied, rareFaked]: [string[], string[]] = [[], []];
  const columns = real.columns.map((column): Column => {
    const at = drawn.indexOf(column);
    const own = places[at] ?? new Float64Array(rows);
    if (gapped.includes(column)) {
      const rate = missingCount(valuesOf(column)) / real.rowCount;
      for (const [row, place] of (places[drawn.length + gapped.indexOf(column)] as Float64Array).entries())
        if (place < rate) own[row] = Number.NaN;
    }
    const identity = identities.get(column);
    if (at < 0) return freshValues(column, identity as Identity, own, random);
    const made = isNumeric(column)
      ? { ...column, values: numbersAt(column, own, identity !== undefined) }
      : { ...column, codes: codesAt(column, orders[at] as Float64Array, own) };
    if (identity) return renamed(made, column, identity, random);
    if (column.kind !== 'text' || isNumeric(made)) return made;
    const labels = kept.includes(column) ? column.labels : withoutRare(column, random);
    if (labels.some((label, code) => label === column.labels[code])) copied.push(column.name);
    if (labels.some((label, code) => label !== column.labels[code])) rareFaked.push(column.name);
    return { ...made, labels };
  });
  const faked = [...identities.keys()].map((column) => column.name);
  return { table: { name, rowCount: rows, columns }, faked, copied, rareFaked };
}

function withoutRare(column: LabelColumn, random: Random): string[] {
  const counts = tally(column.codes, column.labels.length);
  const next = fakeTexts(column, 'free-text', true, random);
  return column.labels.map((label, code) => ((counts[code] as number) < FEWEST_HOLDERS ? next() : label));
}

function isUnique(column: Column): boolean {
  const { present, distinct } = uniqueness(column);
  return distinct === present;
}

/** A new value in each row where `places` has no gap. */
function freshValues(real: Column, identity: Identity, places: Float64Array, random: Random): Column {
  if (isNumeric(real)) {
    const next = fakeNumbers(real, places.length, random);
    return { ...real, values: places.map((place) => (Number.isNaN(place) ? place : next())) };
  }
  const next = fakeTexts(real, identity, isUnique(real), random);
  const indexes = new Map<string, number>();
  const codes = Int32Array.from(places, (place) => {
    if (Number.isNaN(place)) return -1;
    const label = next();
    if (!indexes.has(label)) indexes.set(label, indexes.size);
    return indexes.get(label) as number;
  });
  return { ...real, codes, labels: [...indexes.keys()] };
}

function renamed(made: Column, real: Column, identity: Identity, random: Random): Column {
  if (!isNumeric(made)) return { ...made, labels: made.labels.map(fakeTexts(made, identity, true, random)) };
  const next = fakeNumbers(real as typeof made, made.values.length, random);
  const fakes = new Map([[Number.NaN, Number.NaN]]);
  for (const value of made.values) if (!fakes.has(value)) fakes.set(value, next());
  return { ...made, values: made.values.map((value) => fakes.get(value) as number) };
}
