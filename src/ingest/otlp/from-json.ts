import { tagged } from '../../core/codec.ts';
import { isObject, type Json, type JsonObject, setKey } from '../../core/json.ts';
import type { Span, SpanEvent } from '../../core/span.ts';
import { attributeKey, type Batch, doubleValue, escaped, Fault, integerValue, MAX_NESTING, TOO_DEEP } from './batch.ts';

type Fields = Record<string, unknown>;

/** The list of resources, under any of its names. Tempo calls it `batches`, and its second API wraps it in `trace`. */
export function resourcesOf(request: unknown): unknown {
  if (!isObject(request)) return undefined;
  const { resourceSpans, resource_spans, batches } = isObject(request.trace) ? request.trace : request;
  return resourceSpans ?? resource_spans ?? batches;
}

export function readResources(resources: unknown, batch: Batch): void {
  for (const group of objectsIn(resources, 'resourceSpans', batch)) {
    const resource = attributesOf(fieldsOf(group.resource).attributes, batch);
    const scopes =
      group.scopeSpans ?? group.scope_spans ?? group.instrumentationLibrarySpans ?? group.instrumentation_library_spans;
    for (const { scope, instrumentationLibrary, instrumentation_library, spans } of objectsIn(
      scopes,
      'scopeSpans',
      batch,
    )) {
      const name = textOf(fieldsOf(scope ?? instrumentationLibrary ?? instrumentation_library).name);
      for (const span of listOf(spans, 'spans')) batch.add(() => spanOf(span, resource, name, batch));
    }
  }
}

function spanOf(given: unknown, resource: JsonObject, scope: string, batch: Batch): Span {
  if (!isObject(given)) throw new Fault('it is not an object');
  const span: Span = {
    traceId: idOf(given.traceId ?? given.trace_id, 'trace id'),
    id: idOf(given.spanId ?? given.span_id, 'span id'),
    parentId: idOf(given.parentSpanId ?? given.parent_span_id, 'parent span id'),
    name: textOf(given.name),
    start: timeOf(given.startTimeUnixNano ?? given.start_time_unix_nano),
    end: timeOf(given.endTimeUnixNano ?? given.end_time_unix_nano),
    attributes: attributesOf(given.attributes, batch),
    resource,
    scope,
  };
  const events = objectsIn(given.events, 'events', batch);
  if (events.length > 0) span.events = events.map((event) => eventOf(event, batch));
  let dropped = countOf(given.droppedEventsCount ?? given.dropped_events_count);
  for (const part of [given, ...events])
    dropped += countOf(part.droppedAttributesCount ?? part.dropped_attributes_count);
  if (dropped > 0) span.dropped = dropped;
  const { code, message } = fieldsOf(given.status);
  if (code === 2 || /^(2|(status_code_)?error)$/i.test(textOf(code))) span.error = textOf(message);
  return span;
}

function eventOf(event: Fields, batch: Batch): SpanEvent {
  batch.countEvent();
  const time = timeOf(event.timeUnixNano ?? event.time_unix_nano);
  return { name: textOf(event.name), time, attributes: attributesOf(event.attributes, batch) };
}

/** Hex is tried first, as hex digits are valid base64 too. No id in base64 is all hex: it ends in padding or is shorter. */
function idOf(id: unknown, what: string): string {
  if (id === undefined || id === null) return '';
  if (typeof id === 'string') {
    if (/^[0-9a-f]*$/i.test(id) && id.length !== 11 && id.length !== 22) return id.toLowerCase();
    if (/^[\w+/-]+={0,2}$/.test(id)) return Buffer.from(id, 'base64').toString('hex');
  }
  throw new Fault(`its ${what} is neither hex nor base64`);
}

function timeOf(given: unknown): string | null {
  if (given === undefined || given === null) return null;
  const time = wholeNumber(given);
  if (time === undefined || time < 0n || time >= 2n ** 64n)
    throw new Fault('a time is not a whole number of nanoseconds');
  return time === 0n ? null : String(time);
}

/** Some versions of the JavaScript exporter write a 64-bit integer as its two halves. */
function wholeNumber(value: unknown): bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string') return /^-?\d{1,20}$/.test(value) ? BigInt(value) : undefined;
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : undefined;
  const { low, high } = fieldsOf(value);
  if (typeof low !== 'number' || typeof high !== 'number') return undefined;
  return (BigInt(high | 0) << 32n) + BigInt(low >>> 0);
}

function attributesOf(list: unknown, batch: Batch, depth = 0): JsonObject {
  const result: JsonObject = {};
  for (const { key, value } of objectsIn(list, 'attributes', batch)) {
    setKey(result, depth === 0 ? attributeKey(textOf(key)) : textOf(key), anyValue(value, batch, depth));
  }
  return result;
}

function anyValue(given: unknown, batch: Batch, depth: number): Json {
  if (depth > MAX_NESTING) throw TOO_DEEP;
  if (given === undefined || given === null) return null;
  if (!isObject(given)) throw new Fault('the value of an attribute is not an object such as {"stringValue":"…"}');
  const text = given.stringValue ?? given.string_value;
  if (typeof text === 'string') return text;
  const flag = given.boolValue ?? given.bool_value;
  if (typeof flag === 'boolean') return flag;
  const integer = given.intValue ?? given.int_value;
  const whole = wholeNumber(integer);
  if (whole !== undefined) return integerValue(whole);
  const double = given.doubleValue ?? given.double_value ?? integer;
  if (double === 'NaN' || (!isObject(double) && !Array.isArray(double) && !Number.isNaN(Number(double ?? 'none'))))
    return doubleValue(Number(double));
  const array = given.arrayValue ?? given.array_value;
  if (isObject(array)) return objectsIn(array.values, 'values', batch).map((item) => anyValue(item, batch, depth + 1));
  const map = given.kvlistValue ?? given.kvlist_value;
  if (isObject(map)) return escaped(attributesOf(map.values, batch, depth + 1));
  const bytes = given.bytesValue ?? given.bytes_value;
  if (typeof bytes === 'string') return tagged('bytes', Buffer.from(bytes, 'base64').toString('base64'));
  if ((text ?? flag ?? double ?? array ?? map ?? null) === null) return null;
  throw new Fault('the value of an attribute is not of the type that it names');
}

function listOf(value: unknown, name: string): unknown[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw new Fault(`"${name}" is not a list`);
  return value;
}

function objectsIn(value: unknown, name: string, batch: Batch): Fields[] {
  return listOf(value, name).map((item) => {
    batch.countItem();
    if (item !== null && !isObject(item)) throw new Fault(`an item of "${name}" is not an object`);
    return item ?? {};
  });
}

function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

function countOf(value: unknown): number {
  return Math.max(0, Number(wholeNumber(value) ?? 0));
}
