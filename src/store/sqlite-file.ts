import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { codeOf, InquestError, isInquestError, messageOf } from '../core/errors.ts';

export const FORMAT_VERSION = 1;
export const STORE_FILE = 'inquest.db';
const APPLICATION_ID = 0x494e5153; // "INQS"
const LOCK_PATIENCE_MS = 60_000;
const READER_PATIENCE_MS = 5000;

const refuse = (table: string, name: string, action: string, when = 'true'): string => `
  CREATE TRIGGER ${table}_no_${name} BEFORE ${action} ON ${table} WHEN ${when}
    BEGIN SELECT RAISE(ABORT, '${table} is append-only'); END;`;

const appendOnly = (table: string, mayUpdate = 'false'): string =>
  refuse(table, 'update', 'UPDATE', `NOT (${mayUpdate})`) +
  refuse(table, 'delete', 'DELETE') +
  refuse(table, 'replace', 'INSERT', `NEW.seq <= (SELECT max(seq) FROM ${table})`);

// An erasure's payload is ahead of the ledger only inside the transaction that seals it.
const IS_BLANKING = `
  NEW.salt = '' AND NEW.body = '' AND NEW.case_id IS NULL AND OLD.kind != 'erasure'
  AND (NEW.id IS OLD.id OR NEW.id IS NULL)
  AND (NEW.seq, NEW.kind, NEW.parent, NEW.trial) IS (OLD.seq, OLD.kind, OLD.parent, OLD.trial)
  AND EXISTS (SELECT 1 FROM payloads WHERE seq = (SELECT max(seq) + 1 FROM ledger) AND kind = 'erasure')`;

// The body comes last, so that reading a payload's index columns never loads it.
const SCHEMA = `
  CREATE TABLE ledger (
    seq INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
    commitment TEXT NOT NULL, prev TEXT NOT NULL, hash TEXT NOT NULL
  ) STRICT;
  CREATE TABLE payloads (
    seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT, parent INTEGER, case_id TEXT, trial INTEGER,
    salt TEXT NOT NULL, body TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX payloads_by_id ON payloads (kind, id) WHERE id IS NOT NULL;
  CREATE UNIQUE INDEX payloads_by_parent ON payloads (parent, case_id, trial) WHERE parent IS NOT NULL;
  CREATE TABLE subjects (seq INTEGER NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (seq, subject)) STRICT, WITHOUT ROWID;
  CREATE INDEX subjects_by_subject ON subjects (subject);
  CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT, trace TEXT NOT NULL, received INTEGER NOT NULL, spans TEXT NOT NULL
  ) STRICT;
  CREATE INDEX inbox_by_trace ON inbox (trace, received);
  ${appendOnly('ledger')}
  ${appendOnly('payloads', IS_BLANKING)}
  ${refuse('subjects', 'update', 'UPDATE')}
  ${refuse('subjects', 'delete', 'DELETE', "(SELECT salt FROM payloads WHERE seq = OLD.seq) IS NOT ''")}
  ${refuse('subjects', 'replace', 'INSERT', 'NEW.seq <= (SELECT max(seq) FROM ledger)')}
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};`;

/**
 * Where the database is not defined as the format says. Another index or collation could make a look-up find another
 * row. A trigger that is missing changes no answer, so only added ones count.
 */
export function schemaChanges(database: Database): string[] {
  const definitions = (of: Database): Map<string, string> => {
    const sql = "SELECT type || ' ' || name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%'";
    return new Map(of.prepare(sql).raw().all() as [string, string][]);
  };
  const model = new (database.constructor as new (file: string) => Database)(':memory:').exec(SCHEMA);
  const [wanted, found] = [definitions(model), definitions(database)];
  model.close();
  return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((name) => {
    if (wanted.get(name) === found.get(name) || (name.startsWith('trigger') && !found.has(name))) return [];
    return `the ${name} ${!wanted.has(name) ? 'is not part of the format' : found.has(name) ? 'was redefined' : 'is missing'}`;
  });
}

