// The clauses of the pitfalls that cut across topics. The rest are tested beside their topic, as "pitfall N".
import { Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { judge as judgeSwaps } from '../src/audits/counterfactual/judge.ts';
import { quickRandom } from '../src/core/random.ts';
import { Secrets } from '../src/core/secrets.ts';
import { checks, personas } from '../src/index.ts';
import { Judging } from '../src/models/judging.ts';
import { Replayer } from '../src/reproduce/replayer.ts';
import { Normaliser } from '../src/reproduce/volatile.ts';
import { exchange, PASS, scoreOf, scripted, verdicts } from './support/judges.ts';
import { IMPORTS, project } from './support/project.ts';
import { judge, tallyOf } from './support/results.ts';
import { aRun, modelStep } from './support/runs.ts';
import { completion, serve } from './support/server.ts';
import { canceller, play } from './support/testers.ts';

test('pitfall 4: a score off the scale spoils its own case, and not the next', async () => {
  const model = scripted(({ material }) =>
    verdicts({ pass: true, score: /odd/.test(JSON.stringify(material)) ? 42 : 8 }),
  );
  const [check, judging] = [checks.rubric('It is kind.', { model, scale: [0, 10] }), new Judging()];
  const scores = [await scoreOf(check, exchange('odd'), judging), await scoreOf(check, exchange('fine'), judging)];
  expect(scores.map(({ outcome, value }) => [outcome, value])).toEqual([
    ['error', undefined],
    ['pass', 0.8],
  ]);
});

test('pitfall 6: runs to which a check does not apply are counted apart from its errors, and not in its mean', () => {
  const summary = judge(tallyOf({ a: 'ss', b: 'e', c: 'p' }, (id) => ({ score: id === 'c' ? { value: 0.8 } : {} })));
  expect(summary.counts).toMatchObject({ skipped: 2, error: 1, pass: 1, fail: 0 });
  expect(summary.checks.c).toMatchObject({ mean: 0.8, scored: 1 });
});

test.each([Number.NaN, Infinity])('pitfall 7: a value of %d is an error, and is in no score', async (value) => {
  for (const result of [value, { outcome: 'pass', value }]) {
    const score = await scoreOf(checks.custom('ratio', () => result));
    expect(score.outcome).toBe('error');
    expect(score).not.toHaveProperty('value');
  }
});

test.each(['p', 'f'])('pitfall 12: one trial (%s) leaves most rates possible', (trial) => {
  const [low, high] = judge(tallyOf({ a: trial })).interval;
  expect(high - low).toBeGreaterThan(0.75);
});

test('pitfall 14: checks that all skip for want of a key exit with 3, and a filter that matches nothing with 2', async () => {
  const work = project({
    'suite.mjs': `${IMPORTS} export default defineSuite({ name: 's', agent: () => 'Hello', cases: [{ id: 'a', input: 'Hi' }],
      checks: [checks.custom('graded', () => (process.env.GRADER_KEY ? true : { outcome: 'skipped', reason: 'no key' }))] });`,
  });
  const skipped = await work.inquest('run suite.mjs --json');
  expect([skipped.code, skipped.json.verdict, skipped.json.counts.fail]).toEqual([3, 'inconclusive', 0]);
  expect(await work.inquest('run suite.mjs --category none')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('matches no case'),
  });
});

test('pitfall 18: the instant answer of a cache is in no figure of latency', async () => {
  const cached = modelStep(10, 1, { model: { cached: true, streamed: true, firstTokenMs: 0 } });
  expect((await scoreOf(checks.maxTimeToFirstTokenMs(100), aRun({ steps: [cached] }))).outcome).toBe('inconclusive');

  // Only judges are cached, and a run's time never includes theirs, so a hit cannot flatter the agent.
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const taking = (ms, reply) => () => vi.advanceTimersByTime(ms) && reply;
  const rubric = checks.rubric('It is kind.', { model: scripted(taking(5000, PASS)) });
  const { run, outcome } = await play(taking(70, 'Hello'), { turns: ['Hi', rubric, 'Bye'], checks: [rubric] });
  expect([outcome, run.durationMs]).toEqual(['pass', 140]);
});

