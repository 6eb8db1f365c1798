import { describe, expect, test } from 'vitest';
import { runAnswers } from '../../src/browse/run-detail.ts';
import { placeOf } from '../../src/browse/run-place.ts';
import { RelatedRuns, RunDetail, RunEvidence, Seal, StepDetail } from '../../src/browse/schema/run-detail.ts';
import { viewer } from '../../src/server/viewer.ts';
import { codePayload, runPayload, scoresPayload, spansPayload } from '../../src/store/payloads.ts';
import { indented, valueText } from '../../viewer/ui/value-text.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { agent, longRun, modelCall, queryStep, tamper, thrown, user } from './run-samples.ts';
import { answerOf } from './support.ts';

const failed = (fields) => ({ check: 'polite', outcome: 'fail', reason: 'rude', ...fields });

async function serving(...payloads) {
  const { url, store } = await serveParts([viewer()]);
  for (const payload of payloads) await store.append(payload);
  const get = (path, schema) => answerOf(`${url}/viewer/runs/${path}`, schema);
  return { url, store, get, status: async (path) => (await fetch(`${url}/viewer/runs/${path}`)).status };
}

describe('where a failure lies', () => {
  const messages = [
    user('I want a full refund'),
    agent('Wait (like\neveryone) else.'),
    agent('Good day to you'),
    agent('Good day to you'),
  ];
  const steps = [
    { error: thrown('the bank is down') },
    { parent: 0, error: thrown('the bank is down') },
    { error: thrown('handled earlier') },
  ];
  const run = aRun({ messages, steps });

  test.each([
    ['blame, before all else', { blame: { step: 2, message: 0 }, at: 2 }, { by: 'check', step: 2, message: 0 }],
    ['the last message that the check saw', { at: 2 }, { by: 'position', message: 1 }],
    ['the innermost step of a crash', { check: 'agent', reason: 'threw: the bank is down' }, { by: 'ending', step: 1 }],
    [
      'a cut quotation',
      { reason: 'said "Wait (like everyone) el…"' },
      { by: 'quotation', message: 1, quotation: 'Wait (like\neveryone) el' },
    ],
  ])('%s', (_name, score, place) => {
    expect(placeOf(run, failed(score))).toEqual(place);
  });

  test.each([
    ['blame outside the run', { blame: { step: 9, message: 9 } }],
    ['a crash that no step shows', { check: 'agent', reason: 'threw: x is undefined' }],
    ['a crash that two steps could explain', { check: 'agent', reason: 'the bank is down, handled earlier' }],
    ['words in two messages', { reason: 'said "Good day to you"' }],
    ["words that are only the user's", { reason: 'the reply lacks "full refund"' }],
    ['words too short to tell', { reason: 'said "Wait"' }],
    ['a pass', { outcome: 'pass', at: 2 }],
  ])('is not guessed from %s', (_name, score) => {
    expect(placeOf(run, failed(score))).toBeUndefined();
  });

  test('a time-out points at the step that hung', () => {
    const hung = aRun({ steps: [{}, { unfinished: true }], ending: { by: 'timeout' } });
    expect(placeOf(hung, failed({ check: 'agent' }))).toEqual({ by: 'ending', step: 1 });
  });
});

test('a run comes as light rows, and each step and long message on demand', async () => {
  const policy = { role: 'system', content: 'Be kind. '.repeat(200) };
  const steps = [
    modelCall([policy, user('Hi')], 'Hello'),
    { kind: 'tool', name: 'pay', input: { sum: 3 }, error: thrown('declined'), mocked: true, writes: true },
    queryStep(
      'SELECT n',
      Array.from({ length: 250 }, (_, n) => ({ n })),
      { parent: 1 },
    ),
    modelStep(null, 0, { input: { body: { instructions: 'Be brief', input: 'Hi' } }, unfinished: true }),
  ];
  const scores = [failed({ check: 'fine', outcome: 'pass' }), failed()];
  const { get, status } = await serving(
    runPayload(aRun({ messages: [policy, user('Hi')], steps })),
    scoresPayload('r1', scores),
  );
  expect(await get('latest', RunDetail)).toMatchObject({
    ...{ id: 'r1', status: 'fail', scores: [{ check: 'polite' }, { check: 'fine' }] },
    usage: { inputTokens: 100, partial: true },
    messages: [{ content: policy.content.slice(0, 400), length: 1800 }, user('Hi')],
    steps: [
      { summary: 'Hello', tokens: 120, cost: 0.002 },
      { summary: 'declined', marks: ['failed', 'mocked', 'writes'] },
      { summary: '250 rows · SELECT n' },
      { tokens: null, cost: null, marks: ['unfinished'] },
    ],
  });
  const step = (index) => get(`r1/step?index=${index}`, StepDetail);
  expect((await step(0)).model).toMatchObject({ prompt: [policy, user('Hi')], replies: [agent('Hello')] });
  expect(await step(1)).toEqual({ name: 'pay', input: { sum: 3 }, error: 'declined' });
  expect((await step(2)).query).toMatchObject({ count: 250, rows: { length: 200 } });
  expect((await step(3)).model).toMatchObject({
    prompt: [{ role: 'system', content: 'Be brief' }, user('Hi')],
    inputTokens: null,
  });
  const refused = ['r1/step?index=4', 'r1/message?index=2', 'r1/step?index=x', 'nothing'];
  expect(await Promise.all(refused.map(status))).toEqual([404, 404, 400, 404]);
});

