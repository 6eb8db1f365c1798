import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { aRun } from '../../test/support/runs.ts';
import { clip } from '../core/text.ts';
import { Tally } from '../gate/tally.ts';
import { summarise } from '../gate/verdict.ts';
import { junitReport } from './junit.ts';

const { XMLParser, XMLValidator } = createRequire(resolve('test/clients/package.json'))('fast-xml-parser');

function suiteOf(cases: { id: string; category?: string; reason: string }[]) {
  const tally = new Tally();
  for (const { id, category = null, reason } of cases)
    tally.add({ run: aRun({ case: id, category }), scores: [{ check: 'polite', outcome: 'fail', reason }] });
  const plan = { suite: { path: resolve('evals/a.suite.ts') }, trials: 1, cases: [] };
  const experiment = { id: 'e1', name: 'shop', planned: cases.length, startedAt: '2026-01-06T10:00:00.123Z', plan };
  const text = junitReport(summarise({ experiment, tally, gate: null }), tally, experiment);
  expect(XMLValidator.validate(text)).toBe(true);
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', htmlEntities: true });
  return parser.parse(text).testsuites.testsuite;
}

test("it names the suite's file, which an action would guess from the category, and the start, which Azure asks for", () => {
  const { timestamp, testcase } = suiteOf([{ id: 'a', category: 'orders', reason: 'rude' }]);
  expect(timestamp).toBe('2026-01-06T10:00:00');
  expect(testcase.map(({ file, line }) => [file, line])).toEqual(Array(2).fill(['evals/a.suite.ts', '1']));
});

test('each test fits a GitHub annotation, and long names stay apart', () => {
  const long = '語'.repeat(100_000);
  const { testcase } = suiteOf(['1', '2'].map((end) => ({ id: long + end, category: long, reason: long })));
  for (const { classname, name, failure } of testcase) {
    expect(`shop ► ${classname} ► ${name}`.length).toBeLessThanOrEqual(255);
    expect(Buffer.byteLength(failure.message + failure['#text'])).toBeLessThan(64_000);
  }
  expect(testcase[1].name).not.toBe(testcase[2].name);
  expect(testcase[1].failure['#text']).toMatch(/inquest show r1$/);
});

test("an agent's words are no command to the runner that reads the log", () => {
  expect(clip('a ##vso[task.complete] b ##\0[add-mask]c')).toBe('a ##vso [task.complete] b ## [add-mask]c');
});
