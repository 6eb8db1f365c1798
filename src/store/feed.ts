import type { Alert } from '../core/alert.ts';
import type { Audit } from '../core/audit.ts';
import type { Experiment } from '../core/experiment.ts';
import type { Run } from '../core/run.ts';
import type { Backend, FeedRow } from './backend.ts';
import { isBlank } from './erased.ts';
import { commitmentOf } from './ledger.ts';
import { type Decision, type Erasure, type Mark, readRunBody, type ScoreSheet } from './payloads.ts';

interface Contents {
  run: Run;
  attempt: Run;
  scores: ScoreSheet;
  experiment: Experiment;
  decision: Decision;
  mark: Mark;
  audit: Audit;
  alert: Alert;
  erasure: Erasure;
}

const PROBE = 200;

export type FeedKind = keyof Contents;

/** A ledger entry. It has no content where its payload is blank, or is not the one that was sealed. */
export type Change<K extends FeedKind = FeedKind> = {
  [Kind in K]: { kind: Kind; seq: number; time: string; id: string | null; parentId: string | null } & (
    | { content: Contents[Kind]; fault?: undefined }
    | { content?: undefined; fault: 'blank' | 'tampered' }
  );
}[K];

/** The ledger as a stream of changes, for whatever keeps up with what any process seals. */
export class Feed {
  private readonly backend: Backend;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** The newest entry's number; 0 in an empty store. */
  head(): Promise<number> {
    return this.backend.head();
  }

  /** The entries of these kinds among the `count` that follow `position`. The ledger has no gaps, so none is missed. */
  async after<K extends FeedKind>(
    position: number,
    kinds: readonly K[],
    count = 200,
  ): Promise<{ changes: Change<K>[]; position: number; more: boolean }> {
    const head = await this.backend.head();
    const last = Math.max(position, Math.min(head, position + count));
    const rows = last > position ? await this.backend.between(position, last, kinds) : [];
    return { changes: rows.map(changeOf) as Change<K>[], position: last, more: last < head };
  }

  /** A position after which come all the runs sealed since `time`, and few others. The ledger's times never fall. */
  async positionBefore(time: number): Promise<number> {
    let [low, high] = [0, await this.backend.head()];
    while (high - low > PROBE) {
      const middle = Math.floor((low + high) / 2);
      const [run] = await this.backend.between(middle, middle + PROBE, ['run']);
      // A stretch without runs tells nothing, and to read too much is harmless.
      if (run && Date.parse(run.time) < time) low = middle;
      else high = middle;
    }
    return low;
  }

  /** Its id. Whatever was read while it was another may since have been erased. */
  async newestErasure(): Promise<string | null> {
    return (await this.backend.newestIds('erasure', 1))[0] ?? null;
  }

  /** The newest `limit` of a kind that has ids, newest first, without erased ones. */
  async newest<K extends Exclude<FeedKind, 'scores'>>(kind: K, limit: number): Promise<Contents[K][]> {
    const found: Contents[K][] = [];
    for (const id of await this.backend.newestIds(kind, limit)) {
      const stored = await this.backend.get(kind, id);
      const { content } = stored ? changeOf({ ...stored, kind, id, time: '', parentId: null }) : {};
      if (content) found.push(content as Contents[K]);
    }
    return found;
  }
}

function changeOf({ salt, body, commitment, ...entry }: FeedRow): Change {
  if (isBlank({ salt, body })) return { ...entry, fault: 'blank' } as Change;
  if (commitmentOf(salt, body) !== commitment) return { ...entry, fault: 'tampered' } as Change;
  return {
    ...entry,
    content: entry.kind === 'run' || entry.kind === 'attempt' ? readRunBody(body) : JSON.parse(body),
  } as Change;
}
