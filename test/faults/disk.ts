import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { available } from '../support/needs.ts';

const SIZE = 8 * 1024 * 1024;
const isRoot = process.getuid?.() === 0;
const UNSHARE = isRoot ? ['--mount'] : ['--mount', '--map-root-user'];

export const canMount = available(
  spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'none', tmpdir()]).status === 0,
  'a full or read-only disk needs Linux, and the right to make a mount namespace',
);

/** Moves a folder onto a small disk, which only a process that is started through `enter` sees in its place. */
export async function smallDisk(dir) {
  const script = `mount -t tmpfs -o size=${SIZE} none "$0" && cd "$0" && echo mounted && read line`;
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', script, dir], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const view = `/proc/${holder.pid}/root${dir}`;
  const user = isRoot ? [] : ['--user', '--preserve-credentials'];
  const enter = ['nsenter', `--target=${holder.pid}`, '--mount', '--wd', ...user];
  const filler = join(view, 'filler');
  copyFolder(dir, view);
  return {
    enter,
    view,
    /** Until only `room` bytes are free. */
    fill(room = 0) {
      try {
        writeFileSync(filler, Buffer.alloc(SIZE));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
      truncateSync(filler, statSync(filler).size - room);
    },
    free: () => rmSync(filler, { force: true }),
    makeReadOnly: () => void execFileSync(enter[0], [...enter.slice(1), 'mount', '-o', 'remount,bind,ro', dir]),
    /** Puts what is on the disk back in the folder. */
    unmount() {
      copyFolder(view, dir);
      holder.kill();
    },
  };
}

/** `to` ends up holding what `from` holds. */
export function copyFolder(from, to) {
  for (const name of readdirSync(to)) rmSync(join(to, name), { recursive: true });
  const names = readdirSync(from).filter((name) => name !== 'filler');
  execFileSync('cp', ['-a', ...names.map((name) => join(from, name)), to]);
}
