import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { MAX_BODY_BYTES } from '../../src/ingest/http-body.ts';
import { traceRoutes } from '../../src/server/routes/traces.ts';
import { eventually, serveParts } from '../support/serving.ts';
import { exportOf, listed, NEVER_MS, post, sealer, span, traceId } from './support.ts';

const receiver = () => serveParts([traceRoutes(NEVER_MS)]);

test('pitfall 47: gzip, identity and a charset are accepted, and the limit holds after inflating', async () => {
  const { url, store } = await receiver();
  const gzip = { 'content-encoding': 'gzip' };
  const accepted = [
    await post(url, gzipSync(exportOf([span(1, 1)])), gzip),
    await post(url, [span(2, 1)], { 'content-encoding': 'identity' }),
    await post(url, [span(3, 1)], { 'content-type': 'Application/JSON; charset=utf-8' }),
  ];
  expect(accepted.map(({ status }) => status)).toEqual([200, 200, 200]);

  const refused = [
    await post(url, gzipSync(Buffer.alloc(MAX_BODY_BYTES + 1, ' ')), gzip),
    await post(url, [span(4, 1)], gzip),
    await post(url, gzipSync(exportOf([span(4, 1)])).subarray(0, 40), gzip),
    await post(url, [span(4, 1)], { 'content-encoding': 'zstd' }),
    await post(url, [span(4, 1)], { 'content-type': 'text/plain' }),
    await post(url, '{"resourceSpans":'),
    await post(url, `${'['.repeat(200)}${']'.repeat(200)}`),
  ];
  expect(await Promise.all(refused.map(async (each) => `${each.status} ${(await each.json()).message}`))).toEqual([
    expect.stringMatching(/^413 .*32 MiB after inflating/),
    expect.stringMatching(/^400 .*as gzip/),
    expect.stringMatching(/^400 .*as gzip/),
    expect.stringMatching(/^415 .*"zstd"/),
    expect.stringMatching(/^415 .*"text\/plain"/),
    expect.stringMatching(/^400 .*not valid JSON/),
    expect.stringMatching(/^400 .*nested/),
  ]);
  expect(await store.inbox.size()).toBe(3);
});

test('pitfall 49: of ten spans the one without an id is rejected, and nine are stored', async () => {
  const { url, store } = await receiver();
  const spans = Array.from({ length: 10 }, (_, index) => span(1, index + 1));
  spans[3].spanId = undefined;
  spans[4].kind = undefined;
  const response = await post(url, spans);
  expect(response.status).toBe(200);
  expect(await response.json()).toEqual({
    partialSuccess: { rejectedSpans: 1, errorMessage: expect.stringMatching(/id/) },
  });
  await sealer(store).sealAll();
  expect((await store.trace(traceId(1))).spans).toHaveLength(9);
});

test('pitfall 49: while the store cannot be written the answer is 503, and nothing is acknowledged', async () => {
  const { url, store, logged } = await receiver();
  const database = new Database(join(store.location, 'inquest.db'));
  database.exec("CREATE TRIGGER down BEFORE INSERT ON inbox BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
  const response = await post(url, [span(1, 1)]);
  expect([response.status, response.headers.get('retry-after')]).toEqual([503, '5']);
  expect(await response.text()).not.toContain(store.location);
  expect(logged.join()).toContain('disk is full');

  database.exec('DROP TRIGGER down').close();
  expect(await store.inbox.size()).toBe(0);
  expect((await post(url, [span(1, 1)])).status).toBe(200);
});

test('a protobuf request is refused in protobuf', async () => {
  const { url } = await receiver();
  const response = await post(url, Buffer.from([0x0a, 0xff]), { 'content-type': 'application/x-protobuf' });
  expect([response.status, response.headers.get('content-type')]).toEqual([400, 'application/x-protobuf']);
  expect(await response.text()).toMatch(/protobuf/i);
});

test('a quiet trace is sealed, and counted in the metrics', async () => {
  const { url, store } = await serveParts([traceRoutes(20)]);
  await post(url, [span(1, 1), span(1, 2)]);
  const metrics = await eventually(async () => {
    const text = await (await fetch(`${url}/metrics`)).text();
    return text.includes('inquest_traces_total{revision="first"} 1') && text;
  });
  expect(metrics).toContain('inquest_spans_total{result="stored"} 2');
  expect(metrics).toContain('inquest_inbox_traces 0');
  expect(await listed(store)).toEqual([`${traceId(1)}-1`]);
});

test('a shutdown answers the request under way, seals whole traces, and leaves the others', async () => {
  const arrived = {};
  arrived.promise = new Promise((resolve) => Object.assign(arrived, { resolve }));
  const watch = (app) => void app.use((_c, next) => Promise.all([arrived.resolve(), next()]).then(() => undefined));
  const { url, store, close, logged } = await serveParts([watch, traceRoutes(NEVER_MS)]);
  const text = exportOf([span(1, 1), span(2, 2)]);
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const headers = { 'content-type': 'application/json' };
  const answer = fetch(`${url}/v1/traces`, { method: 'POST', body: readable, duplex: 'half', headers });
  await writer.write(Buffer.from(text.slice(0, 10)));
  await arrived.promise;
  const closed = close();
  await writer.write(Buffer.from(text.slice(10)));
  await writer.close();
  expect((await answer).status).toBe(200);
  await closed;
  expect(await listed(store)).toEqual([`${traceId(1)}-1`]);
  expect(logged.join()).toContain('after the next start: 1 trace');
});

test("a small request whose service's attributes would be stored thousands of times is refused", async () => {
  const { url, store } = await receiver();
  const resource = { attributes: [{ key: 'note', value: { stringValue: '.'.repeat(4e6) } }] };
  const spans = Array.from({ length: 5000 }, (_, index) => span(index + 1, 1));
  const response = await post(url, JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] }));
  expect([response.status, await store.inbox.size()]).toEqual([413, 0]);
});

test('the log tells the operator, once, of what exporters drop in silence', async () => {
  const { url, logged } = await receiver();
  for (const type of ['text/a', 'text/b']) await post(url, [span(1, 1)], { 'content-type': type });
  await fetch(`${url}/v1/logs`, { method: 'POST' });
  const grpc = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
  await once(grpc.end('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n').resume(), 'close');
  await eventually(() => logged.length >= 3);
  expect(logged).toEqual([
    expect.stringMatching(/refused with 415.*text\/a/),
    expect.stringMatching(/refused with 404.*OTEL_LOGS_EXPORTER=none/),
    expect.stringMatching(/gRPC.*http\/protobuf/),
  ]);
});
