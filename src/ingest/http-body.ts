import { pipeline, Readable, type Transform } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';
import { isInquestError, messageOf } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { MAX_DEPTH, parseExact } from './exact-json.ts';

export const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** For all the bodies that are being read at once. */
const MAX_HELD_BYTES = 8 * MAX_BODY_BYTES;
let heldBytes = 0;

const INFLATERS: Record<string, () => Transform> = {
  gzip: createGunzip,
  'x-gzip': createGunzip,
  deflate: createInflate,
  br: createBrotliDecompress,
};

/** An answer that is not a success. Its message is for whoever sent the request. */
export class Refusal extends Error {
  readonly status: 400 | 401 | 403 | 404 | 405 | 409 | 410 | 413 | 415 | 429 | 500 | 502 | 503;
  /** Seconds, where trying again can help. */
  readonly retryAfter: number | undefined;

  constructor(status: Refusal['status'], message: string, retryAfter?: number) {
    super(message);
    this.status = status;
    this.retryAfter = retryAfter;
  }
}

export function mediaType(request: Request): string {
  return (request.headers.get('content-type') ?? '').replace(/;.*/s, '').trim().toLowerCase();
}

/** A request's body, inflated. Reading stops at the limit, so a small body that inflates hugely costs little. */
export async function readBody(request: Request, maxBytes = MAX_BODY_BYTES): Promise<Buffer> {
  const encoding = (request.headers.get('content-encoding') ?? '').trim().toLowerCase() || 'identity';
  if (encoding !== 'identity' && !Object.hasOwn(INFLATERS, encoding))
    throw new Refusal(415, `The Content-Encoding ${quote(encoding)} is not supported. Send gzip, or none.`);
  const tooLarge = (): Refusal =>
    new Refusal(413, `The body is over the limit of ${maxBytes / 2 ** 20} MiB after inflating. Send smaller batches.`);
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge();
  if (!request.body) return Buffer.alloc(0);

  const sent = Readable.fromWeb(request.body as ReadableStream);
  const inflater = INFLATERS[encoding]?.();
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of inflater ? pipeline(sent, inflater, () => undefined) : sent) {
      length += chunk.length;
      heldBytes += chunk.length;
      if (length > maxBytes) throw tooLarge();
      if (heldBytes > MAX_HELD_BYTES) throw new Refusal(503, 'Too many large requests are under way.', 1);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(400, `The body could not be read${inflater ? ` as ${encoding}` : ''}: ${messageOf(error)}.`);
  } finally {
    heldBytes -= length;
  }
  return Buffer.concat(chunks, length);
}

/** Integers too large for a number stay exact, as in an imported file. */
export async function readJson(request: Request, maxBytes = MAX_BODY_BYTES): Promise<unknown> {
  const text = (await readBody(request, maxBytes)).toString().replace(/^\uFEFF/, '');
  try {
    return parseExact(text);
  } catch (error) {
    if (error instanceof RangeError) throw new Refusal(400, `The JSON is nested more than ${MAX_DEPTH} deep.`);
    throw new Refusal(400, 'The body is not valid JSON.');
  }
}

const STATUS_FOR: Record<string, Refusal['status']> = { 'not-found': 404, erased: 410, duplicate: 409, tampered: 409 };

/** Undefined for an error that nobody expected. */
export function refusalFor(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (!isInquestError(error)) return undefined;
  // The store's own message names a path, which is for the operator's log.
  if (error.code === 'store') return new Refusal(503, 'The store cannot be used just now. Nothing was saved.', 5);
  return new Refusal(STATUS_FOR[error.code] ?? 400, error.message);
}
