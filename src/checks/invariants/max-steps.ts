import { isRemote, type Run, type Step } from '../../core/run.ts';
import { modelCalls } from '../../core/usage.ts';
import { atStep, blame } from '../blame.ts';
import type { Check } from '../check.ts';
import { describeCall, isListOf, requireOptions, requireThat } from './arguments.ts';
import { judgeBudget, missingCalls, modelSteps, requireLimit } from './budget.ts';

const EXAMPLE = "maxSteps(10, { kinds: ['tool'] })";
const KINDS = ['model', 'tool', 'query', 'http', 'retrieval', 'handoff'] as const;

type Kind = (typeof KINDS)[number];

/** The run took at most this many steps, at any depth. By default, model calls and tool calls count. */
export function maxSteps(limit: number, options: { kinds?: readonly Kind[] } = {}): Check {
  requireLimit(limit, EXAMPLE);
  requireOptions(options, ['kinds'], EXAMPLE);
  requireThat(
    isListOf(options.kinds ?? KINDS, (kind) => KINDS.includes(kind as Kind)),
    `kinds among ${KINDS.join(', ')}`,
    EXAMPLE,
  );
  const kinds = [...new Set<Kind>(options.kinds ?? ['model', 'tool'])];
  return {
    ...describeCall('maxSteps', limit, options),
    evaluate(run) {
      const count = (kind: Kind): number =>
        (kind === 'model' ? modelCalls(run.steps) : run.steps.filter((step) => step.kind === kind)).length;
      const value = kinds.reduce((total, kind) => total + count(kind), 0);
      const missing = kinds.map((kind) => missingSteps(run, kind)).find(Boolean) ?? run.captured.gaps?.[0];
      const found = judgeBudget(`the number of ${kinds.join(' and ')} steps`, { value, missing }, limit, String);
      return blame(found, () => atStep(countedSteps(run, kinds)[Math.floor(limit)]));
    },
  };
}

function countedSteps(run: Run, kinds: Kind[]): Step[] {
  const calls = new Set(kinds.includes('model') ? modelSteps(run) : []);
  return run.steps.filter((step) => calls.has(step) || (step.kind !== 'model' && kinds.includes(step.kind as Kind)));
}

function missingSteps(run: Run, kind: Kind): string | undefined {
  const { tools, data, unwrappedTools = [] } = run.captured;
  if (kind === 'model') return missingCalls(run);
  if (kind === 'tool' && unwrappedTools.length > 0) return `${unwrappedTools[0]} is not wrapped in tool()`;
  const captured = kind === 'tool' ? tools : kind === 'query' ? data : run.harness && !isRemote(run);
  return captured ? undefined : `${kind} steps were not captured`;
}
