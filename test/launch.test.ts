import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { available } from './support/needs.ts';
import { CLI, project } from './support/project.ts';

test.each([
  ['--help', /^Usage: inquest <command>.*Exit codes/s],
  ['-h', /^Usage: inquest <command>/],
  ['--version', /^\d+\.\d+\.\d+\n$/],
  ['-V', /^\d+\.\d+\.\d+\n$/],
])('%s alone prints what the parser prints', async (flag, expected) => {
  const work = project();
  const [quick, parsed] = await Promise.all([work.inquest(flag), work.inquest(`--store elsewhere ${flag}`)]);
  expect(quick).toMatchObject({ code: 0, stdout: parsed.stdout, stderr: '' });
  expect(quick.stdout).toMatch(expected);
});

test.skipIf(!available(existsSync('/dev/full'), 'no /dev/full'))('help with no room is one error', async () => {
  const { code, stderr } = await project().start([CLI, '--help'], {}, ['sh', '-c', '"$@" >/dev/full', 'sh']).done;
  expect(code).toBe(2);
  expect(stderr).toMatch(/^error: Cannot write the output .*\n$/);
});
