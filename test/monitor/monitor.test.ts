import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { AlertPage } from '../../src/browse/schema/production.ts';
import { checks } from '../../src/index.ts';
import { listAlerts } from '../../src/monitor/alerts.ts';
import { webhookTarget } from '../../src/monitor/webhook.ts';
import { monitors } from '../../src/server/monitors.ts';
import { startServer } from '../../src/server/server.ts';
import { viewer } from '../../src/server/viewer.ts';
import { Feed } from '../../src/store/feed.ts';
import { storeLocation } from '../../src/store/location.ts';
import { runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { openStore } from '../../src/store/store.ts';
import { validateSuite } from '../../src/suite/validate.ts';
import { exchange, PASS, scripted } from '../support/judges.ts';
import { project } from '../support/project.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { serve } from '../support/server.ts';
import { eventually } from '../support/serving.ts';
import { hasPostgres, postgres } from '../team/support.ts';
import { answerOf } from '../viewer/support.ts';

const polite = checks.custom('polite', (run) => !run.output.includes('Go away'));
const RUDE = 'Go away, Ms Quillfeather.';

/** A store, which the test writes to as another process would, and servers that watch it. */
async function production(location = project().path('store')) {
  const store = await openStore(location, 'write');
  onTestFinished(() => store.close());
  let sealed = 0;
  const seal = (count, output = 'Gladly.', fields = {}) =>
    Promise.all(
      Array.from({ length: count }, async () => {
        const run = exchange(output, {
          ...aRun({ steps: fields.steps }),
          output,
          id: `run-${++sealed}`,
          origin: 'record',
        });
        const messages = exchange(output).messages;
        await store.append(runPayload({ ...run, messages, ...fields, steps: run.steps }));
        return fields.id ?? run.id;
      }),
    );
  async function watch(suite = {}, webhook = undefined) {
    const own = await openStore(location, 'write');
    const logged = [];
    const suites = [validateSuite({ name: 'support', checks: [polite], ...suite })];
    const part = monitors({ suites, schedules: [], inquest: [], webhook: webhook && webhookTarget(webhook.url, {}) });
    const server = await startServer(own, { port: 0, log: (line) => logged.push(line) }, [viewer(), part]);
    let closed;
    const close = () => (closed ??= server.close().then(() => own.close()));
    onTestFinished(close);
    const metrics = async () => (await fetch(`${server.url}/metrics`)).text();
    const caughtUp = () => eventually(async () => /lag_entries\S+ 0\n/.test(await metrics()));
    return { url: server.url, store: own, logged, close, metrics, caughtUp };
  }
  const outcomes = async (id) => Object.fromEntries((await store.run(id)).scores.map((s) => [s.check, s.outcome]));
  const alerts = async () => (await listAlerts(store)).reverse();
  const story = async () => (await alerts()).filter(({ subject }) => subject === null).map(({ state }) => state);
  return { store, seal, watch, outcomes, alerts, story };
}

test('it scores production runs of its service, and no others', async () => {
  const { seal, watch, outcomes, store } = await production();
  const [good] = await seal(1);
  await store.append(scoresPayload(good, [{ check: 'polite', outcome: 'fail', reason: "the sender's own" }]));
  const live = { name: 'rows', live: true, evaluate: () => ({ outcome: 'pass', reason: '' }) };
  const server = await watch({ checks: [polite, polite, live], monitor: { service: 'test' } });
  const [bad] = await seal(1, RUDE);
  const others = [{ name: 'billing' }, { forkOf: good }, { trace: { id: `1a9e57ed${'0'.repeat(24)}`, revision: 1 } }];
  const passedOver = await Promise.all(others.map((fields) => seal(1, RUDE, fields)));
  await server.caughtUp();
  expect(await outcomes(good)).toEqual({ polite: 'pass', 'polite #2': 'pass' });
  expect(await outcomes(bad)).toEqual({ polite: 'fail', 'polite #2': 'fail' });
  for (const [id] of passedOver) expect(await outcomes(id)).toEqual({});
  expect(server.logged).toEqual([`Monitor support: "rows" is left out, as it needs a trial's database.`]);
  expect(await server.metrics()).toContain('runs_total{monitor="support",outcome="fail",revised="false"} 1');
  expect((await store.verify()).problems).toEqual([]);
});

async function announcesOnce(location) {
  const { seal, watch, story, alerts } = await production(location);
  const hook = await serve(() => ({}));
  const servers = [await watch({}, hook), await watch({}, hook)];
  await seal(40);
  await seal(60, RUDE);
  for (const server of servers) await server.caughtUp();
  for (const server of servers) await server.close();
  await seal(20, RUDE);
  const again = await watch({}, hook);
  await again.caughtUp();
  expect(await story()).toEqual(['firing']);
  expect((await answerOf(`${again.url}/viewer/alerts?firing=true`, AlertPage)).items).toHaveLength(2);
  await seal(40);
  await again.caughtUp();
  expect((await answerOf(`${again.url}/viewer/alerts?firing=true`, AlertPage)).items).toEqual([]);
  await seal(100);
  await seal(40, RUDE);
  await again.caughtUp();
  await again.close();
  expect(await story()).toEqual(['firing', 'resolved', 'firing']);
  const sent = hook.requests.map(({ body }) => body);
  expect(sent.map(({ id }) => id).sort()).toEqual((await alerts()).map(({ id }) => id).sort());
  expect(sent.map(({ text }) => text)).toContain(
    'FIRING support: The pass rate is 20% (2 of the last 10), down from 100%.',
  );
  expect(JSON.stringify(sent)).not.toContain('Quillfeather');
}

const ONCE = 'a drop is announced once, by two servers and across a restart, then resolves and fires again';
test(ONCE, () => announcesOnce());

describe.runIf(hasPostgres)('on PostgreSQL', () => {
  const server = postgres();
  test(ONCE, async () => announcesOnce(storeLocation((await server.database()).url)));
});

test('the reference survives a restart, and since starts it afresh', async () => {
  const { seal, watch, story } = await production();
  await seal(50);
  for (const count of [0, 20]) {
    await seal(count, RUDE);
    const server = await watch();
    await server.caughtUp();
    await server.close();
  }
  expect(await story()).toEqual(['firing']);
  const since = Date.now() + 1;
  await eventually(() => Date.now() > since);
  await seal(30, RUDE);
  await (await watch({ monitor: { since: new Date(since).toISOString() } })).caughtUp();
  expect(await story()).toEqual(['firing', 'resolved']);
});

test('a judge sees a fixed sample, within a budget that a restart neither renews nor spends twice', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { seal, watch, outcomes } = await production();
  const model = scripted([PASS]);
  const helpful = checks.named('helpful', checks.rubric('It helps.'));
  const suite = { checks: [helpful], judge: { model, cache: false, maxCalls: 30 }, monitor: { sampleRate: 0.25 } };
  const tally = async (count) => {
    const ids = await seal(count);
    const server = await watch(suite);
    await server.caughtUp();
    await server.close();
    const found = { pass: 0, skipped: 0, inconclusive: 0 };
    for (const id of ids) found[(await outcomes(id)).helpful]++;
    return found;
  };
  const first = await tally(80);
  expect(first).toEqual({ pass: model.asked.length, skipped: 80 - model.asked.length, inconclusive: 0 });
  expect(first.pass).toBeGreaterThan(10);
  const second = await tally(120);
  expect([model.asked.length, second.pass]).toEqual([30, 30 - first.pass]);
  expect(second.inconclusive).toBeGreaterThan(0);
  vi.setSystemTime(Date.now() + 86_400_000);
  expect((await tally(40)).inconclusive).toBe(0);
});