test("a report's answers are the server's, and grow with a run's length, not its square", async () => {
  const { url, store, get } = await serving(runPayload(longRun(50)), runPayload({ ...longRun(100), id: 'twice' }));
  const [once, twice] = [
    JSON.stringify(await runAnswers(store, 'long')),
    JSON.stringify(await runAnswers(store, 'twice')),
  ];
  expect(twice.length / once.length).toBeLessThan(2.2);
  for (const address of ['', '/evidence', '/step?index=199'].map((rest) => `/viewer/runs/long${rest}`))
    expect(JSON.parse(once)[address]).toEqual(await (await fetch(url + address)).json());
  expect((await get('long/step?index=199', StepDetail)).model).toMatchObject({ omitted: 86, prompt: { length: 13 } });
  expect((await get('long/step?index=199&prompt=whole', StepDetail)).model.prompt).toHaveLength(99);
});

test('the evidence names code, reads, gaps, revisions, forks and the conversation', async () => {
  const code = { hash: 'c', commit: 'abc', diff: '+x', files: { 'a.ts': 'h' } };
  const captured = { tools: true, models: false, data: true, gaps: ['A span was dropped.'] };
  const revision = (n, fields) => [
    runPayload(aRun({ id: `t-${n}`, trace: { id: 't', revision: n }, conversation: 'chat', ...fields })),
    spansPayload({ run: `t-${n}`, trace: 't', spans: [] }),
  ];
  const { get } = await serving(
    codePayload(code),
    ...revision(1, { code: { hash: 'c' }, captured, steps: [queryStep('SELECT 1', [])] }),
    ...revision(2),
    runPayload(aRun({ id: 'fork', forkOf: 't-1' })),
  );
  expect(await get('t-1/evidence', RunEvidence)).toMatchObject({
    code,
    reads: [{ step: 0, source: 'shop', sql: 'SELECT 1', fingerprint: 'f'.repeat(64) }],
    gaps: [expect.stringContaining('Model calls may be missing'), 'A span was dropped.'],
    trace: { revision: 1, revisions: 2 },
  });
  expect((await get('t-1', RunDetail)).replacedBy).toBe('t-2');
  expect(await get('t-1/related', RelatedRuns)).toMatchObject({
    forks: [{ id: 'fork' }],
    conversation: [{ id: 't-1' }, { id: 't-2' }],
  });
});

test('a crash points at its step even where no check has run', async () => {
  const ending = { by: 'error', reason: 'the bank is down' };
  const { get } = await serving(runPayload(aRun({ ending, steps: [{}, { error: thrown(ending.reason) }] })));
  expect(await get('r1', RunDetail)).toMatchObject({ status: 'unchecked', ending: { step: 1 } });
});

describe('the seal', () => {
  const sealed = () =>
    serving(
      runPayload(aRun({ id: 'before' })),
      runPayload(aRun({ messages: [user('I am Zebediah')] })),
      scoresPayload('r1', [failed()]),
      runPayload(aRun({ id: 'after' })),
      scoresPayload('after', [failed({ outcome: 'pass' })]),
    );

  test.each([
    ["UPDATE payloads SET body = replace(body, 'Zeb', 'Jed')", 2, 'changed after sealing', 409],
    ["UPDATE payloads SET body = replace(body, 'fail', 'pass')", 3, 'changed after sealing', 409],
    ["UPDATE payloads SET body = '', salt = '' WHERE seq = 2", 2, 'no erasure lists it', 409],
    ['UPDATE payloads SET parent = 2 WHERE seq = 5', 5, 'another run', 200],
    ["UPDATE ledger SET time = '2001' WHERE seq = 2", 2, 'its own hash', 200],
    ['DELETE FROM ledger WHERE seq = 1', 2, 'the entry before it', 200],
    ["UPDATE ledger SET prev = 'x' WHERE seq = 4", 3, 'The entry after it', 200],
  ])('is checked on each request: %s', async (sql, seq, problem, code) => {
    const { store, get, status } = await sealed();
    expect((await get('r1', RunDetail)).seal).toMatchObject({ ok: true, entries: [{ seq: 2 }, { seq: 3 }] });
    tamper(store, sql);
    const { ok, entries } = await get('r1/seal', Seal);
    expect([ok, await status('r1')]).toEqual([false, code]);
    expect(entries.filter(({ problems }) => problems.length > 0)).toMatchObject([
      { seq, problems: [expect.stringContaining(problem)] },
    ]);
    if (code === 200) expect((await get('r1', RunDetail)).status).toBe('tampered');
  });

  test('holds for the first entry, and for a run that was erased just after it was read', async () => {
    const { store, get, status } = await sealed();
    expect((await get('before/seal', Seal)).ok).toBe(true);
    await get('r1', RunDetail);
    await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
    expect([await status('r1/message?index=0'), await status('r1')]).toEqual([410, 410]);
    expect(await get('r1/seal', Seal)).toMatchObject({ ok: true, entries: [{ erased: true }, { erased: true }] });
  });
});

test('a value is shown without changing a digit of it', () => {
  expect(valueText({ n: { $inquest: 'bigint', value: '9007199254740993' } })).toBe('{"n": 9007199254740993}');
  expect(indented('{"id": 9007199254740993, "sum": 255.0, "note": "a, {b}", "tags": []}')).toBe(
    '{\n  "id": 9007199254740993,\n  "sum": 255.0,\n  "note": "a, {b}",\n  "tags": []\n}',
  );
});
