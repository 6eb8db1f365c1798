import type { Check } from '../../checks/check.ts';
import { type CheckResult, custom } from '../../checks/custom.ts';
import { badInput, messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { clip, quote } from '../../core/text.ts';
import { varsOf } from './placeholders.ts';

type Grader = (output: string, context: object) => unknown;

/** promptfoo's `javascript`: an expression, the body of a function, or a function, of `output` and `context`. */
export function javascript(code: unknown, threshold: number | undefined, config: object = {}): Check {
  const grade = typeof code === 'function' ? (code as Grader) : compile(String(code).trim());
  return custom(`javascript(${typeof code === 'function' ? code.name : clip(String(code), 80)})`, async (run) => {
    const vars = varsOf(run);
    const prompt = run.messages.findLast(({ role }) => role === 'user')?.content;
    const result = await grade(run.output, { vars, prompt, config, test: { vars } });

    if (typeof result === 'number')
      return {
        pass: threshold === undefined ? result > 0 : result >= threshold,
        value: result,
        reason: `it scored ${quote(run.output)} at ${result}`,
      };
    // Anything else that is no verdict is an error of the check.
    return (
      isObject(result) ? { pass: result.pass, reason: result.reason, value: result.score } : result
    ) as CheckResult;
  });
}

/** The code is the suite's own, and is trusted as a TypeScript suite is. */
function compile(code: string): Grader {
  const trimmed = code.replace(/[;\s]+$/, '');
  // One line may declare something before its result, as in `const n = output.length; n < 80`.
  const ends = code.includes('\n') ? [] : [...trimmed.matchAll(/;/g)].map(({ index }) => index + 1).reverse();
  const bodies = [0, ...ends].map((end) => `${trimmed.slice(0, end)} return (${trimmed.slice(end)}\n)`);
  let failure: unknown;
  for (const body of [...bodies, code]) {
    try {
      return new Function('output', 'context', body) as Grader;
    } catch (error) {
      failure = error;
    }
  }
  throw badInput(`The value is not JavaScript: ${messageOf(failure)}.`);
}
