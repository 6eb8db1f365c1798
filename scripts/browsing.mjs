// What the screenshot and the viewer's benchmark share: the built command, its server, and a browser.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createJiti } from 'jiti';

const CLI = join(import.meta.dirname, '../dist/cli.js');
const env = { ...process.env, INQUEST_STORE: '', INQUEST_ACTOR: 'qa@example.com' };
export const jiti = createJiti(import.meta.url);

/** The command's JSON document. */
export function inquest(cwd, ...words) {
  const { stdout, stderr } = spawnSync(process.execPath, [CLI, ...words, '--json'], { cwd, env, encoding: 'utf8' });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Gives `work` the address of a server on the store in `cwd`, and a page of a laptop's size. */
export async function browse(cwd, flags, work, options = {}) {
  const { borrowBrowser } = await jiti.import('../src/agents/chromium.ts');
  const browser = await borrowBrowser(undefined).browser;
  const words = [CLI, 'serve', '--port', '0', '--json', ...flags];
  const server = spawn(process.execPath, words, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
    return await work(url, await browser.newPage({ viewport: { width: 1366, height: 850 }, ...options }));
  } finally {
    server.kill();
    await Promise.all([once(server, 'close'), browser.close()]);
  }
}
