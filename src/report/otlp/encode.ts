import type { Json, JsonObject } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';
import { ExportRequest, ExportResponse } from '../../ingest/otlp/proto.ts';

const INTERNAL = 1;
const CLIENT = 3;
const STATUS_ERROR = 2;

/** An ExportTraceServiceRequest of one span. Protobuf lets such requests be joined end to end into a larger one. */
export function encodeSpan(span: Span): Uint8Array {
  const encoded = {
    traceId: Buffer.from(span.traceId, 'hex'),
    spanId: Buffer.from(span.id, 'hex'),
    parentSpanId: Buffer.from(span.parentId ?? '', 'hex'),
    name: span.name.toWellFormed(),
    kind: span.attributes['gen_ai.operation.name'] === 'chat' ? CLIENT : INTERNAL,
    startTimeUnixNano: span.start,
    endTimeUnixNano: span.end,
    attributes: keyValues(span.attributes),
    events: span.events?.map(({ name, time, attributes }) => ({
      name,
      timeUnixNano: time,
      attributes: keyValues(attributes),
    })),
    status: span.error === undefined ? undefined : { code: STATUS_ERROR, message: span.error.toWellFormed() },
  };
  const scopeSpans = [{ scope: { name: span.scope }, spans: [encoded] }];
  const resourceSpans = [{ resource: { attributes: keyValues(span.resource) }, scopeSpans }];
  return ExportRequest.encode(ExportRequest.fromObject({ resourceSpans })).finish();
}

function keyValues(fields: JsonObject): object[] {
  return Object.entries(fields).map(([key, value]) => ({ key, value: anyValue(value) }));
}

function anyValue(value: Json): object {
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value === 'number') return Number.isSafeInteger(value) ? { intValue: value } : { doubleValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  // Half of a surrogate pair is not UTF-8, and a strict receiver would refuse the whole request.
  return { stringValue: typeof value === 'string' ? value.toWellFormed() : JSON.stringify(value) };
}

/** What a 200 answer says was left out; undefined where it is no answer of OTLP's. Langfuse answers in JSON. */
export function rejectionIn(body: Buffer, type: string): { count: number; reason: string } | undefined {
  if (body.length === 0) return { count: 0, reason: '' };
  if (type.includes('html')) return undefined;
  try {
    const answer = type.includes('json') ? JSON.parse(body.toString()) : ExportResponse.decode(body).toJSON();
    const { rejectedSpans = 0, errorMessage = '' } = answer?.partialSuccess ?? {};
    return { count: Number(rejectedSpans) || 0, reason: String(errorMessage) };
  } catch {
    return undefined;
  }
}
