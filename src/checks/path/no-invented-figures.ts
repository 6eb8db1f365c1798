import { badInput } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { traceFigures } from '../figure-sources.ts';
import { requireOptions } from '../options.ts';
import { callText, namedAfter } from './options.ts';
import { listed } from './stops.ts';

/** Each figure in the last reply came from a tool, a retrieval, a row, the user or the system prompt. */
export function noInventedFigures(options: { allow?: readonly number[] } = {}): Check {
  requireOptions('noInventedFigures', options, ['allow'], '{ allow: [24, 7] }');
  const { allow = [] } = options;
  if (!Array.isArray(allow) || !allow.every(Number.isFinite))
    throw badInput('noInventedFigures() takes numbers for allow, as in noInventedFigures({ allow: [24, 7] }).');
  return ofReply({
    ...namedAfter(callText('noInventedFigures', [], options)),
    evaluate(run) {
      const { stated, invented, blind } = traceFigures(run, allow);
      if (stated.length === 0) return finding(true, 'the reply holds no figures');
      if (invented.length === 0)
        return finding(true, `the reply holds ${plural(stated.length, 'figure')}, and none without a source`);
      const seen = `no tool, retrieval, row or user gave ${listed([...new Set(invented.map(({ text }) => `"${text}"`))], 10)}`;
      return blind ? inconclusive(`${seen}, but ${blind}`) : finding(false, seen);
    },
  });
}
