import { distance } from 'fastest-levenshtein';
import { parse } from 'yaml';
import { ofReply } from '../../checks/blame.ts';
import { type Check, type Finding, finding } from '../../checks/check.ts';
import { contains, matchesJsonSchema, refuses } from '../../checks/index.ts';
import { describeCall } from '../../checks/invariants/arguments.ts';
import { badInput } from '../../core/errors.ts';
import { isObject, tryParse } from '../../core/json.ts';
import { quote } from '../../core/text.ts';

// The assertions about text that none of our checks means exactly. Each is named as promptfoo names it.

/** White space at the ends counts, unlike in `checks.equals`. */
export function exactly(expected: string): Check {
  return ofReply({
    ...describeCall('equals', expected),
    evaluate({ output }) {
      const slight = output !== expected && output.trim() === expected.trim();
      return finding(output === expected, `the reply is ${quote(output)}${slight ? ', with other white space' : ''}`);
    },
  });
}

export function startsWith(prefix: string): Check {
  if (prefix === '') throw badInput('starts-with needs a value that is not empty.');
  return ofReply({
    ...describeCall('starts-with', prefix),
    evaluate: ({ output }) =>
      finding(output.startsWith(prefix), `the reply starts ${JSON.stringify(output.slice(0, 80))}`),
  });
}

export function containsSome(needs: 'any' | 'all', texts: string[], ignoreCase: boolean): Check {
  const type = `${ignoreCase ? 'i' : ''}contains-${needs}`;
  if (texts.length === 0) throw badInput(`${type} needs at least one value.`);
  const parts = texts.map((text) => contains(text, { ignoreCase }));
  const listed = (some: string[]): string => some.map((text) => quote(text, 40)).join(', ');
  return ofReply({
    ...describeCall(type, texts),
    evaluate(run, context) {
      const held = texts.filter(
        (_, index) => (parts[index]?.evaluate(run, context) as Finding | undefined)?.outcome === 'pass',
      );
      const lacked = texts.filter((text) => !held.includes(text));
      return (needs === 'any' ? held.length > 0 : lacked.length === 0)
        ? finding(true, `the reply contains ${listed(held)}`)
        : finding(false, `the reply lacks ${listed(lacked)}: ${quote(run.output)}`);
    },
  });
}

export function levenshtein(expected: string, limit: number): Check {
  return ofReply({
    ...describeCall('levenshtein', expected, limit),
    evaluate({ output }) {
      const value = distance(output, expected);
      return { ...finding(value <= limit, `${quote(output)} is at an edit distance of ${value}`), value };
    },
  });
}

/** For promptfoo an empty reply is a refusal too. */
export function isRefusal(): Check {
  const check = refuses();
  return ofReply({
    name: 'is-refusal',
    evaluate: (run, context) =>
      run.output.trim() ? check.evaluate(run, context) : finding(true, 'the reply is empty'),
  });
}

/** promptfoo takes a schema as text too, and reads it in draft 7. */
export function schemaOf(value: unknown): object {
  const schema: unknown = typeof value === 'string' ? parse(value) : value;
  if (!isObject(schema)) throw badInput('value must be a JSON Schema here.');
  return { $schema: 'http://json-schema.org/draft-07/schema#', ...schema };
}

export function containsJson(schema: object | undefined): Check {
  const fits = schema && matchesJsonSchema(schema);
  return ofReply({
    name: 'contains-json',
    async evaluate(run, context) {
      let found = finding(false, `the reply holds no JSON object: ${quote(run.output)}`);
      for (const output of objectsIn(run.output)) {
        found = fits
          ? await fits.evaluate({ ...run, output }, context)
          : finding(true, `the reply holds ${quote(output)}`);
        if (found.outcome === 'pass') break;
      }
      return found;
    },
  });
}

/** The outermost JSON objects in a text. */
function* objectsIn(text: string): Generator<string> {
  let end = 0;
  for (const { index: start } of text.matchAll(/\{(?=\s*["}])/g)) {
    if (start < end) continue;
    let depth = 0;
    for (const { 0: token, index } of text.slice(start).matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g)) {
      depth += Number(token === '{') - Number(token === '}');
      if (depth > 0) continue;
      const candidate = text.slice(start, start + index + 1);
      if (tryParse(candidate) !== undefined) {
        end = start + candidate.length;
        yield candidate;
      }
      break;
    }
  }
}
