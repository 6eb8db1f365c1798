import type { Database, Statement } from 'better-sqlite3';
import { decode } from '../../core/codec.ts';
import { exactDecimal } from '../../core/columns.ts';
import { isObject, mapValues } from '../../core/json.ts';
import type { Row } from '../../core/run.ts';
import { exactInteger, rowsOf, type Table } from './query.ts';
import { CURSOR, type QueryRequest } from './types.ts';

/** A reading statement's rows as arrays, with every integer a BigInt so that none is rounded. */
export function rawRows(statement: Statement, params: unknown[], firstOnly: boolean): unknown[][] {
  statement.raw(true).safeIntegers(true);
  const rows = firstOnly ? [statement.get(...params)] : statement.all(...params);
  return rows.filter((row) => row !== undefined) as unknown[][];
}

export function tableOf(database: Database, statement: Statement, raw: unknown[][]): Table {
  const columns = statement.columns();
  const isPrimary = ({ table, column }: (typeof columns)[number]): boolean => {
    const key = table === null ? [] : primaryKey(database, table);
    const selected = (part: string): boolean => columns.some((other) => other.table === table && other.column === part);
    return column !== null && key.includes(column) && key.every(selected);
  };
  const decimals = columns.map(({ type }) => isDecimal(type));
  const exact = (value: unknown, index: number): unknown => exactSqliteValue(value, decimals[index]);
  return {
    columns: columns.map(({ name }) => name),
    values: raw.map((row) => row.map(exact)),
    primary: columns.flatMap((column, index) => (isPrimary(column) ? [index] : [])),
  };
}

export function isDecimal(declaredType: string | null): boolean {
  return /^(decimal|numeric)\b/i.test(declaredType ?? '');
}

/** SQLite keeps a decimal as a number. As text it has the fingerprint that the other databases give it. */
export function exactSqliteValue(value: unknown, inDecimalColumn = false): unknown {
  if (inDecimalColumn && (typeof value === 'bigint' || typeof value === 'number')) return exactDecimal(String(value));
  return typeof value === 'bigint' ? exactInteger(value) : value;
}

/** Python binds an integer or a truth value as an integer, where better-sqlite3 binds a float or refuses. */
function asPythonBinds(value: unknown): unknown {
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  return isObject(value) && !Buffer.isBuffer(value) ? mapValues(value, asPythonBinds) : value;
}

export function readSqlite(database: Database, { sql, params, options }: QueryRequest): Row[] {
  const statement = database.prepare(sql);
  if (!statement.readonly) throw new Error('SQLite says that the statement writes');
  const given = decode(params) as unknown[];
  const bound = options?.method === CURSOR ? given.map(asPythonBinds) : given;
  return rowsOf(tableOf(database, statement, rawRows(statement, bound, options?.method === 'get')));
}

const primaryKeys = new WeakMap<Database, Map<string, string[]>>();

function primaryKey(database: Database, table: string): string[] {
  const tables = primaryKeys.get(database) ?? new Map<string, string[]>();
  primaryKeys.set(database, tables);
  const lookUp = (): string[] =>
    database.prepare('SELECT name FROM pragma_table_info(?) WHERE pk > 0').pluck().all(table) as string[];
  const key = tables.get(table) ?? lookUp();
  tables.set(table, key);
  return key;
}
