import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { decide } from '../../src/monitor/canary/decide.ts';
import { Traffic } from '../../src/monitor/canary/traffic.ts';
import { valuesOf } from '../../src/monitor/canary/variant.ts';
import { runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { openStore } from '../../src/store/store.ts';
import { CLI, project } from '../support/project.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { serve } from '../support/server.ts';

const COMMAND = 'canary --by prompt --control a --candidate b';

async function production() {
  const work = project();
  const store = await openStore(work.path('.inquest'), 'write');
  onTestFinished(() => store.close());
  let sealed = 0;
  const seal = (prompt, outcome, fields) => {
    const run = aRun({ id: `r${sealed++}`, origin: 'record', setup: { prompt }, ...fields });
    const scores = outcome ? [scoresPayload(run.id, [{ check: 'polite', outcome, reason: '' }])] : [];
    return store.append(runPayload(run), ...scores);
  };
  const add = (count, prompt, outcome, fields = {}) =>
    Promise.all(Array.from({ length: count }, () => seal(prompt, outcome, fields)));
  const look = async (selection = {}) => {
    const traffic = new Traffic(store.feed, selection, { by: 'prompt', control: 'a', candidate: 'b' });
    await traffic.catchUp();
    return decide(traffic.observations(), { margin: 0.05, alpha: 0.05 });
  };
  return { work, store, add, look };
}

test('it holds, promotes and rolls back, by exit code and webhook', async () => {
  const { work, add } = await production();
  const hook = await serve(() => ({}));
  const answer = async () => (await work.inquest(`${COMMAND} --webhook ${hook.url}`)).code;
  await Promise.all([add(300, 'a', 'pass'), add(5, 'b', 'pass')]);
  expect(await answer()).toBe(3);
  await add(145, 'b', 'pass');
  expect(await answer()).toBe(0);
  await add(100, 'b', 'fail');
  expect(await answer()).toBe(1);
  expect(hook.requests.map(({ body }) => body.decision)).toEqual(['hold', 'promote', 'roll-back']);
  expect(hook.requests[2].body).toMatchObject({ text: expect.stringMatching(/^ROLL BACK prompt b/), difference: -0.4 });
});

test('--watch waits for the candidate, and follows the store until it can decide', async () => {
  const { work, add } = await production();
  await add(50, 'a', 'pass');
  const { child, done } = work.start([CLI, ...COMMAND.split(' '), '--watch', '--json']);
  await once(child.stderr, 'data');
  await add(40, 'b', 'fail');
  const { code, json, stderr } = await done;
  expect(stderr).toContain('No run has the prompt "b". Those seen are "a".');
  expect([code, json.decision]).toEqual([1, 'roll-back']);
});

test('a mistyped variant or field is an error that says what there is', async () => {
  const { work, store, add } = await production();
  await Promise.all([add(1, 'terse', 'pass'), add(1, 'chatty', 'pass')]);
  const check = async (by) => {
    const traffic = new Traffic(store.feed, {}, { by, control: 'terse', candidate: 'chaty' });
    await traffic.catchUp();
    return traffic.absence();
  };
  expect(await check('prompt')).toContain('Those seen are "terse", "chatty". Did you mean "chatty"?');
  expect(await check('promt')).toContain('None of 2 runs has a "promt"');
  expect(await work.inquest(COMMAND)).toMatchObject({ code: 2, stderr: expect.stringContaining('Those seen are') });
});

test('a variant with no judged run has no pass rate', async () => {
  const { add, look } = await production();
  await add(3, 'a', null);
  expect(await look()).toMatchObject({
    decision: 'hold',
    reasons: expect.arrayContaining(['the candidate has no runs']),
    control: { passRate: null },
    candidate: { passRate: null },
  });
});

test.each([{ subjects: ['8821'] }, { conversation: 'c1' }])('runs that share %j count once', async (tie) => {
  const { add, look } = await production();
  await Promise.all([add(200, 'a', 'pass'), add(200, 'b', 'fail', tie)]);
  expect(await look()).toMatchObject({ decision: 'hold', paired: 1, candidate: { units: 1, counts: { fail: 200 } } });
});

test('crashes count against a variant, with or without scores', async () => {
  const { add, look } = await production();
  await Promise.all([add(60, 'a', 'pass'), add(30, 'b', 'pass'), add(30, 'b', null, { ending: { by: 'error' } })]);
  expect(await look()).toMatchObject({ decision: 'roll-back', candidate: { passRate: 0.5, counts: { crashed: 30 } } });
});

test.each([null, 'error', 'inconclusive'])('too many outcomes of %s hold', async (outcome) => {
  const { add, look } = await production();
  await Promise.all([add(200, 'a', 'pass'), add(170, 'b', 'pass'), add(30, 'b', outcome)]);
  expect(await look()).toMatchObject({
    decision: 'hold',
    reasons: [expect.stringContaining("30 of the candidate's 200")],
  });
});

test('unknown outcomes within the limit neither promote a candidate nor sink it', () => {
  const runs = (side, result, count) => Array.from({ length: count }, () => ({ side, ties: [], result }));
  const answer = (control, candidate) => {
    const sides = Object.entries({ control, candidate });
    const all = sides.flatMap(([side, result]) => [...runs(side, 'pass', 4550), ...runs(side, result, 450)]);
    return decide(all, { margin: 0.05, alpha: 0.05 }).decision;
  };
  expect([answer('pass', 'unknown'), answer('unknown', 'fail')]).toEqual(['hold', 'hold']);
});

test("only production counts: no health check, fork, trial's trace, old revision, erased run or run before --since", async () => {
  const { store, add, look } = await production();
  const trace = (id, revision) => ({
    origin: 'import',
    id: `${id}-${revision}`,
    output: 'Hi',
    trace: { id, revision },
  });
  await add(1, 'b', 'pass', { ...trace('b'.repeat(32), 1), output: '' });
  await add(1, 'b', 'fail', { forkOf: 'r0' });
  await add(1, 'b', 'fail', { origin: 'suite' });
  await add(1, 'b', 'fail', trace('1a9e57ed'.padEnd(32, '0'), 1));
  await add(1, 'b', 'fail', trace('a'.repeat(32), 1));
  await add(1, 'b', 'pass', trace('a'.repeat(32), 2));
  await add(1, 'b', 'fail', { startedAt: '2025-01-01T00:00:00Z' });
  await add(1, 'b', 'fail', { subjects: ['gone'] });
  await store.erase({ target: { subject: 'gone' }, actor: 'test', reason: '', preview: false });
  expect((await look({ since: Date.parse('2026-01-01') })).candidate.counts).toMatchObject({ pass: 1, fail: 0 });
});

test('a field is found by its name, its path or its dotted key', () => {
  const run = aRun({
    steps: [modelStep(1, 1, { model: { requested: 'gpt', answered: 'gpt-01' } })],
    code: { version: '1.2' },
    vars: { flags: { arm: 2 } },
    metadata: { 'deployment.ring': 'early' },
  });
  const fields = ['model', 'version', 'name', 'vars.flags.arm', 'deployment.ring', 'setup.flags.arm'];
  expect(fields.map((field) => valuesOf(run, field))).toEqual([
    ['gpt', 'gpt-01'],
    ['1.2'],
    ['test'],
    ['2'],
    ['early'],
    [],
  ]);
});
