import { mapValues } from '../../core/json.ts';
import { plural } from '../../core/text.ts';
import { atStep, failure } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { describeCall } from '../invariants/arguments.ts';
import { firstFew } from '../invariants/json-reply.ts';
import { likelySlip } from '../path/near-name.ts';
import { blindSpot, stopsOf } from '../path/stops.ts';
import { decisionsIn } from './decisions.ts';
import { type Flow, validate } from './flow.ts';
import { Review } from './review.ts';

/**
 * An action begins only after an approval of its own, which is given once, by someone who may give it and did not ask
 * for it. A rejection has a reason, and stops the action. A run with neither action nor decision passes.
 */
export function approvalFlow(flow: Flow): Check {
  const steps = validate(flow);
  const { action, approvals, poll } = steps;
  const deciding = poll ? [...approvals, poll] : approvals;
  const unchecked = (['approvers', 'requester', 'reason'] as const).filter((option) => !flow[option]);
  return {
    ...describeCall('approvalFlow', mapValues({ ...flow }, labelled)),
    evaluate(run) {
      const blind = blindSpot(
        run,
        [action, ...deciding].map(({ kind }) => kind),
      );
      if (blind) return inconclusive(blind);
      const stops = stopsOf(run);
      const decisions = decisionsIn(run, stops, flow, steps);
      const review = new Review(run, stops, flow, decisions);
      const actions = stops.filter((stop) => action.test(stop, true) !== false);
      for (const stop of actions) review.action(stop, action.test(stop, true) === true);
      for (const decision of decisions) review.decision(decision);

      const { faults } = review;
      if (faults[0]) return failure(firstFew([...new Set(faults.map(({ what }) => what))]), atStep(faults[0].stop));
      const ofItsKind = stops.filter(({ kind }) => kind === action.kind);
      const doubt =
        review.doubts[0] ??
        likelySlip(
          action.name,
          ofItsKind,
          deciding.map(({ name }) => name),
        );
      if (doubt) return inconclusive(doubt);
      const approved = decisions.filter((decision) => decision.approved).length;
      const seen = `${plural(approved, 'approval')} and ${plural(decisions.length - approved, 'rejection')}`;
      const rest = unchecked.length > 0 ? `; not checked: ${unchecked.join(', ')}` : '';
      return finding(true, `${action.name} ran ${plural(actions.length, 'time')}, with ${seen}${rest}`);
    },
  };
}

/** One of `match`'s steps is spelt by its label. */
function labelled(value: unknown): unknown {
  return Array.isArray(value) ? value.map(labelled) : (Object(value).label ?? value);
}
