import { AsyncLocalStorage } from 'node:async_hooks';
import fs from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { badInput } from '../core/errors.ts';
import { isThenable } from './boundary.ts';
import { ambient, outside } from './context.ts';
import { intercept, opensForWriting } from './patches.ts';
import { isSqliteFile, type ScratchCopies } from './scratch-copies.ts';

const SIDE_FILE = /-(wal|shm|journal)$/;

const begunByLoad = new AsyncLocalStorage<true>();

/** Runs a suite's top level. What that starts and does not wait for counts as part of it. */
export function asTopLevel<T>(load: () => T): T {
  return ambient.purpose === 'run' ? load() : begunByLoad.run(true, load);
}

/** Elsewhere, as in Inquest's own work, only the files that are known by then are looked after. */
function isLoading(): boolean {
  return Boolean(ambient.loading || begunByLoad.getStore()) && ambient.storage.getStore() !== null;
}

/** Whatever `fs` would do to a SQLite file, or to one of `named`, it does to its copy instead. */
export function redirectFiles(copies: ScratchCopies, named: readonly string[]): void {
  const isGuarded = (path: string): boolean => {
    const file = mainFile(path);
    return named.includes(file) || copies.has(file) || (isLoading() && !copies.isOwn(file) && isSqliteFile(file));
  };
  const copyOf = (path: string): string => copies.of(mainFile(path)) + path.slice(mainFile(path).length);
  const redirect = (given: unknown): unknown => {
    const path = absolute(given);
    return path && isGuarded(path) ? copyOf(path) : given;
  };
  /** The suite sees what it has done to a copy. */
  const latest = (given: unknown): unknown =>
    isLoading() && copies.has(mainFile(absolute(given) ?? '')) ? redirect(given) : given;
  const guardedIn = (folder: string): string[] =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? guardedIn(path) : isGuarded(path) ? mainFile(path) : [];
    });

  around(['unlink', 'writeFile', 'truncate'], ([path, ...rest]) => [redirect(path), ...rest]);
  around(['open'], ([path, ...rest]) => [isLoading() && opensForWriting(rest[0]) ? redirect(path) : path, ...rest]);
  around(['exists', 'stat', 'lstat', 'access', 'chmod', 'utimes'], ([path, ...rest]) => [latest(path), ...rest]);
  around(['copyFile'], ([from, to, ...rest]) => [latest(from), redirect(to), ...rest]);

  // A folder with a database in it stays whole. To remove it, or make it again, the suite is given another.
  const kept: string[] = [];
  around(['rm', 'rmdir'], ([path, ...rest]) => {
    const folder = folderAt(path);
    if (!folder) return [redirect(path), ...rest];
    const found = guardedIn(folder);
    copies.empty(folder, found);
    if (found.length === 0) return [path, ...rest];
    kept.push(folder + sep);
    const standIn = copies.freshPath();
    outside(() => fs.mkdirSync(standIn));
    return [standIn, ...rest];
  });
  around(['mkdir'], ([path, ...rest]) => {
    const folder = folderAt(path);
    return [folder && kept.some((each) => (folder + sep).startsWith(each)) ? copies.freshPath() : path, ...rest];
  });
  around(['rename'], ([from, to, ...rest]) => {
    const folder = folderAt(from);
    const [held] = folder ? guardedIn(folder) : [];
    if (held) throw badInput(`it would move ${held}, and this command must leave data as it is`);
    // A copy is moved among the copies, which may be on another disk.
    const [source, target] = [redirect(from), absolute(to)];
    return [source, source !== from && target ? copyOf(target) : redirect(to), ...rest];
  });
  around(['cp'], ([from, to, ...rest]) => {
    if (!folderAt(from)) return [latest(from), redirect(to), ...rest];
    // Node copies a folder's files in native code, so each database is taken out of its hands.
    const [options = {}, ...callback] = (typeof rest[0] === 'function' ? [{}, ...rest] : rest) as [fs.CopyOptions];
    const filter = (source: string, target: string): unknown => {
      const decide = (wanted: unknown): boolean => {
        const copy = wanted ? redirect(target) : target;
        if (copy !== target) fs.copyFileSync(source, copy as string);
        return Boolean(wanted) && copy === target;
      };
      const wanted = options.filter ? options.filter(source, target) : true;
      return isThenable(wanted) ? wanted.then(decide) : decide(wanted);
    };
    return [from, to, { ...options, filter }, ...callback];
  });
}

/** Changes the arguments of each function in its three forms. */
function around(names: string[], change: (args: unknown[]) => unknown[]): void {
  for (const [owner, forms] of [
    [fs, names.flatMap((name) => [name, `${name}Sync`])],
    [fs.promises, names],
  ] as const)
    intercept(owner, forms, (_fs, args, proceed) => proceed(...change(args)));
}

function absolute(path: unknown): string | undefined {
  if (path instanceof URL) return resolve(fileURLToPath(path));
  return typeof path === 'string' || Buffer.isBuffer(path) ? resolve(path.toString()) : undefined;
}

function mainFile(path: string): string {
  return path.replace(SIDE_FILE, '');
}

/** While the suite loads, the folder that this names. */
function folderAt(given: unknown): string | undefined {
  const path = isLoading() ? absolute(given) : undefined;
  return path && fs.existsSync(path) && fs.statSync(path).isDirectory() ? path : undefined;
}
