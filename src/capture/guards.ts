import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { devNull, tmpdir } from 'node:os';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Step } from '../core/run.ts';
import { ambient, noteStray } from './context.ts';
import type { Handler } from './handler.ts';
import { forEachSqliteAddon, intercept, opensForWriting } from './patches.ts';

const FILE_WRITES = 'writeFile copyFile cp rename rm rmdir unlink mkdir truncate symlink link chmod chown'.split(' ');
const NETWORK = 'a network connection';

/**
 * A replay runs today's code, and that code may reach the world by ways that were never recorded. These guards stop
 * it there. They last as long as the process, and act once the replayed run has begun.
 */
export function guardRealSystems(): void {
  const connected = new WeakSet<object>();
  block(net.Socket.prototype, ['connect'], (socket) => connected.add(socket) && NETWORK);
  // A connection opened while the suite loaded. Standard output is a socket too, but never one that connected.
  block(net.Socket.prototype, ['write'], (socket) => connected.has(socket) && NETWORK);
  block(dgram.Socket.prototype, ['send'], () => NETWORK);
  block(childProcess.ChildProcess.prototype, ['spawn'], () => 'starting a process');
  block(childProcess, ['spawnSync', 'execSync', 'execFileSync'], () => 'starting a process');
  guardFiles();
  syncBuiltinESMExports();

  const bare = 'a SQLite database that is not wrapped in source()';
  // Outside the run such a database is a scratch copy, and needs no guard.
  const isReal = (database: object): boolean => Boolean(replaying()) && !Reflect.get(database, 'memory');
  forEachSqliteAddon(({ Database, Statement }) => {
    block(Database.prototype, ['exec'], (database) => isReal(database) && bare);
    block(
      Statement.prototype,
      ['run', 'get', 'all', 'iterate'],
      (statement) => isReal(Reflect.get(statement, 'database')) && bare,
    );
  });
}

/**
 * A tool that may write is stopped at its first file, and one that says it does not is left alone. Outside any tool a
 * file is mostly a log or a cache, so there the write is dropped and the agent goes on.
 */
function guardFiles(): void {
  const placeOf = (path: unknown): 'tool' | 'agent' | undefined => {
    const place = replaying();
    if (!place || path === 1 || path === 2 || /[\\/]jiti([\\/]|$)/.test(String(path))) return undefined;
    const tools = place.replayer.toolsAround(place.under);
    if (tools.length > 0) return tools.some(({ writes }) => writes) ? 'tool' : undefined;
    // Only what is named can be told from a temporary file, which the agent may need to read back.
    return (typeof path === 'string' || path instanceof URL) && !isTemporary(path) ? 'agent' : undefined;
  };
  const writing = (_fs: object, [path]: unknown[]): string | false => placeOf(path) === 'tool' && 'writing a file';
  const opening = (owner: object, args: unknown[]): string | false => opensForWriting(args[1]) && writing(owner, args);
  const writes = [...FILE_WRITES, 'write', 'writev'];
  block(fs, [...writes, ...writes.map((name) => `${name}Sync`), 'createWriteStream'], writing);
  block(fs.promises, FILE_WRITES, writing);
  block(fs, ['open', 'openSync'], opening);
  block(fs.promises, ['open'], opening);
  block(fs.WriteStream.prototype, ['end'], (stream) => writing(stream, []));

  const isDropped = (path: unknown, where: (string | undefined)[]): boolean =>
    where.includes(placeOf(path)) &&
    Boolean(replaying()?.replayer.notes.add('what the agent wrote to files was dropped'));
  const drop = (owner: object, names: string[], where: string[], result: () => unknown): void =>
    intercept(owner, names, (target, args, proceed) => {
      const paths =
        target instanceof fs.WriteStream ? [target.path] : names.includes('rename') ? args.slice(0, 2) : [args[0]];
      if (!paths.some((path) => isDropped(path, where))) return proceed(...args);
      const callback = args.at(-1);
      if (typeof callback === 'function') process.nextTick(callback, null);
      return result();
    });
  // A line added to a log is not read back, so even a tool's own code can go on.
  for (const [names, where] of [
    [['appendFile'], ['tool', 'agent']],
    [['writeFile', 'rm', 'rmdir', 'unlink', 'truncate'], ['agent']],
    [['rename', 'copyFile', 'cp'], ['agent']],
  ] as [string[], string[]][]) {
    drop(fs, [...names, ...names.map((name) => `${name}Sync`)], where, () => undefined);
    drop(fs.promises, names, where, () => Promise.resolve());
  }
  drop(fs.WriteStream.prototype, ['write'], ['tool', 'agent'], () => true);
  const divert = (owner: object, names: string[], isWrite: (flags: unknown) => boolean): void =>
    intercept(owner, names, (_fs, [path, ...rest], proceed) =>
      proceed(isWrite(rest[0]) && isDropped(path, ['agent']) ? devNull : path, ...rest),
    );
  divert(fs, ['open', 'openSync'], opensForWriting);
  divert(fs.promises, ['open'], opensForWriting);
  divert(fs, ['createWriteStream'], () => true);
}

/** In the system's folder for such files, and not in a project that happens to be there too. */
function isTemporary(path: string | URL): boolean {
  const file = resolve(path instanceof URL ? fileURLToPath(path) : path);
  const isIn = (folder: string): boolean => !relative(folder, file).startsWith('..');
  return file === devNull || (isIn(tmpdir()) && !isIn(process.cwd()));
}

function replaying(): { replayer: Handler; under: Step | null } | undefined {
  const frame = ambient.storage.getStore();
  const handler = frame?.recorder.options.handler;
  return handler ? { replayer: handler, under: frame?.step ?? null } : undefined;
}

/** `attempt` names what the call would do, or gives false where it is harmless. */
function block(owner: object, names: string[], attempt: (target: object, args: unknown[]) => string | false): void {
  intercept(owner, names, (target, args, proceed) => {
    const what = attempt(target, args);
    const place = replaying();
    if (what && place) place.replayer.unrecordable(place.under, what);
    else if (what) noteStray({ what, writes: true });
    return proceed(...args);
  });
}
