import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { openForReal } from '../../capture/scratch.ts';
import { badInput, isInquestError, messageOf } from '../../core/errors.ts';
import { cellOf, type Table } from '../../tables/table.ts';
import { alreadyThere, createTable, quoted, type SqlType, sqlType } from './sql.ts';

const TYPES: Record<SqlType, string> = {
  integer: 'INTEGER',
  bigint: 'INTEGER',
  'double precision': 'REAL',
  date: 'TEXT',
  timestamptz: 'TEXT',
  boolean: 'INTEGER',
  text: 'TEXT',
};

/** In one transaction, so a failure leaves the file as it was. Its other tables are never touched. */
export function writeSqlite(table: Table, file: string, name: string, overwrite: boolean): void {
  mkdirSync(dirname(file), { recursive: true });
  const database = openForReal(() => new Database(file));
  const write = (): void => {
    const exists = database.prepare('SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE').get(name);
    if (exists && !overwrite) throw alreadyThere(`a table ${quoted(name)} in ${file}`);
    if (exists) database.exec(`DROP TABLE ${quoted(name)}`);
    database.exec(createTable(quoted(name), table, (column) => TYPES[sqlType(column)]));
    const insert = database.prepare(`INSERT INTO ${quoted(name)} VALUES (${table.columns.map(() => '?').join(', ')})`);
    for (let row = 0; row < table.rowCount; row++)
      insert.run(
        table.columns.map((column) => cellOf(column, row)).map((cell) => (typeof cell === 'boolean' ? +cell : cell)),
      );
  };
  try {
    // With foreign keys on, dropping a table would delete the rows that cascade from it.
    database.pragma('foreign_keys = OFF');
    database.transaction(write).immediate();
  } catch (error) {
    throw isInquestError(error) ? error : badInput(`Could not write to ${file}: ${messageOf(error)}.`);
  } finally {
    database.close();
  }
}
