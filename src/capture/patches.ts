import { constants } from 'node:fs';
import { createRequire } from 'node:module';

export interface SqliteAddon {
  Database: { prototype: object };
  Statement: { prototype: object };
}

type Method = (...args: unknown[]) => unknown;

/** Puts `around` in front of each method. It calls `proceed` to let the call through, with any arguments. */
export function intercept(
  owner: object,
  names: string[],
  around: (target: object, args: unknown[], proceed: Method) => unknown,
): void {
  for (const name of names) {
    const original = Reflect.get(owner, name) as Method | undefined;
    if (!original) continue;
    const value = new Proxy(original, {
      apply: (method, target, args) => around(target, args, (...passed) => method.apply(target, passed)),
    });
    Object.defineProperty(owner, name, { value, writable: true, configurable: true, enumerable: true });
  }
}

/** better-sqlite3 works in native code, below `fs`. This reaches each copy of it, loaded now or later. */
export function forEachSqliteAddon(patch: (addon: SqliteAddon) => void): void {
  const offer = (file: string, exports: unknown): void => {
    if (file.endsWith('better_sqlite3.node')) patch(exports as SqliteAddon);
  };
  for (const [file, loaded] of Object.entries(createRequire(import.meta.url).cache)) offer(file, loaded?.exports);
  const { dlopen } = process;
  process.dlopen = (module, file, ...flags) => {
    dlopen(module, file, ...flags);
    offer(file, (module as { exports: unknown }).exports);
  };
}

export function opensForWriting(flags: unknown): boolean {
  if (typeof flags === 'number') return (flags & (constants.O_WRONLY | constants.O_RDWR)) !== 0;
  return typeof flags === 'string' && /[wa+]/.test(flags);
}
