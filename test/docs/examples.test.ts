import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ENV } from '../python-agent/support.ts';
import { project, ROOT } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { filesUnder, read } from './pages.ts';

/** Each suite, and the checks that it is meant to fail. */
const SUITES: Record<string, string[]> = {
  'examples/loans/suite.ts': ['counterfactual("neighbourhood")'],
  'examples/loans/fixed.suite.ts': [],
  'examples/payments/suite.ts': ['allowed by policy'],
  'examples/payments/fixed.suite.ts': [],
  'examples/python/suite.yaml': ['contains("[card]")'],
  'examples/starter/suite.ts': [],
  'examples/support/suite.ts': ['polite'],
  'examples/support/fixed.suite.ts': [],
  'examples/yaml/suite.yaml': [],
};
/** What no suite loads, and the test that runs it. */
const OTHERS = {
  'examples/ci/azure-pipelines.yml': 'test/ci-examples.test.ts',
  'examples/ci/github-actions.yml': 'test/ci-examples.test.ts',
  'examples/python/stand_in.py': 'test/docs/examples.test.ts',
};

async function startPythonModel(cwd: string) {
  const model = spawn(PYTHON, ['stand_in.py', '0'], { cwd });
  onTestFinished(() => void model.kill());
  return { ...ENV, OPENAI_BASE_URL: String(await once(model.stdout, 'data')).trim(), OPENAI_API_KEY: 'stand-in' };
}

/** The files that `used` does not lead to, through files that name a neighbour. */
function unused(files: string[], used: string[]): string[] {
  const reached = new Set(used);
  for (const path of reached)
    for (const [name] of read(path).matchAll(/[\w.-]+\.\w+/g)) {
      const neighbour = posix.join(path, '..', name);
      if (files.includes(neighbour) && !/suite\.\w+$/.test(name)) reached.add(neighbour);
    }
  return files.filter((path) => !reached.has(path));
}

test.for(Object.entries(SUITES))('%s fails the checks %j', async ([path, failing], { skip }) => {
  const { dir, base } = posix.parse(path);
  const isPython = dir === 'examples/python';
  if (isPython && !hasPython()) skip();
  const work = project();
  cpSync(join(ROOT, dir), work.dir, { recursive: true, filter: (file) => !/\.(db|inquest)$/.test(file) });
  const env = isPython ? await startPythonModel(work.dir) : {};

  const { code, json } = await work.inquest(`run ${base} --seed 1 --json`, env);
  expect([code, json.verdict]).toEqual(failing.length > 0 ? [1, 'fail'] : [0, 'pass']);
  expect(json.counts).toMatchObject({ error: 0, inconclusive: 0 });
  expect(Object.keys(json.checks).filter((name) => json.checks[name].counts.fail > 0)).toEqual(failing);
});

test('every file under examples/ is part of something that a test runs', () => {
  const files = filesUnder('examples', /\.(?!db|pyc|md)[\w-]+$/);
  const used = [...Object.keys(SUITES), ...Object.keys(OTHERS)];
  expect(unused(files, used)).toEqual([]);
  for (const [path, testFile] of Object.entries(OTHERS)) expect(read(testFile)).toContain(posix.basename(path));

  const added = ['examples/support/other.suite.ts', 'examples/new/agent.ts'];
  expect(unused([...files, ...added], used)).toEqual(added);
});
