import { plural } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import type { Check } from '../check.ts';
import { describeCall, requireOptions, requireThat } from './arguments.ts';
import { type Bounds, judgeBounds, requireBounds } from './bounds.ts';

const EXAMPLE = "hasLength({ max: 80, unit: 'words' })";

/** The last reply's length, in code points or in words between white space, is within bounds. */
export function hasLength(options: Bounds & { unit?: 'characters' | 'words' }): Check {
  requireOptions(options, ['min', 'max', 'unit'], EXAMPLE);
  requireBounds(options, EXAMPLE);
  const { min = 0, max, unit = 'characters' } = options;
  requireThat(unit === 'characters' || unit === 'words', "the unit 'characters' or 'words'", EXAMPLE);
  requireThat(max === undefined ? min > 0 : max >= 0 && min >= 0, 'a min above 0, or a max of 0 or more', EXAMPLE);
  return ofReply({
    ...describeCall('hasLength', options),
    evaluate({ output }) {
      const length = unit === 'words' ? (output.match(/\S+/g)?.length ?? 0) : [...output].length;
      return judgeBounds(length, options, `the reply has ${plural(length, unit.slice(0, -1))}`);
    },
  });
}
