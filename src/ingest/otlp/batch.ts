import { TAG, tagged } from '../../core/codec.ts';
import { badInput } from '../../core/errors.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';

export const MAX_SPANS = 100_000;
export const MAX_EVENTS = 200_000;
/** Attributes, list items, events, resources and scopes, all together. */
export const MAX_ITEMS = 2_000_000;
export const MAX_NESTING = 100;

export interface Decoded {
  spans: Span[];
  rejected: number;
  /** Why the first of them was rejected. */
  reason?: string;
}

/** What is wrong with one span. It is no Error, as a stack for each of many bad spans would be slow to make. */
export class Fault {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export const TOO_DEEP = new Fault(`an attribute is nested more than ${MAX_NESTING} deep`);

/** Collects the spans of one request, and refuses it as soon as it is over a limit. */
export class Batch {
  readonly decoded: Decoded = { spans: [], rejected: 0 };
  private items = 0;
  private events = 0;

  /** `read` throws a Fault to reject the span. */
  add(read: () => Span): void {
    const { decoded } = this;
    const position = decoded.spans.length + decoded.rejected + 1;
    if (position > MAX_SPANS) throw overLimit(MAX_SPANS, 'spans');
    try {
      decoded.spans.push(withValidIds(read()));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      decoded.rejected++;
      decoded.reason ??= `span ${position}: ${error.reason}`;
    }
  }

  countEvent(): void {
    if (++this.events > MAX_EVENTS) throw overLimit(MAX_EVENTS, 'events');
  }

  countItem(): void {
    if (++this.items > MAX_ITEMS) throw overLimit(MAX_ITEMS, 'attributes, list items and events');
  }
}

function overLimit(limit: number, what: string): Error {
  return badInput(`The request holds more than ${limit.toLocaleString('en-US')} ${what}. Send smaller batches.`);
}

function withValidIds(span: Span): Span {
  requireId(span.traceId, 16, 'trace id');
  requireId(span.id, 8, 'span id');
  if (span.parentId === null || /^0*$/.test(span.parentId)) span.parentId = null;
  else requireId(span.parentId, 8, 'parent span id');
  return span;
}

function requireId(hex: string, bytes: number, what: string): void {
  if (hex === '') throw new Fault(`it has no ${what}`);
  if (hex.length !== bytes * 2) throw new Fault(`its ${what} is not ${bytes} bytes (${bytes * 2} hex digits) long`);
  if (/^0+$/.test(hex)) throw new Fault(`its ${what} is all zeros`);
}

export function integerValue(value: bigint): Json {
  return Number.isSafeInteger(Number(value)) ? Number(value) : tagged('bigint', String(value));
}

export function doubleValue(value: number): Json {
  return Number.isFinite(value) ? value : tagged('number', String(value));
}

/** A sender's own key of this name must not pass for one of the codec's tags. */
export function escaped(fields: JsonObject): JsonObject {
  return TAG in fields ? tagged('object', Object.entries(fields)) : fields;
}

/** The same for a whole set of attributes, which must stay readable by key. */
export function attributeKey(key: string): string {
  return key === TAG ? `_${key}` : key;
}
