import type { Run } from '../core/run.ts';
import { Budget } from '../models/judge-budget.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { peersOf } from '../suite/cases.ts';
import type { Planned } from '../suite/plan.ts';
import type { RunnerEvents } from '../suite/runner.ts';
import type { Spend } from '../suite/spend.ts';
import type { Suite } from '../suite/suite.ts';
import type { Notice, TrialJob } from './board.ts';
import { Follower } from './follower.ts';

type Events = Pick<RunnerEvents, 'found' | 'saved'>;

/** What the ledger holds of an experiment, in a byte for each trial. */
export class Progress {
  /** How many runs were played again after a worker was lost. */
  redelivered = 0;

  private readonly planned: Planned;
  private readonly store: Store;
  private readonly events: Events;
  private readonly spend: Spend;
  /** As in a local run, the judges' budget begins anew with each command. */
  private readonly judges = new Budget({});
  private readonly positions: Map<string | null, number>;
  /** By position: whether the case is compared with another, and so waits until that one's runs are stored. */
  private readonly waits: boolean[];
  private readonly stored: Uint8Array;
  private readonly attempts = new Set<string>();
  private readonly left = { independent: 0, waiting: 0 };
  private follower: Follower | undefined;
  private position = 0;

  constructor(suite: Suite, planned: Planned, store: Store, events: Events, spend: Spend) {
    const { cases, experiment } = planned;
    this.planned = planned;
    this.store = store;
    this.events = events;
    this.spend = spend;
    this.positions = new Map(cases.map(({ id }, position) => [id, position]));
    this.waits = cases.map((testCase) => peersOf(suite, testCase).length > 0);
    this.stored = new Uint8Array(experiment.planned);
    for (const waits of this.waits) this.left[waits ? 'waiting' : 'independent'] += experiment.plan.trials;
  }

  get isComplete(): boolean {
    return this.left.independent + this.left.waiting === 0;
  }

  get spent(): Notice['spent'] {
    const { by, unpricedModel } = this.spend;
    return { position: this.position, by, unpricedModel, judges: this.judges.used };
  }

  /** The first call reads what is there already. Workers may be sealing meanwhile, so a run can be met twice. */
  async catchUp(): Promise<void> {
    const { store } = this;
    const { id } = this.planned.experiment;
    if (!this.follower) {
      this.follower = new Follower(store, id, await store.feed.head(), {
        run: (result) => this.addRun(result, 'saved'),
        attempt: (run) => this.addAttempt(run),
        erasure: () => this.addErased(),
      });
      for await (const run of store.runs(id))
        if (run.outcome !== 'erased') this.addRun((await store.run(run.id)) as ScoredRun, 'found');
      for (const attempt of await store.attempts(id)) this.addAttempt(attempt);
      await this.addErased();
    }
    this.position = await this.follower.catchUp();
  }

  /** The trials that can be played now, each looked up only when it is asked for. */
  *missing(): Generator<TrialJob> {
    const { id: experiment, plan } = this.planned.experiment;
    const wanted = this.left.independent === 0;
    for (const [position, waits] of this.waits.entries()) {
      for (let trial = 0; waits === wanted && trial < plan.trials; trial++)
        if (!this.stored[position * plan.trials + trial]) yield { experiment, position, trial };
    }
  }

  private addRun(result: ScoredRun, event: keyof Events): void {
    const { run, scores } = result;
    const position = this.positions.get(run.case);
    if (position === undefined) return;
    const place = position * this.planned.experiment.plan.trials + (run.trial ?? 0);
    if (this.stored[place]) return;
    this.stored[place] = 1;
    this.left[this.waits[position] ? 'waiting' : 'independent']--;
    if (run.redelivered) this.redelivered++;
    this.spend.addRun(result);
    if (event === 'saved') this.judges.addSealed(scores);
    this.events[event](result);
  }

  private addAttempt(run: Run): void {
    if (!this.attempts.has(run.id)) this.spend.addAttempt(run);
    this.attempts.add(run.id);
  }

  private async addErased(): Promise<void> {
    for (const result of await this.store.erasedRuns(this.planned.experiment.id)) this.addRun(result, 'found');
  }
}
