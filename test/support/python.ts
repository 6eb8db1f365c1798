import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { available } from './needs.ts';
import { ROOT } from './project.ts';

/** The interpreter that has the packages of test/python/requirements.txt. */
export const PYTHON = join(
  ROOT,
  'test/python/.venv',
  process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python',
);

export function hasPython() {
  return available(existsSync(PYTHON), 'no Python environment; "npm test" makes one where python3 is installed');
}
