import { InquestError } from '../../core/errors.ts';
import type { Experiment } from '../../core/experiment.ts';
import type { Run } from '../../core/run.ts';
import { isBlank } from '../erased.ts';
import type { SealedRow } from './ledger-tree.ts';

export interface Choice {
  runs: Pick<Run, 'id' | 'experiment' | 'case' | 'trial'>[];
  /** An experiment, all of whose runs are wanted. */
  experiment?: string | undefined;
  /** Whether code snapshots go too. */
  code: boolean;
}

/** Picks the entries that belong with the chosen runs, as the ledger goes by. A parent precedes its children. */
export class Selection {
  readonly runs = new Set<string | null>();
  readonly erased = { runs: 0, others: 0 };
  /** Whether a chosen code snapshot holds a diff. */
  hasDiff = false;
  private readonly choice: Choice;
  private readonly named: Set<string | null>;
  private readonly experiments: Set<string | null | undefined>;
  private readonly trials: Set<string>;
  private readonly entries = new Set<number>();
  private readonly snapshots = new Map<string | null, { seq: number; isErased: boolean; hasDiff: boolean }>();
  private readonly codeUsed = new Set<string | undefined>();

  constructor(choice: Choice) {
    this.choice = choice;
    this.named = new Set(choice.runs.map(({ id }) => id));
    this.experiments = new Set([choice.experiment, ...choice.runs.map(({ experiment }) => experiment)]);
    this.trials = new Set(choice.runs.filter(({ experiment }) => experiment !== null).map(trialOf));
  }

  consider({ entry: { seq, kind }, payload }: SealedRow): void {
    if (kind === 'code') {
      const hasDiff = !isBlank(payload) && 'diff' in JSON.parse(payload.body);
      this.snapshots.set(payload.id, { seq, isErased: isBlank(payload), hasDiff });
    }
    if (!this.wants(payload)) return;
    if (isBlank(payload)) {
      if (kind === 'experiment' || this.named.has(payload.id))
        throw new InquestError('not-found', `The ${kind} ${payload.id} was erased, so it cannot be exported.`);
      this.erased[kind === 'run' ? 'runs' : 'others']++;
      return;
    }
    this.entries.add(seq);
    if (kind === 'run') this.runs.add(payload.id);
    if (kind === 'run' || kind === 'attempt') this.codeUsed.add((JSON.parse(payload.body) as Run).code?.hash);
    if (kind === 'experiment') this.codeUsed.add((JSON.parse(payload.body) as Experiment).plan?.code.hash);
  }

  /** The sequence numbers to export, once the whole ledger has gone by. */
  finish(): ReadonlySet<number> {
    for (const hash of this.choice.code ? this.codeUsed : []) {
      const snapshot = hash === undefined ? undefined : this.snapshots.get(hash);
      if (snapshot?.isErased) this.erased.others++;
      else if (snapshot) this.entries.add(snapshot.seq);
      this.hasDiff ||= snapshot?.hasDiff === true;
    }
    return this.entries;
  }

  private wants(payload: SealedRow['payload']): boolean {
    const { kind, id, parentId } = payload;
    if (kind === 'experiment' || kind === 'decision') return id !== null && this.experiments.has(id);
    if (kind === 'scores' || kind === 'mark') return this.runs.has(parentId);
    if (kind !== 'run' && kind !== 'attempt') return false;
    if (this.named.has(id) || parentId === this.choice.experiment) return true;
    // A run comes with the abandoned attempts at its own trial, as in `show`.
    return kind === 'attempt' && !isBlank(payload) && this.trials.has(trialOf(JSON.parse(payload.body) as Run));
  }
}

function trialOf(run: Choice['runs'][number]): string {
  return JSON.stringify([run.experiment, run.case, run.trial]);
}
