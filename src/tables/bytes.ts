import { isUtf8 } from 'node:buffer';
import { TextDecoder } from 'node:util';
import { badInput, codeOf, isInquestError, messageOf } from '../core/errors.ts';
import { type FileLimit, readLimited, tooLarge } from '../core/limits.ts';
import { AS_ONE_TEXT } from './limits.ts';

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

export function readBytes(path: string, limit: FileLimit): Buffer {
  try {
    return readLimited(path, limit);
  } catch (error) {
    if (isInquestError(error)) throw error;
    if (codeOf(error) === 'ENOENT') throw badInput(`There is no table at ${path}. Check the path.`);
    if (codeOf(error) === 'EISDIR') throw badInput(`${path} is a folder. Name a file in it.`);
    throw badInput(`${path} cannot be read: ${messageOf(error)}.`);
  }
}

/** Without a byte-order mark. */
export function asUtf8(path: string, bytes: Buffer, encoding = encodingOf(bytes)): Buffer {
  const decoder = decoderOf(encoding);
  if (decoder.encoding === 'utf-8' && !isUtf8(bytes))
    throw badInput(`${path} is not all UTF-8. Name its encoding, as in --encoding windows-1252, or save it again.`);
  if (decoder.encoding !== 'utf-8' && bytes.length > AS_ONE_TEXT.bytes)
    throw tooLarge(`${path}, which is not UTF-8,`, AS_ONE_TEXT);
  // Unless it streams, Node 20 reads Windows-1252 as Latin-1, and loses the euro sign and curly quotes.
  const utf8 =
    decoder.encoding === 'utf-8' ? bytes : Buffer.from(decoder.decode(bytes, { stream: true }) + decoder.decode());
  if (utf8.subarray(0, 4096).includes(0))
    throw badInput(`${path} is not text. Unpack it if it is compressed, or save it as CSV, xlsx or Parquet.`);
  return utf8.subarray(0, 3).equals(BYTE_ORDER_MARK) ? utf8.subarray(3) : utf8;
}

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) || isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

function decoderOf(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding);
  } catch {
    throw badInput(`"${encoding}" is not an encoding. Give --encoding one such as utf-8, utf-16le or windows-1250.`);
  }
}
