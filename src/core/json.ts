export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return isObject(value);
}

/** Assignment that treats `__proto__` as the ordinary key it is in JSON. */
export function setKey<T>(target: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

export function mapValues<A, B>(source: Record<string, A>, change: (value: A, key: string) => B): Record<string, B> {
  const result: Record<string, B> = {};
  for (const key of Object.keys(source)) setKey(result, key, change(source[key] as A, key));
  return result;
}

/** Above anything that the codec writes, and far below what would overflow the stack of code that walks a value. */
const MAX_PARSED_DEPTH = 700;

/** Whether lists and objects stand more than `levels` inside one another. */
export function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || value instanceof Date) return false;
  if (levels === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) if (isDeeper(item, levels - 1)) return true;
  return false;
}

/** The parsed value, or undefined when the text is not JSON, or is nested too deeply to be used. */
export function tryParse(text: string): Json | undefined {
  try {
    const value = JSON.parse(text) as Json;
    return text.length > 2 * MAX_PARSED_DEPTH && isDeeper(value, MAX_PARSED_DEPTH) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** RFC 8785. The default sort compares UTF-16 code units, as the RFC asks, whatever the locale. */
export function canonical(value: Json): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  let members = '';
  for (const key of Object.keys(value).sort()) {
    members += `${members ? ',' : ''}${JSON.stringify(key)}:${canonical(value[key] as Json)}`;
  }
  return `{${members}}`;
}
