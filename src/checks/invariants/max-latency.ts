import type { Step } from '../../core/run.ts';
import { atLargest, blame, type Place } from '../blame.ts';
import type { Check } from '../check.ts';
import { agentSteps } from '../path/stops.ts';
import { judgeBudget, milliseconds, requireLimit } from './budget.ts';

/** The whole run, with all its turns, took at most this many milliseconds. */
export function maxLatencyMs(ms: number): Check {
  requireLimit(ms, 'maxLatencyMs(5000)');
  return {
    name: `maxLatencyMs(${ms})`,
    evaluate(run) {
      const spent = { value: run.durationMs, missing: run.durationMs === null && 'the run has no times' };
      return blame(judgeBudget('the latency', spent, ms, milliseconds), () => atSlowest(agentSteps(run)));
    },
  };
}

/** By the time in which none of its children ran, or the span around everything would always be the slowest. */
function atSlowest(steps: Step[]): Place | undefined {
  const children = new Map<number | null, { busy: number; until: number }>();
  for (const { parent, start, end } of steps) {
    if (start === null || end === null) continue;
    const { busy, until } = children.get(parent) ?? { busy: 0, until: start };
    children.set(parent, { busy: busy + Math.max(0, end - Math.max(start, until)), until: Math.max(until, end) });
  }
  return atLargest(steps, ({ id, start, end }) =>
    start === null || end === null ? null : end - start - (children.get(id)?.busy ?? 0),
  );
}
