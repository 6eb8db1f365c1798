import { badInput } from '../../core/errors.ts';
import { Secrets } from '../../core/secrets.ts';
import type { Span } from '../../core/span.ts';
import { clip } from '../../core/text.ts';
import { Endpoint, type EndpointOptions, hasStatus, type Reply, serverUrl } from '../../ingest/endpoint.ts';
import { encodeSpan, rejectionIn } from './encode.ts';
import { type Outgoing, spansOf } from './spans.ts';

// Under the 4 MiB at which collectors commonly draw the line.
const BATCH_BYTES = 3_000_000;
const BATCH_SPANS = 512;
const MOST_PROBLEMS = 20;
/** OTLP forbids trying again after any other status. */
const RETRIED = [429, 502, 503, 504];

export const PROTOBUF = 'application/x-protobuf';

/** What the receiver has acknowledged so far. */
export class Receipt {
  readonly spans = { sent: 0, rejected: 0 };
  readonly scores = { sent: 0, rejected: 0 };
  readonly problems: string[] = [];
  private readonly secrets = Secrets.fromEnvironment();

  count(what: 'spans' | 'scores', tried: number, rejected: number, reasons: string[] = []): void {
    this[what].sent += tried - Math.min(tried, rejected);
    this[what].rejected += Math.min(tried, rejected);
    for (const reason of reasons.map((each) => clip(this.secrets.redactText(each), 400)))
      if (reason && this.problems.length < MOST_PROBLEMS && !this.problems.includes(reason)) this.problems.push(reason);
  }
}

export interface Receiver {
  address: string;
  receipt: Receipt;
  add(outgoing: Outgoing): Promise<void>;
  /** Sends what is still waiting. */
  flush(): Promise<void>;
}

/** Gathers spans into requests of a bounded size. */
export class SpanBatches {
  private readonly post: (body: Uint8Array) => Promise<Reply>;
  private readonly receipt: Receipt;
  private waiting: Uint8Array[] = [];
  private bytes = 0;

  constructor(post: (body: Uint8Array) => Promise<Reply>, receipt: Receipt) {
    this.post = post;
    this.receipt = receipt;
  }

  async add(spans: Span[]): Promise<void> {
    for (const span of spans) {
      const encoded = encodeSpan(span);
      if (this.waiting.length === BATCH_SPANS || this.bytes + encoded.length > BATCH_BYTES) await this.flush();
      this.waiting.push(encoded);
      this.bytes += encoded.length;
    }
  }

  async flush(): Promise<void> {
    const batch = this.waiting;
    [this.waiting, this.bytes] = [[], 0];
    if (batch.length > 0) await this.send(batch);
  }

  private async send(batch: Uint8Array[]): Promise<void> {
    try {
      const { body, headers } = await this.post(Buffer.concat(batch));
      const rejection = rejectionIn(body, headers.get('content-type') ?? '');
      if (!rejection)
        throw badInput('The answer is not one of OTLP, so nothing may have been kept. Check the address.');
      this.receipt.count('spans', batch.length, rejection.count, [rejection.reason]);
    } catch (error) {
      if (!hasStatus(error, 413)) throw error;
      if (batch.length === 1) return this.receipt.count('spans', 1, 1, [error.message]);
      await this.send(batch.splice(0, batch.length >> 1));
      await this.send(batch);
    }
  }
}

/** Any OTLP/HTTP endpoint. Scores go with the spans, as events. */
export function otlpReceiver(address: string, options: EndpointOptions = {}, environment = process.env): Receiver {
  const url = serverUrl(address, '--to');
  if (!/\/traces\/?$/.test(url.pathname)) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/traces`;
  const endpoint = new Endpoint(otlpHeaders(environment), { ...options, retried: RETRIED });
  const receipt = new Receipt();
  const post = (body: Uint8Array): Promise<Reply> =>
    endpoint.request(url, { type: PROTOBUF, body }).catch((error: unknown) => {
      if (hasStatus(error, 401, 403)) error.message += ' Check the key in OTEL_EXPORTER_OTLP_HEADERS.';
      throw error;
    });
  const batches = new SpanBatches(post, receipt);
  return { address: url.href, receipt, add: (each) => batches.add(spansOf(each)), flush: () => batches.flush() };
}

/** As OpenTelemetry's exporters read them: name=value pairs between commas, with percent escapes. */
function otlpHeaders(environment: NodeJS.ProcessEnv): Record<string, string> {
  const variable = `OTEL_EXPORTER_OTLP_${environment.OTEL_EXPORTER_OTLP_TRACES_HEADERS ? 'TRACES_' : ''}HEADERS`;
  const headers = new Headers();
  for (const [index, pair] of (environment[variable] ?? '').split(',').entries()) {
    if (!pair.trim()) continue;
    const [, name = '', value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    try {
      headers.set(name.trim(), decodeURIComponent(value.trim()));
    } catch {
      // The pair is not repeated, as it may hold a key.
      throw badInput(`${variable}: header ${index + 1} cannot be read. Write name=value, with commas between.`);
    }
  }
  return Object.fromEntries(headers);
}
