import * as fs from 'node:fs';
import { badInput, codeOf, type InquestError, messageOf } from '../../core/errors.ts';
import { streamWhole } from '../../core/files.ts';
import { firstBytes } from '../../core/limits.ts';

const NEWLINE = 10;
const CRLF = Buffer.from('\r\n');
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

/** The first `limit` bytes of a file, as text, without a byte-order mark. */
export function readStart(path: string, limit: number): string {
  try {
    return firstBytes(path, limit)
      .toString()
      .replace(/^\uFEFF/, '');
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** A line without the byte-order mark and carriage return that git or an editor may have added. */
export function asWritten(line: Buffer, isFirst: boolean): Buffer {
  const start = isFirst && line.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  if (!line.subarray(-2).equals(CRLF)) return line.subarray(start);
  return Buffer.concat([line.subarray(start, -2), Buffer.of(NEWLINE)]);
}

export function isFile(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isFile();
}

/** Whether writing to `path` would destroy something. */
export function holdsData(path: string): boolean {
  return isFile(path) && fs.statSync(path).size > 0;
}

/** The file appears whole and synced, or not at all. */
export async function writeDurably(
  path: string,
  texts: AsyncIterable<string> | string[],
  mode?: number,
): Promise<void> {
  if (path === '' || (fs.existsSync(path) && !isFile(path))) throw badInput(`--out "${path}" is not a file. Name one.`);
  await streamWhole(path, texts, mode);
}

function unreadable(path: string, error: unknown): InquestError {
  if (codeOf(error) === 'ENOENT') return badInput(`There is no file ${path}. Check the path.`);
  return badInput(`Cannot read ${path}: ${messageOf(error)}. Name a file that you may read.`);
}
