import Sqlite from 'better-sqlite3';
import { type Dialect, sqlFacts } from '../../capture/sources/sql.ts';
import type { QueryRequest } from '../../capture/sources/types.ts';
import { isJsonObject, type Json } from '../../core/json.ts';
import type { Row } from '../../core/run.ts';
import { plainRead } from './conditions.ts';
import type { QueryDatum } from './pin.ts';

/**
 * Answers a read that a fix has reworded, by running it on the pinned rows. Those are only a part of their table, so it
 * must ask for no more than a pinned query got: the same table, with all of that one's conditions.
 */
export function answerFromRows(pinned: QueryDatum[], request: QueryRequest, dialect: Dialect): Row[] | undefined {
  const { sql, params } = request;
  const [table = ''] = sqlFacts(sql, dialect).tables;
  const asked = plainRead(request);
  const wider = pinned.find((datum) => {
    const got = datum.rows && !datum.partial ? plainRead({ sql: datum.sql, params: datum.params ?? [] }) : undefined;
    const isSameTable = sqlFacts(datum.sql, dialect).tables.join() === table;
    return got?.isWhole && isSameTable && got.conditions.every((condition) => asked?.conditions.includes(condition));
  });
  if (!asked || !wider?.rows) return undefined;
  if (wider.rows.length === 0) return /^[^(]*\bfrom\b/i.test(sql) ? [] : undefined;
  const database = new Sqlite(':memory:');
  try {
    const originals = new Map<unknown, Json>();
    fill(database, table, wider.rows, originals);
    const positional = Array.isArray(params) ? params.flat() : [params];
    const bound: unknown[] = [];
    const portable =
      dialect === 'postgres'
        ? sql.replace(/\$(\d+)/g, (_mark, at) => (bound.push(storable(positional[at - 1])) ? '?' : ''))
        : sql;
    const rows = database
      .prepare(portable)
      .all(
        ...(dialect === 'postgres'
          ? bound
          : positional.map((value) => (isJsonObject(value) ? value : storable(value)))),
      ) as Row[];
    return rows.map((row) =>
      Object.fromEntries(
        Object.entries(row).map(([column, value]) => [column, originals.get(`${column} ${value}`) ?? value]),
      ),
    );
  } catch {
    // It names a column that was not pinned, or is in a dialect that SQLite does not read.
    return undefined;
  } finally {
    database.close();
  }
}

/** `originals` gets the values that SQLite has no type for, so that they can be given back as they were. */
function fill(database: Sqlite.Database, table: string, rows: Row[], originals: Map<unknown, Json>): void {
  const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
  const columns = Object.keys(rows[0] ?? {});
  // With a type, 7 finds '7' as it does in the real database.
  const typeOf = (column: string): string =>
    rows.some((row) => typeof bare(row[column]) === 'number') ? 'NUMERIC' : 'TEXT';
  database.exec(
    `CREATE TABLE ${quoted(table)} (${columns.map((column) => `${quoted(column)} ${rows.some((row) => typeof row[column] === 'boolean') ? 'NUMERIC' : typeOf(column)}`)})`,
  );
  const insert = database.prepare(`INSERT INTO ${quoted(table)} VALUES (${columns.map(() => '?')})`);
  for (const row of rows) {
    insert.run(columns.map((column) => storable(row[column])));
    for (const column of columns) originals.set(`${column} ${storable(row[column])}`, row[column] ?? null);
  }
}

/** Without the note of its Python type. */
function bare(value: Json | undefined): Json | undefined {
  return isJsonObject(value) && '$python' in value ? value.value : value;
}

function storable(cell: Json | undefined): string | number | bigint | null {
  const value = bare(cell);
  if (typeof value === 'object' && value !== null)
    return typeof Object(value).value === 'string' ? Object(value).value : JSON.stringify(value);
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  return (value as string | number | undefined) ?? null;
}
