import { isThenable } from '../capture/boundary.ts';
import type { Run, Step } from '../core/run.ts';
import type { Check, Finding } from './check.ts';

export type Place = NonNullable<Finding['blame']>;

/** Points a failure at its place, if it has one. The search for it is made only on a failure, as most runs pass. */
export function blame(found: Finding, locate: () => Place | undefined): Finding {
  const place = found.outcome === 'fail' ? locate() : undefined;
  return place ? { ...found, blame: place } : found;
}

export function failure(reason: string, place: Place | undefined): Finding {
  return { outcome: 'fail', reason, ...(place && { blame: place }) };
}

export function atStep(step: Pick<Step, 'id'> | undefined): Place | undefined {
  return step && { step: step.id };
}

/** A log may hold a reply and no message for it. */
export function atMessage({ messages }: Run, index: number | undefined): Place | undefined {
  return index !== undefined && messages[index] ? { message: index } : undefined;
}

/** The message that is the run's `output`. */
export function atReply(run: Run): Place | undefined {
  // Reading lost text would make the check inconclusive.
  if (run.captured.lost?.length) return undefined;
  const index = run.messages.findLastIndex(({ role, content }) => role === 'assistant' && content === run.output);
  return index >= (run.harness?.given ?? 0) ? { message: index } : undefined;
}

/** The step with the largest figure, where any is above zero. */
export function atLargest(
  steps: readonly Step[],
  figure: (step: Step) => number | null | undefined,
): Place | undefined {
  let largest: Step | undefined;
  let most = 0;
  for (const step of steps) {
    const size = figure(step) ?? 0;
    if (size > most) [largest, most] = [step, size];
  }
  return atStep(largest);
}

/** A check of the last reply, which is then the place of its failure and of its negation's. */
export function ofReply(check: Check): Check {
  return {
    ...check,
    passesAt: atReply,
    evaluate(run, context) {
      const found = check.evaluate(run, context);
      if (isThenable(found)) return Promise.resolve(found).then((late) => blame(late, () => atReply(run)));
      return found.outcome === 'fail' ? blame(found, () => atReply(run)) : found;
    },
  };
}
