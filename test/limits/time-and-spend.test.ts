import { once } from 'node:events';
import { expect, test } from 'vitest';
import { IMPORTS, project } from '../support/project.ts';
import { ASK, completion, serve } from '../support/server.ts';

/** A suite whose cases are the keys of `agents`, each an agent of its own. */
const suiteOf = (agents, fields = '') => `${IMPORTS} ${ASK}
const refund = tool('refund', () => fetch(process.env.MODEL_URL + '/refund', { method: 'POST' }).then(({ status }) => status));
const agents = { ${agents} };
export default defineSuite({
  name: 's', concurrency: 1, agent: (input) => agents[input.messages[0].content](input),
  cases: Object.keys(agents).map((id) => ({ id, input: id })), checks: [checks.contains('ok')], ${fields}
});`;
const ASKS = "ask: async () => (await ask('Hi')).content";
const shown = async (work, caseId) =>
  work.json(`show ${(await work.json('list')).find((run) => run.case === caseId).id}`);
const tooMany = (response, headers, code = 'rate_limit_exceeded') =>
  response.writeHead(429, headers).end(JSON.stringify({ error: { code, message: code } }));

test('pitfall 38: a stalled request is really cancelled, the agent can do no more, and the run goes on', async () => {
  let closed;
  const server = await serve(async ({ url }, response) => {
    if (url === '/next') return closed.then(() => 'ok');
    closed = once(response, 'close');
  });
  const agents = `stalls: async () => { await ask('Hi').catch(() => {}); await refund(); return 'ok'; },
    next: async () => (await fetch(process.env.MODEL_URL + '/next')).json()`;
  const work = project({ 'suite.mjs': suiteOf(agents, 'timeoutMs: 1500') });
  expect((await work.json('run suite.mjs', { MODEL_URL: server.url })).counts).toMatchObject({ pass: 1, error: 1 });
  expect(server.requests.map(({ url }) => url)).toEqual(['/v1/chat/completions', '/next']);
  const run = await shown(work, 'stalls');
  expect(run).toMatchObject({ ending: { by: 'timeout' }, steps: [{ kind: 'model', unfinished: true }] });
  expect(await work.json(`replay ${run.id}`, { MODEL_URL: server.url })).toMatchObject({
    reproduced: true,
    outcome: 'error',
  });
});

test('pitfall 38: a check that never resolves is an error of that check alone', async () => {
  const checks =
    "checks: [checks.custom('stuck', () => new Promise(() => {})), checks.custom('throws', () => null.x), checks.contains('ok')]";
  const work = project({ 'suite.mjs': suiteOf("a: () => 'ok'", `timeoutMs: 300, ${checks}`) });
  expect((await work.inquest('run suite.mjs')).code).toBe(3);
  expect((await shown(work, 'a')).scores).toMatchObject([
    { outcome: 'error', reason: 'the check timed out after 300 ms' },
    { outcome: 'error', reason: expect.stringContaining('the check threw: TypeError') },
    { outcome: 'pass' },
  ]);
});

test('pitfall 38: time spent waiting for a slot does not count', async () => {
  const work = project({
    'suite.mjs': suiteOf("a: () => new Promise((done) => setTimeout(done, 100, 'ok'))", 'timeoutMs: 1000, trials: 15'),
  });
  expect((await work.json('run suite.mjs')).counts.pass).toBe(15);
});

test('pitfall 38: code that blocks for good is named, finished trials are kept, and the rest can be resumed', async () => {
  const work = project({
    'suite.mjs': suiteOf(
      "a: () => 'ok', b: () => 'ok', spins() { for (;;); }, d: () => 'ok'",
      'timeoutMs: 500, concurrency: 3',
    ),
  });
  const { code, json, stderr } = await work.inquest('run suite.mjs --json --report html');
  expect(code).toBe(3);
  expect(stderr).toMatch(/inquest-report.html was not written. Write it with: inquest gate \w+ --report html=/);
  expect(json.counts).toMatchObject({ pass: 2, error: 1 });
  expect(json.reasons.join()).toMatch(/case "spins" \(trial 0\) blocked the event loop .*suite\.mjs:\d+/);
  expect(stderr).not.toContain('debugger');
  expect((await work.json('run suite.mjs --resume')).counts).toMatchObject({ pass: 3, error: 1 });
  const replayed = async (caseId) => work.json(`replay ${(await shown(work, caseId)).id}`);
  const blocked = await replayed('spins');
  expect(blocked).toMatchObject({ reproduced: true, outcome: 'error', steps: null });
  expect(Object.keys(blocked).sort()).toEqual(Object.keys(await replayed('a')).sort());
});

test('pitfall 39: a trial that may have written is never sent again, after a time-out or a rate limit', async () => {
  const server = await serve(({ url }, response) =>
    url === '/refund' ? {} : tooMany(response, { 'retry-after': '0' }),
  );
  const agents =
    "hangs: async () => { await refund(); await new Promise(() => {}); }, limited: async () => { await refund(); return ask('Hi'); }";
  const work = project({ 'suite.mjs': suiteOf(agents, 'timeoutMs: 1500') });
  expect((await work.json('run suite.mjs', { MODEL_URL: server.url })).counts.error).toBe(2);
  await work.inquest('run suite.mjs --resume', { MODEL_URL: server.url });
  expect(server.requests.filter(({ url }) => url === '/refund')).toHaveLength(2);
  expect((await shown(work, 'hangs')).scores[0].reason).toContain('it may already have written through refund');
});

