import { totalUsage } from '../../core/usage.ts';
import { atLargest, blame } from '../blame.ts';
import type { Check } from '../check.ts';
import { judgeBudget, missingCalls, modelSteps, requireLimit } from './budget.ts';

/** The agent's model calls cost at most this many US dollars. */
export function maxCost(dollars: number): Check {
  requireLimit(dollars, 'maxCost(0.05)');
  return {
    name: `maxCost(${dollars})`,
    evaluate(run) {
      const { cost, costPartial } = totalUsage(run);
      // Rounded, so that 0.1 and 0.2 keep a budget of 0.3.
      const value = cost === null ? null : Number(cost.toPrecision(12));
      const missing = missingCalls(run) ?? (costPartial && 'a model call has no known usage or price');
      const found = judgeBudget('the cost', { value, missing }, dollars, (figure) => `$${figure}`);
      return blame(found, () => atLargest(modelSteps(run), ({ model }) => (model?.cached ? 0 : model?.cost)));
    },
  };
}
