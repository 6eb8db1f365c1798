import { badInput } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { quote } from '../../core/text.ts';
import { type Check, inconclusive } from '../check.ts';
import { type CheckResult, custom } from '../custom.ts';

/** Your own rule between this run and the same trial of another case. It gives what a `custom` check gives. */
export function relation(
  name: string,
  caseId: string,
  holds: (run: Run, other: Run, context: { signal: AbortSignal }) => CheckResult | Promise<CheckResult>,
): Check {
  if ([name, caseId].some((text) => typeof text !== 'string' || text === '') || typeof holds !== 'function') {
    throw badInput(
      "relation() takes a name, the id of another case and a function, as in relation('costs more', 'one-seat', " +
        '(run, other) => Number(run.output) > Number(other.output)).',
    );
  }
  return {
    name,
    source: `${caseId} ${holds}`,
    peer: caseId,
    evaluate(run, context) {
      const { peer } = context;
      if (!peer) return inconclusive(`there is no run of the case "${caseId}" to compare with`);
      const explained = custom(name, async (copy, given) => {
        const result = await holds(copy, structuredClone(peer), given);
        const replies = `${quote(run.output)} and, in the case "${caseId}", ${quote(peer.output)}`;
        return typeof result === 'boolean'
          ? { pass: result, reason: `the check returned ${result} for ${replies}` }
          : result;
      });
      return explained.evaluate(run, context);
    },
  };
}
