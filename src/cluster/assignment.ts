import type { Job, Queue } from 'bullmq';
import { plural } from '../core/text.ts';
import type { Store } from '../store/store.ts';
import type { LoadedSuite } from '../suite/load.ts';
import type { Planned } from '../suite/plan.ts';
import { type Play, Runner, type RunnerEvents } from '../suite/runner.ts';
import { Spend } from '../suite/spend.ts';
import type { TrialCase } from '../suite/trial.ts';
import type { Notice, TrialJob } from './board.ts';
import { Follower } from './follower.ts';

/** After this many lost workers a trial is played with no other beside it, so that the blame falls where it belongs. */
const ALONE_AFTER = 2;
const BEGUN_ALONE = 1;

/** One worker's part in one round of an experiment. It plays jobs through the ordinary runner. */
export class Assignment {
  readonly notice: Notice;
  readonly runner: Runner;

  private readonly planned: Planned;
  private readonly store: Store;
  /** Its runs that the ledger has yet to show it. The runner has counted their cost already. */
  private readonly own = new Set<string>();
  private readonly playing = new Set<Promise<unknown>>();
  private playingAlone: Promise<unknown> = Promise.resolve();
  private erased: { by: string; trials: Promise<Set<string>> } | undefined;

  constructor(
    loaded: LoadedSuite,
    planned: Planned,
    notice: Notice,
    store: Store,
    queue: () => Queue<TrialJob>,
    events: RunnerEvents,
  ) {
    const { position, by, unpricedModel, judges } = notice.spent;
    const judge = { ...loaded.suite.judge, cache: notice.cache };
    const suite = { ...loaded.suite, ...notice.settings, judge };
    const spend = Object.assign(new Spend(), { by, unpricedModel });
    // Reading every worker's runs is not free, so it is done only where there is a limit to keep.
    const isLimited = (suite.maxCost ?? judge.maxCost ?? judge.maxCalls) !== undefined;
    const follower = new Follower(store, notice.experiment, position, {
      run: (result) => {
        if (this.own.delete(result.run.id)) return;
        spend.addRun(result);
        this.runner.budget.addSealed(result.scores);
      },
      attempt: (run) => void (this.own.delete(run.id) || spend.addAttempt(run)),
    });
    const catchUp = async (): Promise<void> => void (isLimited && (await follower.catchUp()));
    // While the queue is away, a trial in hand goes on without it.
    const pausedMs = (): Promise<number> =>
      queue()
        .getRateLimitTtl()
        .catch(() => 0);
    this.notice = notice;
    this.planned = planned;
    this.store = store;
    this.runner = new Runner({ ...loaded, suite }, planned, store, events, spend, {
      pausedMs,
      catchUp,
      pause: async (waitMs) => {
        if (waitMs <= Math.max(0, await pausedMs())) return;
        await queue()
          .rateLimit(Math.ceil(waitMs))
          .catch(() => undefined);
      },
      sealing: ({ id }) => void (isLimited && this.own.add(id)),
    });
    Object.assign(this.runner.budget, { used: judges, catchUp });
  }

  /** Whether the job is done with. If not, the runner has stopped, and the job is for another. */
  async work(job: Job<TrialJob>, play: Play): Promise<boolean> {
    const { position, trial } = job.data;
    const lost = job.stalledCounter;
    const testCase = { ...this.planned.cases[position], ...(lost > 0 && { redelivered: lost }) } as TrialCase;
    const isAlone = lost >= ALONE_AFTER;
    return this.inTurn(isAlone, async () => {
      if (await this.isTaken(testCase.id, trial)) return true;
      if (job.progress === BEGUN_ALONE) {
        const reason = `its worker was lost ${plural(lost, 'time')}, the last with no other trial under way; it may already have written`;
        await this.runner.giveUp(testCase, trial, reason);
        return true;
      }
      if (isAlone) await job.updateProgress(BEGUN_ALONE);
      const isDone = (await play(testCase, trial)) !== undefined;
      if (isAlone && !isDone) await job.updateProgress(0);
      return isDone;
    });
  }

  private async inTurn<T>(isAlone: boolean, work: () => Promise<T>): Promise<T> {
    const result = Promise.allSettled(isAlone ? this.playing : [this.playingAlone]).then(work);
    if (isAlone) this.playingAlone = result;
    this.playing.add(result);
    return result.finally(() => this.playing.delete(result));
  }

  /** An erased run leaves its trial free in the index, so erasures are looked at too, and last. */
  private async isTaken(caseId: string, trial: number): Promise<boolean> {
    const { store } = this;
    const { experiment } = this.notice;
    if (await store.trial(experiment, caseId, trial)) return true;
    const [erasure] = await store.feed.newest('erasure', 1);
    if (!erasure) return false;
    if (this.erased?.by !== erasure.id) {
      const trials = store
        .erasedRuns(experiment)
        .then((runs) => new Set(runs.map(({ run }) => `${run.trial} ${run.case}`)));
      this.erased = { by: erasure.id, trials };
    }
    return (await this.erased.trials).has(`${trial} ${caseId}`);
  }
}
