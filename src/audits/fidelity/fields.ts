import { badInput } from '../../core/errors.ts';
import { fingerprintTable } from '../../tables/fingerprint.ts';
import { type Column, cellOf, columnOf, findColumn, isNumeric, type Table } from '../../tables/table.ts';
import { type ColumnScores, code, type Finding } from './result.ts';

export interface Tables {
  real: Table;
  synthetic: Table;
  holdout?: Table;
}

export type Side = keyof Tables;

/** One column in every table. Numbers mark a gap with NaN; codes index the same labels, and mark it with -1. */
export type Field = NumberField | LabelField;

interface Values<T> {
  name: string;
  real: T;
  synthetic: T;
  holdout?: T;
}

export interface NumberField extends Values<Float64Array> {
  kind: 'number' | 'date';
  labels?: undefined;
}

export interface LabelField extends Values<Int32Array> {
  kind: 'text' | 'boolean';
  labels: string[];
  /** It looks like ids or names, and is compared only because of --keep. */
  namesPeople?: boolean;
}

export function missingCount(values: Float64Array | Int32Array): number {
  let count = 0;
  if (values instanceof Int32Array) for (let row = 0; row < values.length; row++) count += +(values[row] === -1);
  else for (let row = 0; row < values.length; row++) count += +Number.isNaN(values[row]);
  return count;
}

export function valuesOf(column: Column): Float64Array | Int32Array {
  return isNumeric(column) ? column.values : column.codes;
}

export function missingRates(real: Float64Array | Int32Array, synthetic: typeof real): ColumnScores['missingRate'] {
  return { real: missingCount(real) / real.length, synthetic: missingCount(synthetic) / synthetic.length };
}

/** A finding when the synthetic column holds another type of value. */
export function fieldOf(real: Column, synthetic: Column, tables: Tables): Field | Finding {
  const { name } = real;
  const holdout = tables.holdout && columnOf(tables.holdout, name);
  if (!isNumeric(real)) {
    const indexes = new Map<string, number>();
    const recode = (column: Column): Int32Array => codesOf(column, real.kind === 'boolean', indexes);
    const codes = { real: recode(real), synthetic: recode(synthetic), holdout: holdout && recode(holdout) };
    return { name, kind: real.kind, ...codes, labels: [...indexes.keys()] };
  }
  const [ofSynthetic, ofHoldout] = [synthetic, holdout].map((column) => column && numbersOf(column, real.kind));
  const mismatch = (column: Column): string =>
    `${code(name)} holds ${column.kind} values, and ${real.kind} values in ${tables.real.name}`;
  if (holdout && !ofHoldout) throw badInput(`In ${tables.holdout?.name}, ${mismatch(holdout)}.`);
  if (!ofSynthetic) return { kind: 'distribution', columns: [name], message: mismatch(synthetic) };
  return { name, kind: real.kind, real: real.values, synthetic: ofSynthetic, holdout: ofHoldout };
}

function numbersOf(column: Column, kind: NumberField['kind']): Float64Array | undefined {
  if (isNumeric(column) && column.kind === kind) return column.values;
  const values = valuesOf(column);
  // An empty column has no type of its own.
  if (missingCount(values) === values.length) return new Float64Array(values.length).fill(Number.NaN);
  if (column.kind !== 'boolean' || kind !== 'number') return undefined;
  return Float64Array.from(values, (_, row) => Number(cellOf(column, row) ?? Number.NaN));
}

function codesOf(column: Column, isBoolean: boolean, indexes: Map<string, number>): Int32Array {
  const indexOf = (label: string): number => {
    if (!indexes.has(label)) indexes.set(label, indexes.size);
    return indexes.get(label) as number;
  };
  if (isNumeric(column))
    return Int32Array.from(column.values, (_, row) => {
      const cell = cellOf(column, row);
      return cell === null ? -1 : indexOf(String(isBoolean && (cell === 0 || cell === 1) ? cell === 1 : cell));
    });
  const shared = Int32Array.from(column.labels, indexOf);
  if (shared.every((index, own) => index === own)) return column.codes;
  const codes = new Int32Array(column.codes.length);
  for (let row = 0; row < codes.length; row++) {
    const own = column.codes[row] as number;
    codes[row] = own < 0 ? -1 : (shared[own] as number);
  }
  return codes;
}

/** Every pair of columns is fitted and judged, so the work grows with the square of their number. */
const MAX_COLUMNS = 500;

export function requireNarrow({ name, columns }: Table): void {
  if (columns.length > MAX_COLUMNS)
    throw badInput(`${name} is over the limit of ${MAX_COLUMNS} columns, with ${columns.length}. Leave some out.`);
}

export function requireComparable({ real, synthetic, holdout }: Tables): void {
  requireNarrow(real);
  const empty = [real, synthetic, holdout].find((table) => table?.rowCount === 0);
  if (empty) throw badInput(`${empty.name} has no rows.`);
  const isHoldout = (table: Table): boolean =>
    table.rowCount === holdout?.rowCount && fingerprintTable(table) === fingerprintTable(holdout);
  const twin = Object.entries({ real, synthetic }).find(([, table]) => isHoldout(table));
  if (twin)
    throw badInput(
      `The hold-out ${holdout?.name} is the same as the ${twin[0]} table. Give --holdout real rows that the generator never saw, or leave it out.`,
    );
  const names = (table: Table): string => table.columns.map(({ name }) => name).join(', ');
  if (!real.columns.some(({ name }) => findColumn(synthetic, name)))
    throw badInput(
      `The tables share no column. ${real.name} has ${names(real)}; ${synthetic.name} has ${names(synthetic)}.`,
    );
}
