// A folder as the root of a process's file system. This machine's /usr, read-only, stands in for the base image.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

const isRoot = process.getuid?.() === 0;
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/ld.so.cache', '/etc/alternatives', '/etc/hosts'];

export const BASE_PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;

/**
 * Starts `command` as process 1. `mounts` are `{ source, target, readOnly }`, and one without a source is an empty
 * folder. `user` is UID:GID. `done` gives the exit code and the output.
 */
export function startIn({ root, workdir, env, user, readOnly, mounts }, command) {
  const system = [...SYSTEM, resolve(process.execPath, '../..')].flatMap((path) => ['--ro-bind-try', path, path]);
  const mounted = mounts.flatMap(({ source, target, readOnly }) =>
    source ? [readOnly ? '--ro-bind' : '--bind', source, target] : ['--perms', '1777', '--tmpfs', target],
  );
  const args = [
    ...['--bind', root, '/', ...system, '--proc', '/proc', '--dev', '/dev', ...mounted],
    ...(readOnly ? ['--remount-ro', '/'] : []),
    ...['--chdir', workdir, '--unshare-pid', '--as-pid-1', '--die-with-parent', '--info-fd', '3', ...become(user)],
  ];
  const child = spawn('bwrap', [...args, ...command], { env, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (more) => {
      seen[name] += more;
    });
  }
  const info = text(child.stdio[3]);
  const done = once(child, 'close').then(([code]) => ({ code, ...seen }));
  return {
    seen,
    done,
    /** Signals process 1, as a container engine does. */
    async stop(signal = 'SIGTERM') {
      const started = await info;
      if (started && child.exitCode === null) process.kill(JSON.parse(started)['child-pid'], signal);
      return done;
    },
  };
}

/** Only root can really become another user. For anyone else the ids are mapped to their own. */
function become(user) {
  if (!user) return [];
  const [uid, gid] = user.split(':');
  if (!isRoot) return ['--unshare-user', '--uid', uid, '--gid', gid];
  return ['setpriv', '--reuid', uid, '--regid', gid, '--clear-groups', '--no-new-privs', '--pdeathsig', 'keep'];
}
