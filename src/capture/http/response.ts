import { isUtf8 } from 'node:buffer';
import { decode, snapshot } from '../../core/codec.ts';
import type { Json } from '../../core/json.ts';
import type { Secrets } from '../../core/secrets.ts';
import { editAwsEvents, opensLikeAwsEvents } from '../wire/aws-events.ts';
import type { Chunk } from '../wire/index.ts';
import { redactFragments } from './fragments.ts';

/** The output of an HTTP or model step. */
export type RecordedResponse = {
  status: number;
  statusText: string;
  type: string;
  url: string;
  redirected: boolean;
  /** As fetch gave them. It inflates the body, so `content-encoding` and `content-length` describe the transfer. */
  headers: Record<string, string>;
  /** Text where it is UTF-8, otherwise bytes; null for a response without a body. */
  body: Json;
  /** Each network read: its length in bytes, and the milliseconds since the request. */
  chunks: [number, number][];
  answeredMs: number;
  /** `cancelled` by the agent, broken by an `error`, still `open` when the run ended, or `too-large` to keep. */
  ending: 'complete' | 'cancelled' | 'error' | 'open' | 'too-large';
  error?: Json;
};

export type ResponseHead = Pick<RecordedResponse, 'status' | 'statusText' | 'type' | 'url' | 'redirected' | 'headers'>;

export function describeResponse({ status, statusText, type, url, redirected, headers }: Response): ResponseHead {
  return { status, statusText, type, url, redirected, headers: Object.fromEntries(headers) };
}

export function describeBody(chunks: readonly Chunk[], secrets: Secrets): Pick<RecordedResponse, 'body' | 'chunks'> {
  const clean = (text: string): string => secrets.redactText(redactFragments(text, secrets));
  const received = Buffer.concat(chunks.map((chunk) => chunk.bytes));
  const bytes = opensLikeAwsEvents(chunks) ? editAwsEvents(received, clean) : received;
  return {
    // Latin-1 maps bytes to characters one to one, so a secret is also found in a body that is not text.
    body: isUtf8(bytes) ? clean(bytes.toString()) : snapshot(Buffer.from(clean(bytes.toString('latin1')), 'latin1')),
    chunks: chunks.map((chunk) => [chunk.bytes.length, chunk.at]),
  };
}

/** The recorded body, cut as the network cut it. Redaction may have changed its length; the last chunk absorbs that. */
export function recordedChunks({ body, chunks }: RecordedResponse): Uint8Array[] {
  const bytes = Buffer.from(decode(body) as string);
  let offset = 0;
  const pieces = chunks.map(([length], index) => {
    offset += length;
    return new Uint8Array(bytes.subarray(offset - length, index === chunks.length - 1 ? undefined : offset));
  });
  return pieces.filter((piece) => piece.length > 0);
}

export function buildResponse(body: ReadableStream<Uint8Array> | null, head: Response | ResponseHead): Response {
  const { status, statusText, headers } = head;
  return withHead(new Response(body, { statusText, headers, status: status < 600 ? status : 500 }), head);
}

/** The constructor cannot set these, and clients read them, on a clone too. */
function withHead(response: Response, head: Response | ResponseHead): Response {
  return Object.defineProperties(response, {
    type: { value: head.type },
    url: { value: head.url },
    redirected: { value: head.redirected },
    status: { value: head.status },
    clone: { value: () => withHead(Response.prototype.clone.call(response), head), writable: true, configurable: true },
  });
}
