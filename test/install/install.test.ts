import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, test } from 'vitest';
import { ROOT } from '../support/project.ts';

const scratch = mkdtempSync(join(tmpdir(), 'inquest-install-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// Without what the npm that started these tests put in the environment, as in a user's own shell.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|INQUEST_)/.test(name)));
const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout;

async function useFrom(name, specifier, expect) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  await run(folder, 'npm', 'install', specifier);
  const inquest = (...args) => run(folder, join(folder, 'node_modules/.bin/inquest'), ...args);
  expect(await inquest('demo')).toMatch(/REPRODUCED.*VERIFIED/s);
  // It was built under NODE_ENV=test, and must be the production build all the same.
  const viewer = readFileSync(join(folder, 'node_modules/agent-inquest/dist/viewer/viewer.js'), 'utf8');
  expect([viewer.includes('Seal holds'), viewer.includes('jsxDEV')]).toEqual([true, false]);
  await inquest('init');
  expect(await inquest('run', 'inquest.suite.ts')).toContain('PASS');

  // The published types must stand on their own, without our development dependencies.
  const compilerOptions = { strict: true, noEmit: true, module: 'preserve', target: 'es2023', types: [] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['inquest.suite.ts'] }));
  expect(await run(folder, join(ROOT, 'node_modules/.bin/tsc')).catch((error) => error.stdout)).toBe('');
}

test.concurrent('the packed tarball installs in an empty folder, and the demo runs there', async ({ expect }) => {
  const packed = await run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  await useFrom('from-tarball', join(scratch, packed.trim().split('\n').at(-1)), expect);
});

test.concurrent('the committed code installs from a git URL, and the demo runs there', async ({ expect }) => {
  await useFrom('from-git', `git+${pathToFileURL(ROOT)}`, expect);
});
