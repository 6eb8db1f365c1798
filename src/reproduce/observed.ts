// A run that was only observed shows what its tools gave, mostly as text, but not in which form the agent got it.
import { holdsUnrecorded } from '../checks/path/values.ts';
import { snapshot } from '../core/codec.ts';
import { isJsonObject, type Json, tryParse } from '../core/json.ts';
import { replayable } from '../core/replayable.ts';
import type { Message, Run, Step, ToolSelection } from '../core/run.ts';

/** How observed results are handed to the agent. */
export interface ResultForm {
  /** The tools that answer through a promise. */
  promised: readonly string[];
  /** As the text that the log holds, even where that is JSON. */
  asText: boolean;
}

/** An agent that awaits its tools takes a plain value too, and most tools give values that are then logged as JSON. */
export const LIKELIEST_FORM: ResultForm = { promised: [], asText: false };

const WANTS_PROMISE = /\.(?:then|catch|finally) is not a function|can't be used in 'await'/;
const WANTS_TEXT =
  /\[object Object\]|\.(?:trim|split|replace|startsWith|includes|toLowerCase) is not a function|JSON object must be str/;
const RESULT_IDS = ['tool_call_id', 'tool_use_id', 'call_id'];

/** It came from outside a suite, and Inquest did not see inside its tools. */
export function isObserved(run: Run): boolean {
  return run.origin !== 'suite' && ['observed', 'model-calls'].includes(replayable(run));
}

/** The calls whose results alone are known, each as one effect at the top level. */
export function observedCalls(run: Run, form: ResultForm, withOwnSteps = isObserved(run)): Step[] {
  const own = run.steps.filter(({ kind }) => kind === 'tool' || kind === 'retrieval');
  const isKnown = ({ output, error, unfinished }: Step): boolean =>
    !unfinished && (output !== undefined || error !== undefined) && !holdsUnrecorded(output);
  const shown = withOwnSteps ? own.filter(isKnown) : own;
  const told =
    run.origin === 'suite' ? [] : toldCalls(run).filter(({ name }) => !shown.some((step) => step.name === name));
  return [...(withOwnSteps ? shown : []), ...told].map((step, id) => ({
    ...step,
    id,
    parent: null,
    effect: true,
    async: form.promised.includes(step.name) || undefined,
    input: parsed(step.input),
    output: form.asText ? step.output : parsed(step.output),
  }));
}

/** The form to try next, where an agent that was given `calls` shows that it expected another. */
export function betterForm(form: ResultForm, { ending, output, steps }: Run, calls: Step[]): ResultForm | undefined {
  const served = steps.filter((step) => step.kind !== 'model' && calls.some(({ name }) => name === step.name));
  const last = served.findLast(({ name }) => !form.promised.includes(name));
  const signs = JSON.stringify([ending.reason, output, steps.map(({ input, error }) => [input, error])]);
  if (last && WANTS_PROMISE.test(signs)) return { ...form, promised: [...form.promised, last.name] };
  return served.length > 0 && !form.asText && WANTS_TEXT.test(signs) ? { ...form, asText: true } : undefined;
}

/** What the user and the agent said to each other. The agent under test brings its own prompt and tool calls. */
export function spoken(messages: readonly Message[]): Message[] {
  return messages
    .filter(({ role, content }) => role === 'user' || (role === 'assistant' && content.trim() !== ''))
    .map(({ role, content }) => ({ role, content }));
}

/** Calls that only the model's side shows: it chose the tool, and a later request told it the result. */
function toldCalls({ steps }: Run): Step[] {
  return steps.flatMap(({ model, after }, at) =>
    (model?.choices[0]?.toolCalls ?? []).flatMap((call): Step[] => {
      const requests = steps.slice(at + 1).filter(({ kind }) => kind === 'model');
      const output = requests.reduce<Json | undefined>((found, { input }) => found ?? resultIn(input, call), undefined);
      const place = { id: 0, parent: null, after, start: null, end: null };
      return output === undefined ? [] : [{ ...place, kind: 'tool', name: call.name, input: call.arguments, output }];
    }),
  );
}

/** The last one, as some providers use an id again in each turn. */
function resultIn(value: Json | undefined, call: ToolSelection): Json | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isJsonObject(value)) {
    const answers = RESULT_IDS.some((key) => value[key] === call.id) || (value.id === call.id && 'response' in value);
    const result = answers ? (value.content ?? value.output ?? value.response) : undefined;
    if (result !== undefined)
      return Array.isArray(result) && result.length === 1 ? (Object(result[0]).text ?? result) : result;
  }
  return Object.values(value).reduce<Json | undefined>((found, item) => resultIn(item, call) ?? found, undefined);
}

/** The structure that a log holds as text. */
export function parsed(value: Json | undefined): Json | undefined {
  // Parsing would round a long id.
  const isStructure =
    typeof value === 'string' && /^\s*(?:[[{]|null\s*$)/.test(value) && !/[:,[]\s*-?\d{16}/.test(value);
  const found = isStructure ? tryParse(value) : undefined;
  return found === undefined ? value : snapshot(found);
}
