import { isThenable } from '../capture/boundary.ts';
import { snapshot } from '../core/codec.ts';
import { preview } from '../core/difference.ts';
import { badInput } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { Run } from '../core/run.ts';
import { OUTCOMES, type Outcome } from '../core/score.ts';
import { quote } from '../core/text.ts';
import { blame, type Place } from './blame.ts';
import { type Check, type Finding, finding } from './check.ts';

export type CheckResult =
  boolean | (({ pass: boolean } | { outcome: Outcome }) & { reason?: string; value?: number; blame?: Place });

/** Your own rule. A throw, or a result that is no verdict, is an error and never a pass. */
export function custom(
  name: string,
  judge: (run: Run, context: { signal: AbortSignal }) => CheckResult | Promise<CheckResult>,
): Check {
  if (typeof name !== 'string' || name === '' || typeof judge !== 'function') {
    throw badInput("custom() takes a name and a function, as in custom('short', (run) => run.output.length < 500).");
  }
  return {
    name,
    source: judge.toString(),
    evaluate(run, context) {
      // A copy, so that sorting or popping in a check cannot alter the evidence.
      const result = judge(JSON.parse(JSON.stringify(run)) as Run, { signal: context.signal });
      return isThenable(result)
        ? Promise.resolve(result).then((value) => interpret(value, run))
        : interpret(result, run);
    },
  };
}

function interpret(result: unknown, run: Run): Finding {
  const found = verdictOf(result, run);
  const given = isObject(result) ? result.blame : undefined;
  if (found.outcome !== 'fail' || given === undefined) return found;
  const place = placeIn(run, given);
  if (typeof place !== 'string') return blame(found, () => place);
  return { outcome: 'error', reason: `the check's ${place}. It had failed: ${found.reason}` };
}

/** Gives text where `given` is no place in this run. */
function placeIn({ steps, messages }: Run, given: unknown): Place | string | undefined {
  const shape = `blame is ${preview(snapshot(given), 60)}; give { step }, { message } or both`;
  if (!isObject(given)) return shape;
  const named = Object.entries(given).filter(([, index]) => index !== undefined);
  for (const [key, index] of named) {
    if (key !== 'step' && key !== 'message') return shape;
    // A check between turns sees only some of the steps, so their ids need not be their positions.
    const exists = key === 'step' ? steps.some(({ id }) => id === index) : typeof index === 'number' && messages[index];
    const wanted = key === 'step' ? "the id of one of the run's steps" : "an index into the run's messages";
    if (!exists) return `blame.${key} is ${preview(snapshot(index), 60)}; give ${wanted}`;
  }
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

function verdictOf(result: unknown, run: Run): Finding {
  const { pass, outcome, reason, value } = isObject(result) ? result : ({ pass: result } as Record<string, unknown>);
  const measured = typeof value === 'number' && Number.isFinite(value) ? { value } : {};
  const stated = typeof reason === 'string' ? reason : undefined;
  if (value !== undefined && !('value' in measured))
    return { outcome: 'error', reason: `the check's value is ${String(value)}, not a finite number` };
  if (OUTCOMES.includes(outcome as Outcome))
    return { outcome: outcome as Outcome, reason: stated ?? 'the check said so', ...measured };
  if (typeof pass === 'boolean') {
    return {
      ...finding(
        pass,
        stated ?? (pass ? 'the check returned true' : `the check returned false for ${quote(run.output)}`),
      ),
      ...measured,
    };
  }
  return {
    outcome: 'error',
    reason: `the check returned ${preview(snapshot(result), 60)}; return true, false or { pass, reason }`,
  };
}
