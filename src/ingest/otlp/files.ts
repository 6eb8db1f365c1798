import { isInquestError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { readDocuments } from '../documents.ts';
import { itemsOf, type Place, problem } from '../entry.ts';
import { readChunks } from '../lines.ts';
import type { Decoded } from './batch.ts';
import { resourcesOf } from './from-json.ts';

const HEAD_BYTES = 65_536;
const MAX_MESSAGE_MEGABYTES = 128;
/** The tag of `resource_spans`, with which every request starts. */
const OPENING = 0x0a;
const ENTRY_TAG = 0x12;

/** How requests are laid out in a file. Protobuf requests that simply follow one another read as one. */
export type Layout = 'json' | 'plain' | 'four-byte lengths' | 'varint lengths';

/** Undefined for a file that is not OTLP. */
export async function layoutOf(file: string): Promise<Layout | undefined> {
  let head = Buffer.alloc(0);
  for await (const chunk of readChunks(file)) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= HEAD_BYTES) break;
  }
  // Every request holds this control character early on, and no JSON does.
  if (head.includes(ENTRY_TAG)) {
    if (head[0] === OPENING) return 'plain';
    if ((head[0] ?? 0) < OPENING && head[4] === OPENING) return 'four-byte lengths';
    if (
      head[varintAt(head, 0)?.end ?? 0] === OPENING &&
      !/^(\s*[[{]\s*["[{]|[[{]\s)/.test(head.toString('latin1', 0, 20))
    )
      return 'varint lengths';
  }
  if (!/"(resource_?(spans|logs|metrics)|batches)"/i.test(head.toString('latin1').replaceAll('\0', '')))
    return undefined;
  for await (const document of readDocuments(file)) {
    const first = itemsOf(document)[0]?.value;
    if (isOtherSignal(first)) return 'json';
    if (isObject(first) && Object.keys(first).length === 0) continue;
    return resourcesOf(first) === undefined || (isObject(first) && 'messages' in first) ? undefined : 'json';
  }
  return undefined;
}

/** Each request in the file, with its place. */
export async function* readRequests(file: string, layout: Layout): AsyncGenerator<Decoded & { place: Place }> {
  const { decodeJson, decodeProtobuf } = await import('./decode.ts');
  const located = (place: Place, decode: () => Decoded): Decoded & { place: Place } => {
    try {
      return { ...decode(), place };
    } catch (error) {
      if (!isInquestError(error)) throw error;
      const fault = error.message.replace(/^The/, 'the').replace(/ Send .*/, '');
      throw problem(place, `${fault} Export the traces again, in batches as an exporter sends them.`);
    }
  };
  if (layout !== 'json') {
    for await (const { bytes, offset } of readMessages(file, layout))
      yield located({ file, path: [`byte ${offset}`] }, () => decodeProtobuf(bytes));
    return;
  }
  for await (const document of readDocuments(file))
    for (const { value, place } of itemsOf(document))
      if (!isOtherSignal(value)) yield located(place, () => decodeJson(value));
}

/** A collector may write logs and metrics to the same file. */
function isOtherSignal(value: unknown): boolean {
  return isObject(value) && Object.keys(value).some((key) => /^resource_?(logs|metrics)$/i.test(key));
}

async function* readMessages(file: string, layout: Layout): AsyncGenerator<{ bytes: Buffer; offset: number }> {
  let chunks: Buffer[] = [];
  let [held, needed, offset] = [0, 1, 0];
  for await (const chunk of readChunks(file)) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    let rest = Buffer.concat(chunks);
    let frame = frameOf(rest, layout);
    for (; frame && frame.end <= rest.length; frame = frameOf(rest, layout)) {
      yield { bytes: rest.subarray(frame.start, frame.end), offset };
      offset += frame.end;
      rest = rest.subarray(frame.end);
    }
    [chunks, held, needed] = [[rest], rest.length, frame?.end ?? rest.length + 1];
    if (needed > MAX_MESSAGE_MEGABYTES * 2 ** 20) {
      throw problem(
        { file, path: [`byte ${offset}`] },
        `the message is damaged, or over the limit of ${MAX_MESSAGE_MEGABYTES} MiB. Export the traces again, in smaller batches.`,
      );
    }
  }
  if (held > 0)
    throw problem({ file, path: [`byte ${offset}`] }, 'the file ends inside a protobuf message. Export it again.');
}

/** Where the first message starts and ends. Undefined until its length has been read. */
function frameOf(bytes: Buffer, layout: Layout): { start: number; end: number } | undefined {
  if (layout === 'four-byte lengths') return bytes.length < 4 ? undefined : { start: 4, end: 4 + bytes.readUInt32BE() };
  const length = varintAt(bytes, layout === 'plain' ? 1 : 0);
  return length && { start: layout === 'plain' ? 0 : length.end, end: length.end + length.value };
}

function varintAt(bytes: Buffer, start: number): { value: number; end: number } | undefined {
  let value = 0;
  for (const [index, byte] of bytes.subarray(start, start + 5).entries()) {
    value += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80 || index === 4) return { value, end: start + index + 1 };
  }
  return undefined;
}
