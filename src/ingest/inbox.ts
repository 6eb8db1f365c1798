import type { Secrets } from '../core/secrets.ts';
import type { Span } from '../core/span.ts';
import type { Delivery, Inbox } from '../store/inbox.ts';
import { type PackedSpans, packSpans, unpackSpans } from '../store/payloads.ts';
import { Refusal } from './http-body.ts';

/** The most of one trace that is held in memory at once, in characters. */
const MAX_READ_LENGTH = 64_000_000;
/** What one request may add. Each of its traces gets a copy of the service's attributes, so this can far exceed its body. */
const MAX_STORED_LENGTH = 256_000_000;

/** Puts spans in the inbox, without their secrets. Requests that come in one turn of the event loop share a disk sync. */
export class Intake {
  private readonly inbox: Inbox;
  private readonly secrets: Secrets;
  private batch: { deliveries: Delivery[]; stored: Promise<void> } | undefined;

  constructor(inbox: Inbox, secrets: Secrets) {
    this.inbox = inbox;
    this.secrets = secrets;
  }

  /** Resolves once the spans are durable. */
  async accept(spans: readonly Span[]): Promise<void> {
    if (spans.length === 0) return;
    const receivedAt = Date.now();
    let length = 0;
    const deliveries = [...byTrace(spans)].map(([trace, own]) => {
      const packed = JSON.stringify(this.secrets.redact(packSpans(own)));
      length += packed.length;
      if (length > MAX_STORED_LENGTH)
        throw new Refusal(
          413,
          `The spans would take over ${MAX_STORED_LENGTH / 1e6} MB to store. Send smaller batches.`,
        );
      return { trace, receivedAt, spans: packed };
    });
    this.batch ??= this.openBatch();
    for (const delivery of deliveries) this.batch.deliveries.push(delivery);
    await this.batch.stored;
  }

  private openBatch(): NonNullable<Intake['batch']> {
    const deliveries: Delivery[] = [];
    const stored = new Promise((resolve) => setImmediate(resolve)).then(() => {
      this.batch = undefined;
      return this.inbox.add(deliveries);
    });
    return { deliveries, stored };
  }
}

/** A trace's spans in the inbox, as delivered, so some may repeat. `deliveries` removes them once they are sealed. */
export async function waitingSpans(inbox: Inbox, trace: string): Promise<{ spans: Span[]; deliveries: number[] }> {
  const rows = await inbox.read(trace, MAX_READ_LENGTH);
  return {
    spans: rows.flatMap(({ spans }) => unpackSpans(JSON.parse(spans) as PackedSpans)),
    deliveries: rows.map(({ id }) => id),
  };
}

export function byTrace(spans: Iterable<Span>): Map<string, Span[]> {
  const traces = new Map<string, Span[]>();
  for (const span of spans) traces.get(span.traceId)?.push(span) ?? traces.set(span.traceId, [span]);
  return traces;
}
