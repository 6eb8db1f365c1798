import type { ModelCall } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import { plural } from '../core/text.ts';
import { isBilled } from '../core/usage.ts';
import { untilAborted } from './judge-call.ts';

export interface Limits {
  maxCost?: number;
  maxCalls?: number;
}

export interface BudgetUse {
  calls: number;
  cost: number;
  unknownCost?: string;
}

/** Thrown where the budget's refusal cannot be returned. It makes a check inconclusive. */
export class OverBudget extends Error {}

/** Admits calls to judges and remote embedders. However many run at once, it admits none that it would refuse if they ran one by one. */
export class Budget {
  used: BudgetUse = { calls: 0, cost: 0 };
  /** Where processes share the budget, this learns what the others have spent. */
  catchUp: (() => Promise<void>) | undefined;

  private readonly limits: Limits;
  private readonly running = new Set<{ atMost: number; settled: Promise<unknown> }>();

  constructor(limits: Limits) {
    this.limits = limits;
  }

  /** Runs `send`, or says why not. `worstCost` gives the most that the call can cost, or null without a price. */
  async spend<T extends { call: ModelCall }>(
    worstCost: () => number | null,
    signal: AbortSignal,
    send: () => Promise<T>,
  ): Promise<T | { refusal: string }> {
    if (this.catchUp) await this.catchUp();
    while (!this.objection() && this.mayBeSpent())
      await untilAborted(Promise.race([...this.running].map(({ settled }) => settled)), signal);
    signal.throwIfAborted();
    const refusal = this.objection();
    if (refusal) return { refusal };

    this.used.calls++;
    const worst = this.limits.maxCost === undefined ? 0 : worstCost();
    const result = send()
      .then((sent) => {
        this.charge(sent.call, worst);
        return sent;
      })
      .finally(() => this.running.delete(hold));
    const hold = { atMost: worst ?? Number.POSITIVE_INFINITY, settled: result.catch(() => undefined) };
    this.running.add(hold);
    return result;
  }

  /** Counts the calls behind another process's scores. */
  addSealed(scores: readonly Score[]): void {
    for (const { kind, model: call } of scores.flatMap(({ steps = [] }) => steps)) {
      if (!call || call.cached || kind !== 'judge') continue;
      this.used.calls++;
      this.charge(call, null);
    }
  }

  /** Whether the calls in flight could use up what is left. */
  private mayBeSpent(): boolean {
    const { maxCost } = this.limits;
    return (
      maxCost !== undefined && [...this.running].reduce((sum, { atMost }) => sum + atMost, this.used.cost) >= maxCost
    );
  }

  private charge(call: ModelCall, worst: number | null): void {
    if (!isBilled(call)) return;
    // A call that broke off may have been billed in full.
    if (call.cost !== null || call.answered === null) this.used.cost += call.cost ?? worst ?? 0;
    else this.used.unknownCost ??= `${call.answered} ${call.usage ? 'has no price' : 'reported no usage'}`;
  }

  private objection(): string | undefined {
    const { maxCost, maxCalls } = this.limits;
    if (maxCalls !== undefined && this.used.calls >= maxCalls)
      return `the judge's budget of ${plural(maxCalls, 'call')} is used up`;
    if (maxCost === undefined) return undefined;
    if (this.used.unknownCost)
      return `the judge's budget cannot be kept, as ${this.used.unknownCost}; add it to the suite's prices, or use maxCalls`;
    return this.used.cost >= maxCost ? `the judge's budget of $${maxCost} is used up` : undefined;
  }
}
