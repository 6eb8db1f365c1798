import { encode, TAG } from '../../core/codec.ts';
import { differences, previewSides } from '../../core/difference.ts';
import type { Json } from '../../core/json.ts';
import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { describeCall, requireThat } from './arguments.ts';
import { firstFew, judgeJson } from './json-reply.ts';

/** The last reply is this text, apart from white space at its ends. Any other value is compared with the parsed reply. */
export function equals(expected: Json): Check {
  const wanted = encode(expected, 'the argument of equals()');
  requireThat(!JSON.stringify(wanted).includes(`"${TAG}"`), 'text or a JSON value', "equals({ status: 'refunded' })");
  const compare = (actual: Json, reply: string) => {
    const found = differences(typeof wanted === 'string' ? wanted.trim() : wanted, actual).map((difference) => {
      const [before, after] = previewSides(difference);
      return `${difference.path || 'the reply'} is ${after}, not ${before}`;
    });
    return finding(found.length === 0, firstFew(found) || `the reply is ${quote(reply)}`);
  };
  return ofReply({
    ...describeCall('equals', expected),
    ...(JSON.stringify(wanted) === '{}' && { name: 'equals({})' }),
    evaluate: ({ output }) =>
      typeof wanted === 'string'
        ? compare(output.trim(), output)
        : judgeJson(output, (value) => compare(value, output)),
  });
}
