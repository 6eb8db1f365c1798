import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { TextDecoder } from 'node:util';
import { createGunzip } from 'node:zlib';
import { codeOf, isInquestError, messageOf } from '../core/errors.ts';
import { encodingOf } from '../core/limits.ts';
import { problem } from './entry.ts';

export interface Line {
  text: string;
  number: number;
}

/** Past this length, the rest is measured before it is held. */
const UNMEASURED_LENGTH = 8_000_000;

/** Streams a file's lines. `tooLong` gives the error for one that is longer than `maxLength`. */
export async function* readLines(
  file: string,
  maxLength: number,
  tooLong: (line: number) => Error,
): AsyncGenerator<Line> {
  let isMeasured = false;
  let text = '';
  let number = 1;
  for await (const [continued, ...started] of readPieces(file)) {
    text += continued;
    if (text.length > maxLength) throw tooLong(number);
    if (!isMeasured && text.length > UNMEASURED_LENGTH) {
      const line = await firstLongLine(file, maxLength);
      if (line !== undefined) throw tooLong(line);
      isMeasured = true;
    }
    for (const next of started) {
      yield { text, number: number++ };
      text = next;
    }
  }
  yield { text, number };
}

/** A file's whole text. One that is longer than `maxLength` is never held, and gives undefined. */
export async function readWhole(file: string, maxLength: number): Promise<string | undefined> {
  let length = 0;
  for await (const pieces of readPieces(file)) {
    for (const piece of pieces) length += piece.length;
    length += pieces.length - 1;
    if (length > maxLength) return undefined;
  }
  let text = '';
  for await (const pieces of readPieces(file)) text += pieces.join('\n');
  return text;
}

async function firstLongLine(file: string, maxLength: number): Promise<number | undefined> {
  let [number, length] = [1, 0];
  for await (const [continued = '', ...started] of readPieces(file)) {
    length += continued.length;
    if (length > maxLength) return number;
    number += started.length;
    length = started.at(-1)?.length ?? length;
  }
  return undefined;
}

/** The text of each chunk, split at its line ends. */
async function* readPieces(file: string): AsyncGenerator<string[]> {
  let decoder: TextDecoder | undefined;
  let number = 1;
  for await (const bytes of readChunks(file)) {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: true });
    const pieces = decode(decoder, bytes, file, number).split('\n');
    number += pieces.length - 1;
    yield pieces;
  }
}

/** Inflates gzip. Ends with an empty chunk, on which a decoder checks that the last character is whole. */
export async function* readChunks(file: string): AsyncGenerator<Buffer> {
  try {
    const found = await stat(file);
    if (found.isDirectory()) throw problem({ file }, 'this is a folder. Name the files in it instead.');
    if (!found.isFile()) throw problem({ file }, 'a pipe or device cannot be read twice. Save it to a file first.');
    const isPacked = await isGzip(file);
    const stream = createReadStream(file);
    // A failure of either stream ends the reading below.
    yield* isPacked ? pipeline(stream, createGunzip(), () => undefined) : stream;
    yield Buffer.alloc(0);
  } catch (error) {
    if (isInquestError(error)) throw error;
    if (codeOf(error).startsWith('Z_'))
      throw problem({ file }, `the gzip data is damaged (${messageOf(error)}). Copy or export the file again.`);
    if (codeOf(error) === 'ENOENT') throw problem({ file }, 'there is no such file. Check the path.');
    throw problem({ file }, `the file cannot be read (${messageOf(error)}). Check its path and permissions.`);
  }
}

async function isGzip(file: string): Promise<boolean> {
  return (await buffer(createReadStream(file, { end: 1 }))).toString('hex') === '1f8b';
}

function decode(decoder: TextDecoder, bytes: Buffer, file: string, firstLine: number): string {
  try {
    const text = decoder.decode(bytes, { stream: bytes.length > 0 });
    // JSON never holds a raw NUL. Binary files, and UTF-16 without its mark, do.
    if (!text.includes('\0')) return text;
  } catch {
    // Reported below, with its line.
  }
  // A chunk may begin in the middle of a good character, so damage at its very start is passed over.
  const lossy = new TextDecoder(decoder.encoding).decode(bytes).replace(/^\uFFFD+/, '');
  const before = lossy.slice(0, Math.max(0, lossy.search(/[\0\uFFFD]/)));
  throw problem(
    { file, line: firstLine + before.split('\n').length - 1 },
    `this is not ${decoder.encoding.toUpperCase()} text. Unpack the file if it is compressed, or save it as UTF-8.`,
  );
}
