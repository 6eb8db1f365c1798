import fc from 'fast-check';
import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { holds } from '../../../test/support/property.ts';
import { tagged } from '../../core/codec.ts';
import { isInquestError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { parseExact } from '../exact-json.ts';
import { refundTrace, span, spanId, TRACE } from '../traces/test-samples.ts';
import { MAX_EVENTS, MAX_ITEMS, MAX_NESTING, MAX_SPANS } from './batch.ts';
import { decodeJson, decodeProtobuf } from './decode.ts';
import { ExportRequest, ExportResponse, exportResponse } from './proto.ts';
import { jsonRequest, protobufRequest } from './test-samples.ts';

const IDS = { traceId: TRACE, spanId: spanId(0xabc) };
const requestOf = (...spans: unknown[]) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
const base64 = (hex: string): string => Buffer.from(hex, 'hex').toString('base64');

/** `body` as a length-delimited field, inside each of the fields that follow. */
function nested(body: Uint8Array, ...fields: number[]): Uint8Array {
  return fields.reduce(
    (inner, field) =>
      protobuf.Writer.create()
        .uint32(field * 8 + 2)
        .bytes(inner)
        .finish(),
    body,
  );
}

test('pitfall 45: ids in hex of either case, base64 or bytes become lower-case hex', () => {
  const spans = [span(0xabc, 0xdef)];
  for (const id of [
    (hex: string) => hex,
    (hex: string) => hex.toUpperCase(),
    base64,
    (hex: string) => base64(hex).replaceAll('=', ''),
  ])
    expect(decodeJson(jsonRequest(spans, id)).spans).toEqual(spans);
  expect(decodeProtobuf(protobufRequest(spans)).spans).toEqual(spans);
});

test.each([
  [{ traceId: TRACE.slice(2) }, 'its trace id is not 16 bytes'],
  [{ spanId: TRACE }, 'its span id is not 8 bytes'],
  [{ parentSpanId: base64('abcdef01') }, 'its parent span id is not 8 bytes'],
  [{ traceId: '0'.repeat(32) }, 'its trace id is all zeros'],
  [{ spanId: undefined }, 'it has no span id'],
  [{ spanId: 'not an id' }, 'its span id is neither hex nor base64'],
  [{ startTimeUnixNano: 'noon' }, 'a time is not a whole number'],
  [{ attributes: { a: 1 } }, '"attributes" is not a list'],
  [{ attributes: [{ key: 'a', value: { stringValue: 1 } }] }, 'the value of an attribute is not of the type'],
])('pitfall 45: a span with %j is rejected alone', (fault, reason) => {
  const decoded = decodeJson(requestOf(IDS, { ...IDS, ...fault }, { ...IDS, parentSpanId: '0'.repeat(16) }));
  expect(decoded).toMatchObject({ spans: [{}, { parentId: null }], rejected: 1 });
  expect(decoded.reason).toContain(`span 2: ${reason}`);
});

test('pitfall 46: both forms of an integer are read, and nanoseconds stay exact', () => {
  const values = { text: '"25"', number: '25', negative: '"-25"', long: '9007199254740993' };
  const attributes = Object.entries(values).map(([key, value]) => `{"key":"${key}","value":{"intValue":${value}}}`);
  const text = JSON.stringify(requestOf({ ...IDS, rest: 0 })).replace(
    '"rest":0',
    `"startTimeUnixNano":"1800000000000000001","endTimeUnixNano":1800000000000000003,"attributes":[${attributes}]`,
  );
  const expected = {
    start: '1800000000000000001',
    end: '1800000000000000003',
    attributes: { text: 25, number: 25, negative: -25, long: tagged('bigint', '9007199254740993') },
  };
  expect(decodeJson(parseExact(text)).spans).toMatchObject([expected]);
  const quoted = text
    .replace(/:(\d{16,})/g, ':"$1"')
    .replace(TRACE, base64(TRACE))
    .replace(IDS.spanId, base64(IDS.spanId));
  const bytes = ExportRequest.encode(ExportRequest.fromObject(JSON.parse(quoted))).finish();
  expect(decodeProtobuf(bytes).spans).toMatchObject([expected]);
});

test("Tempo's names, snake case and enum names are read", () => {
  const fields = { trace_id: TRACE, span_id: IDS.spanId, start_time_unix_nano: 5, kind: 'SPAN_KIND_SERVER' };
  const spans = [
    { ...fields, status: { code: 'STATUS_CODE_ERROR' }, attributes: [{ key: 'a', value: { double_value: 'NaN' } }] },
  ];
  const tempo = { batches: [{ instrumentationLibrarySpans: [{ instrumentationLibrary: { name: 'lib' }, spans }] }] };
  for (const request of [tempo, { resource_spans: [{ scope_spans: [{ scope: { name: 'lib' }, spans }] }] }]) {
    expect(decodeJson(request).spans).toMatchObject([
      { id: IDS.spanId, start: '5', error: '', scope: 'lib', attributes: { a: tagged('number', 'NaN') } },
    ]);
  }
});

test('the spans of one resource share one object', () => {
  const spans = [span(1, 0, {}, { resource: { a: 1 } }), span(2, 1)];
  for (const decoded of [decodeJson(jsonRequest(spans)), decodeProtobuf(protobufRequest(spans))])
    expect(decoded.spans[0]?.resource).toBe(decoded.spans[1]?.resource);
});

test('an empty request is fine, and one that is not OTLP is refused', () => {
  expect([decodeJson({}), decodeProtobuf(Buffer.alloc(0))]).toEqual(Array(2).fill({ spans: [], rejected: 0 }));
  for (const request of [null, [], { spans: [] }, { resourceSpans: 1 }])
    expect(() => decodeJson(request)).toThrow(/cannot be read as OTLP/);
  expect(() => decodeProtobuf(protobufRequest(refundTrace()).subarray(0, -1))).toThrow(/not valid protobuf/);
});

test('a request over a limit is refused', () => {
  const empties = (field: number, count: number): Buffer => Buffer.alloc(count * 2, Buffer.from([field * 8 + 2, 0]));
  expect(decodeProtobuf(nested(empties(2, MAX_SPANS), 2, 1)).rejected).toBe(MAX_SPANS);
  expect(() => decodeProtobuf(nested(empties(2, 16_000_000), 2, 1))).toThrow('more than 100,000 spans');
  expect(() => decodeProtobuf(nested(empties(9, MAX_ITEMS), 2, 2, 1))).toThrow('more than 2,000,000');
  expect(() => decodeProtobuf(nested(empties(11, MAX_EVENTS + 1), 2, 2, 1))).toThrow('more than 200,000 events');
  const spans = Array(MAX_SPANS + 1).fill({});
  expect(() => decodeJson({ resourceSpans: [{ scopeSpans: [{ spans }] }] })).toThrow('more than 100,000 spans');
});

test('a span that is nested too deeply, or damaged inside, is rejected alone', () => {
  const good = protobufRequest([span(1, 0)]);
  const deep = nested(Buffer.alloc(0), ...Array(3000).fill([1, 5]).flat(), 2, 9, 2, 2, 1);
  const damaged = nested(Buffer.from([0x0f]), 2, 2, 1);
  const reason = `span 1: an attribute is nested more than ${MAX_NESTING} deep`;
  expect(decodeProtobuf(Buffer.concat([deep, damaged, good]))).toEqual({ spans: [span(1, 0)], rejected: 2, reason });
  let value = {};
  for (let depth = 0; depth < 100_000; depth++) value = { arrayValue: { values: [value] } };
  expect(decodeJson(requestOf({ ...IDS, attributes: [{ key: 'a', value }] }))).toMatchObject({ rejected: 1, reason });
});

test('the answer is empty unless spans were rejected', () => {
  expect(exportResponse(0)).toHaveLength(0);
  const answer = ExportResponse.toObject(ExportResponse.decode(exportResponse(2, 'why')), { longs: Number });
  expect(answer).toEqual({ partialSuccess: { rejectedSpans: 2, errorMessage: 'why' } });
});

test('any span comes back as it was sent, in both forms', () => {
  const fields = fc
    .dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { maxKeys: 4 })
    .map((it) => JSON.parse(JSON.stringify(it)) as JsonObject);
  const time = fc.bigInt(1n, 2n ** 64n - 1n).map(String);
  const events = fc.array(fc.record({ name: fc.string(), time, attributes: fields }), { minLength: 1, maxLength: 2 });
  const parts = { name: fc.string({ unit: 'binary' }), start: time, end: time, attributes: fields, resource: fields };
  const more = fc.record(
    { ...parts, events, error: fc.string(), dropped: fc.integer({ min: 1 }) },
    { requiredKeys: [] },
  );
  const property = fc.property(more, (given) => {
    const spans = [span(2, 1, {}, given)];
    expect(decodeProtobuf(protobufRequest(spans))).toEqual({ spans, rejected: 0 });
    expect(decodeJson(parseExact(JSON.stringify(jsonRequest(spans))))).toEqual({ spans, rejected: 0 });
  });
  holds(property, 200);
});

test('any bytes are read or refused as bad input', () => {
  const valid = protobufRequest(refundTrace());
  const damaged = fc.array(fc.tuple(fc.nat(valid.length - 1), fc.nat(255)), { minLength: 1 }).map((changes) => {
    const copy = Buffer.from(valid);
    for (const [index, byte] of changes) copy[index] = byte;
    return copy;
  });
  const property = fc.property(fc.oneof(fc.uint8Array(), damaged), (bytes) => {
    try {
      return decodeProtobuf(bytes).spans.every(({ traceId, id }) => traceId.length === 32 && id.length === 16);
    } catch (error) {
      return isInquestError(error) && error.code === 'bad-input';
    }
  });
  holds(property, 2000);
});
