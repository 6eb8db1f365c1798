import { createContext, Script } from 'node:vm';
import type { Check } from '../checks/check.ts';
import { codeOf } from '../core/errors.ts';
import type { Score } from '../core/score.ts';

/** How long a check may compute without a pause, during which the server answers nobody. */
const LONGEST_BLOCK_MS = 5000;
const MOST_STALLS = 3;
const REST_MS = 600_000;
const STALLED = /^the check (timed out after|threw: it blocked the server for) \d+ ms$/;

/** Keeps a check that hangs from holding up every run, and one that loops from holding up the server. */
export class CheckGuard {
  private readonly limitMs: number;
  /** By check: how often in a row it has stalled, and when last. */
  private readonly stalls = new Map<string, { count: number; at: number }>();

  constructor(timeoutMs: number) {
    this.limitMs = Math.min(timeoutMs, LONGEST_BLOCK_MS);
  }

  around(check: Check): Check {
    const { count = 0, at = 0 } = this.stalls.get(check.name) ?? {};
    if (count < MOST_STALLS || performance.now() - at >= REST_MS)
      return { ...check, evaluate: (...given) => withoutBlocking(this.limitMs, () => check.evaluate(...given)) };
    const reason = `the check ran out of time ${count} times in a row, so it rests for ten minutes`;
    return { ...check, evaluate: () => ({ outcome: 'error', reason }) };
  }

  note(scores: readonly Score[]): void {
    for (const { check, outcome, reason } of scores) {
      if (outcome === 'pass' || outcome === 'fail') this.stalls.delete(check);
      else if (STALLED.test(reason))
        this.stalls.set(check, { count: (this.stalls.get(check)?.count ?? 0) + 1, at: performance.now() });
    }
  }
}

const call = new Script('work()');
let scope: { work?: (() => unknown) | undefined } | undefined;

/** A timer cannot end a loop, or a regular expression that a visitor's text has sent astray. This can. */
function withoutBlocking<T>(timeout: number, work: () => T): T {
  scope ??= createContext({});
  scope.work = work;
  try {
    return call.runInContext(scope, { timeout }) as T;
  } catch (error) {
    throw codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
      ? new Error(`it blocked the server for ${timeout} ms`)
      : error;
  } finally {
    scope.work = undefined;
  }
}
