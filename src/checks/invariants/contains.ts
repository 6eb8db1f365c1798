import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { isText, requireOptions, requireThat } from './arguments.ts';

const EXAMPLE = "contains('refund', { ignoreCase: true })";

/** The last reply holds `text`, in the same letter case unless `ignoreCase` is set. */
export function contains(text: string, options: { ignoreCase?: boolean } = {}): Check {
  requireThat(isText(text), 'the text to look for', EXAMPLE);
  requireOptions(options, ['ignoreCase'], EXAMPLE);
  const { ignoreCase = false } = options;
  requireThat(typeof ignoreCase === 'boolean', 'true or false for ignoreCase', EXAMPLE);
  // Upper case, because the lower case of a letter can depend on its place in the word.
  const fold = (value: string): string => (ignoreCase ? value.toUpperCase() : value);
  const found = `the reply contains ${quote(text)}`;
  return ofReply({
    name: `contains(${JSON.stringify(text)}${ignoreCase ? ', { ignoreCase: true }' : ''})`,
    evaluate: ({ output }) =>
      fold(output).includes(fold(text))
        ? finding(true, found)
        : finding(false, `the reply lacks ${quote(text)}: ${quote(output)}`),
  });
}
