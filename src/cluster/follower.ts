import { InquestError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import type { Change } from '../store/feed.ts';
import type { ScoredRun, Store } from '../store/store.ts';

const KINDS = ['run', 'scores', 'erasure', 'attempt'] as const;

export interface Sealed {
  run(result: ScoredRun): void;
  attempt(run: Run): void;
  erasure?(): Promise<void>;
}

/** Reads what any process seals in one experiment, in the ledger's order. */
export class Follower {
  private readonly store: Store;
  private readonly experiment: string;
  private readonly on: Sealed;
  /** A run's scores are the entry after it, which may be on the next page. */
  private readonly unscored = new Map<string, Run>();
  private position: number;
  private reading: Promise<unknown> = Promise.resolve();
  private next: Promise<number> | undefined;

  constructor(store: Store, experiment: string, position: number, on: Sealed) {
    this.store = store;
    this.experiment = experiment;
    this.position = position;
    this.on = on;
  }

  /** Reads all that was sealed before the call, and gives the last entry's number. Callers share a reading. */
  catchUp(): Promise<number> {
    this.next ??= this.reading.then(() => {
      this.next = undefined;
      return this.read();
    });
    this.reading = this.next.catch(() => undefined);
    return this.next;
  }

  private async read(): Promise<number> {
    for (;;) {
      const { changes, position, more } = await this.store.feed.after(this.position, KINDS);
      for (const change of changes) await this.take(change);
      this.position = position;
      if (!more) return position;
    }
  }

  private async take(change: Change<(typeof KINDS)[number]>): Promise<void> {
    if (change.kind === 'erasure') return this.on.erasure?.();
    const scored = this.unscored.get(change.parentId ?? '');
    // A blank entry is followed by its erasure.
    if ((change.parentId !== this.experiment && !scored) || change.fault === 'blank') return;
    if (change.fault) throw new InquestError('tampered', `Entry ${change.seq} was altered. Run "inquest verify".`);
    if (change.kind === 'run') this.unscored.set(change.content.id, change.content);
    else if (change.kind === 'attempt') this.on.attempt(change.content);
    else if (scored && this.unscored.delete(scored.id)) this.on.run({ run: scored, scores: change.content.scores });
  }
}
