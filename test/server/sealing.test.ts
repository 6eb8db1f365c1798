import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Secrets } from '../../src/core/secrets.ts';
import { TRIAL_TRACE_PREFIX } from '../../src/core/span.ts';
import { nextRevision } from '../../src/ingest/seal-trace.ts';
import { isJudgeable } from '../../src/monitor/selection.ts';
import { langfuseRoutes } from '../../src/server/routes/langfuse.ts';
import { traceRoutes } from '../../src/server/routes/traces.ts';
import { openStore } from '../../src/store/store.ts';
import { project } from '../support/project.ts';
import { serveParts } from '../support/serving.ts';
import { listed, NEVER_MS, post, sealer, span, toolSpan, traceId } from './support.ts';

async function receiver(options) {
  const server = await serveParts([traceRoutes(NEVER_MS), langfuseRoutes], options);
  const deliver = async (...spans) => {
    await post(server.url, spans);
    await sealer(server.store).sealAll();
  };
  return { ...server, deliver };
}
const toolsOf = ({ run }) => run.steps.filter(({ kind }) => kind === 'tool').map(({ name }) => name);
const bytesOf = ({ location }) =>
  readdirSync(location)
    .map((name) => readFileSync(join(location, name), 'latin1'))
    .join('');

test('a late span seals a revision, which takes the place of the earlier one', async () => {
  const { store, deliver } = await receiver();
  await deliver(span(1, 1), toolSpan(1, 2, 'find'));
  await deliver(toolSpan(1, 3, 'refund'));
  const [first, second] = [`${traceId(1)}-1`, `${traceId(1)}-2`];
  expect(await listed(store)).toEqual([second]);
  const newest = await store.findRun(traceId(1));
  expect(newest.run.trace).toEqual({ id: traceId(1), revision: 2, replaces: first });
  expect(toolsOf(newest)).toEqual(['find', 'refund']);
  expect(toolsOf(await store.findRun(first))).toEqual(['find']);
  expect(await store.verify()).toMatchObject({ ok: true, entries: 4 });
});

test('what one sweep leaves is sealed too, after the clock was moved back', async () => {
  const { url, store } = await receiver();
  await post(url, [span(1, 1)]);
  await post(url, [toolSpan(1, 2, 'find')]);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 3_600_000);
  onTestFinished(() => clock.mockRestore());
  // As for a long trace, the first sweep leaves a delivery behind.
  const remove = store.inbox.remove.bind(store.inbox);
  vi.spyOn(store.inbox, 'remove').mockImplementationOnce((ids) => remove(ids.slice(0, 1)));
  await sealer(store).sealAll();
  expect(await store.inbox.size()).toBe(0);
});

test('pitfall 48: a batch that comes again after its trace was sealed adds nothing', async () => {
  const { store, deliver } = await receiver();
  await deliver(toolSpan(1, 2, 'find'), span(1, 1), toolSpan(1, 2, 'find'));
  await deliver(span(1, 1), toolSpan(1, 2, 'find'));
  expect(toolsOf(await store.findRun('latest'))).toEqual(['find']);
  expect([await store.feed.head(), await store.inbox.size()]).toEqual([2, 0]);
});

test('a trace that never ends goes on in another run, which says that it is not whole', async () => {
  const { store, deliver } = await receiver();
  for (let n = 1; n <= 22; n++) await deliver(toolSpan(1, n, `tool ${n}`));
  expect(await listed(store)).toEqual([`${traceId(1)}-20`, `${traceId(1)}-22`]);
  const rest = await store.findRun(traceId(1));
  expect(toolsOf(rest)).toEqual(['tool 21', 'tool 22']);
  expect(rest.run.captured.gaps).toContain("The trace's earlier spans are in another run.");
});

test("only quiet traces are due, a trial's waits longer, and a clock moved back strands none", async () => {
  const { url, store } = await receiver();
  const start = Date.now();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const at = (seconds) => vi.setSystemTime(start + seconds * 1000);
  const sealedAt = async (seconds) => {
    at(seconds);
    return (await sealer(store).sealQuiet(10_000)).sealed;
  };
  at(0);
  await post(url, [span(1, 1), span(2, 1), span(TRIAL_TRACE_PREFIX.padEnd(32, '0'), 1)]);
  at(8);
  await post(url, [span(2, 2)]);
  expect([await sealedAt(9), await sealedAt(10), await sealedAt(18), await sealedAt(899), await sealedAt(900)]).toEqual(
    [0, 1, 1, 0, 1],
  );
  await post(url, [span(3, 1)]);
  expect(await sealedAt(-3600)).toBe(1);
});

const modelSpan = (trace, n, part) =>
  span(trace, n, {
    'gen_ai.operation.name': 'chat',
    'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts: [part] }]),
  });
const postScore = (url, trace, value) =>
  fetch(`${url}/api/public/scores`, {
    method: 'POST',
    body: JSON.stringify({ id: 's1', traceId: traceId(trace), name: 'thumbs', value }),
  });

