import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startStandIn } from '../examples/support/stand-in.ts';
import { project } from './support/project.ts';

/** A folder with nothing installed, as when the command is global. */
function emptyFolder() {
  const work = project();
  for (const name of ['node_modules', 'package.json']) rmSync(work.path(name), { recursive: true });
  return work;
}

test('the demo tells its story, ends with explain and pin, can be run again, and leaves a store to explore', async () => {
  const work = emptyFolder();
  const { code, stdout } = await work.inquest('demo');
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /stand-in.*FAIL polite.*PASS 2 pass.*removed \{"user_id":"8821".*REPRODUCED.*FAIL polite.*VERIFIED.*data: customers 8821 was deleted; with that row restored it fails 5 of 5, without it 0 of 5.*PINNED/s,
  );
  expect(stdout.split('\n').length).toBeLessThan(60);
  expect(stdout).toMatch(/inquest serve --suite \.inquest.demo.suite\.ts\n$/);

  const { run, commands } = await work.json('demo');
  expect(commands.map(({ exitCode }) => exitCode)).toEqual([1, 0, 1, 0, 0, 0, 0]);
  expect(await work.json(`replay ${run}`)).toMatchObject({ reproduced: true, outcome: 'fail' });
});

test('INQUEST_DEMO_URL points the demo at another endpoint', async () => {
  const model = await startStandIn();
  const work = emptyFolder();
  const { run } = await work
    .json('demo', { INQUEST_DEMO_URL: model.url, INQUEST_DEMO_MODEL: 'mine' })
    .finally(model.stop);
  expect((await work.json(`show ${run}`)).steps[0]).toMatchObject({
    input: { url: `${model.url}/chat/completions` },
    model: { requested: 'mine' },
  });
});

test.each(['inquest.suite.ts', 'tests/agent.mjs', 'agent.js'])(
  'init writes %s, which passes, and ignores the store once',
  async (file) => {
    const work = emptyFolder();
    work.write('.gitignore', 'dist');
    await work.inquest(`init ${file}`);
    await work.inquest('init second.ts');
    expect(work.read('.gitignore')).toBe('dist\n.inquest/\n');
    expect(await work.inquest(`run ${file}`)).toMatchObject({ code: 0, stderr: '' });
  },
);
