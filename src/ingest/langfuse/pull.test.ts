import { describe, expect, onTestFinished, test } from 'vitest';
import { anItem, aTrace, KEYS, standIn } from '../../../test/support/langfuse.ts';
import { project } from '../../../test/support/project.ts';
import { totalUsage } from '../../core/usage.ts';
import { openStore } from '../../store/store.ts';
import { LangfuseApi } from './api.ts';
import { pullDataset } from './dataset.ts';
import { Pull } from './pull.ts';

const to = '2026-01-07T00:00:00.000Z';
const apiOf = ({ env }) => new LangfuseApi(undefined, { firstWaitMs: 1, retries: 1 }, env);
const numbers = (pull) => [...pull.missing.keys()].map((id) => Number(id.at(-1)));

async function newStore() {
  const store = await openStore(project().path('store'), 'write');
  onTestFinished(() => store.close());
  return store;
}

describe.each([3, 4])('from Langfuse %i', (version) => {
  test('traces are sealed as one experiment, with their steps, tokens and scores', async () => {
    const store = await newStore();
    const pull = await Pull.plan(
      apiOf(await standIn({ version, traces: [1, 2, 3].map((n) => aTrace(n)) })),
      { to },
      10,
    );
    await pull.sealInto(store);
    const ids = await store.runIds(pull.experiment.id);
    expect([ids.length, pull.experiment.planned, pull.hasMore]).toEqual([3, 3, false]);
    const { run, scores } = await store.findRun(ids[0]);
    expect(run).toMatchObject({
      name: 'support',
      case: aTrace(3).id,
      conversation: 's1',
      subjects: ['user-3'],
      durationMs: 900,
    });
    expect(run.messages.map(({ content }) => content)).toEqual(['Where is order 3?', 'It has shipped.']);
    expect(run.steps.map(({ kind }) => kind)).toEqual(['span', 'tool', 'model']);
    expect(totalUsage(run)).toMatchObject({
      modelCalls: 1,
      inputTokens: 100,
      cachedTokens: 80,
      outputTokens: 5,
      cost: 0.5,
    });
    expect(scores).toMatchObject([{ check: 'helpful', value: 0.9, outcome: 'inconclusive' }]);
  });

  test('filters and the limit choose the newest that match', async () => {
    const traces = [1, 2, 3, 4, 5].map((n) => aTrace(n, { tags: n === 4 ? [] : ['live'] }));
    const api = apiOf(await standIn({ version, traces }));
    const limited = await Pull.plan(api, { to, tag: ['live'] }, 2);
    expect([numbers(limited), limited.hasMore]).toEqual([[5, 3], true]);
    expect(numbers(await Pull.plan(api, { from: traces[1].timestamp, to: traces[3].timestamp }, 9))).toEqual([3, 2]);
    expect(numbers(await Pull.plan(api, { to, user: 'user-1' }, 9))).toEqual([1]);
  });

  test('a trace that arrives between two pages makes none come twice or go missing', async () => {
    const traces = [1, 2, 3, 4, 5].map((n) => aTrace(n));
    const before = ({ query }) => {
      if (traces.length === 5 && (query.has('page') || (query.has('cursor') && atob(query.get('cursor')) !== 'start')))
        traces.push(aTrace(6));
    };
    expect(numbers(await Pull.plan(apiOf(await standIn({ version, traces, before })), { to }, 9))).toEqual([
      5, 4, 3, 2, 1,
    ]);
    expect(traces).toHaveLength(6);
  });

  test('a trace that is gone is missing, and the others are sealed', async () => {
    const pull = await Pull.planIds(apiOf(await standIn({ version, traces: [aTrace(1)] })), ['gone', aTrace(1).id]);
    await pull.sealInto(await newStore());
    expect([pull.sealed, [...pull.missing.keys()]]).toEqual([1, ['gone']]);
  });
});

test('metadata that Langfuse 4 cuts short is asked for again, whole', async () => {
  const trace = aTrace(1);
  trace.observations[0].metadata = { note: 'x'.repeat(500) };
  const store = await newStore();
  await (await Pull.plan(apiOf(await standIn({ traces: [trace] })), { to }, 1)).sealInto(store);
  expect((await store.findRun('latest')).run.metadata.note).toHaveLength(500);
});

test('there is no default host, and wrong keys or a wrong address say so', async () => {
  expect(() => new LangfuseApi(undefined, {}, KEYS)).toThrow('set LANGFUSE_BASE_URL, or give --url');
  const { env, url } = await standIn();
  expect(() => new LangfuseApi(url, {}, {})).toThrow('Set LANGFUSE_PUBLIC_KEY');
  const plan = (changed) => Pull.plan(apiOf({ env: { ...env, ...changed } }), { to }, 1);
  await expect(plan({ LANGFUSE_SECRET_KEY: 'other' })).rejects.toThrow(
    '401 (Invalid credentials). Check LANGFUSE_PUBLIC_KEY',
  );
  await expect(plan({ LANGFUSE_BASE_URL: '', LANGFUSE_HOST: `${url}/project/p1` })).rejects.toThrow(
    'has no Langfuse API',
  );
});

test("a dataset's items become cases, whatever the shape of their input", async () => {
  const chat = ['system', 'user', 'assistant', 'user'].map((role, at) => ({ role, content: `m${at}` }));
  const items = [
    anItem('e', null),
    anItem('d', 'Old', { status: 'ARCHIVED' }),
    anItem('c', chat),
    anItem('b', { question: 'Why?', tier: 'gold' }, { metadata: { category: 'billing' } }),
    anItem('a', 'Hello', { expectedOutput: 'Hi' }),
  ];
  const api = apiOf(await standIn({ items }));
  expect(await pullDataset(api, 'qa/refunds')).toEqual({
    cases: [
      { id: 'a', input: 'Hello', vars: { expected: 'Hi' } },
      { id: 'b', category: 'billing', input: 'Why?', vars: { tier: 'gold', metadata: { category: 'billing' } } },
      { id: 'c', turns: ['m1', 'm3'], vars: { messages: chat } },
    ],
    archived: 1,
    empty: ['e'],
  });
  expect((await pullDataset(api, 'qa/refunds', 'tier')).cases).toMatchObject([
    { input: 'gold', vars: { question: 'Why?' } },
  ]);
  await expect(pullDataset(api, 'qa/refund')).rejects.toThrow('no dataset "qa/refund". Did you mean "qa/refunds"?');
});
