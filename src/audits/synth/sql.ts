import { badInput } from '../../core/errors.ts';
import { type Column, isNumeric, type Table } from '../../tables/table.ts';

export type SqlType = 'integer' | 'bigint' | 'double precision' | 'date' | 'timestamptz' | 'boolean' | 'text';

const DAY = 86_400_000;

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function sqlType(column: Column): SqlType {
  if (!isNumeric(column)) return column.kind;
  const all = (test: (value: number) => boolean): boolean =>
    column.values.every((value) => Number.isNaN(value) || test(value));
  if (column.kind === 'date') return all((value) => value % DAY === 0) ? 'date' : 'timestamptz';
  if (!all(Number.isSafeInteger)) return 'double precision';
  return all((value) => Math.abs(value) < 2 ** 31) ? 'integer' : 'bigint';
}

export function createTable(name: string, { columns }: Table, typeOf: (column: Column) => string): string {
  return `CREATE TABLE ${name} (${columns.map((column) => `${quoted(column.name)} ${typeOf(column)}`).join(', ')})`;
}

export function alreadyThere(what: string): Error {
  return badInput(`There is already ${what}. Add --force to replace it.`);
}
