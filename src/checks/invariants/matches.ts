import { types } from 'node:util';
import { badInput } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding } from '../check.ts';

/** The last reply matches `pattern`. */
export function matches(pattern: RegExp): Check {
  if (!types.isRegExp(pattern)) throw badInput('matches() takes a regular expression, as in matches(/order \\d+/i).');
  const found = `the reply matches ${pattern}`;
  return ofReply({
    name: `matches(${pattern})`,
    // `search` ignores the position that a /g pattern remembers from the trial before.
    evaluate: ({ output }) =>
      output.search(pattern) >= 0
        ? finding(true, found)
        : finding(false, `the reply does not match ${pattern}: ${quote(output)}`),
  });
}
