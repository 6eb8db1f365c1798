import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, InquestError, messageOf } from '../core/errors.ts';
import { isObject, tryParse } from '../core/json.ts';
import { askedWait } from '../core/retry-after.ts';
import { Secrets } from '../core/secrets.ts';
import { clip } from '../core/text.ts';
import { RpcStatus } from './otlp/proto.ts';

const MAX_REPLY_BYTES = 256e6;
const MAX_REDIRECTS = 3;
/** So that clients which failed together do not come back together. */
const JITTER = 0.2;
const TRY_AGAIN = [408, 429, 500, 502, 503, 504];

export interface Patience {
  timeoutMs: number;
  retries: number;
  firstWaitMs: number;
  longestWaitMs: number;
}

const PATIENCE: Patience = { timeoutMs: 60_000, retries: 5, firstWaitMs: 500, longestWaitMs: 120_000 };

export interface EndpointOptions extends Partial<Patience> {
  /** Is told of each wait before a request is sent again. */
  warn?(message: string): void;
  signal?: AbortSignal;
  /** The statuses after which a request is sent again. */
  retried?: number[];
}

export interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
}

/** A server's refusal, or with a null status, its silence. */
export class EndpointError extends InquestError {
  readonly status: number | null;

  constructor(status: number | null, message: string) {
    super('bad-input', message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is EndpointError {
  return error instanceof EndpointError && statuses.includes(error.status ?? 0);
}

/** `place` is the flag or variable that gave it. The text is never repeated, as it may hold a key. */
export function serverUrl(text: string, place: string): URL {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol)) throw badInput(`${place} must start with http:// or https://.`);
  if (url.username || url.password || url.search)
    throw badInput(`${place} must hold no user, password or query. Keys are read from the environment.`);
  return url;
}

/** A server that the user named. Only requests that are safe to repeat go through this. */
export class Endpoint {
  private readonly headers: Record<string, string>;
  private readonly options: EndpointOptions & Patience;
  private readonly secrets = Secrets.fromEnvironment();

  constructor(headers: Record<string, string>, options: EndpointOptions = {}) {
    this.headers = headers;
    this.options = { ...PATIENCE, ...options };
    // So that a server which repeats a credential in its refusal does not put it in a log.
    for (const [name, value] of Object.entries(headers)) this.secrets.header(name, value);
  }

  /** A GET, or with a body a POST. Anything but a success throws an EndpointError. */
  async request(url: URL, sent?: { type: string; body: string | Uint8Array }): Promise<Reply> {
    const { retries, firstWaitMs, longestWaitMs, signal, warn, retried = TRY_AGAIN } = this.options;
    for (let tries = 1; ; tries++) {
      const reply = await this.attempt(url, sent);
      const status = typeof reply === 'string' ? null : reply.status;
      if (typeof reply !== 'string' && reply.status < 300) return reply;
      const what = this.secrets.redactText(
        `${url.origin}${url.pathname} ${typeof reply === 'string' ? reply : this.describe(reply)}`,
      );
      if (status !== null && !retried.includes(status)) throw new EndpointError(status, `${what}.`);
      if (tries > retries) throw new EndpointError(status, `${what}, on the last of ${tries} tries.`);
      const asked = typeof reply === 'string' ? undefined : askedWait(reply.headers);
      const wait = asked ?? firstWaitMs * 2 ** (tries - 1) * (1 - Math.random() * JITTER);
      const seconds = Math.ceil(wait / 1000);
      if (wait > longestWaitMs)
        throw new EndpointError(status, `${what}, and asks for a wait of ${seconds} s. Try again after that.`);
      warn?.(`${what}. Trying again in ${seconds} s.`);
      await sleep(wait, undefined, { signal });
    }
  }

  /** The reply, or what happened in its place. */
  private async attempt(url: URL, sent: Parameters<Endpoint['request']>[1]): Promise<Reply | string> {
    const { signal, timeoutMs } = this.options;
    const late = AbortSignal.timeout(timeoutMs);
    try {
      for (let at = url, hops = 0; ; hops++) {
        const response = await fetch(at, {
          headers: sent ? { ...this.headers, 'content-type': sent.type } : this.headers,
          ...(sent && { method: 'POST', body: sent.body as string }),
          redirect: 'manual',
          signal: signal ? AbortSignal.any([signal, late]) : late,
        });
        const { status, headers } = response;
        const body = await bodyOf(response);
        const next = status >= 300 && status < 400 ? URL.parse(headers.get('location') ?? '', at.href) : null;
        // The keys are for one origin. And only a 307 or 308 asks for a POST to be sent again.
        if (next?.origin !== url.origin || hops === MAX_REDIRECTS || (sent && status < 307))
          return { status, headers, body };
        at = next;
      }
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof EndpointError) throw error;
      if (late.aborted) return `did not answer within ${timeoutMs / 1000} s`;
      return `could not be reached (${clip(messageOf(Object(error).cause ?? error))})`;
    }
  }

  private describe({ status, headers, body }: Reply): string {
    const target = URL.parse(headers.get('location') ?? '')?.origin;
    if (status < 400) return `redirects${target ? ` to ${target}` : ''}, which is not followed. Give the final address`;
    const isProtobuf = headers.get('content-type')?.includes('protobuf');
    const text = this.secrets.redactText(isProtobuf ? statusText(body) : body.toString('utf8', 0, 10_000));
    const parsed = tryParse(text);
    const said = isObject(parsed) ? messageOf(parsed.message ?? parsed.error ?? '') : /^\s*</.test(text) ? '' : text;
    const words = clip(said, 300).replace(/\.$/, '');
    return `answered ${status}${words ? ` (${words})` : ''}`;
  }
}

/** OTLP's refusals are in protobuf. */
function statusText(body: Buffer): string {
  try {
    return String(RpcStatus.decode(body).toJSON().message ?? '');
  } catch {
    return '';
  }
}

async function bodyOf(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body ?? []) {
    length += chunk.length;
    if (length > MAX_REPLY_BYTES)
      throw new EndpointError(response.status, `A reply is over the limit of ${MAX_REPLY_BYTES / 1e6} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}
