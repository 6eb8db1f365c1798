import { types } from 'node:util';
import { InquestError } from './errors.ts';
import { isJsonObject, type Json, type JsonObject, mapValues, setKey } from './json.ts';

// Version 1 of the value encoding. Plain JSON stands for itself, in its own key order. Anything else becomes
// `{ "$inquest": type, "value": … }`, and an object that has such a key of its own is wrapped so it cannot be misread.
export const TAG = '$inquest';
const MAX_DEPTH = 200;

export function tagged(type: string, value: Json = null): JsonObject {
  return { [TAG]: type, value };
}

const VERBATIM = Symbol.for('agent-inquest.verbatim');

/** Stands for a value that another process has encoded already. Encoding it gives `json` itself. */
export function verbatim(json: Json): object {
  return { [VERBATIM]: json };
}

export function isVerbatim(value: object): value is { [VERBATIM]: Json } {
  return VERBATIM in value;
}

export function tagOf(value: Json | undefined): string | undefined {
  return isJsonObject(value) ? (value[TAG] as string | undefined) : undefined;
}

/** A deep copy of `value` as JSON. What cannot be kept exactly is refused, with its path from `root`. */
export function encode(value: unknown, root = 'value'): Json {
  return new Encoder((what, path) => {
    throw new InquestError(
      'unsupported-value',
      `${root}${path} is ${what}, which cannot be recorded. Pass plain data.`,
    );
  }).encode(value);
}

/** As `encode`, but never throws: what cannot be kept is marked as such in its place. */
export function snapshot(value: unknown): Json {
  try {
    return new Encoder((what) => tagged('unrecorded', what)).encode(value);
  } catch {
    return tagged('unrecorded', 'a value that threw when read');
  }
}

class Encoder {
  private readonly ancestors: object[] = [];
  private readonly path: (string | number)[] = [];
  private readonly unsupported: (what: string, path: string) => Json;

  constructor(unsupported: (what: string, path: string) => Json) {
    this.unsupported = unsupported;
  }

  encode(value: unknown): Json {
    switch (typeof value) {
      case 'string':
      case 'boolean':
        return value;
      case 'number':
        return Number.isFinite(value) ? value : tagged('number', String(value));
      case 'bigint':
        return tagged('bigint', String(value));
      case 'undefined':
        return tagged('undefined');
      case 'object':
        break;
      default:
        return this.refuse(`a ${typeof value}`);
    }
    if (value === null) return null;
    if (this.ancestors.includes(value)) return this.refuse('a circular reference');
    if (this.ancestors.length >= MAX_DEPTH) return this.refuse(`nested more than ${MAX_DEPTH} deep`);
    this.ancestors.push(value);
    const encoded = this.object(value);
    this.ancestors.pop();
    return encoded;
  }

  private object(value: object): Json {
    if (Array.isArray(value)) return this.list(value);
    if (isVerbatim(value)) return value[VERBATIM];
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Object.prototype || prototype === null) return this.fields(value);
    if (types.isDate(value)) return tagged('date', Number.isNaN(value.getTime()) ? null : value.toISOString());
    if (types.isMap(value)) return tagged('map', this.list([...value]));
    if (types.isSet(value)) return tagged('set', this.list([...value]));
    if (types.isRegExp(value)) return tagged('regexp', [value.source, value.flags]);
    if (types.isAnyArrayBuffer(value)) return tagged('ArrayBuffer', Buffer.from(value).toString('base64'));
    if (types.isTypedArray(value)) {
      const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
      return tagged(types.isUint8Array(value) ? 'bytes' : value[Symbol.toStringTag], bytes);
    }
    if (value instanceof URL) return tagged('url', value.href);
    if (value instanceof Error || types.isNativeError(value)) return tagged('error', this.error(value));
    return this.instance(value);
  }

  /** A class instance is kept as its data: what `toJSON` gives (decimal libraries give exact text), or its fields. */
  private instance(value: object): Json {
    if ('toJSON' in value && typeof value.toJSON === 'function') return this.encode(value.toJSON());
    const hidesState = Object.keys(value).length === 0 && value.constructor?.name !== 'Object';
    if (hidesState || Symbol.asyncIterator in value || 'then' in value) {
      return this.refuse(`a ${value.constructor?.name || 'stream'}`);
    }
    return this.fields(value);
  }

  private error(error: Error): Json {
    const { name, message, cause } = error;
    return this.fields({ ...error, name, message, ...(cause === undefined ? {} : { cause }) });
  }

  private list(items: unknown[]): Json[] {
    const result: Json[] = [];
    for (let index = 0; index < items.length; index++) result.push(this.child(index, items[index]));
    return result;
  }

  private fields(source: object): JsonObject {
    const result = mapValues(source as Record<string, unknown>, (value, key) => this.child(key, value));
    return TAG in result ? tagged('object', Object.entries(result)) : result;
  }

  private child(key: string | number, value: unknown): Json {
    this.path.push(key);
    const encoded = this.encode(value);
    this.path.pop();
    return encoded;
  }

  private refuse(what: string): Json {
    return this.unsupported(what, this.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join(''));
  }
}

const TYPED_ARRAYS = {
  Int8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};
const ERROR_CLASSES = new Map([TypeError, RangeError, SyntaxError, ReferenceError].map((type) => [type.name, type]));

export function decode(json: Json): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(decode);
  const type = tagOf(json);
  return type === undefined ? mapValues(json, decode) : decodeTagged(type, json.value ?? null);
}

function decodeTagged(type: string, value: Json): unknown {
  switch (type) {
    case 'undefined':
    case 'unrecorded':
      return undefined;
    case 'number':
      return Number(value);
    case 'bigint':
      return BigInt(value as string);
    case 'date':
      return new Date((value as string | null) ?? Number.NaN);
    case 'map':
      return new Map(decode(value) as [unknown, unknown][]);
    case 'set':
      return new Set(decode(value) as unknown[]);
    case 'regexp':
      return new RegExp(...(value as [string, string]));
    case 'url':
      return new URL(value as string);
    case 'bytes':
      return Buffer.from(value as string, 'base64');
    case 'object':
      return Object.fromEntries(decode(value) as [string, unknown][]);
    case 'error':
      return decodeError(decode(value) as Record<string, unknown>);
  }
  const { buffer } = new Uint8Array(Buffer.from(String(value), 'base64'));
  if (type === 'ArrayBuffer') return buffer;
  if (Object.hasOwn(TYPED_ARRAYS, type)) return new TYPED_ARRAYS[type as 'Int8Array'](buffer);
  throw new InquestError('store', `A stored value has the type "${type}", which is unknown here. Upgrade Inquest.`);
}

function decodeError({ name, message, cause, ...fields }: Record<string, unknown>): Error {
  if (name === 'AbortError' || name === 'TimeoutError') return new DOMException(String(message), name);
  const error = new (ERROR_CLASSES.get(String(name)) ?? Error)(String(message), cause === undefined ? {} : { cause });
  if (error.name !== name) Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  for (const [key, value] of Object.entries(fields)) setKey(error as unknown as Record<string, unknown>, key, value);
  return error;
}
