import { atMessage, blame } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { describeCall, requireThat } from '../invariants/arguments.ts';
import { judgeGoal, userTurns } from './goal-reached.ts';
import { turnsOf } from './turns.ts';

/** The persona reached its goal in at most this many user turns. The value is their count. */
export function resolvedWithin(turns: number): Check {
  requireThat(Number.isInteger(turns) && turns >= 1, 'a whole number of turns from 1', 'resolvedWithin(4)');
  return {
    ...describeCall('resolvedWithin', turns),
    evaluate(run) {
      const goal = judgeGoal(run);
      // With no resolution there is no count: a user who gives up early must not improve the mean.
      if (goal.outcome !== 'pass') return goal;
      const value = userTurns(run);
      const surplus = () => turnsOf(run).filter(({ number, supplied }) => number > 0 && !supplied)[turns];
      return blame({ ...finding(value <= turns, goal.reason), value }, () => atMessage(run, surplus()?.at));
    },
  };
}
