// Lints and type-checks the Python recorder (`check`), or runs its tests (`test`), in an environment made on first use.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const venv = join(root, 'test/python/.venv');
const isWindows = process.platform === 'win32';
const [system, python] = isWindows
  ? ['python', join(venv, 'Scripts/python.exe')]
  : ['python3', join(venv, 'bin/python')];
const FILES = ['--config', 'python/pyproject.toml', 'python', 'examples/python', 'test/python-agent'];
const TASKS = {
  check: [
    ['ruff', 'check', ...FILES],
    ['ruff', 'format', '--check', ...FILES],
    ['mypy', '--config-file', 'python/pyproject.toml', 'python/src'],
  ],
  test: [['pytest', '-q', '-rs', 'python']],
};

function run(program, ...args) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

if (spawnSync(system, ['-c', 'import ensurepip, sys; assert sys.version_info >= (3, 10)']).status !== 0) {
  console.error('Skipping the Python recorder: it needs Python 3.10 or newer, with venv.');
  process.exit(process.env.CI ? 1 : 0);
}
const [requirements, installed] = [join(root, 'test/python/requirements.txt'), join(venv, 'installed.txt')];
const wanted = readFileSync(requirements, 'utf8');
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== wanted) {
  run(system, '-m', 'venv', venv);
  run(python, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '-r', requirements);
  writeFileSync(installed, wanted);
}
for (const command of TASKS[process.argv[2]]) run(python, '-m', ...command);
