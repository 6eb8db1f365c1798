import { preview } from '../../core/difference.ts';
import { badInput } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { atStep, failure } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { requireOptions } from '../options.ts';
import { likelySlip } from './near-name.ts';
import { callText, namedAfter } from './options.ts';
import { partOf, type StepPattern, stepPattern } from './patterns.ts';
import { blindSpot, describe, doubtAbout, listed, type Stop, stopsOf } from './stops.ts';
import { allOf, anyOf, type Truth } from './truth.ts';
import type { Expected } from './values.ts';

const EXAMPLE = "'check_policy', 'release_funds', { result: (verdict) => verdict.allowed }";

/** A successful `guard` ended before each `action` began. A run without the action passes. */
export function succeededBefore(
  guard: string | StepPattern,
  action: string | StepPattern,
  options: { result?: Expected } = {},
): Check {
  const [first, second] = [stepOf(guard), stepOf(action)];
  requireOptions('succeededBefore', options, ['result'], EXAMPLE);
  const approval = stepPattern(first.kind, first.name, { ...options, succeeded: true });
  return {
    ...namedAfter(callText('succeededBefore', [first.label, second.label], options)),
    evaluate(run) {
      const stops = stopsOf(run);
      const blind = blindSpot(run, [first.kind, second.kind]);
      if (blind) return inconclusive(blind);
      const guards = stops
        .filter((stop) => first.test(stop) !== false)
        .map((stop) => ({ stop, approves: allOf([first.test(stop), approval.test(stop)]) }));
      const actions = stops.filter((stop) => second.test(stop, true) !== false);
      const approving = guards.filter(({ approves }) => approves);
      const positions: Positions = new Map(stops.map((stop, position) => [stop, position]));
      let doubt: string | undefined;
      for (const stop of actions) {
        if (approving.some((each) => endedBefore(each.stop, stop, positions, run))) continue;
        const order = guards.map((each) => endedBefore(each.stop, stop, positions, run));
        const covers = guards.map(({ approves }, index) => allOf([approves, order[index] ?? null]));
        const covered = anyOf(covers);
        if (covered === false && second.test(stop, true)) {
          const faults = guards.map((each, index) => faultOf(each.stop, order[index] === false, stop, positions));
          const seen = listed([...new Set(faults)]) || 'never ran';
          return failure(`${describe(stop)} began, and ${first.name} ${seen}`, atStep(stop));
        }
        if (!covered) doubt ??= doubtAbout(guards[covers.indexOf(null)]?.stop ?? stop);
      }
      if (doubt) return inconclusive(doubt);
      const slip = likelySlip(
        second.name,
        stops.filter(({ kind }) => kind === second.kind),
        [first.name],
      );
      if (slip) return inconclusive(slip);
      if (actions.length === 0) return finding(true, `${second.name} never ran`);
      return finding(
        true,
        `${second.name} ran ${plural(actions.length, 'time')}, only after ${first.name} had succeeded`,
      );
    },
  };
}

function stepOf(given: unknown): StepPattern {
  const part = given ? partOf('succeededBefore', given) : undefined;
  if (part && !('parts' in part)) return part;
  throw badInput(`succeededBefore() takes two single steps, as in succeededBefore(${EXAMPLE}).`);
}

type Positions = ReadonlyMap<Stop, number>;

function beganBefore(guard: Stop, action: Stop, positions: Positions): boolean {
  return (positions.get(guard) ?? 0) < (positions.get(action) ?? 0);
}

function endedBefore(guard: Stop, action: Stop, positions: Positions, run: Run): Truth {
  if (!beganBefore(guard, action, positions)) return false;
  if (guard.end !== null && action.start !== null) {
    // A log's clock can be too coarse to tell, and then its messages decide.
    if (guard.end !== action.start || run.origin !== 'import') return guard.end <= action.start;
  } else if (run.origin !== 'import' && guard.start !== null) {
    return guard.unwrapped ? null : false;
  }
  // The calls of one message overlap, and so do those whose results are both still to come.
  const answered = run.messages.findIndex(
    ({ role, content }, index) => index >= guard.after && role === 'tool' && content === guard.output,
  );
  return guard.succeeded !== null && Math.max(guard.after, answered) < action.after;
}

function faultOf(guard: Stop, late: boolean, action: Stop, positions: Positions): string {
  if (late) return beganBefore(guard, action, positions) ? 'had not ended' : 'began only later';
  return guard.succeeded === false
    ? `had failed with ${preview(guard.error ?? guard.output, 80)}`
    : `had returned ${preview(guard.output, 80)}`;
}
