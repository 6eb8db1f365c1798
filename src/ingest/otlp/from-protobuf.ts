import protobuf from 'protobufjs/minimal.js';
import { tagged } from '../../core/codec.ts';
import { isInquestError } from '../../core/errors.ts';
import { type Json, type JsonObject, setKey } from '../../core/json.ts';
import type { Span, SpanEvent } from '../../core/span.ts';
import { attributeKey, type Batch, doubleValue, escaped, Fault, integerValue, MAX_NESTING, TOO_DEEP } from './batch.ts';

// A field's tag is its number in proto.ts, times eight, plus one of these.
const [VARINT, FIXED64, SIZED, FIXED32] = [0, 1, 2, 5];
const sized = (field: number): number => field * 8 + SIZED;
const varint = (field: number): number => field * 8 + VARINT;
const fixed64 = (field: number): number => field * 8 + FIXED64;

const DAMAGED = new Fault('it is not valid protobuf');
const STATUS_ERROR = 2;

/**
 * Reads field by field, straight into spans. Decoding the whole message first would build millions of objects from a
 * small body before any limit could be checked, and one damaged span would lose the rest.
 */
export class ProtobufRequest {
  private readonly bytes: Buffer;
  private readonly reader: protobuf.Reader;
  private readonly batch: Batch;

  constructor(bytes: Uint8Array, batch: Batch) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.reader = protobuf.Reader.create(this.bytes);
    this.batch = batch;
  }

  read(): void {
    while (this.before(this.bytes.length)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) this.resourceSpans(this.item());
      else this.skip(tag);
    }
  }

  private resourceSpans(end: number): void {
    const resource: JsonObject = {};
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) this.fields(this.end(), resource, 0);
      // Before version 1, scopes were instrumentation libraries, with the same layout under another number.
      else if (tag === sized(2) || tag === sized(1000)) this.scopeSpans(this.item(), resource);
      else this.skip(tag);
    }
  }

  private scopeSpans(end: number, resource: JsonObject): void {
    const { spans } = this.batch.decoded;
    const first = spans.length;
    let scope = '';
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) scope = this.scopeName(this.end());
      else if (tag === sized(2)) this.addSpan(this.end(), resource);
      else this.skip(tag);
    }
    for (const span of spans.slice(first)) span.scope = scope;
  }

  private scopeName(end: number): string {
    let name = '';
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) name = this.text();
      else this.skip(tag);
    }
    return name;
  }

  private addSpan(end: number, resource: JsonObject): void {
    this.batch.add(() => {
      try {
        return this.span(end, resource);
      } catch (error) {
        throw error instanceof Fault || isInquestError(error) ? error : DAMAGED;
      }
    });
    this.reader.pos = end;
  }

  private span(end: number, resource: JsonObject): Span {
    const span: Span = {
      traceId: '',
      id: '',
      parentId: null,
      name: '',
      start: null,
      end: null,
      attributes: {},
      resource,
      scope: '',
    };
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(9)) this.field(this.item(), span.attributes, 0);
      else if (tag === sized(1)) span.traceId = this.text('hex');
      else if (tag === sized(2)) span.id = this.text('hex');
      else if (tag === sized(4)) span.parentId = this.text('hex');
      else if (tag === sized(5)) span.name = this.text();
      else if (tag === fixed64(7)) span.start = this.time();
      else if (tag === fixed64(8)) span.end = this.time();
      else if (tag === varint(10) || tag === varint(12)) this.dropped(span);
      else if (tag === sized(11)) this.event(this.item(), span);
      else if (tag === sized(15)) this.status(this.end(), span);
      else this.skip(tag);
    }
    return span;
  }

  private dropped(span: Span): void {
    const count = this.reader.uint32();
    if (count > 0) span.dropped = (span.dropped ?? 0) + count;
  }

  private event(end: number, span: Span): void {
    this.batch.countEvent();
    const event: SpanEvent = { name: '', time: null, attributes: {} };
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === fixed64(1)) event.time = this.time();
      else if (tag === sized(2)) event.name = this.text();
      else if (tag === sized(3)) this.field(this.item(), event.attributes, 0);
      else if (tag === varint(4)) this.dropped(span);
      else this.skip(tag);
    }
    span.events ??= [];
    span.events.push(event);
  }

  private status(end: number, span: Span): void {
    let message = '';
    let code = 0;
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(2)) message = this.text();
      else if (tag === varint(3)) code = this.reader.int32();
      else this.skip(tag);
    }
    if (code === STATUS_ERROR) span.error = message;
  }

  /** A Resource or a KeyValueList. */
  private fields(end: number, target: JsonObject, depth: number): JsonObject {
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) this.field(this.item(), target, depth);
      else this.skip(tag);
    }
    return target;
  }

  private field(end: number, target: JsonObject, depth: number): void {
    let key = '';
    let value: Json = null;
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) key = this.text();
      else if (tag === sized(2)) value = this.value(this.end(), depth);
      else this.skip(tag);
    }
    setKey(target, depth === 0 ? attributeKey(key) : key, value);
  }

  private value(end: number, depth: number): Json {
    if (depth > MAX_NESTING) throw TOO_DEEP;
    let value: Json = null;
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) value = this.text();
      else if (tag === varint(2)) value = this.reader.bool();
      else if (tag === varint(3)) value = this.integer();
      else if (tag === fixed64(4)) value = doubleValue(this.reader.double());
      else if (tag === sized(5)) value = this.list(this.end(), depth + 1);
      else if (tag === sized(6)) value = escaped(this.fields(this.end(), {}, depth + 1));
      else if (tag === sized(7)) value = tagged('bytes', this.text('base64'));
      else this.skip(tag);
    }
    return value;
  }

  private list(end: number, depth: number): Json[] {
    const values: Json[] = [];
    while (this.before(end)) {
      const tag = this.reader.uint32();
      if (tag === sized(1)) values.push(this.value(this.item(), depth));
      else this.skip(tag);
    }
    return values;
  }

  private integer(): Json {
    const { low, high } = this.reader.int64();
    return high === 0 ? low >>> 0 : integerValue((BigInt(high) << 32n) + BigInt(low >>> 0));
  }

  private time(): string | null {
    const nanoseconds = this.bytes.readBigUInt64LE(this.reader.skip(8).pos - 8);
    return nanoseconds === 0n ? null : String(nanoseconds);
  }

  private text(encoding: BufferEncoding = 'utf8'): string {
    const end = this.end();
    const start = this.reader.pos;
    this.reader.pos = end;
    return this.bytes.toString(encoding, start, end);
  }

  /** Reads a length, and gives the offset at which that field ends. */
  private end(): number {
    const end = this.reader.uint32() + this.reader.pos;
    if (end > this.bytes.length) throw DAMAGED;
    return end;
  }

  private item(): number {
    this.batch.countItem();
    return this.end();
  }

  private before(end: number): boolean {
    if (this.reader.pos > end) throw DAMAGED;
    return this.reader.pos < end;
  }

  /** OTLP has no groups, and skipping one would recurse. */
  private skip(tag: number): void {
    const type = tag & 7;
    if (tag < 8 || (type > SIZED && type !== FIXED32)) throw DAMAGED;
    this.reader.skipType(type);
  }
}
