import type { RecordedResponse } from '../../capture/http/response.ts';
import type { RemoteTurn, Run, Step } from '../../core/run.ts';
import { atLargest, blame } from '../blame.ts';
import type { Check } from '../check.ts';
import { judgeBudget, milliseconds, missingCalls, modelSteps, requireLimit, type Spent } from './budget.ts';

/** No model call, or no turn of a remote agent, took longer than this many milliseconds to begin its answer. */
export function maxTimeToFirstTokenMs(ms: number): Check {
  requireLimit(ms, 'maxTimeToFirstTokenMs(800)');
  return {
    name: `maxTimeToFirstTokenMs(${ms})`,
    evaluate(run) {
      const turns = run.steps.filter(({ kind }) => kind === 'remote');
      const spent = turns.length > 0 ? longestOfTurns(turns) : longestOfCalls(run);
      return blame(judgeBudget('the longest wait for a first token', spent, ms, milliseconds), () =>
        turns.length > 0 ? atLargest(turns, waitOfTurn) : atLargest(answeredCalls(run), waitOf),
      );
    },
  };
}

function longestOfTurns(turns: Step[]): Spent {
  return longest(turns.map(waitOfTurn), 'a turn brought no text');
}

function waitOfTurn({ output }: Step): number | null {
  return (Object(output) as Partial<RemoteTurn>).arrivals?.[0]?.[0] ?? null;
}

function answeredCalls(run: Run): Step[] {
  return modelSteps(run).filter(({ model }) => !model?.cached && model?.failure?.code !== 'rejected');
}

function longestOfCalls(run: Run): Spent {
  const waits = answeredCalls(run).map(waitOf);
  const { value, missing } = longest(waits, 'a model call has no time for it');
  return { value, missing: missingCalls(run) ?? (waits.length === 0 ? 'no model answered' : missing) };
}

function longest(waits: (number | null)[], whyUnknown: string): Spent {
  const known = waits.filter((wait) => wait !== null);
  return { value: known.length > 0 ? Math.max(...known) : null, missing: known.length < waits.length && whyUnknown };
}

/** A whole reply brings its first token with its last. The response's times, unlike the step's, survive a replay. */
function waitOf({ model, output }: Step): number | null {
  if (typeof model?.firstTokenMs === 'number') return model.firstTokenMs;
  const { chunks } = Object(output) as Partial<RecordedResponse>;
  return model?.streamed || model?.failure ? null : (chunks?.at(-1)?.[1] ?? null);
}
