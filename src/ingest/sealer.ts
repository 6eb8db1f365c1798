import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Secrets } from '../core/secrets.ts';
import type { Span } from '../core/span.ts';
import type { DueQuery } from '../store/inbox.ts';
import type { Store } from '../store/store.ts';
import { waitingSpans } from './inbox.ts';
import { nextRevision } from './seal-trace.ts';

/** With this many traces overdue, the server takes no more until it has caught up. */
export const MAX_OVERDUE = 50_000;
/** How long a trace may stay open, and how long a trial has to claim its own. */
const PATIENCE_MS = 15 * 60_000;
const BATCH = { traces: 400, length: 4_000_000 };

export interface Sweep {
  sealed: number;
  /** Those of them that revise an earlier run. */
  revised: number;
}

/** Moves traces from the inbox to the ledger. Several may work on one store: a revision's id can be sealed only once. */
export class Sealer {
  /** How many traces the sweep under way has yet to seal. */
  overdue = 0;
  private readonly store: Store;
  private readonly secrets: Secrets;

  constructor(store: Store, secrets: Secrets) {
    this.store = store;
    this.secrets = secrets;
  }

  /** Seals the traces to which nothing has come for `quietMs`. */
  sealQuiet(quietMs: number, signal?: AbortSignal): Promise<Sweep> {
    const now = Date.now();
    const patience = Math.max(PATIENCE_MS, 10 * quietMs);
    const times = { quietSince: now - quietMs, openSince: now - patience, trialsSince: now - patience };
    return this.sweep({ ...times, future: now + quietMs + 60_000 }, signal);
  }

  /** For a shutdown: seals the traces whose root span has come. The others are plainly not over, and wait. */
  sealFinished(signal: AbortSignal): Promise<Sweep> {
    const never = Number.MAX_SAFE_INTEGER;
    const hasRoot = (spans: Span[]): boolean => spans.some(({ parentId }) => parentId === null);
    return this.sweep({ quietSince: never, openSince: 0, trialsSince: 0, future: never }, signal, hasRoot);
  }

  /** Seals all that is waiting, as an erasure looks only in the ledger. */
  async sealAll(): Promise<void> {
    const all = { quietSince: 0, openSince: 0, trialsSince: 0, future: -1 };
    // A server may be adding more, so this stops at what was there.
    for (let left = await this.store.inbox.size(); left > 0; left -= MAX_OVERDUE) await this.sweep(all);
  }

  private async sweep(
    query: Omit<DueQuery, 'limit'>,
    signal?: AbortSignal,
    isReady: (spans: Span[]) => boolean = () => true,
  ): Promise<Sweep> {
    const { store } = this;
    const due = await store.inbox.due({ ...query, limit: MAX_OVERDUE });
    const sweep = { sealed: 0, revised: 0 };
    let batch: Promise<number[]>[] = [];
    let length = 0;
    const commit = async (): Promise<void> => {
      // A kill between the two leaves spans that the next sweep finds sealed already.
      const done = (await Promise.all(batch)).flat();
      if (done.length > 0) await store.inbox.remove(done);
      batch = [];
      length = 0;
      await nextTurn();
    };
    try {
      for (const [index, { trace }] of due.entries()) {
        if (signal?.aborted) break;
        this.overdue = due.length - index;
        const { spans, deliveries } = await waitingSpans(store.inbox, trace);
        if (!isReady(spans)) continue;
        const earlier = await store.trace(trace);
        const group = nextRevision(trace, earlier, spans, this.secrets);
        const count = (stored: boolean): number[] => {
          sweep.sealed += Number(stored);
          sweep.revised += Number(stored && earlier.revision > 0);
          // If another process got there first, it may not have seen all of these.
          return stored ? deliveries : [];
        };
        const sealing = group.length > 0 ? store.append(...group).then(count) : Promise.resolve(deliveries);
        sealing.catch(() => undefined); // It is awaited with its batch; until then a failure must not count as unhandled.
        length += group.reduce((sum, { body }) => sum + body.length, 0);
        if (batch.push(sealing) >= BATCH.traces || length >= BATCH.length) await commit();
      }
      await commit();
      return sweep;
    } finally {
      this.overdue = 0;
    }
  }
}
