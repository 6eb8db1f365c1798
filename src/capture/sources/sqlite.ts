import { resolve } from 'node:path';
import type { Database } from 'better-sqlite3';
import { decode } from '../../core/codec.ts';
import { InquestError } from '../../core/errors.ts';
import { activeFrame, ambient, outside } from '../context.ts';
import { overlay } from './overlay.ts';
import { isIsolated, isOffline, noteUnrecordable, noteUnwatched, recordQuery, refuseAnotherFile } from './query.ts';
import { sqlFacts } from './sql.ts';
import { readSqlite } from './sqlite-read.ts';
import { RecordedStatement, type SqliteSource } from './sqlite-statement.ts';
import { isInTransaction, transactionOf, type Work } from './sqlite-transaction.ts';
import type { QueryRequest, SourceOptions } from './types.ts';

/** Calls that configure a connection, which an isolated copy must repeat. */
const SETTINGS = ['function', 'aggregate', 'table', 'loadExtension', 'defaultSafeIntegers', 'unsafeMode'] as const;
/** The settings of a connection that change what a statement does. */
const PRAGMAS = [
  'foreign_keys',
  'recursive_triggers',
  'ignore_check_constraints',
  'reverse_unordered_selects',
  'legacy_alter_table',
  'trusted_schema',
  'query_only',
];

export function wrapSqlite(
  name: string,
  real: Database,
  options: SourceOptions,
): { handle: Database; source: SqliteSource } {
  const settings: ((database: Database) => unknown)[] = [];
  const source: SqliteSource = {
    name,
    options,
    dialect: 'sqlite',
    ...(real.memory ? {} : { file: resolve(real.name) }),
    safeIntegers: typeof real.prepare('SELECT 1').pluck().get() === 'bigint',
    read: async (request) => readSqlite(real, request),
    inspect: async (request) => readSqlite(source.connection(), request),
    async rehearse({ sql, params, options: how }) {
      const copy = source.connection();
      if (copy === real) throw new Error(`${name} is not isolated`);
      if (!how) return void copy.exec(sql);
      return copy.prepare(sql).run(...(decode(params) as unknown[])).changes;
    },
    skips(sql) {
      noteUnwatched(source, sql);
      // A suite that is loaded without being run gets a scratch copy, unless the file is too large and opened read-only.
      return ambient.purpose !== 'run' && real.readonly && sqlFacts(sql, 'sqlite').access === 'write';
    },
    connection() {
      const frame = ambient.storage.getStore();
      if (!frame || !isIsolated(frame, source)) return real;
      if (!frame.recorder.open)
        throw new InquestError('run-ended', `The trial is over, and so is its copy of ${name}.`);
      return frame.recorder.resource(source, () => {
        const copy = outside(() => copyOf(real));
        for (const apply of settings) apply(copy);
        frame.recorder.onCleanup(async () => void copy.close());
        return copy;
      });
    },
  };

  /** SQL that runs on the connection itself, not through a prepared statement. */
  const direct = (sql: string, run: (database: Database) => unknown, how?: Pick<QueryRequest, 'options'>): unknown => {
    const frame = activeFrame();
    if (!frame) return source.skips(sql) ? undefined : run(source.connection());
    const database = isOffline(frame) ? real : source.connection();
    return recordQuery(frame, source, { sql, params: [], ...how }, () => run(database));
  };

  const configure =
    (method: (typeof SETTINGS)[number]) =>
    (...args: unknown[]): Database => {
      const apply = (database: Database): unknown => (database[method] as Work).apply(database, args);
      const database = source.connection();
      apply(database);
      if (database === real) settings.push(apply);
      if (method === 'defaultSafeIntegers') source.safeIntegers = args[0] !== false;
      return handle;
    };

  const handle: Database = overlay(real, {
    ...Object.fromEntries(SETTINGS.map((method) => [method, configure(method)])),
    prepare: (sql: string) => new RecordedStatement(source, handle, sql),
    exec(sql: string) {
      direct(sql, (database) => void database.exec(sql));
      return handle;
    },
    pragma(text: string, given?: { simple?: boolean }) {
      const how = given?.simple ? { options: { shape: 'simple' } } : undefined;
      return direct(`PRAGMA ${text}`, (database) => database.pragma(text, given), how);
    },
    transaction: (work: Work) => transactionOf(source, handle, work),
    get inTransaction() {
      const frame = ambient.storage.getStore();
      if (frame && isOffline(frame)) return isInTransaction(frame.recorder.steps, name);
      return source.connection().inTransaction;
    },
    serialize(...args: Parameters<Database['serialize']>) {
      const frame = activeFrame();
      if (frame) noteUnrecordable(frame, source, 'serialize()');
      return source.connection().serialize(...args);
    },
    async backup(...args: Parameters<Database['backup']>) {
      const frame = activeFrame();
      if (frame && isIsolated(frame, source)) refuseAnotherFile(frame, source);
      if (frame) noteUnrecordable(frame, source, 'backup()');
      return real.backup(...args);
    },
  });
  return { handle, source };
}

function copyOf(real: Database): Database {
  const image = real.serialize();
  // A database in memory cannot be in WAL mode, which these two header bytes would ask for.
  if (image.length > 0) image.fill(1, 18, 20);
  const Sqlite = real.constructor as new (image: Buffer | string, options: object) => Database;
  const copy = image.length > 0 ? new Sqlite(image, { readonly: real.readonly }) : new Sqlite(':memory:', {});
  // This one can be set, but not read.
  if (real.prepare("SELECT 'a' NOT LIKE 'A'").pluck().get()) copy.pragma('case_sensitive_like = ON');
  for (const pragma of PRAGMAS) copy.pragma(`${pragma} = ${real.pragma(pragma, { simple: true })}`);
  return copy;
}
