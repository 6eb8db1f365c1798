import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Run } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import type { DueQuery, WaitingTrace } from '../store/inbox.ts';
import type { Payload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';
import { waitingSpans } from './inbox.ts';
import { nextRevision } from './seal-trace.ts';

/** With this many traces overdue, the server takes no more until it has caught up. */
export const MAX_OVERDUE = 50_000;
/** How long a trace may stay open, and how long a trial has to claim its own. */
const PATIENCE_MS = 15 * 60_000;
const BATCH = { traces: 400, length: 4_000_000 };
const SPARE_SWEEPS = 100;
const NEVER = Number.MAX_SAFE_INTEGER;
const ALL = { quietSince: 0, openSince: 0, trialsSince: 0, future: -1 };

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
  async sealQuiet(quietMs: number, signal?: AbortSignal): Promise<Sweep> {
    const now = Date.now();
    const openSince = now - Math.max(PATIENCE_MS, 10 * quietMs);
    const future = now + quietMs + 60_000;
    return this.sweep(await this.due({ quietSince: now - quietMs, openSince, trialsSince: openSince, future }), signal);
  }

  /** For a shutdown: seals the traces whose root span has come. The others are plainly not over, and wait. */
  async sealFinished(signal: AbortSignal): Promise<Sweep> {
    const due = await this.due({ quietSince: NEVER, openSince: 0, trialsSince: 0, future: NEVER });
    return this.sweep(due, signal, ({ ending }) => ending.by === 'unknown');
  }

  /** Seals all that is waiting now, as an erasure reaches only the ledger. A server may be adding more meanwhile. */
  async sealAll(): Promise<void> {
    const now = Date.now();
    // One sweep may leave some: the rest of a long trace, or what another sealer got to first.
    let sweeps = SPARE_SWEEPS + (await this.store.inbox.size()) / MAX_OVERDUE;
    for (let due = await this.due(ALL); due.length > 0 && sweeps > 0; sweeps--) {
      await this.sweep(due);
      // A time that is still to come is from before the clock was moved back.
      due = (await this.due(ALL)).filter(({ firstAt }) => firstAt <= now || firstAt > Date.now());
    }
  }

  /** What `sealAll` would seal, for the preview of an erasure. It changes nothing. */
  async *unsealed(): AsyncIterable<Payload> {
    for (const { trace } of await this.store.inbox.due({ ...ALL, limit: NEVER })) {
      const { spans } = await waitingSpans(this.store.inbox, trace);
      yield* nextRevision(trace, await this.store.trace(trace), spans, this.secrets)?.group ?? [];
    }
  }

  private due(query: Omit<DueQuery, 'limit'>): Promise<WaitingTrace[]> {
    return this.store.inbox.due({ ...query, limit: MAX_OVERDUE });
  }

  private async sweep(
    due: readonly WaitingTrace[],
    signal?: AbortSignal,
    waits: (run: Run) => boolean = () => false,
  ): Promise<Sweep> {
    const { store } = this;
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
        const earlier = await store.trace(trace);
        const revision = nextRevision(trace, earlier, spans, this.secrets);
        const group = revision?.group ?? [];
        const count = (stored: boolean): number[] => {
          sweep.sealed += Number(stored);
          sweep.revised += Number(stored && earlier.revision > 0);
          // If another process got there first, it may not have seen all of these.
          return stored ? deliveries : [];
        };
        let sealing = Promise.resolve(deliveries);
        if (revision) sealing = waits(revision.run) ? Promise.resolve([]) : store.append(...group).then(count);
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
