import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startServer } from '../../src/server/server.ts';
import { openStore } from '../../src/store/store.ts';
import { CLI } from './project.ts';

/** A server with these parts, in this process, on a new store. It is closed when the test ends. */
export async function serveParts(parts, options = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'inquest-server-'));
  const store = await openStore(options.store ?? join(dir, 'store'), 'write');
  const logged = [];
  const server = await startServer(store, { port: 0, log: (line) => logged.push(line), ...options }, parts);
  let closing;
  const close = () => (closing ??= server.close());
  onTestFinished(async () => {
    await close();
    await store.close();
    rmSync(dir, { recursive: true, force: true });
  });
  return { url: server.url, close, store, logged };
}

/** The built `inquest serve` in a project, on a free port. `stop` shuts it down and gives its exit code and output. */
export async function serve(project, flags = [], env = {}) {
  const { child, done } = project.start([CLI, 'serve', '--port', '0', ...flags], env);
  onTestFinished(() => void child.kill('SIGKILL'));
  const url = await new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => {
      const address = /http:\/\/[\w.:[\]]+/.exec(text)?.[0];
      if (address) resolve(address);
    });
    done.then(({ stderr }) => reject(new Error(`serve ended: ${stderr}`)));
  });
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return done;
  };
  return { url, child, done, stop };
}

/** Waits for `look` to give something truthy, and gives that. The test's own time limit ends the wait. */
export async function eventually(look) {
  for (;;) {
    const found = await look();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}
