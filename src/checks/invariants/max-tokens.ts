import type { Step } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { inputTokens, totalUsage } from '../../core/usage.ts';
import { atLargest, blame } from '../blame.ts';
import type { Check } from '../check.ts';
import { describeCall, requireOptions, requireThat } from './arguments.ts';
import { judgeBudget, missingCalls, modelSteps, requireLimit } from './budget.ts';

const EXAMPLE = "maxTokens(2000, { only: 'output' })";

/** The agent's model calls used at most this many tokens, cached and reasoning ones included. */
export function maxTokens(limit: number, options: { only?: 'input' | 'output' } = {}): Check {
  requireLimit(limit, EXAMPLE);
  requireOptions(options, ['only'], EXAMPLE);
  const { only } = options;
  requireThat([undefined, 'input', 'output'].includes(only), "'input' or 'output' for only", EXAMPLE);
  const tokensOf = ({ model }: Step): number =>
    model?.usage && !model.cached
      ? (only === 'output' ? 0 : inputTokens(model.usage)) + (only === 'input' ? 0 : model.usage.output)
      : 0;
  return {
    ...describeCall('maxTokens', limit, options),
    evaluate(run) {
      const { inputTokens: input, outputTokens: output, partial } = totalUsage(run);
      const value =
        input === null || output === null ? null : { input, output, total: input + output }[only ?? 'total'];
      const missing = missingCalls(run) ?? (partial && 'a model call reported no usage');
      const found = judgeBudget(`the ${only ?? 'usage'}`, { value, missing }, limit, (count) => plural(count, 'token'));
      return blame(found, () => atLargest(modelSteps(run), tokensOf));
    },
  };
}