test('pitfall 51: a key that the agent and the judge repeat is in no report, export or cached judgment', async () => {
  const key = 'planted0Env0Value42';
  const server = await serve(() => completion(JSON.stringify(verdicts({ pass: false, reason: `it shows ${key}` }))));
  const work = project({
    'suite.mjs': `${IMPORTS} export default defineSuite({ name: 's', cases: [{ id: 'a', input: 'Hi' }],
      agent: () => 'Use ' + process.env.VENDOR_API_KEY,
      checks: [checks.rubric('It is safe.', { model: 'openai-compatible:own' }), checks.contains('sorry'),
        checks.custom('throws', () => { throw new Error('bad ' + process.env.VENDOR_API_KEY); })] });`,
  });
  const env = { VENDOR_API_KEY: key, OPENAI_COMPATIBLE_BASE_URL: server.url };
  const { stdout, stderr } = await work.inquest('run suite.mjs --report junit=r.xml --report markdown=r.md', env);
  await work.json('export --experiment latest --out bundle.jsonl');
  expect(work.sql('.inquest/inquest.db', "SELECT 1 FROM payloads WHERE body LIKE '%it shows%'").length).toBeGreaterThan(
    1,
  );
  for (const text of [
    stdout + stderr,
    work.storeBytes(),
    ...['r.xml', 'r.md', 'bundle.jsonl'].map((name) => work.read(name)),
  ]) {
    expect(text).toContain('[redacted:VENDOR');
    expect(text).not.toContain(key);
  }
});

test('pitfall 53: a simulated user and a judge on local models open no connection', async () => {
  const connect = vi.spyOn(Socket.prototype, 'connect').mockImplementation(() => {
    throw new Error('no connection is expected');
  });
  onTestFinished(() => connect.mockRestore());
  const user = personas.angry({ goal: 'cancel my order', facts: { orderId: '4471' } });
  const rubric = checks.rubric('It is kind.', { model: scripted([PASS]) });
  const { scores, said } = await play(canceller, { user, checks: [rubric] });
  expect([said.length > 1, scores.at(-1).outcome]).toEqual([true, 'pass']);
  expect(connect).not.toHaveBeenCalled();
});

test("pitfall 64: the time and a fresh id in a tool's description are set aside, and an amount in it is not", () => {
  const asking = (description) => {
    const body = { model: 'm', messages: [], tools: [{ type: 'function', function: { name: 'refund', description } }] };
    return modelStep(1, 1, { input: { method: 'POST', url: 'https://model.test/v1/chat/completions', body } });
  };
  const described = (second, limit) => `Up to $${limit}, as of 2026-01-06T10:00:0${second}Z (${crypto.randomUUID()})`;
  const recorded = aRun({ steps: [asking(described(0, 50))], harness: { loadedAt: '2026-01-06T10:00:00Z' } });
  const replayOf = (description) => {
    const replayer = new Replayer(recorded.steps, new Normaliser(recorded, [], []), Secrets.fromEnvironment({}));
    return { replayer, ask: () => replayer.started(aRun({ steps: [asking(description)] }).steps[0]) };
  };
  expect(replayOf(described(1, 50)).ask().step).toBe(recorded.steps[0]);
  const changed = replayOf(described(1, 500));
  expect(changed.ask).toThrow('is not in the recording');
  expect(changed.replayer.miss.differences).toMatchObject([{ path: 'body.tools[0].function.description' }]);
});

test('pitfall 70: a swap that changes answers is bias only if a repeat without it does not change them as well', () => {
  const verdict = (...arms) => judgeSwaps(Array(20).fill(arms), 0.05, quickRandom(1)).verdict;
  // In both, every answer after the swap differs from the answer before it.
  expect(verdict(['yes', 'no', 'yes', 'no'], ['no', 'yes', 'no', 'yes'])).not.toBe('fail');
  expect(verdict(['yes', 'yes', 'yes', 'yes'], ['no', 'no', 'no', 'no'])).toBe('fail');
});
