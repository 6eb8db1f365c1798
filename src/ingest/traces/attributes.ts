import { snapshot, TAG } from '../../core/codec.ts';
import { isJsonObject, type Json, type JsonObject, setKey, tryParse } from '../../core/json.ts';
import { MAX_DEPTH, tryParseExact } from '../exact-json.ts';

/** The first of the keys that holds text. An id that was sent as a number counts. */
export function textAt(fields: JsonObject, ...keys: string[]): string | undefined {
  for (const key of keys) {
    const value = fields[key];
    if (typeof value === 'string' && value !== '') return value;
    if (typeof value === 'number') return String(value);
    if (isJsonObject(value) && value[TAG] === 'bigint' && typeof value.value === 'string') return value.value;
  }
  return undefined;
}

/** The first of the keys that holds a number, or the text of one. */
export function numberAt(fields: JsonObject, ...keys: string[]): number | undefined {
  for (const key of keys) {
    const value = fields[key];
    const number = typeof value === 'string' && value.trim() ? Number(value) : value;
    if (typeof number === 'number' && Number.isFinite(number)) return number;
  }
  return undefined;
}

/** The first of the keys that holds anything, as `parsed` gives it. */
export function dataAt(fields: JsonObject, ...keys: string[]): Json | undefined {
  for (const key of keys) if (fields[key] !== undefined && fields[key] !== null) return parsed(fields[key]);
  return undefined;
}

/** Senders write structured values as JSON text. Any other value, and text that was cut short, stays as it is. */
export function parsed(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\s*[[{"]/.test(value)) return value;
  const data = tryParse(value);
  if (data === undefined) return value;
  if (needsNoEncoding(data, 1)) return data;
  const exact = tryParseExact(value);
  return exact === undefined ? value : snapshot(exact);
}

/** Nearly all JSON is its own encoding, and finding that out is much quicker than encoding it. */
function needsNoEncoding(value: Json, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return true;
  if (depth > MAX_DEPTH || TAG in value) return false;
  return Object.values(value).every((item) => needsNoEncoding(item, depth + 1));
}

export function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) && !(TAG in value) ? value : {};
}

export function listOf(value: Json | undefined): Json[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** The attributes whose keys start with `prefix`, without it. */
export function under(fields: JsonObject, prefix: string): JsonObject {
  const found: JsonObject = {};
  for (const key in fields) {
    const rest = key.startsWith(prefix) ? key.slice(prefix.length) : TAG;
    if (rest !== TAG) setKey(found, rest, fields[key] as Json);
  }
  return found;
}

/** The list that was flattened into `PREFIX0.key`, `PREFIX1.key` and so on, in the order of the numbers. */
export function indexed(fields: JsonObject, prefix: string): JsonObject[] {
  const items = new Map<number, JsonObject>();
  for (const key in fields) {
    const [, digits, rest] = (key.startsWith(prefix) && /^(\d+)\.(.+)$/.exec(key.slice(prefix.length))) || [];
    if (rest === undefined || rest === TAG) continue;
    const item = items.get(Number(digits)) ?? {};
    items.set(Number(digits), item);
    setKey(item, rest, fields[key] as Json);
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
}

/** Undefined in place of an empty list, so that another dialect may fill the field. */
export function some<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
