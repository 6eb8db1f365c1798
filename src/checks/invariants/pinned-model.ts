import { clip } from '../../core/text.ts';
import { modelCalls } from '../../core/usage.ts';
import { atStep, failure } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { describeCall, isListOf, isText, requireThat } from './arguments.ts';
import { missingCalls } from './budget.ts';

/** Every model call was answered by one of these exact versions, whatever name it asked for. */
export function pinnedModel(...versions: string[]): Check {
  requireThat(isListOf(versions, isText), 'one or more model versions', "pinnedModel('gpt-4o-2024-08-06')");
  return {
    ...describeCall('pinnedModel', ...versions),
    evaluate(run) {
      const calls = modelCalls(run.steps).filter(({ answered, failure }) => answered || !failure);
      const names = [...new Set(calls.flatMap(({ answered }) => answered || []))];
      const saw = `the run was answered by ${clip(names.join(' and '), 200)}`;
      const stray = calls.find(({ answered }) => answered && !versions.includes(answered));
      if (stray) return failure(saw, atStep(run.steps.find(({ model }) => model === stray)));
      if (calls.length === 0) return inconclusive('the run holds no answered model call');
      if (calls.some(({ answered }) => !answered))
        return inconclusive('a model call does not say which model answered');
      const missing = missingCalls(run);
      return missing ? inconclusive(`${saw}, but may lack calls: ${missing}`) : finding(true, saw);
    },
  };
}