test('a revision replaces its trace in the counts, and adds only its new tokens', async () => {
  const { seal, watch, alerts } = await production();
  const id = 'ab'.repeat(16);
  await seal(40);
  for (let revision = 1; revision <= 20; revision++) {
    const trace = { id, revision, ...(revision > 1 && { replaces: `${id}-${revision - 1}` }) };
    await seal(1, RUDE, { id: `${id}-${revision}`, trace, steps: [modelStep(revision * 10)] });
  }
  const server = await watch();
  await server.caughtUp();
  expect(await alerts()).toEqual([]);
  expect(await server.metrics()).toContain('tokens_total{monitor="support",direction="input"} 200\n');
});

test('a trace is counted once though it was under way between two revisions that were judged', async () => {
  const { seal, watch, alerts } = await production();
  await seal(40);
  for (let revision = 1; revision <= 41; revision++) {
    const replaces = revision > 1 ? `t-${revision - 1}` : undefined;
    const trace = { id: 't', revision, replaces, ...(revision % 2 === 0 && { underWay: true }) };
    await seal(1, RUDE, { id: `t-${revision}`, trace, steps: [modelStep(revision * 10)] });
  }
  const server = await watch();
  await server.caughtUp();
  expect.soft(await alerts()).toEqual([]);
  expect.soft(await server.metrics()).toContain('runs_total{monitor="support",outcome="fail",revised="false"} 1\n');
  expect.soft(await server.metrics()).toContain('tokens_total{monitor="support",direction="input"} 410\n');
});

