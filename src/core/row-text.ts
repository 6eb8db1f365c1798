import { isVerbatim, TAG } from './codec.ts';

/** How one kind of JSON spells an object of simple values. */
export interface Spelling {
  comma: string;
  colon: string;
  order: ((a: string, b: string) => number) | undefined;
  string(text: string): string;
  number(value: number): string;
}

const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff]/;

export const CANONICAL: Spelling = {
  comma: ',',
  colon: ':',
  order: undefined,
  string: (text) => (NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`),
  number: String,
};

/**
 * Writes rows as text. A table's rows have the same keys and mostly simple cells, so the keys are sorted and quoted
 * once, and only other values go through `general`, which is several times slower.
 */
export function rowWriter<T>(
  spelling: Spelling,
  general: (value: T, index: number, key?: string) => string,
): (row: T, index: number) => string {
  let known: string[] = [];
  let sorted: string[] = [];
  /** Each cell's text goes at an odd position, after its key. Joining gives one flat string, which sorts quickly. */
  let pieces = ['{}'];

  return (row, index) => {
    if (!isPlainRow(row)) return general(row, index);
    const keys = Object.keys(row);
    if (keys.length !== known.length || keys.some((key, at) => key !== known[at])) {
      known = keys;
      sorted = keys.toSorted(spelling.order);
      pieces = sorted.flatMap((key, at) => [(at ? spelling.comma : '{') + spelling.string(key) + spelling.colon, '']);
      pieces.push(keys.length ? '}' : '{}');
    }
    for (let at = 0; at < sorted.length; at++) {
      const key = sorted[at] as string;
      pieces[2 * at + 1] = simpleText(row[key], spelling) ?? general(row[key] as T, index, key);
    }
    return pieces.join('');
  };
}

function isPlainRow(row: unknown): row is Record<string, unknown> {
  if (typeof row !== 'object' || row === null) return false;
  const prototype = Object.getPrototypeOf(row);
  return (prototype === Object.prototype || prototype === null) && !(TAG in row) && !isVerbatim(row);
}

function simpleText(value: unknown, spelling: Spelling): string | undefined {
  if (typeof value === 'string') return spelling.string(value);
  if (typeof value === 'number') return Number.isFinite(value) ? spelling.number(value) : undefined;
  return typeof value === 'boolean' || value === null ? String(value) : undefined;
}
