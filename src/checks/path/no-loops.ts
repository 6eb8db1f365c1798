import { badInput } from '../../core/errors.ts';
import { canonical } from '../../core/json.ts';
import type { Run } from '../../core/run.ts';
import { atStep, failure } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { requireOptions } from '../options.ts';
import { callText } from './options.ts';
import { blindSpot, describe, doubtAbout, listed, type Stop, stopsOf } from './stops.ts';
import { holdsUnrecorded } from './values.ts';

/** No step or cycle of steps came more than `atMost` times in a row, with the same arguments and results. */
export function noLoops(options: { atMost?: number } = {}): Check {
  requireOptions('noLoops', options, ['atMost'], '{ atMost: 3 }');
  const { atMost = 2 } = options;
  if (!Number.isInteger(atMost) || atMost < 1)
    throw badInput('noLoops() takes a whole number from 1 for atMost, as in noLoops({ atMost: 3 }).');
  return {
    name: callText('noLoops', [], options),
    evaluate(run) {
      // A span that returns nothing cannot show whether it made progress.
      const stops = stopsOf(run).filter(
        ({ kind, output }) => kind !== 'event' && (kind !== 'span' || output !== undefined),
      );
      const keys = stops.map((stop) => keyOf(stop, run));
      const isUnsure = ({ doubt, input, output }: Stop) => !!doubt || holdsUnrecorded(input) || holdsUnrecorded(output);
      const sure = longestLoop(stops.map((stop, index) => (isUnsure(stop) ? String(index) : (keys[index] as string))));
      if (sure.times > atMost) {
        const cycle = stops.slice(sure.end - sure.length, sure.end).map(describe);
        const surplus = stops[sure.start + atMost * sure.length];
        return failure(`${listed(cycle)} came ${sure.times} times in a row with the same results`, atStep(surplus));
      }
      const unsure = stops.find(isUnsure);
      const blind = blindSpot(run, ['tool']) ?? (unsure && longestLoop(keys).times > atMost && doubtAbout(unsure));
      if (blind) return inconclusive(blind);
      return finding(
        true,
        sure.times > 1 ? `steps came at most ${sure.times} times in a row` : 'no steps repeated in a row',
      );
    },
  };
}

/** A user who asks again starts afresh, so the turn is part of what makes two steps the same. */
function keyOf({ kind, name, input = null, output = null, error = null, after }: Stop, { messages }: Run): string {
  const turn = messages.findLastIndex(({ role }, index) => index < after && role === 'user');
  return canonical([turn, kind, name, input, output, error]);
}

function longestLoop(keys: string[]): { times: number; length: number; start: number; end: number } {
  const numbers = new Map(keys.map((key, index) => [key, index]));
  const path = keys.map((key) => numbers.get(key));
  let longest = { times: 1, length: 0, start: 0, end: 0 };
  for (let length = 1; length * (longest.times + 1) <= path.length; length++) {
    // Each step from `from` up to `known` repeats the one a cycle before it.
    for (let from = length, known = length; from + length * longest.times <= path.length; ) {
      const end = from + length * longest.times;
      // From the far end, so that one step that differs rules out the whole stretch.
      let index = end - 1;
      while (index >= known && path[index] === path[index - length]) index--;
      if (index >= known) from = index + 1;
      else longest = { times: longest.times + 1, length, start: from - length, end };
      known = end;
    }
  }
  return longest;
}
