import { chmodSync, constants, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { InquestError, messageOf } from '../core/errors.ts';

const PARTS = ['', '-wal', '-journal'];

/**
 * To read a database in WAL mode, SQLite must make an index file beside it, or find one. Where it can do neither, this
 * reads a private copy. Undefined if a writer changed the files meanwhile.
 */
export function openSnapshot(Sqlite: new (file: string) => Database, file: string): Database | undefined {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'inquest-'));
    const copy = join(folder, 'snapshot.db');
    const before = versionOf(file);
    try {
      for (const part of PARTS) if (existsSync(file + part)) copyWritable(file + part, copy + part);
    } catch (error) {
      if (versionOf(file) === before) throw error;
    }
    if (versionOf(file) !== before) return undefined;
    const database = new Sqlite(copy);
    // That folds the log into the one file, which stays open and needs its name no longer.
    database.pragma('journal_mode = DELETE');
    database.pragma('query_only = ON');
    return database;
  } catch (error) {
    if (!('syscall' in Object(error))) throw error;
    throw new InquestError(
      'store',
      `${file} is on a read-only or full disk, so it is read from a temporary copy, which could not be made ` +
        `(${messageOf(error)}). Free some space in TMPDIR, or point it at another folder.`,
    );
  } finally {
    if (folder) removeWhenPossible(folder);
  }
}

function copyWritable(from: string, to: string): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, 0o600);
}

function versionOf(file: string): string {
  return PARTS.map((part) => statSync(file + part, { bigint: true, throwIfNoEntry: false }))
    .map((stats) => `${stats?.size} ${stats?.mtimeNs}`)
    .join();
}

/** At once, so that not even a kill leaves the copy behind. Windows cannot remove an open file. */
function removeWhenPossible(folder: string): void {
  const remove = (): boolean => {
    try {
      rmSync(folder, { recursive: true });
      return true;
    } catch {
      return false;
    }
  };
  if (!remove()) process.once('exit', remove);
}
