// A run that was only observed shows what its tools gave, mostly as text, but not in which form the agent got it.
import { holdsUnrecorded } from '../checks/path/values.ts';
import { snapshot } from '../core/codec.ts';
import { type Json, tryParse } from '../core/json.ts';
import type { Message, Run, Step } from '../core/run.ts';

/** How an observed result is handed to the agent. */
export interface ResultForm {
  /** Through a promise. */
  async: boolean;
  /** As the text that the log holds, even where that is JSON. */
  text: boolean;
}

/** An agent that awaits its tools takes a plain value too, and most tools give values that are then logged as JSON. */
export const LIKELIEST_FORM: ResultForm = { async: false, text: false };

/** Its calls were seen from outside, so only their arguments and results are known. */
export function isObserved({ harness, steps }: Run): boolean {
  return !harness || steps.some(({ query }) => query?.fingerprintOnly);
}

/** The form to try next, where a run shows that the agent expected another. */
export function betterForm(form: ResultForm, { ending, output, steps }: Run): ResultForm | undefined {
  const traces = JSON.stringify([ending.reason, output, steps.map(({ input, error }) => [input, error])]);
  if (/\.(?:then|catch|finally) is not a function/.test(traces)) return form.async ? undefined : { ...form, async: true };
  const wantsText = /\[object Object\]|\.(?:trim|split|replace|startsWith|includes|toLowerCase) is not a function/;
  return !form.text && wantsText.test(traces) ? { ...form, text: true } : undefined;
}

/** The tool calls and retrievals whose results are known, each as one effect at the top level. */
export function observedCalls(steps: readonly Step[], form: ResultForm): Step[] {
  const known = steps.filter(
    ({ kind, output, error, unfinished }) =>
      (kind === 'tool' || kind === 'retrieval') && !unfinished && (output ?? error) !== undefined && !holdsUnrecorded(output),
  );
  return known.map((step, id) => ({
    ...step,
    id,
    parent: null,
    effect: true,
    async: form.async || undefined,
    output: form.text ? step.output : parsed(step.output),
  }));
}

function parsed(output: Json | undefined): Json | undefined {
  // Parsing would round a long id.
  const isStructure = typeof output === 'string' && /^\s*(?:[[{]|null\s*$)/.test(output) && !/[:,[]\s*-?\d{16}/.test(output);
  const value = isStructure ? tryParse(output) : undefined;
  return value === undefined ? output : snapshot(value);
}

/** What the user and the agent said to each other. The agent under test brings its own prompt and tool calls. */
export function spoken(messages: readonly Message[]): Message[] {
  return messages
    .filter(({ role, content }) => role === 'user' || (role === 'assistant' && content.trim() !== ''))
    .map(({ role, content }) => ({ role, content }));
}
