import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { asBlock, blocksIn, faultyBlocks, filesUnder, LANGUAGES } from './pages.ts';

/** What a fragment may use without declaring it. */
const STAND_INS = `import json as json, sys as sys, inquest as inquest
from opentelemetry import propagate as propagate, trace
tracer = trace.get_tracer("sample")
text: str
user_id: str
sql: str
rows: list[dict[str, object]]
current_rows: list[dict[str, object]]
def answer(text: str) -> str: ...
`;
// Other packages are left untyped: reading the SDKs' types would take most of a minute.
const MYPY = '-m mypy --check-untyped-defs --no-site-packages --ignore-missing-imports --follow-imports=silent';

test.runIf(hasPython())('the samples and examples pass mypy against the recorder, and faulty ones do not', () => {
  const blocks = [
    ...blocksIn(LANGUAGES.python),
    ...filesUnder('examples', /\.py$/).map(asBlock),
    ...faultyBlocks('python', 'inquest.record("a", inptu=text)', 'import inquest; print(sys.argv)'),
  ];
  const files = blocks.map(({ code }, index) => [
    `sample${index}.py`,
    `${/^import /m.test(code) ? '' : 'from stand_ins import *'}\n${code}`,
  ]);
  const work = project({ ...Object.fromEntries(files), 'stand_ins.pyi': STAND_INS });
  const { stdout, stderr } = spawnSync(PYTHON, [...MYPY.split(' '), ...files.map(([name]) => name)], {
    cwd: work.dir,
    encoding: 'utf8',
    env: { ...process.env, MYPYPATH: join(ROOT, 'python/src') },
  });
  const problems = [...stdout.matchAll(/^sample(\d+)\.py:(\d+): error: (.*)/gm)].map(([, index, line, message]) => {
    const block = blocks[Number(index)];
    return `${block.path}:${block.line + Number(line) - 1}: ${message}`;
  });
  expect(problems.sort(), stdout + stderr).toEqual([
    expect.stringMatching(/^faulty.md:2: Unexpected keyword argument "inptu"/),
    expect.stringMatching(/^faulty.md:5: Name "sys" is not defined/),
  ]);
});
