import { expect, test } from 'vitest';
import { Recorder } from '../../src/capture/recorder.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { PinsFile } from '../../src/reproduce/pin/pins-file.ts';
import { runPayload } from '../../src/store/payloads.ts';
import { validateSuite } from '../../src/suite/validate.ts';
import { IMPORTS, project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { capped, MIB } from './support.ts';

const SUITE = `${IMPORTS}
const cases = Array.from({ length: 11 }, (_, n) => ({ id: 'c' + n, input: 'Hi' }));
export default defineSuite({ name: 's', agent: () => 'ok', cases, checks: [checks.contains('ok')] });`;

/** Two rows under a header. */
const table = (columns) =>
  ['c', '1', '2'].map((start) => `${Array.from({ length: columns }, (_, n) => start + n)}\n`).join('');

test.each([
  ['run s.mjs --trials 1000001', 'from 1 to 1000000'],
  ['run s.mjs --trials 1000000', '11 cases of 1,000,000 trials are over the limit of 10,000,000 runs'],
  ['run s.mjs --concurrency 10001', 'from 1 to 10000'],
  ['explore s.mjs --runs 1000001', 'from 10 to 1000000'],
  ['synth real.csv --out made.csv --rows 10000001', 'from 1 to 10000000'],
  ['synth real.csv --out made.csv --rows 10000000', '100,000,000 cells. Give --rows 4000000 or less'],
  ['synth wide.csv --out made.csv --rows 5', 'wide.csv is over the limit of 500 columns'],
  ['fidelity wide.csv wide.csv', 'wide.csv is over the limit of 500 columns'],
])('%s is refused', async (command, message) => {
  const work = project({ 's.mjs': SUITE, 'real.csv': table(25), 'wide.csv': table(501) });
  expect(await capped(work, command)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

const withTurns = (count) => ({ cases: [{ id: 'a', turns: Array(count).fill('Hi') }] });

test.each([
  ['over the limit of 1,000,000 cases', () => ({ cases: Array(1_000_001).fill({ id: 'a', input: 'Hi' }) })],
  ['over the limit of 1,000 messages', () => withTurns(1001)],
  ['from 1 to 86400000', () => ({ timeoutMs: 86_400_001 })],
  ['from 0 to 100', () => ({ retries: 101 })],
])('a suite is refused with "%s"', (message, fields) => {
  expect(() => validateSuite({ name: 's', ...fields() })).toThrow(message);
});

test('a case may have 1,000 messages', () => {
  expect(validateSuite({ name: 's', ...withTurns(1000) }).cases).toHaveLength(1);
});

test('a live application goes on past the last step that is kept, and its run says so', () => {
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment({}) });
  for (let count = 0; count < 100_005; count++) recorder.end(recorder.begin(null, { kind: 'span', name: 'a' }), {});
  expect([recorder.steps.length, recorder.open, recorder.pathIsWhole]).toEqual([100_000, true, false]);
  expect([...recorder.gaps]).toEqual(['Later steps were not kept, as the run is over the limit of 100,000 steps.']);
});

test('a run that no bundle could hold is not sealed', () => {
  const messages = Array(25).fill({ role: 'user', content: 'a'.repeat(10 * MIB) });
  expect(() => runPayload(aRun({ case: 'big', messages }))).toThrow(
    'The run of the case "big" is over the limit of 240 MiB, and was not saved',
  );
});

test('a pin that would make its file unreadable is refused, and the file stays as it was', () => {
  const work = project();
  const open = () => new PinsFile(work.path('pins.yaml'), work.path('s.mjs'));
  open().add({ id: 'small', turns: ['Hi'] });
  const before = work.read('pins.yaml');
  expect(() => open().add({ id: 'large', turns: ['a'.repeat(16 * MIB)] })).toThrow('over the limit of 16 MiB');
  expect(work.read('pins.yaml')).toBe(before);
});
