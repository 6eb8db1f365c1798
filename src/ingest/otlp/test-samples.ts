import type { Json, JsonObject } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';
import { ExportRequest } from './proto.ts';

function anyValue(value: Json): object {
  if (value === null) return {};
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (typeof value === 'number')
    return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return Array.isArray(value)
    ? { arrayValue: { values: value.map(anyValue) } }
    : { kvlistValue: { values: pairs(value) } };
}

function pairs(fields: JsonObject): object[] {
  return Object.entries(fields).map(([key, value]) => ({ key, value: anyValue(value) }));
}

/** OTLP/JSON for spans that share the first one's resource and scope. */
export function jsonRequest(spans: Span[], id: (hex: string) => unknown = (hex) => hex): object {
  const written = spans.map((span) => ({
    traceId: id(span.traceId),
    spanId: id(span.id),
    parentSpanId: id(span.parentId ?? ''),
    name: span.name,
    startTimeUnixNano: span.start,
    endTimeUnixNano: span.end,
    attributes: pairs(span.attributes),
    droppedAttributesCount: span.dropped,
    events: span.events?.map(({ name, time, attributes }) => ({
      name,
      timeUnixNano: time,
      attributes: pairs(attributes),
    })),
    status: span.error === undefined ? {} : { code: 2, message: span.error },
  }));
  const scopeSpans = [{ scope: { name: spans[0]?.scope }, spans: written }];
  return { resourceSpans: [{ resource: { attributes: pairs(spans[0]?.resource ?? {}) }, scopeSpans }] };
}

export function protobufRequest(spans: Span[]): Buffer {
  const request = ExportRequest.fromObject(jsonRequest(spans, (hex) => Buffer.from(hex, 'hex')));
  return Buffer.from(ExportRequest.encode(request).finish());
}
