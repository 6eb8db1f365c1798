import type { Run, Step } from '../../core/run.ts';
import { modelCalls } from '../../core/usage.ts';
import { type Finding, finding, inconclusive } from '../check.ts';
import { requireThat } from './arguments.ts';

export interface Spent {
  /** Null where nothing is known. */
  value: number | null;
  /** Why the true figure may be higher. */
  missing?: string | false;
}

export function requireLimit(limit: number, example: string): void {
  requireThat(Number.isFinite(limit) && limit >= 0, 'a finite limit of 0 or more', example);
}

/** A partial figure can prove that a budget was broken, but never that it was kept. */
export function judgeBudget(
  what: string,
  { value, missing }: Spent,
  limit: number,
  show: (figure: number) => string,
): Finding {
  if (value === null) return inconclusive(`${what} is unknown${missing ? `: ${missing}` : ''}`);
  const saw = `${what} was ${missing ? 'at least ' : ''}${show(value)}`;
  if (value > limit) return { ...finding(false, `${saw}, over ${show(limit)}`), value };
  return missing ? inconclusive(`${saw}: ${missing}`) : { ...finding(true, `${saw}, within ${show(limit)}`), value };
}

/** Why the run may have made model calls that it does not hold. */
export function missingCalls({ captured }: Run): string | undefined {
  return captured.models ? captured.gaps?.[0] : 'not all model calls were captured';
}

/** The steps of the calls that count towards a run's usage. */
export function modelSteps({ steps }: Run): Step[] {
  const calls = new Set(modelCalls(steps));
  return steps.filter(({ model }) => model && calls.has(model));
}

export function milliseconds(figure: number): string {
  return `${Number(figure.toFixed(3))} ms`;
}
