import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { available } from '../support/needs.ts';

export const canInterpose = available(
  process.platform === 'linux' && spawnSync('cc', ['--version']).status === 0,
  'killing a process at a chosen write, or moving its clock, needs Linux and a C compiler',
);

/** Compiles interpose.c into `folder`, and gives the variables that put it to use. */
export function interposer(folder) {
  const library = join(folder, 'interpose.so');
  const [log, clock] = [join(folder, 'calls'), join(folder, 'clock')];
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, join(import.meta.dirname, 'interpose.c'), '-ldl']);
  const preload = { LD_PRELOAD: library, UV_USE_IO_URING: '0' };
  writeFileSync(clock, new BigInt64Array(1));
  return {
    logging: (root) => ({ ...preload, FAULT_ROOT: root, FAULT_LOG: log }),
    /** Those of the last process that logged. A target is a path from `root`, `output` or `network`. */
    calls(root) {
      const short = (path) => (path.startsWith('/') ? relative(root, path) || '.' : path);
      const lines = readFileSync(log, 'utf8').split('\n').slice(0, -1);
      return lines.map((line) => line.split('\t').map(short)).map(([call, target, to]) => ({ call, target, to }));
    },
    clocked: { ...preload, FAULT_CLOCK: clock },
    /** For every process that has `clocked`, at once. */
    setClock: (seconds) => writeFileSync(clock, BigInt64Array.of(BigInt(seconds)), { flag: 'r+' }),
  };
}

/** What a power cut could undo at a moment when the process speaks or ends. A kill cannot show that: the kernel lives on. */
export function unsynced(calls, matters) {
  const dirty = new Set();
  const found = new Set();
  for (const { call, target, to } of [...calls, { target: 'output' }]) {
    if (target === 'output' || target === 'network') {
      for (const path of dirty) if (matters(path)) found.add(path);
    } else if (call === 'write') dirty.add(target);
    else if (call === 'sync' || call === 'unlink') dirty.delete(target);
    else if (to && matters(to)) {
      if (dirty.has(target)) found.add(to);
      dirty.add(dirname(to));
    }
  }
  return [...found];
}