test('a quiet trace that is plainly not over says so, and is not judged until its root has come', async () => {
  const { url, store, deliver } = await receiver();
  const selects = { type: 'tool_call', id: 'c', name: 'find', arguments: {} };
  const answers = { type: 'text', content: 'It is here.' };
  const newest = () => Promise.all([1, 2, 3, 4].map(async (trace) => (await store.findRun(traceId(trace))).run));
  await postScore(url, 4, 1);
  await deliver(modelSpan(1, 2, selects), toolSpan(2, 2, 'find'), modelSpan(3, 2, answers));
  expect((await newest()).map(({ trace }) => trace.underWay)).toEqual([true, true, undefined, true]);
  expect((await newest()).map(isJudgeable)).toEqual([false, false, true, false]);

  await deliver(modelSpan(1, 3, answers), span(1, 1), modelSpan(4, 1, answers));
  expect((await newest()).map(isJudgeable)).toEqual([true, false, true, true]);
  expect((await store.findRun(traceId(1))).run.output).toBe('It is here.');
  expect((await store.findRun(traceId(4))).scores).toMatchObject([{ check: 'thumbs' }]);
});

test('pitfall 48: a late copy from before a span ended, or the same score again, changes nothing', async () => {
  const { url, store, deliver } = await receiver();
  const running = (trace) => span(trace, 1, {}, { endTimeUnixNano: undefined });
  await postScore(url, 1, 1);
  await deliver(span(1, 1), span(2, 1), running(2));
  await postScore(url, 1, 1);
  await deliver(running(1));
  expect(await listed(store)).toEqual([`${traceId(1)}-1`, `${traceId(2)}-1`]);
  expect((await store.findRun(traceId(2))).run.ending.by).toBe('finished');
  await postScore(url, 1, 0);
  await deliver();
  expect((await store.findRun(traceId(1))).scores).toMatchObject([{ value: 0 }]);
});

test('a trace that has grown too long to hold again goes on in another run', async () => {
  const { store, deliver } = await receiver();
  await deliver(span(1, 1, { note: 'x'.repeat(5000) }));
  const earlier = await store.trace(traceId(1));
  expect(earlier.length).toBeGreaterThan(5000);
  const late = [{ ...earlier.spans[0], id: '2'.repeat(16) }];
  const stepsAfter = (length) =>
    nextRevision(traceId(1), { ...earlier, length }, late, Secrets.fromEnvironment({})).run.steps.length;
  expect([stepsAfter(earlier.length), stepsAfter(64e6)]).toEqual([2, 1]);
});

test("list keeps its columns for a trace's long id", async () => {
  const app = project();
  await (await receiver({ store: app.path('.inquest') })).deliver(span(1, 1));
  const [heading, row] = (await app.inquest('list')).stdout.split('\n');
  expect(row.indexOf(' - ') + 1).toBe(heading.indexOf('EXPERIMENT'));
});

test('two sealers on one store seal each trace once', async () => {
  const { url, store } = await receiver();
  const other = await openStore(store.location, 'write');
  await post(
    url,
    Array.from({ length: 50 }, (_, index) => span(index + 1, 1)),
  );
  const sweeps = await Promise.all([store, other].map((each) => sealer(each).sealQuiet(0)));
  await other.close();
  expect(sweeps[0].sealed + sweeps[1].sealed).toBe(50);
  expect(await store.verify()).toMatchObject({ ok: true, entries: 100 });
});

test('pitfall 51: a key in a span is in neither the inbox nor the ledger', async () => {
  const { url, store } = await receiver();
  const key = 'sk-PLANTED0123456789abcdef';
  await post(url, [span(1, 1, { 'http.request.header.authorization': 'hunter2hunter2', note: `use ${key}` })]);
  const values = [{ stringValue: 'session=hunter2' }];
  const attributes = [{ key: 'http.request.header.cookie', value: { arrayValue: { values } } }];
  await post(url, [span(1, 2, {}, { attributes })]);
  expect(bytesOf(store)).toContain('use [redacted]');
  await sealer(store).sealAll();
  expect(bytesOf(store)).not.toMatch(/PLANTED|hunter2/);
});

test('pitfall 54: erasure takes every revision, the spans and the inbox, and a late span brings nothing back', async () => {
  const app = project();
  const { url, store, deliver } = await receiver({ store: app.path('.inquest') });
  await deliver(span(1, 1, { note: 'Zebediah called' }), span(2, 1));
  await deliver(span(1, 2, { 'user.id': 'u7' }));
  await post(url, [span(3, 1, { 'user.id': 'u7', note: 'Zebediah wrote' })]);

  const preview = await app.json('erase --subject u7');
  expect(preview).toMatchObject({ matched: 3, payloads: { spans: 3 } });
  expect((await app.json('erase --containing wrote')).runIds).toEqual([`${traceId(3)}-1`]);
  await app.json('erase --older-than 1d --yes');
  expect(await store.inbox.size()).toBe(1);
  expect(await app.json('erase --subject u7 --yes')).toEqual({ ...preview, preview: false, erased: 3 });
  expect(bytesOf(store)).not.toContain('Zebediah');
  await deliver(span(1, 3, { note: 'late' }));
  await expect(store.findRun(traceId(1))).rejects.toThrow('was erased');
  expect((await store.findRun(traceId(2))).run.steps).toHaveLength(1);
  expect(await store.verify()).toMatchObject({ ok: true, erased: 6 });
});
