import fc from 'fast-check';
import { expect, test } from 'vitest';
import { key, text } from '../../../test/support/arbitrary-values.ts';
import { holds } from '../../../test/support/property.ts';
import { encode } from '../../core/codec.ts';
import { canonical } from '../../core/json.ts';
import { parseExact } from '../exact-json.ts';
import { decodeJson, decodeProtobuf } from './decode.ts';
import { ExportRequest } from './proto.ts';

// Requests as protobufjs takes them, with the fields that Inquest passes over as well as those it reads.
const few = (item, maxLength = 3) => fc.array(item, { maxLength });
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const string = text.map((one) => one.toWellFormed());
const bytes = (minLength, maxLength = minLength) => fc.uint8Array({ minLength, maxLength }).map((b) => Buffer.from(b));
const id = (length) =>
  fc.oneof({ weight: 12, arbitrary: bytes(length) }, bytes(0, 9), fc.constant(Buffer.alloc(length)));
const time = fc.bigInt(0n, 2n ** 64n - 1n).map(String);
const count = fc.nat(200);
const { attributes } = fc.letrec((tie) => ({
  attributes: few(some({ key: key.map((one) => one.toWellFormed()), value: tie('value') }, ['key'])),
  value: fc.oneof(
    { maxDepth: 3 },
    string.map((stringValue) => ({ stringValue })),
    some({ boolValue: fc.boolean() }),
    some({ intValue: fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)).map(String) }),
    some({ doubleValue: fc.double().map((number) => number + 0) }),
    some({ bytesValue: bytes(0, 5) }),
    some({ arrayValue: some({ values: few(tie('value')) }) }),
    some({ kvlistValue: some({ values: tie('attributes') }) }),
  ),
}));
const span = some(
  {
    ...{ traceId: id(16), spanId: id(8), parentSpanId: id(8), traceState: string, name: string, kind: fc.nat(5) },
    ...{ startTimeUnixNano: time, endTimeUnixNano: time, attributes, flags: count },
    ...{ droppedAttributesCount: count, droppedEventsCount: count, droppedLinksCount: count },
    events: few(some({ timeUnixNano: time, name: string, attributes, droppedAttributesCount: count }), 2),
    links: few(some({ traceState: string, attributes }), 1),
    status: some({ code: fc.nat(2), message: string }),
  },
  ['traceId', 'spanId'],
);
const scopeSpans = few(some({ scope: some({ name: string, version: string }), spans: few(span) }, ['spans']), 2);
const group = some({ resource: some({ attributes }), scopeSpans, schemaUrl: string }, ['scopeSpans']);
const requests = fc.array(group, { minLength: 1, maxLength: 2 }).map((resourceSpans) => {
  return Buffer.from(ExportRequest.encode(ExportRequest.fromObject({ resourceSpans })).finish());
});

// The oracle: protobufjs decodes the whole message, and these few lines say what it means.
const asObject = (body, options) => ExportRequest.toObject(ExportRequest.decode(body), { longs: String, ...options });
const hex = (id) => Buffer.from(id ?? []).toString('hex');
const timeOf = (nanoseconds = '0') => (nanoseconds === '0' ? null : nanoseconds);
const isId = (id, length) => id.length === length && /[^0]/.test(id);

function meant({ intValue, arrayValue, kvlistValue, bytesValue, ...rest } = {}) {
  if (intValue !== undefined) return Number.isSafeInteger(Number(intValue)) ? Number(intValue) : BigInt(intValue);
  if (arrayValue) return (arrayValue.values ?? []).map((item) => meant(item));
  if (kvlistValue)
    return Object.fromEntries((kvlistValue.values ?? []).map(({ key = '', value }) => [key, meant(value)]));
  return bytesValue ? Buffer.from(bytesValue) : (Object.values(rest)[0] ?? null);
}

const fieldsOf = (list = []) =>
  Object.fromEntries(list.map(({ key = '', value }) => [key === '$inquest' ? '_$inquest' : key, encode(meant(value))]));

