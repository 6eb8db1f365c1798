// Bedrock streams Anthropic's events in AWS's binary framing: two lengths and a checksum, headers, JSON, a checksum.
import { crc32 } from 'node:zlib';
import { isJsonObject, tryParse } from '../../core/json.ts';
import type { Chunk, Stream } from './body.ts';
import { object, text } from './fields.ts';

const PRELUDE_BYTES = 12;
const CHECKSUM_BYTES = 4;
// The header's name, then its type and two bytes of length.
const EXCEPTION = /:(?:exception-type|error-code).{3}([A-Za-z]+)/s;

interface Frame {
  headers: Buffer;
  payload: string;
  /** Where it ends in the body. */
  end: number;
}

/** No text opens with a zero byte, and every frame under 16 MiB does. */
export function opensLikeAwsEvents(chunks: readonly Chunk[]): boolean {
  return chunks.find(({ bytes }) => bytes.length > 0)?.bytes[0] === 0;
}

export function readAwsEvents(chunks: readonly Chunk[]): Stream {
  const stream: Stream = { events: [], done: false };
  let reads = 0;
  let arrived = 0;
  for (const frame of framesIn(Buffer.concat(chunks.map(({ bytes }) => bytes)))) {
    while (arrived < frame.end) arrived += (chunks[reads++] as Chunk).bytes.length;
    const { at } = chunks[reads - 1] as Chunk;
    const exception = EXCEPTION.exec(frame.headers.toString('latin1'))?.[1];
    const message = `${exception}: ${text(object(tryParse(frame.payload)).message)}`;
    const payload = exception ? { type: 'error', message } : tryParse(eventIn(frame));
    if (isJsonObject(payload)) stream.events.push({ payload, at });
    else stream.garbled ??= frame.payload;
  }
  return stream;
}

/**
 * The body with `edit` applied to its events, which base64 hides from any search of its bytes. `edit` gets them as
 * lines of JSON, and keeps the lines.
 */
export function editAwsEvents(body: Buffer, edit: (lines: string) => string): Buffer {
  const frames = [...framesIn(body)];
  const before = frames.map((frame) => (eventIn(frame) || frame.payload).replaceAll('\n', ' '));
  const after = edit(before.join('\n')).split('\n');
  if (after.every((line, index) => line === (before[index] ?? ''))) return body;
  const edited = frames.map((frame, index) => {
    const line = after[index] ?? '';
    const bytes = Buffer.from(line).toString('base64');
    return awsFrame(frame.headers, eventIn(frame) ? JSON.stringify({ bytes }) : line);
  });
  // A frame that was cut short may hold the rest of a secret. Its first byte is enough to show the cut.
  const end = frames.at(-1)?.end ?? 0;
  return Buffer.concat([...edited, body.subarray(end, end + 1)]);
}

export function awsFrame(headers: Buffer, payload: string): Buffer {
  const frame = Buffer.concat([
    Buffer.alloc(PRELUDE_BYTES),
    headers,
    Buffer.from(payload),
    Buffer.alloc(CHECKSUM_BYTES),
  ]);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(headers.length, 4);
  frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(crc32(frame.subarray(0, -CHECKSUM_BYTES)), frame.length - CHECKSUM_BYTES);
  return frame;
}

/** Up to the first that is cut short or damaged. */
function* framesIn(body: Buffer): Generator<Frame> {
  for (let start = 0; start + PRELUDE_BYTES <= body.length; ) {
    const end = start + body.readUInt32BE(start);
    const headersEnd = start + PRELUDE_BYTES + body.readUInt32BE(start + 4);
    const checksumAt = end - CHECKSUM_BYTES;
    if (end > body.length || headersEnd > checksumAt) return;
    if (crc32(body.subarray(start, checksumAt)) !== body.readUInt32BE(checksumAt)) return;
    const headers = body.subarray(start + PRELUDE_BYTES, headersEnd);
    yield { headers, payload: body.toString('utf8', headersEnd, checksumAt), end };
    start = end;
  }
}

function eventIn({ payload }: Frame): string {
  return Buffer.from(text(object(tryParse(payload)).bytes), 'base64').toString();
}
