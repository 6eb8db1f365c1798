import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { codePayload, experimentPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';
import type { Planned } from '../suite/plan.ts';
import { describeDifferences } from '../suite/resume.ts';
import type { RunnerEvents } from '../suite/runner.ts';
import type { Spend } from '../suite/spend.ts';
import type { Suite } from '../suite/suite.ts';
import { Board, type Notice, type TrialJob } from './board.ts';
import { type Engine, faultOf } from './engine.ts';
import { Progress } from './progress.ts';

const MOST_WAITING = 1000;
const TICK_MS = 100;
const REVIEW_MS = 1000;
/** Counted in reviews, so that workers have time to come back after an outage too. */
const UNHEARD_REVIEWS = 4;
const PATIENCE_MS = 60_000;

export interface Distribution {
  engine: Engine;
  /** Trials at a time, over all workers. */
  concurrency: number | undefined;
  caseFiles: string[];
  /** What to type to start a worker. */
  workerCommand: string;
}

/** Has workers play the trials that an experiment lacks. It knows only what the ledger says, so it can die at any time. */
export class Coordinator {
  readonly progress: Progress;
  /** Why the experiment was left incomplete. */
  stopped: string | undefined;

  private readonly suite: Suite;
  private readonly planned: Planned;
  private readonly store: Store;
  private readonly spend: Spend;
  private readonly distribution: Distribution;
  private readonly warn: (message: string) => void;
  private readonly board: Board;
  private readonly queue: Queue<TrialJob>;
  private readonly said = new Set<string>();
  private pending: Iterator<TrialJob> = [].values();
  private round = 0;
  private passedAt = -Infinity;
  private reviewedAt = -Infinity;
  private unheard = 0;
  private cancelled = false;
  private replaced = false;

  constructor(
    suite: Suite,
    planned: Planned,
    store: Store,
    events: Omit<RunnerEvents, 'blocked'>,
    spend: Spend,
    distribution: Distribution,
  ) {
    this.suite = suite;
    this.planned = planned;
    this.store = store;
    this.spend = spend;
    this.distribution = distribution;
    this.warn = events.warning;
    this.progress = new Progress(suite, planned, store, events, spend);
    this.board = new Board(distribution.engine, suite.name);
    this.queue = this.board.trials(planned.experiment.id);
  }

  async run(): Promise<void> {
    const { progress, store, planned } = this;
    await Promise.all([store.append(codePayload(planned.code)), store.append(experimentPayload(planned.experiment))]);
    try {
      for (let failingSince: number | undefined; ; await sleep(TICK_MS)) {
        await progress.catchUp();
        this.stopped ??= this.spend.objection(this.suite.maxCost);
        if (progress.isComplete || this.stopped) break;
        try {
          if (performance.now() - this.reviewedAt > REVIEW_MS) await this.review();
          if (!this.stopped) await this.topUp();
          failingSince = undefined;
        } catch (error) {
          if (failingSince === undefined) this.warn(`The queue does not answer (${faultOf(error)}). Trying again.`);
          failingSince ??= performance.now();
          if (performance.now() - failingSince > PATIENCE_MS) this.stop(`the queue failed (${faultOf(error)})`);
        }
      }
    } finally {
      if (!this.replaced)
        await this.withdraw().catch((error) => this.warn(`Jobs may be left in the queue (${faultOf(error)}).`));
    }
    await progress.catchUp();
  }

  /** Withdraws the waiting jobs, and waits for the trials under way. */
  stop(reason: string): void {
    this.stopped ??= reason;
  }

  /** Waits no longer. Workers still finish and seal the trials under way. */
  cancel(): void {
    this.cancelled = true;
  }

  private get notice(): Notice {
    const { timeoutMs, retries, maxCost, judge } = this.suite;
    return {
      experiment: this.planned.experiment.id,
      round: this.round,
      seenAt: Date.now(),
      settings: { timeoutMs, retries, maxCost },
      cache: judge?.cache !== false,
      caseFiles: this.distribution.caseFiles,
      spent: this.progress.spent,
    };
  }

  /** Puts back whatever the queue may have lost, and hears what the workers have to say. */
  private async review(): Promise<void> {
    const { board, queue } = this;
    const posted = (await board.find(this.planned.experiment.id))?.round ?? 0;
    if (this.round === 0) {
      await board.removeAbandoned();
      this.round = Math.max(Date.now(), posted + 1);
    }
    this.replaced = posted > this.round;
    if (this.replaced) return this.stop('another process is running the same experiment');
    const { concurrency } = this.distribution;
    await (concurrency ? queue.setGlobalConcurrency(concurrency) : queue.removeGlobalConcurrency());
    await board.post(this.notice);
    // A worker gives its reason before it pauses the queue, so a pause without one is from an earlier round.
    const isPaused = await queue.isPaused();
    await this.hearReplies();
    if (isPaused && !this.stopped) await queue.resume();
    this.unheard = (await this.hasWorkers()) ? 0 : this.unheard + 1;
    if (this.unheard === UNHEARD_REVIEWS)
      this.warn(`No matching worker is listening, so the trials wait. Start one: ${this.distribution.workerCommand}`);
    this.reviewedAt = performance.now();
  }

  private async hearReplies(): Promise<void> {
    for (const reply of await this.board.replies(this.notice)) {
      if ('stopped' in reply) {
        this.stop(reply.stopped);
        continue;
      }
      const why =
        'problem' in reply
          ? reply.problem
          : describeDifferences(reply.differences, this.planned.experiment.plan).join('; ');
      const message = `Worker ${reply.worker} refuses this experiment: ${why}.`;
      if (!this.said.has(message)) this.warn(message);
      this.said.add(message);
    }
  }

  private async hasWorkers(): Promise<boolean> {
    // Some hosted servers do not list their clients.
    return (await this.queue.getWorkersCount().catch(() => this.queue.getActiveCount())) > 0;
  }

  private async topUp(): Promise<void> {
    const { waiting = 0, active = 0 } = await this.queue.getJobCounts('waiting', 'active');
    if (waiting > MOST_WAITING / 2) return;
    const jobs = take(this.pending, MOST_WAITING - waiting);
    // Each further pass finds what the queue has lost, and the cases that waited for their peers.
    if (jobs.length === 0 && waiting === 0 && (active === 0 || performance.now() - this.passedAt > REVIEW_MS)) {
      this.pending = this.progress.missing();
      this.passedAt = performance.now();
      jobs.push(...take(this.pending, MOST_WAITING));
    }
    if (jobs.length === 0) return;
    const removal = { removeOnComplete: true, removeOnFail: true };
    await this.distribution.engine.addAll(
      this.queue,
      jobs.map((data) => ({ name: 'trial', data, opts: { jobId: `${data.position}-${data.trial}`, ...removal } })),
    );
  }

  private async withdraw(): Promise<void> {
    const { board, queue, progress } = this;
    await queue.pause();
    await queue.drain();
    // Once every run is sealed, a job that is still held is about to end, or its worker is dead.
    const deadline = progress.isComplete ? performance.now() + REVIEW_MS : Infinity;
    const isBusy = async (): Promise<boolean> => (await queue.getActiveCount()) > 0;
    while (!this.cancelled && performance.now() < deadline && (await isBusy()) && (await this.hasWorkers()))
      await sleep(TICK_MS);
    if (!progress.isComplete && (await isBusy())) await board.post({ ...this.notice, withdrawn: true });
    else await board.remove(this.planned.experiment.id);
  }
}

function take<T>(items: Iterator<T>, count: number): T[] {
  const taken: T[] = [];
  while (taken.length < count) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}