function spanOf(sent, resource, scope) {
  const { events = [], status, droppedEventsCount = 0 } = sent;
  const dropped = [sent, ...events].reduce((sum, part) => sum + (part.droppedAttributesCount ?? 0), droppedEventsCount);
  const eventOf = (one) => ({
    name: one.name ?? '',
    time: timeOf(one.timeUnixNano),
    attributes: fieldsOf(one.attributes),
  });
  return {
    ...{ traceId: hex(sent.traceId), id: hex(sent.spanId), name: sent.name ?? '', scope: scope?.name ?? '' },
    parentId: /[^0]/.test(hex(sent.parentSpanId)) ? hex(sent.parentSpanId) : null,
    ...{ start: timeOf(sent.startTimeUnixNano), end: timeOf(sent.endTimeUnixNano) },
    ...{ attributes: fieldsOf(sent.attributes), resource: fieldsOf(resource?.attributes) },
    ...(events.length > 0 && { events: events.map(eventOf) }),
    ...(dropped > 0 && { dropped }),
    ...(status?.code === 2 && { error: status.message ?? '' }),
  };
}

function oracle(body) {
  const all = (asObject(body).resourceSpans ?? []).flatMap(({ resource, scopeSpans = [] }) =>
    scopeSpans.flatMap(({ scope, spans = [] }) => spans.map((sent) => spanOf(sent, resource, scope))),
  );
  const spans = all.filter((one) => isId(one.traceId, 32) && isId(one.id, 16) && isId(one.parentId ?? one.id, 16));
  return { spans, rejected: all.length - spans.length };
}

// As text, since a key such as `constructor` or `__proto__` confuses a comparison of objects.
const comparable = ({ spans, rejected }) => [rejected, ...spans.map(canonical)];

test('any request means what protobufjs reads in it, as protobuf and as JSON', () => {
  const property = fc.property(requests, fc.boolean(), fc.boolean(), (body, isHex, isBare) => {
    const expected = comparable(oracle(body));
    expect(comparable(decodeProtobuf(body))).toEqual(expected);
    const json = JSON.stringify(asObject(body, { bytes: String, json: true }), (name, value) =>
      isHex && /^(trace|span|parentSpan)Id$/.test(name) ? Buffer.from(value, 'base64').toString('hex') : value,
    );
    const sent = isBare ? json.replace(/("(?:intValue|\w+UnixNano)":)"(-?\d+)"/g, '$1$2') : json;
    expect(comparable(decodeJson(parseExact(sent)))).toEqual(expected);
  });
  holds(property, 250);
});

function readOrRefused(read) {
  try {
    const { spans } = read();
    expect(spans.every(({ traceId, id }) => /^[\da-f]{32}$/.test(traceId) && /^[\da-f]{16}$/.test(id))).toBe(true);
    JSON.stringify(spans, (_name, value) => {
      expect(typeof value !== 'number' || Number.isFinite(value)).toBe(true);
      return value;
    });
  } catch (error) {
    if (error.code !== 'bad-input') throw error;
  }
}

test('a request with bytes changed, added, lost or cut off is read or refused as bad input', () => {
  const damage = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(2), bytes(0, 2)), { minLength: 1, maxLength: 8 });
  const property = fc.property(requests, damage, (body, changes) => {
    for (const [position, lost, added] of changes) {
      const at = position % body.length;
      readOrRefused(() => decodeProtobuf(Buffer.concat([body.subarray(0, at), added, body.subarray(at + lost)])));
      readOrRefused(() => decodeProtobuf(body.subarray(0, at)));
    }
  });
  holds(property, 100);
});

test('JSON in which any field holds any value is read or refused as bad input', () => {
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(1e308, -1, '1e999', { low: 1.5, high: -1 }));
  const property = fc.property(requests, fc.noBias(fc.nat(80)), odd, (body, target, replacement) => {
    let position = 0;
    const json = JSON.stringify(asObject(body, { bytes: String, json: true }), (_name, value) =>
      position++ === target ? replacement : value,
    );
    readOrRefused(() => decodeJson(parseExact(json)));
  });
  holds(property, 200);
});
