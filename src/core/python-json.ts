import { tagOf } from './codec.ts';
import { InquestError } from './errors.ts';
import type { Json } from './json.ts';
import type { Spelling } from './row-text.ts';

const NEEDS_ESCAPE = /[^ !#-[\]-~]/;

export const PYTHON: Spelling = {
  comma: ', ',
  colon: ': ',
  order: byCodePoint,
  string: pythonString,
  number: pythonNumber,
};

/** The text of Python's `json.dumps(value, sort_keys=True)`, for a value in the codec's encoding. */
export function pythonJson(value: Json, path: string): string {
  if (typeof value === 'string') return pythonString(value);
  if (typeof value === 'number') return pythonNumber(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map((item, index) => pythonJson(item, `${path}[${index}]`)).join(', ')}]`;
  const type = tagOf(value);
  // Python writes any integer in full, and spells NaN and Infinity as JavaScript does.
  if (type === 'bigint' || type === 'number') return value.value as string;
  if (type !== undefined && type !== 'object') {
    throw new InquestError(
      'unsupported-value',
      `${path} has the type ${type}, which json.dumps cannot write. Convert it as the Python code did.`,
    );
  }
  const fields = type ? Object.fromEntries(value.value as [string, Json][]) : value;
  const members = Object.keys(fields)
    .sort(byCodePoint)
    .map((key) => `${pythonString(key)}: ${pythonJson(fields[key] as Json, `${path}.${key}`)}`);
  return `{${members.join(', ')}}`;
}

function pythonString(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** JavaScript has one number type, so a whole number counts as a Python int for as long as JSON writes it in full. */
function pythonNumber(value: number): string {
  if (value === 0 || Math.abs(value) >= 1e-4) return String(value);
  return value.toExponential().replace(/e-(\d)$/, 'e-0$1');
}

function byCodePoint(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.codePointAt(index) === b.codePointAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}
