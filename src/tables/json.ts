import { badInput, messageOf } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { tooLarge } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import type { Grid } from './grid.ts';
import { AS_ONE_TEXT } from './limits.ts';
import { gridOfRows } from './rows.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN/g;

/** One list of rows, alone or as the only list in an object, or one row a line. `bytes` are UTF-8. */
export function jsonGrid(path: string, bytes: Buffer): Grid {
  if (bytes.length > AS_ONE_TEXT.bytes) throw tooLarge(path, AS_ONE_TEXT);
  const text = bytes.toString();
  const [first, second] = text.trimStart().split(/[\r\n]+/, 2);
  if (!first) throw badInput(`${path} is empty. A table is a list of rows, or has one row a line.`);
  const isLines = second?.trim() ? isJson(first) : /\.(jsonl|ndjson)$/i.test(path) && first.startsWith('{');
  if (!isLines) {
    const value = parse(text, path);
    const lists = isObject(value)
      ? Object.values(value).filter((each) => Array.isArray(each) && isObject(each[0]))
      : [];
    return gridOfRows((lists.length === 1 ? lists[0] : value) as unknown[], path);
  }
  const rows: unknown[] = [];
  const lines: number[] = [];
  let line = 1;
  for (const [piece] of text.matchAll(/[^\r\n]+|\r\n?|\n/g)) {
    if (/^[\r\n]/.test(piece)) line++;
    if (piece.trim() === '') continue;
    rows.push(parse(piece.trim(), `${path}, line ${line}`));
    lines.push(line);
  }
  return gridOfRows(rows, path, lines);
}

function isJson(text: string): boolean {
  try {
    parse(text, '');
    return true;
  } catch {
    return false;
  }
}

/** A long id becomes text before it can be rounded, and Python's NaN is a missing value. */
function parse(text: string, place: string): unknown {
  const kept = (token: string): string => (token === 'NaN' ? 'null' : /^-?\d{16,}$/.test(token) ? `"${token}"` : token);
  try {
    return JSON.parse(/(?<![\d."])\d{16}|NaN/.test(text) ? text.replace(STRING_OR_NUMBER, kept) : text);
  } catch (error) {
    throw badInput(
      `${place}: this is not valid JSON (${clip(messageOf(error))}). Correct it, or export the file again.`,
    );
  }
}
