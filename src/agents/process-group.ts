import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';

const WINDOWS = process.platform === 'win32';

export interface ProcessGroup {
  child: ChildProcessWithoutNullStreams;
  /** Ends the process and whatever it started. */
  kill(): void;
}

/** Starts a process whose children end with it, and which ends with this one. Text is run by the shell. */
export function spawnGroup(run: string | string[], options: { cwd: string; env: NodeJS.ProcessEnv }): ProcessGroup {
  const [program = '', ...args] = [run].flat();
  const child = spawn(program, args, { ...options, shell: typeof run === 'string', detached: !WINDOWS });
  const { pid } = child;
  if (pid === undefined) return { child, kill: () => undefined };

  // No handler of ours runs when this process is killed outright. The guard's input closes even then.
  const guard = WINDOWS
    ? undefined
    : spawn('/bin/sh', ['-c', `read line; kill -s KILL -- -${pid}`], {
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
      }).on('error', () => undefined);
  // The guard alone must not keep this process alive.
  guard?.unref();
  (guard?.stdin as Socket | undefined)?.unref();
  let killed = false;
  const kill = (): void => {
    // Only once: the id may later belong to another process.
    if (killed) return;
    killed = true;
    try {
      if (WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
      else process.kill(-pid, 'SIGKILL');
    } catch {
      // Nothing of the group is left.
    }
    guard?.kill('SIGKILL');
  };
  child.once('exit', kill);
  return { child, kill };
}
