import { tagOf } from './codec.ts';
import { canonical, isJsonObject, type Json, mapValues } from './json.ts';

/** What a column's values mean, where the same value has several spellings. `set` is a list whose order is noise. */
export type ColumnType = 'decimal' | 'date' | 'timestamp' | 'set';

const HOLDS_MEMBERS = /"\$inquest":"(?:set|map|object)"/;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)? ?(Z|[+-]\d\d(?::?\d\d){0,2})?$/i;

/** `.50`, `0.5` and `5e-1` all give `0.5`. Works on the digits, so nothing is rounded. */
export function exactDecimal(text: string): string | undefined {
  if (/^(NaN|-?Infinity)$/.test(text)) return text;
  const [, sign, whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text.trim()) ?? [];
  if (!whole && !fraction) return undefined;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, '') || '0';
  const after = withoutTrailingZeros(digits.slice(Math.max(0, point)));
  const magnitude = after ? `${before}.${after}` : before;
  return sign === '-' && magnitude !== '0' ? `-${magnitude}` : magnitude;
}

/** ISO form with every digit of the fraction kept. A time with a zone moves to UTC; one without stays as it is. */
export function exactTimestamp(text: string): string | undefined {
  const [, day, minute, second = '00', fraction = '', zone] = TIMESTAMP.exec(text.trim()) ?? [];
  if (!day) return undefined;
  const digits = withoutTrailingZeros(fraction);
  const tail = digits ? `.${digits}` : '';
  const local = `${day}T${minute}:${second}`;
  if (!zone) return local + tail;
  const [hours = 0, minutes = 0, seconds = 0] = (zone.match(/\d\d/g) ?? []).map(Number);
  const offset = (zone.startsWith('-') ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  const instant = new Date(Date.parse(`${local}Z`) - offset * 1000);
  return Number.isNaN(instant.getTime()) ? undefined : `${instant.toISOString().slice(0, 19)}${tail}Z`;
}

/** Drivers turn a date-only value into midnight, local or UTC. Either way this gives back the day. */
export function exactDay(date: Date): string {
  const iso = date.toISOString();
  if (iso.endsWith('T00:00:00.000Z')) return iso.slice(0, 10);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function sortedSet(items: Json[]): Json[] {
  const keyed = items.map((item) => ({ item, key: canonical(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
}

/**
 * The text that a fingerprint hashes for an encoded row. The codec keeps the order in which a Set, a Map or an object
 * that it wraps was filled. That order is an accident, and another one in Python, so here their members are sorted.
 */
export function canonicalRow(row: Json): string {
  const text = canonical(row);
  return HOLDS_MEMBERS.test(text) ? canonical(withSortedMembers(row)) : text;
}

function withSortedMembers(value: Json): Json {
  if (Array.isArray(value)) return value.map(withSortedMembers);
  if (!isJsonObject(value)) return value;
  const sorted = mapValues(value, withSortedMembers);
  const hasMembers = ['set', 'map', 'object'].includes(tagOf(value) ?? '');
  return hasMembers && Array.isArray(sorted.value) ? { ...sorted, value: sortedSet(sorted.value) } : sorted;
}

function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}
