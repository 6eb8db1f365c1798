import type { Queue } from 'bullmq';
import { sha256 } from '../core/hash.ts';
import type { BudgetUse } from '../models/judge-budget.ts';
import type { Differences } from '../suite/resume.ts';
import type { Spend } from '../suite/spend.ts';
import type { Suite } from '../suite/suite.ts';
import type { Engine } from './engine.ts';

const ABANDONED_MS = 7 * 24 * 3600 * 1000;

/** `position` is the case's in the sealed plan. Erasure does not reach the queue, so a job holds nothing more. */
export interface TrialJob {
  experiment: string;
  position: number;
  trial: number;
}

/** A coordinator's call for workers. */
export interface Notice {
  experiment: string;
  /** Grows with each `--resume`, which may bring other flags. */
  round: number;
  seenAt: number;
  withdrawn?: true;
  settings: Pick<Suite, 'timeoutMs' | 'retries' | 'maxCost'>;
  cache: boolean;
  /** From the suite's folder. */
  caseFiles: string[];
  /** What had been spent up to that entry of the ledger, so that a worker reads on from there. */
  spent: Pick<Spend, 'by' | 'unpricedModel'> & { position: number; judges: BudgetUse };
}

/** A worker's word to the coordinator. */
export type Reply = { worker: string } & ({ differences: Differences } | { problem: string } | { stopped: string });

/**
 * One suite's open experiments, as jobs that nobody takes. Each experiment has a queue of its own, which a worker joins
 * only once it matches the plan, so a refusal touches no job.
 */
export class Board {
  /** The experiment whose queue must stay open, though its notice may be gone. */
  inUse: string | undefined;

  private readonly engine: Engine;
  private readonly notices: Queue<Notice>;
  private readonly queues = new Map<string, Queue<TrialJob>>();

  constructor(engine: Engine, suite: string) {
    this.engine = engine;
    this.notices = engine.queue(`suite-${sha256(suite).slice(0, 16)}`);
  }

  trials(experiment: string): Queue<TrialJob> {
    const queue = this.queues.get(experiment) ?? this.engine.queue<TrialJob>(`trials-${experiment}`);
    this.queues.set(experiment, queue);
    return queue;
  }

  async find(experiment: string): Promise<Notice | undefined> {
    return (await this.notices.getJob(idOf(experiment)))?.data;
  }

  /** Oldest first. */
  async open(): Promise<Notice[]> {
    const notices = (await this.all()).filter(({ withdrawn }) => !withdrawn);
    for (const [experiment, queue] of this.queues) {
      if (notices.some((notice) => notice.experiment === experiment) || this.inUse === experiment) continue;
      this.queues.delete(experiment);
      await queue.close();
    }
    return notices.sort((a, b) => a.round - b.round);
  }

  async post(notice: Notice): Promise<void> {
    const jobId = idOf(notice.experiment);
    const posted = await this.notices.getJob(jobId);
    await (posted ? posted.updateData(notice) : this.notices.add('notice', notice, { jobId }));
  }

  async reply({ experiment, round }: Notice, reply: Reply): Promise<void> {
    await this.notices.addJobLog(idOf(experiment), JSON.stringify({ round, ...reply }), 100);
  }

  async replies({ experiment, round }: Notice): Promise<Reply[]> {
    const { logs } = await this.notices.getJobLogs(idOf(experiment));
    return logs.map((line) => JSON.parse(line) as Reply & { round: number }).filter((reply) => reply.round === round);
  }

  async remove(experiment: string): Promise<void> {
    await this.trials(experiment).obliterate({ force: true });
    await this.notices.remove(idOf(experiment));
  }

  /** A worker that is still listening writes a few keys to a queue that was removed. */
  async sweep(experiment: string): Promise<void> {
    const queue = this.trials(experiment);
    if (!(await this.find(experiment)) && (await queue.getJobCountByTypes('waiting', 'active')) === 0)
      await queue.obliterate();
  }

  /** Clears up after coordinators that never came back. Their experiments can still be resumed. */
  async removeAbandoned(): Promise<void> {
    for (const { experiment, seenAt } of await this.all())
      if (seenAt < Date.now() - ABANDONED_MS) await this.remove(experiment);
  }

  private async all(): Promise<Notice[]> {
    return (await this.notices.getWaiting()).flatMap((job) => job?.data ?? []);
  }
}

/** BullMQ refuses an id that is all digits. */
function idOf(experiment: string): string {
  return `experiment-${experiment}`;
}
