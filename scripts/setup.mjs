// Installs and builds whatever is missing or out of date, so that `npm run demo` and `npm test` work in a fresh clone.
// Arguments name further folders with a package.json of their own.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const changedAt = (...path) => statSync(join(root, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(folder, command) {
  // Progress goes to standard error, which leaves standard output to the command that follows.
  const { status } = spawnSync(`npm ${command}`, { cwd: join(root, folder), shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

for (const folder of ['.', ...process.argv.slice(2)]) {
  if (changedAt(folder, 'node_modules', '.package-lock.json') < changedAt(folder, 'package-lock.json'))
    npm(folder, 'ci --include=dev');
}

const filesIn = (folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file));
const sources = ['src', 'viewer'].flatMap(filesIn);
const built = changedAt('dist', 'viewer', 'viewer.js');
if ([...sources, 'package.json'].some((file) => changedAt(file) > built)) npm('.', 'run --silent build');
