import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, WaitingError, type Worker } from 'bullmq';
import type { Play } from '../suite/runner.ts';
import type { Assignment } from './assignment.ts';
import type { Board, TrialJob } from './board.ts';
import type { Engine } from './engine.ts';

/** A job whose worker has been silent for this long goes to another, within two checks more. Tests shorten it. */
const STALL_MS = Number(process.env.INQUEST_STALL_MS) || 15_000;
const CLOSING_MS = 3000;

export interface Workplace {
  name: string;
  engine: Engine;
  board: Board;
  concurrency: number;
  /** The queue failed, and may come back. */
  trouble(error: unknown): void;
}

/** A stretch of time in which a worker takes the jobs of one experiment. */
export class Shift {
  /** What went wrong outside the code under test, such as a store that stayed away. */
  failure: unknown;
  isOver = false;

  private readonly place: Workplace;
  private readonly assignment: Assignment;
  private readonly worker: Worker<TrialJob>;
  private readonly held = new Set<Promise<unknown>>();
  private lastJobAt = performance.now();
  private closed: Promise<void> | undefined;
  private hasSaidWhy = false;

  constructor(place: Workplace, assignment: Assignment, play: Play) {
    const queue = place.board.trials(assignment.notice.experiment);
    this.place = place;
    this.assignment = assignment;
    const take = (job: Job<TrialJob>): Promise<void> => {
      const taken = this.take(job, play);
      this.held.add(taken);
      return taken.finally(() => {
        this.held.delete(taken);
        this.lastJobAt = performance.now();
      });
    };
    this.worker = place.engine.worker<TrialJob>(queue.name, take, {
      concurrency: place.concurrency,
      lockDuration: STALL_MS,
      lockRenewTime: STALL_MS / 5,
      stalledInterval: Math.ceil(STALL_MS / 5),
      // BullMQ would drop such a job, where it has to be sealed as an error.
      maxStalledCount: 1_000_000,
      runRetryDelay: 500,
      drainDelay: 1,
      autorun: false,
    });
    this.worker.on('error', (error) => this.isOver || place.trouble(error));
    // PostgreSQL's backend puts it behind all that is waiting.
    this.worker.on('stalled', (id) => {
      queue
        .getJob(id)
        .then((job) => job?.changePriority({ lifo: true }))
        .catch(place.trouble);
    });
  }

  get idleMs(): number {
    return this.held.size > 0 ? 0 : performance.now() - this.lastJobAt;
  }

  /** A BullMQ worker that fails to connect at first never does, so that ends the shift. */
  start(): void {
    this.worker
      .waitUntilReady()
      .then(() => this.worker.run())
      .catch((error: unknown) => this.isOver || this.place.trouble(error))
      .finally(() => this.leave());
  }

  /** Takes no more jobs. */
  leave(): void {
    this.isOver = true;
    this.closed ??= this.worker.close().catch(() => undefined);
  }

  /** Waits for the trials under way, but not for a queue that is away. */
  async end(): Promise<void> {
    this.leave();
    while (this.held.size > 0) await Promise.allSettled(this.held);
    await Promise.race([this.closed, sleep(CLOSING_MS, undefined, { ref: false })]);
  }

  private async take(job: Job<TrialJob>, play: Play): Promise<void> {
    const { board, trouble } = this.place;
    const { notice } = this.assignment;
    const posted = await board.find(notice.experiment).catch(() => notice);
    if (posted?.round !== notice.round) this.leave();
    try {
      if (!this.isOver && (await this.assignment.work(job, play))) return;
    } catch (error) {
      this.failure ??= error;
      this.leave();
    }
    if (!this.isOver) await this.stopEveryone().catch(trouble);
    await job.moveToWait(job.token).catch(trouble);
    throw new WaitingError();
  }

  /** A spent quota or a reached cap holds for every worker, whether or not the coordinator lives. */
  private async stopEveryone(): Promise<void> {
    const { board, name } = this.place;
    const { notice, runner } = this.assignment;
    // What follows in brackets is a provider's own text, which may quote a request.
    const stopped = String(runner.stopped).replace(/(?<=quota is spent) \(.*/s, '');
    if (!this.hasSaidWhy) await board.reply(notice, { worker: name, stopped });
    this.hasSaidWhy = true;
    await board.trials(notice.experiment).pause();
  }
}