test('a new model is announced once, and a webhook that was down gets it later', async () => {
  const { seal, watch, alerts } = await production();
  const hook = await serve((_, response) => (hook.requests.length === 1 ? response.writeHead(503).end() : {}));
  const server = await watch({}, { url: `${hook.url}/private-part` });
  for (const answered of ['m-1', 'm-2', 'm-1', 'm-2'])
    await seal(1, 'Hi', { steps: [modelStep(1, 1, { model: { answered } })] });
  await eventually(() => hook.requests.length === 2);
  await server.caughtUp();
  expect(await alerts()).toMatchObject([{ kind: 'new-model', subject: 'm-2', runs: ['run-2'] }]);
  expect(await server.metrics()).toContain('inquest_webhook_failures_total 1');
  expect(server.logged.join()).toContain('it answered 503');
  expect(server.logged.join()).not.toContain('private-part');
});

test('history is scored, but neither paid for nor announced', async () => {
  const { seal, watch, alerts, outcomes } = await production();
  await seal(40, 'Hi', { steps: [modelStep(1)] });
  const [old] = await seal(20, RUDE, { steps: [modelStep(1, 1, { model: { answered: 'other' } })] });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  const monitor = { costly: ['dear'], sampleRate: 1 };
  await (await watch({ checks: [polite, checks.named('dear', polite)], monitor })).caughtUp();
  expect([await alerts(), await outcomes(old)]).toEqual([[], { polite: 'fail', dear: 'skipped' }]);
});

test('a check that throws, hangs or loops is an error, and erased runs are passed over', async () => {
  const { seal, watch, store, outcomes } = await production();
  const moody = checks.custom('moody', ({ output }) => {
    if (output === 'throw') throw new Error('no');
    while (output === 'loop');
    return output === 'hang' ? new Promise(() => {}) : true;
  });
  await seal(1, 'Hi', { subjects: ['gone'] });
  await store.erase({ target: { subject: 'gone' }, actor: 'test', reason: 'asked' });
  const ids = [];
  for (const output of ['throw', 'hang', 'loop', 'fine']) ids.push(...(await seal(1, output)));
  const server = await watch({ checks: [moody], timeoutMs: 1000 });
  await server.caughtUp();
  expect((await Promise.all(ids.map(outcomes))).map(({ moody }) => moody)).toEqual(['error', 'error', 'error', 'pass']);
  expect(server.logged).toEqual([]);
});

