import { TAG, tagged } from '../core/codec.ts';
import { isJsonObject, type Json, mapValues } from '../core/json.ts';

// Each model call repeats the conversation so far. Pooling stores every list item and long text once per run, and a
// list as ranges of pool positions, so a conversation's size grows with its length and not with the square of it.
const LONG_TEXT = 200;

export class Pool {
  readonly values: Json[] = [];
  private readonly positions = new Map<string, number>();

  pack(value: Json): Json {
    if (typeof value === 'string') return value.length < LONG_TEXT ? value : tagged('pooled', this.add(value));
    if (isJsonObject(value)) return mapValues(value, (item) => this.pack(item));
    if (!Array.isArray(value) || !value.some((item) => isJsonObject(item))) return value;
    const ranges: [number, number][] = [];
    for (const item of value) {
      const position = this.add(item);
      const last = ranges.at(-1);
      if (last?.[1] === position) last[1]++;
      else ranges.push([position, position + 1]);
    }
    return tagged('pooled', ranges);
  }

  private add(value: Json): number {
    const text = JSON.stringify(value);
    const position = this.positions.get(text) ?? this.values.push(value) - 1;
    this.positions.set(text, position);
    return position;
  }
}

export function unpack(value: Json, pool: readonly Json[]): Json {
  if (!isJsonObject(value)) return value;
  if (value[TAG] !== 'pooled') return mapValues(value, (item) => unpack(item, pool));
  if (typeof value.value === 'number') return pool[value.value] as Json;
  const items: Json[] = [];
  for (const [from, to] of value.value as [number, number][])
    for (let at = from; at < Math.min(to, pool.length); at++) items.push(pool[at] as Json);
  return items;
}
