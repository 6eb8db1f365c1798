import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ambient, outside } from './context.ts';
import { forEachSqliteAddon, intercept } from './patches.ts';
import { isHuge, ScratchCopies } from './scratch-copies.ts';
import { redirectFiles } from './scratch-files.ts';

type Opener = new (...args: unknown[]) => object;

let isForReal = false;

/** Opens the real SQLite file, for a command's own output after it has loaded a suite. */
export function openForReal<T>(open: () => T): T {
  isForReal = true;
  try {
    return open();
  } finally {
    isForReal = false;
  }
}

/**
 * Makes it safe to load a suite without running it. Many seed or reset their data as they load, which would change
 * real data and wipe out the very drift in question. So from here on, a SQLite file that is opened for writing is a
 * scratch copy, and removing or overwriting one does that to its copy. It lasts as long as the process. `databases`
 * count as such files whatever they hold, and even if they are gone. Files with the name `spared` are opened for real.
 */
export function loadWithoutWriting(
  purpose: 'inspect' | 'replay',
  databases: readonly string[] = [],
  spared?: string,
): void {
  ambient.purpose = purpose;
  ambient.databases = databases;
  const copies = new ScratchCopies();
  redirectBetterSqlite(copies, spared);
  redirectNodeSqlite(copies);
  redirectFiles(copies, databases);
  syncBuiltinESMExports();
}

function redirectBetterSqlite(copies: ScratchCopies, spared: string | undefined): void {
  forEachSqliteAddon((addon) => {
    addon.Database = new Proxy(addon.Database as Opener, {
      construct(Database, [file, given, inMemory, readOnly, ...rest]) {
        const isSpared = isForReal || basename(file) === spared;
        // With its file gone, a database is empty.
        if (!inMemory && !outside(() => fs.existsSync(file)) && !isSpared)
          return new Database(copies.of(resolve(file)), given, inMemory, false, false, ...rest.slice(1));
        if (inMemory || readOnly || isSpared) return new Database(file, given, inMemory, readOnly, ...rest);
        if (isHuge(file) && !copies.has(resolve(file))) return new Database(file, given, inMemory, true, ...rest);
        return new Database(copies.of(resolve(file)), given, inMemory, readOnly, ...rest);
      },
    });
    // The driver opens a backup's destination itself.
    intercept(addon.Database.prototype, ['backup'], (_database, [owner, schema, file, ...rest], proceed) =>
      proceed(owner, schema, copies.of(resolve(file as string)), ...rest),
    );
  });
}

function redirectNodeSqlite(copies: ScratchCopies): void {
  // Loading it warns that it is experimental, though the suite may never use it.
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  const sqlite = process.getBuiltinModule('node:sqlite') as { DatabaseSync: Opener } | undefined;
  process.emitWarning = emitWarning;
  if (!sqlite) return;
  const fileAt = (path: unknown): string => resolve(path instanceof URL ? fileURLToPath(path) : String(path));
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct(Database, [path, options = {}], made) {
      const open = (...args: unknown[]): object => Reflect.construct(Database, args, made);
      if (!path || path === ':memory:' || options.readOnly) return open(path, options);
      const file = fileAt(path);
      return isHuge(file) && !copies.has(file)
        ? open(path, { ...options, readOnly: true })
        : open(copies.of(file), options);
    },
  });
  intercept(sqlite, ['backup'], (_sqlite, [from, path, ...rest], proceed) =>
    proceed(from, copies.of(fileAt(path)), ...rest),
  );
}

/**
 * Another program, or a driver that is not known here, is beyond that guard. Call this before the load, and its result
 * after it, for the databases that changed all the same.
 */
export function watchDatabases(): () => string[] {
  const stampOf = (file: string): string =>
    ['', '-wal']
      .map((side) => outside(() => fs.statSync(file + side, { bigint: true, throwIfNoEntry: false })))
      // A reader may leave an empty log behind.
      .map((stats) => (stats?.size ? `${stats.size} ${stats.ino} ${stats.mtimeNs}` : ''))
      .join();
  const before = (ambient.databases ?? []).map((file) => [file, stampOf(file)] as const);
  return () => before.flatMap(([file, stamp]) => (stampOf(file) === stamp ? [] : file));
}