test('a check that always hangs is rested, and an alert says that it gives no verdicts', async () => {
  const { seal, watch, outcomes, alerts } = await production();
  let calls = 0;
  const stuck = checks.custom('stuck', () => new Promise(() => calls++));
  const ids = await seal(30);
  await (await watch({ checks: [stuck], timeoutMs: 300, concurrency: 1 })).caughtUp();
  expect([await outcomes(ids.at(-1)), calls <= 3]).toEqual([{ stuck: 'error' }, true]);
  expect(await alerts()).toMatchObject([{ kind: 'no-verdict', subject: 'stuck' }]);
});

test('a store that is briefly down loses no score, and no check runs twice', async () => {
  const { seal, watch, outcomes } = await production();
  let calls = 0;
  const server = await watch({ checks: [checks.custom('counted', () => ++calls > 0)] });
  vi.spyOn(server.store, 'append').mockRejectedValueOnce(new Error('The disk is full.'));
  const ids = await seal(3);
  await server.caughtUp();
  for (const id of ids) expect(await outcomes(id)).toEqual({ counted: 'pass' });
  expect([calls, server.logged[0]]).toEqual([3, expect.stringContaining('The disk is full.')]);
});

test.each([
  [{ sampelRate: 1 }, 'Did you mean "sampleRate"?'],
  [{ sampleRate: 10 }, 'monitor.sampleRate must be a share'],
  [{ since: 'Tuesday' }, 'monitor.since must be a date'],
  [{ costly: ['polit'] }, 'Did you mean "polite"?'],
  [{ checks: { other: 0.9 } }, 'monitor.checks names "other"'],
])('the settings %o are refused', (monitor, message) => {
  expect(() => validateSuite({ name: 's', checks: [polite], monitor })).toThrow(message);
});

test('a trace that shows nothing of an agent is passed over, unless it failed', async () => {
  const { seal, watch, outcomes } = await production();
  const trace = (id, revision = 1) => ({ id, revision, ...(revision > 1 && { replaces: `${id}-1` }) });
  const plain = (id, fields) => seal(1, '', { id: `${id}-1`, trace: trace(id), messages: [], ...fields });
  await plain('health', { steps: [{ kind: 'span', name: 'GET /health' }] });
  await plain('score');
  await plain('crash', { ending: { by: 'error', who: 'agent', reason: 'boom' } });
  await plain('late');
  await seal(1, 'Gladly.', { id: 'late-2', trace: trace('late', 2) });
  const server = await watch();
  await server.caughtUp();
  expect([await outcomes('health-1'), await outcomes('score-1')]).toEqual([{}, {}]);
  expect((await server.metrics()).match(/^inquest_monitor_runs_total.*/gm).sort()).toEqual([
    'inquest_monitor_runs_total{monitor="support",outcome="error",revised="false"} 1',
    'inquest_monitor_runs_total{monitor="support",outcome="pass",revised="false"} 1',
  ]);
  expect(server.logged).toEqual([expect.stringContaining('such as health-1, are passed over')]);
});

test('a start does not read the ledger from before since', async () => {
  const { seal, watch, outcomes } = await production();
  await seal(1000);
  const since = Date.now() + 1;
  await eventually(() => Date.now() > since);
  const [first] = await seal(3);
  const after = vi.spyOn(Feed.prototype, 'after');
  onTestFinished(() => after.mockRestore());
  await (await watch({ monitor: { since: new Date(since).toISOString() } })).caughtUp();
  // The viewer's catalog reads the same feed, for other kinds too.
  const positions = after.mock.calls.flatMap(([position, kinds]) => (kinds.join() === 'run' ? position : []));
  expect(positions).not.toEqual([]);
  expect(Math.min(...positions)).toBeGreaterThan(700);
  expect(await outcomes(first)).toEqual({ polite: 'pass' });
});
