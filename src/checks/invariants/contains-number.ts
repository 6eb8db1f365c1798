import { exactDecimal } from '../../core/columns.ts';
import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { describeCall, requireThat } from './arguments.ts';
import { readable } from './json-reply.ts';
import { numbersIn } from './numbers.ts';

/** The last reply holds this number as a whole token: 10 is in "$10.00", and not in "100". Text keeps every digit. */
export function containsNumber(number: number | bigint | string): Check {
  const wanted = typeof number === 'object' ? undefined : exactDecimal(String(number));
  requireThat(wanted && /\d/.test(wanted), 'a finite number', 'containsNumber(10.5)');
  return ofReply({
    ...describeCall('containsNumber', number),
    evaluate: ({ output }) =>
      numbersIn(readable(output)).includes(wanted)
        ? finding(true, `the reply contains the number ${wanted}`)
        : finding(false, `the reply lacks the number ${wanted}: ${quote(output)}`),
  });
}
