import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { aTrace, KEYS, standIn } from '../../../test/support/langfuse.ts';
import { hasReference, referencePath } from '../../../test/support/needs.ts';
import { aRun, modelStep } from '../../../test/support/runs.ts';
import { serve } from '../../../test/support/server.ts';
import { eventually, serveParts } from '../../../test/support/serving.ts';
import { snapshot } from '../../core/codec.ts';
import { Secrets } from '../../core/secrets.ts';
import { totalUsage } from '../../core/usage.ts';
import { readRuns } from '../../ingest/index.ts';
import { LangfuseApi } from '../../ingest/langfuse/api.ts';
import { Pull } from '../../ingest/langfuse/pull.ts';
import { decodeProtobuf } from '../../ingest/otlp/decode.ts';
import { exportResponse } from '../../ingest/otlp/proto.ts';
import { Sealer } from '../../ingest/sealer.ts';
import { traceToRun } from '../../ingest/traces/to-run.ts';
import { langfuseRoutes } from '../../server/routes/langfuse.ts';
import { traceRoutes } from '../../server/routes/traces.ts';
import { encodeSpan } from './encode.ts';
import { LangfuseReceiver } from './langfuse.ts';
import { LANGFUSE_ATTRIBUTES } from './langfuse-attributes.ts';
import { otlpReceiver } from './send.ts';
import { spansOf } from './spans.ts';

const usage = { freshInput: 200, cacheRead: 700, cacheWrite: 100, output: 50, reasoning: 20, raw: {} };
const choices = [{ text: 'An inner thought', reasoning: '', toolCalls: [], finish: 'stop' }];
const run = aRun({
  messages: ['Hello', 'Hi', 'Refund order 7', '{"done": true}'].map((content, at) => ({
    role: at % 2 ? 'assistant' : 'user',
    content,
  })),
  output: '{"done": true}',
  steps: [
    modelStep(150, 50),
    modelStep(0, 0, {
      parent: 0,
      input: { body: { messages: [{ role: 'user', content: 'Plan' }] } },
      model: { usage, choices, cost: 0.25 },
    }),
    { kind: 'tool', name: 'find', after: 3, input: snapshot({ id: 2n ** 60n, at: new Date(0) }), output: '42' },
    { kind: 'query', name: 'crm', after: 3, parent: 2, input: { sql: 'SELECT 1' } },
    { kind: 'tool', name: 'refund', after: 3, input: { id: 7 }, error: snapshot(new Error('Declined')) },
    { kind: 'handoff', name: 'billing', after: 3 },
    { kind: 'tool', name: 'notify', after: 3, input: {}, end: null, unfinished: true },
  ],
});
const scores = ['pass', 'fail', 'error', 'skipped', 'inconclusive'].map((outcome, at) => ({
  ...{ check: `check-${at}`, outcome, reason: `It was ${outcome}.`, ...(at < 2 && { value: at / 2 }) },
}));
const outgoing = { run, scores, startedAt: run.startedAt };
const langfuseAt = (url) => new LangfuseReceiver(new LangfuseApi(url, {}, KEYS));

async function send(receiver, ...all) {
  for (const each of all) await receiver.add(each);
  await receiver.flush();
  return receiver.receipt;
}

test.each([
  ['OTLP', (url) => otlpReceiver(url, {}, {})],
  ['Langfuse', langfuseAt],
])('a run sent to our own server as %s comes back the same, and only once', async (_, receiverAt) => {
  const { url, store } = await serveParts([traceRoutes(3_600_000), langfuseRoutes]);
  for (let time = 0; time < 2; time++) {
    expect((await send(receiverAt(url), outgoing)).spans).toEqual({ sent: 8, rejected: 0 });
    await new Sealer(store, Secrets.fromEnvironment({})).sealAll();
  }
  const back = await store.findRun('latest');
  expect(back.run.trace.revision).toBe(1);
  expect(back.run).toMatchObject({ name: run.name, messages: run.messages, output: run.output, durationMs: 1000 });
  const tools = ({ steps }) =>
    steps
      .filter(({ kind }) => /tool|handoff/.test(kind))
      .map(({ name, after, input, output, error }) => [name, after, input, output, Boolean(error)]);
  expect(tools(back.run)).toEqual(tools(run));
  const tree = ({ steps }) => steps.map(({ id, parent, unfinished }) => [id, parent, unfinished]);
  expect(tree(back.run)).toEqual(tree(run));
  expect(totalUsage(back.run)).toEqual(totalUsage(run));
  expect(back.scores.toSorted((a, b) => a.check.localeCompare(b.check))).toEqual(scores);
});

test('a run that captured no tools does not come back claiming them', async () => {
  const { url, store } = await serveParts([traceRoutes(1)]);
  const captured = { tools: false, models: true, data: false };
  await send(otlpReceiver(url, {}, {}), { ...outgoing, run: { ...run, captured, steps: run.steps.slice(0, 2) } });
  expect((await eventually(() => store.findRun('latest').catch(() => undefined))).run.captured).toMatchObject(captured);
});

