import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Secrets } from '../src/core/secrets.ts';
import { totalUsage } from '../src/core/usage.ts';
import { Sealer } from '../src/ingest/sealer.ts';
import { langfuseRoutes } from '../src/server/routes/langfuse.ts';
import { traceRoutes } from '../src/server/routes/traces.ts';
import { addToken } from '../src/server/tokens.ts';
import { anItem, aTrace, KEYS, standIn } from './support/langfuse.ts';
import { CLI, project, ROOT } from './support/project.ts';
import { hasPython, PYTHON } from './support/python.ts';
import { serveParts } from './support/serving.ts';

function python(script, env) {
  const running = promisify(execFile)(PYTHON, [join(ROOT, 'test/python', script)], { env });
  onTestFinished(() => void running.child.kill());
  return running;
}

/** It seals only when `seal` is called, so that no test depends on timing. */
async function server() {
  const tokens = project().path('tokens');
  const token = addToken(tokens, 'app', ['ingest']);
  const { url, store } = await serveParts([traceRoutes(3_600_000), langfuseRoutes], { tokens });
  const seal = async () => {
    await new Sealer(store, Secrets.fromEnvironment({})).sealAll();
    return store.findRun('latest');
  };
  const post = (path, body, headers = { authorization: `Bearer ${token}` }) =>
    fetch(`${url}/api/public/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
  return { seal, post, env: { LANGFUSE_BASE_URL: url, LANGFUSE_PUBLIC_KEY: 'any', LANGFUSE_SECRET_KEY: token } };
}

test.runIf(hasPython())('the real Langfuse SDK delivers a trace and its scores, a late one as a revision', async () => {
  const { env, seal } = await server();
  const app = python('langfuse_app.py', { ...env, LANGFUSE_RELEASE: 'v12' });
  await Promise.race([once(app.child.stdout, 'data'), app]);
  const { run, scores } = await seal();
  expect(run).toMatchObject({ name: 'support', conversation: 's-1', subjects: ['u-8821'], code: { version: 'v12' } });
  expect(run).toMatchObject({
    setup: { model: 'gpt-4o', temperature: 0.2 },
    metadata: { plan: 'gold', tags: ['live'] },
  });
  expect(run.messages.map(({ content }) => content)).toEqual(['Where is order 7?', 'It has shipped.']);
  expect(run.steps).toMatchObject([
    { kind: 'span' },
    { kind: 'tool', name: 'find_order', input: { order_id: 7 } },
    { kind: 'model' },
  ]);
  expect(totalUsage(run)).toMatchObject({ modelCalls: 1, inputTokens: 100, cachedTokens: 80, outputTokens: 5 });
  expect(scores).toMatchObject([{ check: 'helpful', value: 0.9, outcome: 'inconclusive' }]);

  app.child.stdin.end(run.trace.id);
  expect((await app).stderr).toBe('');
  const late = await seal();
  expect(late.run).toMatchObject({
    trace: { revision: 2 },
    steps: run.steps,
    durationMs: run.durationMs,
    captured: run.captured,
  });
  expect(late.scores.map(({ outcome }) => outcome)).toEqual(['inconclusive', 'fail']);
});

test.runIf(hasPython())("the real SDK's API client accepts what the stand-in answers", async () => {
  const { env } = await standIn({ traces: [aTrace(1)], items: ['a', 'b', 'c'].map((id) => anItem(id, 'Hello')) });
  expect((await python('langfuse_reader.py', env)).stdout.trim()).toBe('gpt-4o trace 3');
});

test('scores need a token, a bad one is rejected alone, and a changed one replaces the first', async () => {
  const { post, seal } = await server();
  const good = { id: 's1', traceId: aTrace(1).id, name: 'review', value: 'fail', timestamp: '2026-01-06T10:00:00Z' };
  expect((await post('scores', good, {})).status).toBe(401);
  expect((await post('scores', { ...good, value: {} })).status).toBe(400);
  const partly = await post('scores', [good, { name: 'mood', value: 1, sessionId: 's' }]);
  expect([partly.status, await partly.json()]).toMatchObject([
    207,
    { accepted: 1, errors: [{ message: expect.stringMatching(/Item 2.*traceId/) }] },
  ]);
  expect(await seal()).toMatchObject({ run: { steps: [], captured: { tools: false } }, scores: [{ outcome: 'fail' }] });

  const batch = [
    { id: 'e1', type: 'score-create', body: { ...good, value: 'pass' } },
    { id: 'e2', type: 'trace-create' },
  ];
  expect(await (await post('ingestion', { batch })).json()).toMatchObject({
    successes: [{ id: 'e1' }],
    errors: [{ id: 'e2', status: 400 }],
  });
  expect((await seal()).scores).toMatchObject([{ check: 'review', outcome: 'pass' }]);
});

test('Ctrl-C during a pull keeps what came and says how to get the rest; no key is stored', async () => {
  const user = project();
  let pulling;
  const before = ({ path }) =>
    path === `traces/${aTrace(1).id}` && pulling.child.kill('SIGINT') && new Promise(() => {});
  const traces = [aTrace(1), aTrace(2, { metadata: { echo: KEYS.LANGFUSE_SECRET_KEY } })];
  pulling = user.start(
    [CLI, 'pull', 'traces', '--since', '2026-01-06'],
    (await standIn({ version: 3, traces, before })).env,
  );
  const { code, stdout } = await pulling.done;
  expect([code, stdout]).toEqual([
    2,
    expect.stringMatching(/Sealed 1 of 2 traces.*\n.*--until 2026-01-06T10:01:00.001Z --limit 1/),
  ]);
  expect(user.storeBytes()).toContain('Where is order 2?');
  expect(user.storeBytes()).not.toContain(KEYS.LANGFUSE_SECRET_KEY);
});

test('a pulled dataset runs as a suite, and a send that is partly rejected exits 2', async () => {
  const items = [
    anItem('007', 'no', { expectedOutput: 'no' }),
    anItem('b', { question: 'a: #1' }, { expectedOutput: 'x' }),
  ];
  const rejection = { accepted: 1, rejected: 1, errors: [{ message: 'Name too long' }] };
  const before = ({ method, path }) =>
    method === 'POST' && [path === 'scores' ? 207 : 200, { 'content-type': 'application/json' }, rejection];
  const { env } = await standIn({ items, before });
  const user = project({
    'agent.js': 'export default ({ messages }) => messages.at(-1).content;',
    'suite.yaml': 'name: echo\nagent: ./agent.js\ncases: cases.yaml\nchecks:\n  - contains: "{{expected}}"\n',
  });
  expect(await user.json('pull dataset qa/refunds --out cases.yaml', env)).toMatchObject({ cases: 2 });
  expect((await user.json('run suite.yaml')).counts).toMatchObject({ pass: 1, fail: 1 });
  const sent = await user.inquest('send --experiment latest --to langfuse --json', env);
  expect([sent.code, sent.json]).toMatchObject([
    2,
    { runs: 2, complete: false, scores: { sent: 1, rejected: 1 }, problems: ['Name too long'] },
  ]);
});
