import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { badInput, type InquestError } from './errors.ts';

// The limits that several readers share, and the readers that keep to them. docs/limits.md lists every limit.

export const MIB = 2 ** 20;

export interface FileLimit {
  bytes: number;
  /** What to do about a larger file, as a sentence. */
  remedy: string;
}

/** Parsing YAML takes up to a hundred times its size in memory. */
export const YAML_FILE: FileLimit = { bytes: 16 * MIB, remedy: 'Split it, or keep cases in a table such as a .csv.' };

/** What an agent may send for one turn. */
export const MAX_REPLY_BYTES = 32 * MIB;

export function overLimit(what: string, bytes: number): string {
  return `${what} is over the limit of ${bytes / MIB} MiB`;
}

export function tooLarge(shown: string, { bytes, remedy }: FileLimit): InquestError {
  return badInput(`${overLimit(shown, bytes)}. ${remedy}`);
}

/** As `readFileSync`, with the same errors. A larger file is refused unread, and a pipe or device at the limit. */
export function readLimited(path: string | URL, limit: FileLimit, shown = String(path)): Buffer {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    if (size > limit.bytes) throw tooLarge(shown, limit);
    const pieces: Buffer[] = [];
    // A pipe has no size and a file may grow, so only a read that gives nothing is the end.
    for (let room = size + 1, total = 0; ; room = MIB) {
      const piece = filled(file, room);
      total += piece.length;
      if (total > limit.bytes) throw tooLarge(shown, limit);
      pieces.push(piece);
      if (piece.length < room) return pieces.length === 1 ? piece : Buffer.concat(pieces, total);
    }
  } finally {
    closeSync(file);
  }
}

/** Enough of a file to tell its kind. */
export function firstBytes(path: string, bytes: number): Buffer {
  const file = openSync(path, 'r');
  try {
    return filled(file, bytes);
  } finally {
    closeSync(file);
  }
}

/** Without its byte-order mark. */
export function readLimitedText(path: string | URL, limit: FileLimit, shown?: string): string {
  const bytes = readLimited(path, limit, shown);
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** By its byte-order mark. Windows PowerShell saves as UTF-16. */
export function encodingOf([first, second]: Uint8Array): string {
  return first === 0xff && second === 0xfe ? 'utf-16le' : first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Each line of a regular file with its newline, byte for byte. A line is held only once its end has been found. */
export async function* limitedLines(path: string, limit: FileLimit): AsyncGenerator<Buffer> {
  const file = openSync(path, 'r');
  let [number, lineStart, chunkStart] = [1, 0, 0];
  const refuseUpTo = (end: number): void => {
    if (end - lineStart > limit.bytes) throw tooLarge(`${path}, line ${number},`, limit);
  };
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: MIB }) as AsyncIterable<Buffer>) {
      for (let end = chunk.indexOf('\n') + 1; end > 0; end = chunk.indexOf('\n', end) + 1) {
        const lineEnd = chunkStart + end;
        refuseUpTo(lineEnd);
        const isInChunk = lineStart >= chunkStart;
        yield isInChunk ? chunk.subarray(lineStart - chunkStart, end) : filled(file, lineEnd - lineStart, lineStart);
        [number, lineStart] = [number + 1, lineEnd];
      }
      chunkStart += chunk.length;
      refuseUpTo(chunkStart);
    }
    if (chunkStart > lineStart) yield filled(file, chunkStart - lineStart, lineStart);
  } finally {
    closeSync(file);
  }
}

/** `length` bytes, or fewer only at the end of the file. */
function filled(file: number, length: number, position?: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(length);
  let used = 0;
  for (let read = 1; read > 0 && used < length; used += read)
    read = readSync(file, bytes, used, length - used, position === undefined ? null : position + used);
  return bytes.subarray(0, used);
}
