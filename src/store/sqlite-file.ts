import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { codeOf, InquestError, isInquestError, messageOf } from '../core/errors.ts';
import { appendWhole, makeFolder } from '../core/files.ts';
import { STORE_FILE } from './location.ts';
import { APPLICATION_ID, FORMAT_VERSION, SCHEMA } from './sqlite-schema.ts';
import { openSnapshot } from './sqlite-snapshot.ts';

const LOCK_PATIENCE_MS = 60_000;
const READER_PATIENCE_MS = 5000;

export type Access = 'read' | 'write';

/** Opens the database in a store's folder. Writing creates it; reading never changes it. */
export async function openDatabase(folder: string, access: Access): Promise<Database> {
  const file = join(folder, STORE_FILE);
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new InquestError('store', `The store ${folder} is a file. Give --store a folder.`);
  }
  if (access === 'read' && !existsSync(file)) throw noStore(folder);
  if (access === 'write' && isReadOnly(folder))
    throw new InquestError('store', `The store ${folder} is read-only. Make it writable, or give --store another.`);
  const { default: Sqlite } = await import('better-sqlite3');
  const prepared = (database: Database): Database => {
    try {
      prepare(database, folder, access);
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  };
  // Waiting for a lock blocks the event loop, so SQLite waits briefly and `patiently` does the rest.
  const inPlace = (): Database => prepared(new Sqlite(file, { timeout: 25, readonly: access === 'read' }));
  return patiently(folder, () => {
    if (access === 'write') {
      makeStoreFolder(folder);
      return inPlace();
    }
    try {
      // An index made by a reader who may not write would lock out the store's owner.
      if (mayWrite(file) || existsSync(`${file}-shm`)) return inPlace();
    } catch (error) {
      if (!/^SQLITE_(CANTOPEN|READONLY|IOERR_SHM|FULL)/.test(codeOf(error))) throw error;
    }
    const snapshot = openSnapshot(Sqlite, file);
    if (!snapshot) throw Object.assign(new Error('it keeps changing'), { code: 'SQLITE_BUSY' });
    return prepared(snapshot);
  });
}

/** Whether there is a store in the folder that this process may not write to. */
export function isReadOnly(folder: string): boolean {
  const file = join(folder, STORE_FILE);
  return existsSync(file) && !(mayWrite(file) && mayWrite(folder));
}

function mayWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A folder of the store's own keeps itself out of git, even if its making was cut short: runs hold conversations. */
function makeStoreFolder(folder: string): void {
  if (existsSync(join(folder, STORE_FILE))) return;
  makeFolder(folder);
  const ignore = join(folder, '.gitignore');
  if (readdirSync(folder).every((name) => name === '.gitignore' && statSync(ignore).size === 0))
    appendWhole(ignore, '*\n');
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
  [/FULL|ENOSPC|EDQUOT/, 'Free some disk space. What was reported as saved is safe.'],
  [/READONLY|EROFS/, 'It is read-only. Make it writable, or give --store another.'],
  [/CORRUPT|NOTADB|SQLITE_ERROR/, 'The file is damaged or was altered. Restore it from a backup.'],
];

export function storeError(folder: string, error: unknown): InquestError {
  if (isInquestError(error)) return error;
  // SQLite calls it an I/O error when the index or a new file finds no room.
  const found = /IOERR|CANTOPEN/.test(codeOf(error)) && isFull(folder) ? 'FULL' : codeOf(error);
  const remedy = REMEDIES.find(([code]) => code.test(found))?.[1] ?? 'Check the folder and its permissions.';
  return new InquestError('store', `Cannot use the store ${folder}: ${messageOf(error)}. ${remedy}`, { cause: error });
}

function isFull(folder: string): boolean {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < 1024 * 1024;
  } catch {
    return false;
  }
}
