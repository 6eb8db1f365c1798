// Installs Inquest and its peers as a user would, each in a project of its own.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

// The peers take a gigabyte and minutes to install, so they are kept between runs.
const PEERS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'inquest-bench');

const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] });

function install(folder, ...args) {
  const done = join(folder, 'installed');
  if (!existsSync(done)) {
    console.error(`Installing ${args[0]} in ${folder}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{ "private": true, "allowScripts": { "better-sqlite3": true } }');
    npm(folder, 'install', '--no-audit', '--no-fund', '--loglevel=error', ...args);
    writeFileSync(done, '');
  }
  cpSync(join(import.meta.dirname, 'work'), folder, { recursive: true });
  return folder;
}

export function installInquest(scratch) {
  const packed = npm(join(import.meta.dirname, '../..'), 'pack', '--silent', '--pack-destination', scratch);
  return install(join(scratch, 'inquest'), join(scratch, packed.trim().split('\n').at(-1)));
}

/** Their install scripts download browsers and programs, which this work does not need, and which would add to their size. */
export function installPeer(spec) {
  return install(join(PEERS, spec.replace(/\W+/g, '-').replace(/^-/, '')), spec, '--ignore-scripts');
}