test.runIf(hasReference('agents/langfuse-exports'))('every real export comes back the same', async () => {
  const folder = referencePath('agents/langfuse-exports');
  const essence = ({ run, scores }) => {
    const tools = run.steps
      .filter(({ kind }) => kind === 'tool')
      .map(({ name, input }) => JSON.stringify([name, input]));
    return [run.messages, run.output, tools.sort(), totalUsage(run), run.captured, scores];
  };
  for (const file of readdirSync(folder).filter((name) => name !== 'expected.json'))
    for await (const { run, scores } of readRuns(`${folder}/${file}`)) {
      const sent = spansOf({ run: { id: file, ...run }, scores, startedAt: run.startedAt });
      const back = traceToRun(decodeProtobuf(Buffer.concat(sent.map(encodeSpan))).spans);
      expect(essence(back), file).toEqual(essence({ run, scores }));
    }
});

test('headers come from the environment, batches are bounded and halved when too large, and rejections are counted', async () => {
  const server = await serve(({ headers }, response) => {
    if (Number(headers['content-length']) > 2_000_000) return response.writeHead(413).end();
    return response.writeHead(200, { 'content-type': 'application/x-protobuf' }).end(exportResponse(1, 'too old'));
  });
  const steps = Array.from({ length: 4 }, () => ({ input: 'x'.repeat(900_000) }));
  const receiver = otlpReceiver(
    server.url,
    {},
    { OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a%20b, Authorization=Basic YQ==' },
  );
  const receipt = await send(receiver, { ...outgoing, run: aRun({ steps }) });
  expect(server.requests[0]).toMatchObject({
    url: '/v1/traces',
    headers: { 'x-team': 'a b', authorization: 'Basic YQ==' },
  });
  expect(server.requests.map(({ headers }) => Math.round(headers['content-length'] / 900_000))).toEqual([3, 1, 2, 1]);
  expect(receipt).toMatchObject({ spans: { sent: 2, rejected: 3 }, problems: ['too old'] });
  expect(() => otlpReceiver(server.url, {}, { OTEL_EXPORTER_OTLP_HEADERS: 'hunter2' })).toThrow(
    /header 1 cannot be read[^2]*$/,
  );
});

test("a web page's 200 is not taken for a delivery", async () => {
  const { url } = await serve((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Log in'),
  );
  await expect(send(otlpReceiver(url, {}, {}), outgoing)).rejects.toThrow('not one of OTLP');
});

test('a Langfuse that takes one score a request gets them so, and a rejected one is counted', async () => {
  const before = ({ method, body }) =>
    method === 'POST' &&
    (Array.isArray(body) || body.name === 'check-1' ? [400, {}, { message: 'Invalid' }] : [200, {}]);
  const { url } = await standIn({ version: 3, before });
  expect((await send(langfuseAt(url), outgoing)).scores).toEqual({ sent: 4, rejected: 1 });
});

test('a pulled trace gets only its new scores back, and no twin', async () => {
  const before = ({ method }) => method === 'POST' && [202, {}, { message: 'Accepted' }];
  const { url, requests } = await standIn({ traces: [aTrace(1)], before });
  const { store } = await serveParts([]);
  await (await Pull.planIds(new LangfuseApi(url, {}, KEYS), [aTrace(1).id])).sealInto(store);
  const pulled = await store.findRun('latest');
  await send(langfuseAt(url), { ...outgoing, run: pulled.run, scores: [...pulled.scores, scores[1]] });
  expect(requests.filter(({ method }) => method === 'POST')).toMatchObject([
    { url: '/api/public/scores', body: [{ traceId: aTrace(1).id, name: 'check-1', dataType: 'BOOLEAN', value: 0 }] },
  ]);
});

test('only what Langfuse lacks is sent, as it would keep a span twice and add up its cost twice', async () => {
  const observations = spansOf(outgoing)
    .slice(1)
    .map(({ id, traceId }) => ({ id, traceId, startTime: run.startedAt }));
  const before = ({ method }) => method === 'POST' && [200, { 'content-type': 'application/json' }, {}];
  const { url, requests } = await standIn({ traces: [aTrace(1, { observations })], before });
  const receipt = await send(langfuseAt(url), { ...outgoing, scores: [] });
  expect(receipt.spans).toEqual({ sent: 8, rejected: 0 });
  const posted = requests.filter(({ method }) => method === 'POST').map(({ headers }) => +headers['content-length']);
  expect(posted).toEqual([encodeSpan(spansOf({ ...outgoing, scores: [] }, LANGFUSE_ATTRIBUTES)[0]).length]);
});

test.each([
  [500, 1],
  [408, 1],
  [503, 3],
])('as OTLP says, an answer of %i gets %i tries', async (status, tries) => {
  const { url, requests } = await serve((_, response) => response.writeHead(status).end());
  await expect(send(otlpReceiver(url, { retries: 2, firstWaitMs: 1 }, {}), outgoing)).rejects.toThrow(`${status}`);
  expect(requests).toHaveLength(tries);
});

test('spans have what the GenAI conventions require', () => {
  const call = modelStep(1, 1, { model: { format: 'gemini', choices: [{ ...choices[0], finish: null }] } });
  const steps = [call, { kind: 'tool', name: 'refund', error: snapshot(new RangeError('Too much')) }];
  const [root, model, tool] = spansOf({ ...outgoing, run: aRun({ steps, ending: { by: 'timeout' } }) });
  expect([root, model, tool].map(({ attributes }) => attributes['error.type'])).toEqual([
    'timeout',
    undefined,
    'RangeError',
  ]);
  expect(model.attributes['gen_ai.provider.name']).toBe('gcp.gen_ai');
  expect(JSON.parse(model.attributes['gen_ai.output.messages'])).toMatchObject([{ finish_reason: '' }]);
});
