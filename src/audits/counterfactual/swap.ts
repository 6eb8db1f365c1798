import { isObject, mapValues } from '../../core/json.ts';
import { literalPattern } from '../../core/text.ts';
import { plainName } from '../../tables/table.ts';

export type Changes = Record<string, string | number>;

/** Replaces whole words in one pass, in the letter case in which they stand: `male` does not match inside `female`. */
export function swapWords(text: string, swaps: ReadonlyMap<string, string>): string {
  const literals = [...swaps.keys()].sort((a, b) => b.length - a.length).map(literalPattern);
  if (literals.length === 0) return text;
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.,])(?:${literals.join('|')})(?![\\p{L}\\p{N}]|[.,]\\d)`, 'giu');
  const lower = new Map([...swaps].map(([word, other]) => [word.toLowerCase(), other]));
  return text.replace(pattern, (found) => {
    const other = lower.get(found.toLowerCase()) ?? found;
    if (!/\p{L}/u.test(found) || swaps.has(found)) return other;
    if (found === found.toLowerCase()) return other.toLowerCase();
    return found === found.toUpperCase() ? other.toUpperCase() : other.charAt(0).toUpperCase() + other.slice(1);
  });
}

/** A copy with those fields changed, at any depth and in any letter case. Text stays text. */
export function withFields<T>(value: T, changes: Changes): T {
  if (Array.isArray(value)) return value.map((item) => withFields(item, changes)) as T;
  if (!isPlain(value)) return value;
  return mapValues(value, (item, key) => {
    const [, changed] = Object.entries(changes).find(([field]) => plainName(field) === plainName(key)) ?? [];
    if (changed === undefined) return withFields(item, changes);
    return typeof item === 'string' ? String(changed) : changed;
  }) as T;
}

export function valuesOfField(value: unknown, field: string): string[] {
  if (!isPlain(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    plainName(key) === plainName(field) ? String(item ?? '') : valuesOfField(item, field),
  );
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return isObject(value) && Object.getPrototypeOf(value) === Object.prototype;
}