test.each([
  ['seconds', () => '1'],
  ['a date', () => new Date(Date.now() + 2500).toUTCString()],
])('pitfalls 37 and 39: a wait given in %s is honoured, and each attempt is recorded', async (_form, wait) => {
  let allowedFrom;
  const server = await serve((_request, response) => {
    if (Date.now() >= allowedFrom) return completion('ok');
    const after = wait();
    allowedFrom ??= after === '1' ? Date.now() + 1000 : Date.parse(after);
    return tooMany(response, { 'retry-after': after });
  });
  const work = project({ 'suite.mjs': suiteOf(ASKS, 'retries: 1') });
  const { counts, spend } = await work.json('run suite.mjs', { MODEL_URL: server.url });
  expect(counts.pass).toBe(1);
  expect(spend).toMatchObject({ agent: { modelCalls: 1 }, retries: { modelCalls: 1 } });
  const [attempt] = (await shown(work, 'ask')).attempts;
  expect((await work.json(`show ${attempt.id}`)).steps[0].model.failure.code).toBe('rejected');
});

test('pitfall 37: zero retries means zero, and no wait is spent on nothing', async () => {
  const server = await serve((_request, response) => tooMany(response, { 'retry-after': '3600' }));
  const work = project({ 'suite.mjs': suiteOf(ASKS) });
  expect((await work.json('run suite.mjs --retries 0', { MODEL_URL: server.url })).counts.error).toBe(1);
  expect(server.requests).toHaveLength(1);
});

test('pitfall 37: a spent quota stops the experiment at once, and leaves its trials to be resumed', async () => {
  let spent = true;
  const server = await serve((_request, response) =>
    spent ? tooMany(response, {}, 'insufficient_quota') : completion('ok'),
  );
  const work = project({ 'suite.mjs': suiteOf(ASKS, 'trials: 5') });
  const { code, json } = await work.inquest('run suite.mjs --json', { MODEL_URL: server.url });
  expect([code, server.requests.length]).toEqual([3, 1]);
  expect(json.reasons.join()).toContain('quota is spent');
  spent = false;
  expect((await work.json('run suite.mjs --resume', { MODEL_URL: server.url })).counts).toMatchObject({
    pass: 5,
    error: 0,
  });
});

test('pitfall 36: a cap stops cleanly as incomplete, with agent and judge counted apart, and calls can be previewed', async () => {
  const server = await serve(() => completion('ok', { model: 'local' }));
  const judge = "checks: [checks.custom('judge', async () => (await ask('Grade')).content === 'ok')]";
  const work = project({
    'suite.mjs': suiteOf(ASKS, `trials: 10, prices: { local: { input: 100, output: 250 } }, ${judge}`),
  });
  const env = { MODEL_URL: server.url };
  expect(await work.json('run suite.mjs --dry-run', env)).toEqual({
    cases: 1,
    runs: 10,
    turns: 10,
    modelCalls: null,
    cost: null,
  });
  expect(server.requests).toHaveLength(0);

  const { code, json } = await work.inquest('run suite.mjs --max-cost 0.7 --json', env);
  expect(code).toBe(3);
  expect(json).toMatchObject({
    verdict: 'inconclusive',
    counts: { pass: 3 },
    spend: { agent: { modelCalls: 3, cost: 0.375 }, judge: { modelCalls: 3, cost: 0.375 }, tester: { modelCalls: 0 } },
  });
  expect(await work.json('run suite.mjs --resume --dry-run', env)).toMatchObject({
    runs: 7,
    modelCalls: 14,
    cost: 1.75,
  });
  expect((await work.json('run suite.mjs --resume --max-cost 1', env)).counts.pass).toBe(4);
});

test('pitfall 36: a model with no price is not free, so a cap cannot be kept', async () => {
  const server = await serve(() => completion('ok', { model: 'homemade-9' }));
  const work = project({
    'suite.mjs': suiteOf(
      "a: async () => (await ask('Hi', { model: 'homemade-9' })).content",
      'trials: 5, maxCost: 100',
    ),
  });
  const { verdict, reasons, spend } = await work.json('run suite.mjs', { MODEL_URL: server.url });
  expect([verdict, spend.agent.cost, server.requests.length]).toEqual(['inconclusive', null, 1]);
  expect(reasons.join()).toContain('homemade-9 has no price');
});

test('pitfall 14: an agent that never reached its model is inconclusive, however well it behaved', async () => {
  const server = await serve((_request, response) =>
    response.writeHead(401).end('{"error":{"message":"expired key"}}'),
  );
  const work = project({ 'suite.mjs': suiteOf("a: () => ask('Hi').catch(() => 'ok, try later')") });
  expect(await work.inquest('run suite.mjs', { MODEL_URL: server.url })).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('expired key'),
  });
});
