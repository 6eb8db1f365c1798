// How every file of the user's is written: after a kill, a power cut or a full disk it is the old one or the new one.
import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { badInput, codeOf, isInquestError } from './errors.ts';
import { randomHex } from './hash.ts';

const DRAFT_ENDING = /^\.(\d+)-[0-9a-f]{8}\.tmp$/;
/** A draft that outlasts this belongs to no update: its process id has passed to another program. */
const TURN_PATIENCE_MS = 10_000;
const openDrafts = new Set<string>();

/** Without a `mode`, a file keeps the one that it has. */
export function writeWhole(path: string, content: string | Uint8Array | Iterable<string>, mode?: number): void {
  const pieces = typeof content === 'string' || content instanceof Uint8Array ? [content] : content;
  withDraft(path, mode, (draft) => {
    for (const piece of pieces) draft.write(piece);
    draft.replace();
  });
}

export async function streamWhole(path: string, texts: AsyncIterable<string> | string[], mode?: number): Promise<void> {
  const draft = explained(path, () => new Draft(path, mode));
  try {
    for await (const text of texts) explained(path, () => draft.write(text));
    explained(path, () => draft.replace());
  } finally {
    draft.discard();
  }
}

/** False, with nothing changed, if there is a file already. */
export function createWhole(path: string, text: string, mode: number): boolean {
  return withDraft(path, mode, (draft) => {
    draft.write(text);
    return draft.create();
  });
}

/** `change` reads the file and gives its new text, if any. Processes take turns, so none undoes another's change. */
export function updateWhole(path: string, change: () => string | undefined): void {
  const deadline = performance.now() + TURN_PATIENCE_MS;
  // The draft is the lock: of two that exist at once, at least one sees the other and steps back.
  const update = (draft: Draft): boolean => {
    if (draft.hasRivals && performance.now() < deadline) return false;
    const text = change();
    if (text === undefined) return true;
    draft.write(text);
    draft.replace();
    return true;
  };
  while (!withDraft(path, undefined, update))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 50);
}

/** For a few lines, where the file must stay the same file: it may be mounted into a container, or be another's. */
export function appendWhole(path: string, text: string, mode?: number): void {
  explained(path, () => {
    const file = fs.openSync(path, 'a', mode);
    try {
      const written = fs.writeSync(file, text);
      if (written < Buffer.byteLength(text)) {
        fs.ftruncateSync(file, fs.fstatSync(file).size - written);
        throw Object.assign(new Error('short write'), { code: 'ENOSPC', syscall: 'write' });
      }
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    syncFolder(dirname(path));
  });
}

/** One level at a time, as Node's recursive call reports a read-only disk as a missing folder. */
export function makeFolder(folder: string, mode?: number): void {
  const path = resolve(folder);
  if (fs.existsSync(path) || path === dirname(path)) return;
  makeFolder(dirname(path), mode);
  try {
    fs.mkdirSync(path, mode);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  syncFolder(dirname(path));
}

class Draft {
  /** Whether another process that is alive had a draft of the same file when this one was made. */
  readonly hasRivals: boolean = false;
  private readonly target: string;
  private readonly path: string;
  private readonly file: number;

  constructor(path: string, mode: number | undefined) {
    const old = fs.statSync(path, { throwIfNoEntry: false });
    // A pipe, a device such as /dev/stdout, or a link to no file yet must be written to, not replaced.
    const isDirect = old
      ? !old.isFile() || /^\/(dev\/(std|fd\/)|proc\/)/.test(resolve(path))
      : fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    this.target = old && !isDirect ? fs.realpathSync(path) : resolve(path);
    this.path = isDirect ? this.target : `${this.target}.${process.pid}-${randomHex(4)}.tmp`;
    makeFolder(dirname(this.target));
    this.file = fs.openSync(this.path, isDirect ? 'w' : 'wx', mode ?? old?.mode);
    if (isDirect) return;
    openDrafts.add(this.path);
    if (old && mode === undefined) keepMode(this.file, old.mode);
    this.hasRivals = sweepDrafts(this.target).length > 1;
  }

  write(piece: string | Uint8Array): void {
    fs.writeFileSync(this.file, piece);
  }

  replace(): void {
    if (this.path === this.target) return;
    fs.fsyncSync(this.file);
    fs.renameSync(this.path, this.target);
    syncFolder(dirname(this.target));
  }

  /** A link appears whole or not at all, and never replaces a file. */
  create(): boolean {
    fs.fsyncSync(this.file);
    try {
      if (this.path !== this.target) fs.linkSync(this.path, this.target);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
    syncFolder(dirname(this.target));
    return true;
  }

  discard(): void {
    fs.closeSync(this.file);
    if (openDrafts.delete(this.path)) fs.rmSync(this.path, { force: true });
  }
}

function withDraft<T>(path: string, mode: number | undefined, work: (draft: Draft) => T): T {
  return explained(path, () => {
    const draft = new Draft(path, mode);
    try {
      return work(draft);
    } finally {
      draft.discard();
    }
  });
}

/** Removes the drafts that killed processes left, which may hold conversations, and gives the others. */
export function sweepDrafts(target: string): string[] {
  const [folder, name] = [dirname(target), basename(target)];
  const live: string[] = [];
  try {
    for (const each of fs.readdirSync(folder)) {
      const pid = each.startsWith(name) && Number(DRAFT_ENDING.exec(each.slice(name.length))?.[1]);
      const path = join(folder, each);
      if (!pid) continue;
      if (pid === process.pid ? openDrafts.has(path) : isAlive(pid)) live.push(path);
      else fs.rmSync(path, { force: true });
    }
  } catch {
    // A folder may take files and still not be listed, or keep another user's.
  }
  return live;
}

/** The umask has narrowed it. */
function keepMode(file: number, mode: number): void {
  try {
    fs.fchmodSync(file, mode & 0o777);
  } catch {
    // Some file systems have no modes.
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** A new name is durable only once its folder is. */
function syncFolder(folder: string): void {
  let handle: number | undefined;
  try {
    handle = fs.openSync(folder, 'r');
    fs.fsyncSync(handle);
  } catch {
    // Windows and some network file systems cannot sync one.
  } finally {
    if (handle !== undefined) fs.closeSync(handle);
  }
}

function explained<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (isInquestError(error) || !('syscall' in Object(error))) throw error;
    const code = codeOf(error);
    if (code === 'ENOSPC' || code === 'EDQUOT')
      throw badInput(`Cannot write ${path}: the disk is full, and the file is as it was. Free some space.`);
    throw badInput(`Cannot write ${path} (${code}). Name a file in a folder that you may write to.`);
  }
}
