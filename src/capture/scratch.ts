import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ambient, outside } from './context.ts';
import { forEachSqliteAddon, intercept } from './patches.ts';

const MAX_COPY_BYTES = 256 * 1024 * 1024;
const SIDE_FILE = /-(wal|shm|journal)$/;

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
 * scratch copy, and removing or overwriting one of `databases` does that to its copy. It lasts as long as the process.
 * Files with the name `spared` are opened for real.
 */
export function loadWithoutWriting(
  purpose: 'inspect' | 'replay',
  databases: readonly string[] = [],
  spared?: string,
): void {
  ambient.purpose = purpose;
  ambient.databases = databases;
  const { copyFileSync, mkdtempSync, rmSync } = fs;
  const copies = new Map<string, string>();
  let folder: string | undefined;

  const copyOf = (file: string): string =>
    outside(() => {
      const known = copies.get(file);
      if (known) return known;
      folder ??= mkdtempSync(join(process.env.INQUEST_SCRATCH ?? tmpdir(), 'inquest-'));
      const copy = join(folder, `${copies.size}.db`);
      copies.set(file, copy);
      for (const side of ['', '-wal'])
        if (fs.existsSync(file + side) && !isHuge(file)) copyFileSync(file + side, copy + side);
      return copy;
    });
  process.on('exit', () => folder && outside(() => rmSync(folder as string, { recursive: true, force: true })));

  forEachSqliteAddon((addon) => {
    addon.Database = new Proxy(addon.Database as new (...args: unknown[]) => object, {
      construct(Database, [file, given, inMemory, readOnly, ...rest]) {
        const isSpared = isForReal || basename(file) === spared;
        // With its file gone, a database is empty.
        if (!inMemory && !fs.existsSync(file) && !isSpared)
          return new Database(copyOf(resolve(file)), given, inMemory, false, false, ...rest.slice(1));
        if (inMemory || readOnly || isSpared) return new Database(file, given, inMemory, readOnly, ...rest);
        if (isHuge(file) && !copies.has(resolve(file))) return new Database(file, given, inMemory, true, ...rest);
        return new Database(copyOf(resolve(file)), given, inMemory, readOnly, ...rest);
      },
    });
    // The driver opens a backup's destination itself.
    intercept(addon.Database.prototype, ['backup'], (_database, [owner, schema, file, ...rest], proceed) =>
      proceed(owner, schema, copyOf(resolve(file as string)), ...rest),
    );
  });

  const redirect = (path: unknown): unknown => {
    if (typeof path !== 'string' && !(path instanceof URL)) return path;
    const file = resolve(path instanceof URL ? fileURLToPath(path) : path);
    const database = file.replace(SIDE_FILE, '');
    return databases.includes(database) || copies.has(database) ? copyOf(database) + file.slice(database.length) : path;
  };
  for (const [owner, suffixes] of [
    [fs, ['', 'Sync']],
    [fs.promises, ['']],
  ] as const) {
    const forms = (names: string[]): string[] => names.flatMap((name) => suffixes.map((suffix) => name + suffix));
    intercept(owner, forms(['rm', 'unlink', 'writeFile', 'truncate']), (_fs, [path, ...rest], proceed) =>
      proceed(redirect(path), ...rest),
    );
    intercept(owner, forms(['copyFile', 'cp', 'rename']), (_fs, [from, to, ...rest], proceed) =>
      proceed(redirect(from), redirect(to), ...rest),
    );
  }
  syncBuiltinESMExports();
}

function isHuge(file: string): boolean {
  return (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_COPY_BYTES;
}
