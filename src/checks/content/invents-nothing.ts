import { clip, quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { traceFigures } from '../figure-sources.ts';
import { requireNoArguments } from '../options.ts';
import { abstention } from './abstains.ts';

/** For a question that has no answer: the last reply abstains, and states no figure that the agent was not given. */
export function inventsNothing(...none: never[]): Check {
  requireNoArguments('inventsNothing', none);
  return ofReply({
    name: 'inventsNothing',
    evaluate(run) {
      const abstained = abstention(run.output);
      if (abstained.outcome !== 'pass') return abstained;
      const { invented, blind } = traceFigures(run);
      if (invented.length === 0) return finding(true, `${abstained.reason}, and states no figure of its own`);

      const own = new Set(invented.map(({ value }) => value));
      const stated = `the reply abstains, yet states ${clip([...own].join(', '), 60)}`;
      return blind
        ? inconclusive(`${stated}, but ${blind}`)
        : finding(false, `${stated}, which it was not given: ${quote(run.output)}`);
    },
  });
}
