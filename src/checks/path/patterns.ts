import { types } from 'node:util';
import { badInput } from '../../core/errors.ts';
import { isObject, type Json, tryParse } from '../../core/json.ts';
import type { StepKind } from '../../core/run.ts';
import { requireOptions } from '../options.ts';
import { callText, requireName } from './options.ts';
import type { Stop } from './stops.ts';
import { anyOf, type Truth } from './truth.ts';
import { type Expected, matcherOf } from './values.ts';

export interface SpanPattern {
  /** What it returned. */
  result?: Expected;
  /** True takes only those that ended without an error, and false only those that threw. */
  succeeded?: boolean;
}

export interface ToolPattern extends SpanPattern {
  args?: Expected;
}

export interface EventPattern {
  data?: Expected;
}

/** Stands for one step. */
export interface StepPattern {
  readonly label: string;
  readonly kind: StepKind;
  readonly name: string;
  /** @internal `open` is for a step that is forbidden or guarded: what it has beyond the pattern does not excuse it. */
  test(stop: Stop, open?: boolean): Truth;
}

export interface Group {
  readonly label: string;
  readonly ordered: boolean;
  /** @internal */
  readonly parts: readonly (StepPattern | Group)[];
}

/** A name alone stands for a call of that tool. */
export type PathPart = string | StepPattern | Group;

export const SORTS = {
  tool: { whose: "a tool's", options: ['args', 'result', 'succeeded'], example: "'find_user', { args: { id: 7 } }" },
  span: { whose: "a span's", options: ['result', 'succeeded'], example: "'plan', { succeeded: true }" },
  handoff: { whose: "an agent's", options: ['result', 'succeeded'], example: "'billing', { succeeded: true }" },
  event: { whose: "an event's", options: ['data'], example: "'routed', { data: { to: 'billing' } }" },
};

export const tool = (name: string, options: ToolPattern = {}): StepPattern => declared('tool', name, options);
export const span = (name: string, options: SpanPattern = {}): StepPattern => declared('span', name, options);
export const handoff = (to: string, options: SpanPattern = {}): StepPattern => declared('handoff', to, options);
export const event = (name: string, options: EventPattern = {}): StepPattern => declared('event', name, options);

/** Each part starts after all of the part before it has started. */
export const inOrder = (...parts: PathPart[]): Group => groupOf('inOrder', parts);

/** The parts come in any order, and may interleave. */
export const anyOrder = (...parts: PathPart[]): Group => groupOf('anyOrder', parts);

function declared(kind: keyof typeof SORTS, name: string, options: ToolPattern & EventPattern): StepPattern {
  const { whose, options: known, example } = SORTS[kind];
  requireName(`match.${kind}`, name, whose, example);
  requireOptions(`match.${kind}`, options, known, example);
  return stepPattern(kind, name, options);
}

export function stepPattern(kind: StepKind, name: string, options: ToolPattern & EventPattern): StepPattern {
  const { args, data, result, succeeded } = options;
  const wanted = args === undefined ? data : args;
  const input = wanted === undefined ? undefined : matcherOf(wanted);
  const output = result === undefined ? undefined : matcherOf(result);
  const wantsText = typeof result === 'string' || types.isRegExp(result);
  const text = callText(kind, [JSON.stringify(name)], { args, data, result, succeeded });
  return {
    label: text === `tool(${JSON.stringify(name)})` ? JSON.stringify(name) : text,
    kind,
    name,
    test(stop, open = false) {
      if (stop.kind !== kind || stop.name !== name) return false;
      const ended = succeeded === undefined || (stop.succeeded === null ? null : stop.succeeded === succeeded);
      if (ended === false) return false;
      const inputs = open ? [stop.input, ...leadingArguments(stop.input, args)] : [stop.input];
      const given = input ? anyOf(inputs.map((each) => input.test(each, open))) : true;
      if (given === false || (output && stop.succeeded === false)) return false;
      const returned = output ? output.test(wantsText ? stop.output : resultOf(stop), open) : true;
      return returned !== false && (ended && given && returned && !stop.doubt ? true : null);
    },
  };
}

/** Of a call with several arguments, as many as were stated. A predicate is written for the whole list. */
function leadingArguments(input: Json | undefined, stated: Expected): (Json | undefined)[] {
  if (!Array.isArray(input) || input.length < 2 || typeof stated === 'function') return [];
  if (!Array.isArray(stated)) return [input[0]];
  return stated.length > 0 ? [input.slice(0, stated.length)] : [];
}

/** Its output as a value, also where the run holds only the JSON text of it. */
function resultOf({ output, textual }: Stop): Json | undefined {
  const parsed = textual && typeof output === 'string' ? tryParse(output) : undefined;
  return parsed === undefined ? output : parsed;
}

export function partOf(call: string, part: unknown): StepPattern | Group {
  if (typeof part === 'string' && part !== '') return stepPattern('tool', part, {});
  if (isObject(part) && typeof part.label === 'string' && ('kind' in part || 'parts' in part))
    return part as unknown as StepPattern | Group;
  throw badInput(
    `${call}() takes tools' names and match's steps or groups, such as 'login', ` +
      "match.tool('pay', { args: { amount: 5 } }) or match.anyOrder('balance', 'limits').",
  );
}

function groupOf(call: 'inOrder' | 'anyOrder', given: PathPart[]): Group {
  const parts = given.map((part) => partOf(`match.${call}`, part));
  return { label: `${call}(${parts.map(({ label }) => label).join(', ')})`, ordered: call === 'inOrder', parts };
}

export function stepsIn(part: StepPattern | Group): StepPattern[] {
  return 'parts' in part ? part.parts.flatMap(stepsIn) : [part];
}
