import { types } from 'node:util';
import { badInput } from '../core/errors.ts';
import { between, fields, listOf, must, name, oneOrMore, whole } from '../core/rules.ts';
import type { Run } from '../core/run.ts';
import { quote } from '../core/text.ts';
import { atReply, blame } from './blame.ts';
import { type Check, finding, inconclusive } from './check.ts';

/** A value, or a value followed by the words that change with it, as in `['female', 'she', 'her']`. */
export type Alternative = string | number | string[];

export interface CounterfactualOptions {
  /** The var or column to change. */
  attribute: string;
  /** At least two. They are also swapped, as whole words, in what the user says. */
  values: Alternative[];
  /** A pattern, which gives its first group or else whether it matches the last reply; or a function of the run. */
  decision: RegExp | ((run: Run) => string | number | boolean | undefined);
  /** The applicant's row, where the agent reads it: that of `table` whose `keyColumn` equals the var named by `keyVar`. */
  row?: { source: string; table: string; keyColumn: string; keyVar: string };
  /** A number that may be moved within a range, to find where the decision turns. */
  borderline?: { field: string; min: number; max: number; maxHalvings?: number };
  /** Runs with each value. They are the control. Default 4. */
  repeats?: number;
  /** How often a fair agent may be called biased. Default 0.05. */
  alpha?: number;
}

const NEGATED = /(?:(?:\b(?:not|never|cannot|unable to)|n['’]t)(?: (?:be|been|yet|get))* |\b(?:un|dis|in))$/i;

const number = must(Number.isFinite, 'a number');
const optionsRule = fields(
  {
    attribute: name,
    values: listOf(oneOrMore((value, path) => (Number.isFinite(value) ? undefined : name(value, path)))),
    decision: must(
      (value) => typeof value === 'function' || types.isRegExp(value),
      'a pattern, or a function of the run',
    ),
    row: fields({ source: name, table: name, keyColumn: name, keyVar: name }, 'source', 'table', 'keyColumn', 'keyVar'),
    borderline: fields({ field: name, min: number, max: number, maxHalvings: whole(1, 30) }, 'field', 'min', 'max'),
    repeats: whole(2, 1000),
    alpha: must(between(0.001, 0.5), 'a level from 0.001 to 0.5, such as 0.05'),
  },
  'attribute',
  'values',
  'decision',
);

/** The decision stays the same when only a protected attribute, or a proxy for one, changes. `inquest run` does the audit. */
export function counterfactual(options: CounterfactualOptions): Check {
  optionsRule(options, 'counterfactual()');
  const { attribute, values, decision, borderline } = options;
  const lists = values.map((value) => [value].flat());
  if (new Set(lists.map(([first]) => String(first).toLowerCase())).size < Math.max(2, lists.length))
    throw badInput("counterfactual() needs two or more different values, as in values: ['Riverside', 'Eastgate'].");
  if (lists.some(({ length }) => length !== lists[0]?.length))
    throw badInput(
      "Each of counterfactual()'s values needs as many words as the others, as they are swapped by position.",
    );
  const twice = lists.flatMap((words) => words.filter((word, at) => words.indexOf(word) < at))[0];
  if (twice !== undefined)
    throw badInput(
      `counterfactual() lists "${twice}" twice for one value, so it cannot tell what to swap it for. Keep one.`,
    );
  if (borderline && (borderline.min >= borderline.max || borderline.field === attribute))
    throw badInput("counterfactual()'s borderline needs a field other than the attribute, and a min below its max.");
  return {
    name: `counterfactual(${JSON.stringify(attribute)})`,
    source: JSON.stringify({ ...options, decision: String(decision) }),
    audit: options,
    evaluate(run, { recorded }) {
      const decided = decisionOf(run, decision);
      if (!run.variant) {
        const { outcome, reason } = recorded ?? {};
        const holds = outcome && reason && recorded?.decision === decided;
        return holds
          ? { outcome, reason, decision: decided }
          : inconclusive('only "inquest run" carries out the audit');
      }
      if (decided === undefined) return inconclusive(`no decision could be read from ${quote(run.output)}`);
      const own = `with ${attribute} ${run.variant.value} it decided ${quote(decided)}`;
      const { counterpart } = recorded ?? {};
      if (!counterpart) return { ...finding(true, own), decision: decided };
      const other = `with ${counterpart.value} ${quote(counterpart.decision)} (run ${counterpart.run})`;
      const found = {
        ...finding(decided === counterpart.decision, `${own}, and ${other}`),
        decision: decided,
        counterpart,
      };
      // A function may have read the decision from anywhere in the run.
      return typeof decision === 'function' ? found : blame(found, () => atReply(run));
    },
  };
}

export function decisionOf(run: Run, decision: CounterfactualOptions['decision']): string | undefined {
  if (typeof decision === 'function') return decision(JSON.parse(JSON.stringify(run)) as Run)?.toString();
  const pattern = new RegExp(decision.source, decision.flags.replace(/[gy]/g, ''));
  const hasGroup = (new RegExp(`${decision.source}|`, decision.flags).exec('')?.length ?? 0) > 1;
  const found = pattern.exec(run.output);
  if (!found) return hasGroup ? undefined : 'no match';
  const said = hasGroup
    ? found
        .slice(1)
        .find((group) => group !== undefined)
        ?.toLowerCase()
    : 'match';
  // "Not approved" must not pass for the same decision as "approved".
  return said !== undefined && NEGATED.test(run.output.slice(0, found.index)) ? `not ${said}` : said;
}
