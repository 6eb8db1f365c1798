import { decode } from '../../core/codec.ts';
import { exactPgValue } from '../sources/pg-driver.ts';
import type { Table } from '../sources/query.ts';
import type { Dialect } from '../sources/sql.ts';
import { exactSqliteValue, isDecimal } from '../sources/sqlite-read.ts';
import type { ReportedTable } from './protocol.ts';

/** By the rules of our own drivers, so that the same rows have the same fingerprint in every language. */
export function exactTable({ columns, types, primary, values }: ReportedTable, dialect: Dialect): Table {
  const decimals = types.map((type) => isDecimal(String(type)));
  const exact = (value: unknown, index: number): unknown =>
    dialect === 'sqlite' ? exactSqliteValue(value, decimals[index]) : exactPgValue(value, Number(types[index]));
  return { columns, primary, values: values.map((row) => row.map(decode).map(exact)) };
}
