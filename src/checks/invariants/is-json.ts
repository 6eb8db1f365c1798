import { tryParse } from '../../core/json.ts';
import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding } from '../check.ts';

/** The whole of the last reply is JSON. */
export function isJson(): Check {
  return ofReply({
    name: 'isJson',
    evaluate: ({ output }) =>
      tryParse(output) === undefined
        ? finding(false, `the reply is not JSON: ${quote(output)}`)
        : finding(true, 'the reply is JSON'),
  });
}
