import { badInput, messageOf } from '../../core/errors.ts';
import type { Row } from '../../core/run.ts';
import { Secrets } from '../../core/secrets.ts';
import { plural } from '../../core/text.ts';
import { columnOf, type Database, type Table } from '../data/database.ts';
import { type Column, textOf } from '../data/values.ts';
import { comparable } from './in-log.ts';
import { instantOf } from './instant.ts';
import { MAX_MOMENTS, type Sighting, sighting, type TableLink } from './links.ts';
import { isIdName, timeName } from './names.ts';

const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

export interface Sources {
  /** Throws, with the reason, where the source cannot be looked at. */
  open(source: string): Database;
  /** Why finding no row in this source would prove nothing, if so. */
  doubt?(source: string): string | undefined;
}

export async function followTable(
  kind: 'rows' | 'audit',
  link: TableLink,
  ids: readonly string[],
  sources: Sources,
): Promise<Sighting> {
  const where = { kind, place: `${link.source}:${link.table}` };
  const secrets = Secrets.fromEnvironment();
  try {
    const database = sources.open(link.source);
    const table = await database.table(link.table);
    const columns = link.correlationColumn
      ? [columnOf(table, link.correlationColumn)]
      : table.columns.filter(({ name }) => isIdName(name));
    if (columns.length === 0) throw badInput('no column is named like correlation_id; name the one with the id');
    const time = link.timeColumn
      ? columnOf(table, link.timeColumn).name
      : timeName(table.columns.map(({ name }) => name));
    const rows = await rowsWith(database, table, columns, ids);
    if (rows.length === 0) {
      const doubt = sources.doubt?.(link.source);
      if (doubt) return sighting(where, 'unknown', doubt);
      return sighting(where, 'missing', `no row has the id in ${columns.map(({ name }) => name).join(' or ')}`);
    }
    const moments = rows.slice(0, MAX_MOMENTS).map((row) => ({
      at: instantOf(time && textOf(row[time] ?? null)),
      ...where,
      text: database.show(secrets.redact(row)),
    }));
    const count = plural(moments.length, 'row');
    return sighting(where, 'present', rows.length > MAX_MOMENTS ? `over ${count}` : count, moments);
  } catch (error) {
    return sighting(where, 'unknown', secrets.redactText(messageOf(error)));
  }
}

async function rowsWith(database: Database, table: Table, columns: Column[], ids: readonly string[]): Promise<Row[]> {
  // PostgreSQL refuses to compare a column with what it could not hold. A cast solves that, but forgoes the index.
  const fits = (id: string, { type }: Column): boolean => type !== 'uuid' || UUID.test(id);
  const pairs = columns.flatMap((column) => ids.filter((id) => fits(id, column)).map((id) => ({ column, id })));
  if (pairs.length === 0) return [];
  const tests = pairs.map(({ column: { name, type } }, at) => {
    if (database.source.dialect !== 'postgres') return `${database.quote(name)} = ?`;
    return `${database.quote(name)}${/^(uuid|text|character)/.test(type) ? '' : '::text'} = $${at + 1}`;
  });
  const key = table.columns.filter(({ primary }) => primary).map(({ name }) => database.quote(name));
  const rows = await database.select(
    `SELECT * FROM ${table.sql} WHERE ${tests.join(' OR ')} ORDER BY ${key.join(', ') || 1} LIMIT ${MAX_MOMENTS + 1}`,
    pairs.map(({ id }) => id),
  );
  // MariaDB finds 'A' equal to 'a', so the last word is ours.
  return rows.filter((row) =>
    pairs.some(({ column, id }) => comparable(textOf(row[column.name] ?? null)) === comparable(id)),
  );
}
