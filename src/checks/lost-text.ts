import type { Run } from '../core/run.ts';
import { type Check, type CheckContext, type Finding, inconclusive } from './check.ts';

const WHAT = { output: 'the reply', messages: 'the whole conversation' };

/**
 * A check that reads text which the run's trace did not hold is stopped there, and is inconclusive. Judging an empty
 * reply in its place would fail a good agent, or pass a bad one. It works by watching, so it covers custom checks too.
 */
export async function evaluateAroundLostText(check: Check, run: Run, context: CheckContext): Promise<Finding> {
  let unknown: Finding | undefined;
  const watched = { ...run };
  for (const field of run.captured.lost ?? []) {
    const get = (): never => {
      unknown ??= inconclusive(`the trace does not hold ${WHAT[field]}; have its sender record content in full`);
      throw new Error(unknown.reason);
    };
    Object.defineProperty(watched, field, { get });
  }
  try {
    const found = await check.evaluate(watched, context);
    return unknown ?? found;
  } catch (error) {
    if (unknown) return unknown;
    throw error;
  }
}
