import { existsSync } from 'node:fs';
import { badInput } from '../../core/errors.ts';
import type { Table } from '../../tables/table.ts';
import { writeTable } from '../../tables/write.ts';
import { writePostgres } from './postgres.ts';
import { alreadyThere, quoted } from './sql.ts';

export interface Target {
  /** Safe to print and to seal: it holds nothing of a URL. */
  name: string;
  write(table: Table): Promise<void>;
}

interface TargetOptions {
  table?: string;
  defaultTable: string;
  overwrite: boolean;
}

export function isPostgres(out: string): boolean {
  return /^postgres(ql)?:\/\//i.test(out);
}

export function targetOf(out: string, { table, defaultTable, overwrite }: TargetOptions): Target {
  const isSqlite = /\.(db|sqlite3?)$/i.test(out);
  if (!isSqlite && !isPostgres(out)) {
    // Not repeated, as it may be a connection string in another form.
    if (!/\.(csv|tsv|json|jsonl|ndjson|xlsx)$/i.test(out))
      throw badInput('--out must end in .csv, .tsv, .json, .jsonl, .xlsx, .db or .sqlite, or be a postgres:// URL.');
    if (table !== undefined) throw badInput('--table is for a database. End --out in .db, or give a postgres:// URL.');
    if (existsSync(out) && !overwrite) throw alreadyThere(`a file ${out}`);
    return { name: out, write: (made) => writeTable(made, out) };
  }
  if (table === '') throw badInput('--table needs a name.');
  // The default is the real file's name, which is likely the real table's too.
  if (overwrite && table === undefined) throw badInput('--force drops a table, so name it with --table.');
  const name = table ?? defaultTable.replaceAll('.', '_');
  if (isPostgres(out))
    return { name: `table ${quoted(name)} in PostgreSQL`, write: (made) => writePostgres(made, out, name, overwrite) };
  return {
    name: `table ${quoted(name)} in ${out}`,
    write: async (made) => (await import('./sqlite.ts')).writeSqlite(made, out, name, overwrite),
  };
}