export type Access = 'read' | 'write';

/** Opens the database in a store's folder. Writing creates it; reading never changes it. */
export async function openDatabase(folder: string, access: Access): Promise<Database> {
  const file = join(folder, STORE_FILE);
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new InquestError('store', `The store ${folder} is a file. Give --store a folder.`);
  }
  if (access === 'read' && !existsSync(file)) throw noStore(folder);
  const { default: Sqlite } = await import('better-sqlite3');
  return patiently(folder, () => {
    // A folder made for the store keeps itself out of git: runs hold conversations and rows.
    if (access === 'write' && mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, '.gitignore'), '*\n');
    // Waiting for a lock blocks the event loop, so SQLite waits briefly and `patiently` does the rest.
    const database = new Sqlite(file, { timeout: 25, readonly: access === 'read' });
    try {
      prepare(database, folder, access);
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  });
}

function prepare(database: Database, folder: string, access: Access): void {
  const exists = database.transaction(() => checkFormat(database, folder))();
  if (access === 'read') {
    if (!exists) throw noStore(folder);
    return;
  }
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = FULL');
  if (!exists) database.transaction(() => checkFormat(database, folder) || database.exec(SCHEMA)).immediate();
}

/** False for an empty database, true for a store that this version can read. */
function checkFormat(database: Database, folder: string): boolean {
  if (database.prepare('SELECT count(*) FROM sqlite_schema').pluck().get() === 0) return false;
  if (database.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
    throw new InquestError(
      'store',
      `${join(folder, STORE_FILE)} is not an Inquest store. Give --store another folder.`,
    );
  }
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version > FORMAT_VERSION) throw newerFormat(folder, version);
  return true;
}

export function newerFormat(location: string, version: number): InquestError {
  return new InquestError(
    'store',
    `The store ${location} has format ${version}, and this Inquest reads up to format ${FORMAT_VERSION}. Upgrade Inquest.`,
  );
}

export function noStore(location: string): InquestError {
  return new InquestError(
    'not-found',
    `There is no store at ${location}. Run a suite first, or name one with --store.`,
  );
}

/** Runs `work` at once, and again for as long as another process holds the lock. */
export async function patiently<T>(folder: string, work: () => T): Promise<T> {
  const deadline = performance.now() + LOCK_PATIENCE_MS;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!codeOf(error).startsWith('SQLITE_BUSY') || performance.now() > deadline) throw storeError(folder, error);
      await sleep(1 + Math.random() * 10);
    }
  }
}

/**
 * Old bytes linger in free pages, in the unused part of any page that was ever split, and in the write-ahead log.
 * Rebuilding the file and emptying the log removes them all, and costs sealing nothing, as `secure_delete` would.
 */
export async function scrubFiles(database: Database, folder: string): Promise<void> {
  await patiently(folder, () => database.exec('VACUUM'));
  const deadline = performance.now() + READER_PATIENCE_MS;
  while (await patiently(folder, () => database.pragma('wal_checkpoint(TRUNCATE)', { simple: true }))) {
    if (performance.now() > deadline)
      throw new InquestError('store', `Another process is in the middle of reading or writing ${folder}.`);
    await sleep(20);
  }
}

const REMEDIES: [RegExp, string][] = [
  [/BUSY/, 'Another process has held its lock for a minute; wait for it, or end it.'],
  [/FULL|ENOSPC/, 'Free some disk space. What was reported as saved is safe.'],
  [/CORRUPT|NOTADB|SQLITE_ERROR/, 'The file is damaged or was altered. Restore it from a backup.'],
];

export function storeError(folder: string, error: unknown): InquestError {
  if (isInquestError(error)) return error;
  const remedy = REMEDIES.find(([code]) => code.test(codeOf(error)))?.[1] ?? 'Check the folder and its permissions.';
  return new InquestError('store', `Cannot use the store ${folder}: ${messageOf(error)}. ${remedy}`, { cause: error });
}
