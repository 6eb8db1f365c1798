import { tagOf } from '../../core/codec.ts';
import { preview } from '../../core/difference.ts';
import { isJsonObject, type Json } from '../../core/json.ts';
import type { Run, Step } from '../../core/run.ts';
import { atStep, type Place } from '../blame.ts';
import type { Rule } from '../options.ts';
import { Undecided } from './judged.ts';
import { fromRun, isText, type JudgeOptions, RUN_TEXT, type RunText } from './options.ts';

export interface ContextOptions extends JudgeOptions {
  /** Gives the documents, for a run that has no `retrieval()` steps. */
  contexts?: (run: Run) => unknown;
}

export interface ReferenceOptions extends ContextOptions {
  /** The right answer. Default: the case's `vars.reference`. */
  reference?: RunText;
}

export const CONTEXT_RULES: Record<string, Rule> = {
  contexts: [(value) => typeof value === 'function', 'a function such as (run) => run.vars.documents'],
};
export const REFERENCE_RULES = { ...CONTEXT_RULES, reference: RUN_TEXT };

export const defaultReference = (run: Run): unknown => run.vars.reference;

const TEXT_FIELDS = ['text', 'content', 'pageContent'];
const LIST_FIELDS = ['documents', 'results', 'matches'];

/** The last thing that the user said before the last reply. */
export function questionOf({ messages }: Run): string | undefined {
  const reply = messages.findLastIndex(({ role }) => role === 'assistant');
  return messages.findLast(
    ({ role, content }, index) => role === 'user' && isText(content) && (reply < 0 || index < reply),
  )?.content;
}

/** The retrieved texts in rank order, each once: of the whole conversation, or of the last turn that searched. */
export function contextsOf(run: Run, { contexts }: ContextOptions, scope: 'conversation' | 'turn'): string[] {
  const outputs = contexts ? [fromRun(contexts, run) as Json] : searches(run, scope).map(({ output }) => output);
  return [...new Set(outputs.flatMap(textsIn).filter(isText))];
}

/** The search that gave the documents, where one gave them all. */
export function atSearch(run: Run, { contexts }: ContextOptions, scope: 'conversation' | 'turn'): Place | undefined {
  const found = contexts ? [] : searches(run, scope);
  return found.length === 1 ? atStep(found[0]) : undefined;
}

function searches(run: Run, scope: 'conversation' | 'turn'): Step[] {
  const { steps, messages, origin, captured } = run;
  const isInner = ({ parent }: Step): boolean => {
    const above = parent === null ? undefined : steps[parent];
    return above !== undefined && (above.kind === 'retrieval' || isInner(above));
  };
  // What a search inside another found, such as the candidates of a reranker, never reached the agent.
  const all = steps.filter((step) => step.kind === 'retrieval' && !isInner(step));
  const last = all.at(-1);
  if (!last) {
    const remedy = 'wrap the search in retrieval(), or give the contexts option';
    throw new Undecided('inconclusive', `the run has no retrieval step; ${remedy}`);
  }
  // A watched run has gaps of other kinds, but keeps whatever its retrievals returned.
  if (origin === 'import' && captured.gaps?.length)
    throw new Undecided('inconclusive', `retrieved documents may be missing: ${captured.gaps[0]}`);
  const asked = messages.slice(0, last.after).findLastIndex(({ role }) => role === 'user');
  const wanted = scope === 'turn' ? all.filter(({ after }) => after > asked) : all;
  return wanted.filter(({ error, unfinished }) => error === undefined && !unfinished);
}

function textsIn(found: Json | undefined): string[] {
  if (typeof found === 'string') return [found];
  // Some stores give pairs of a document and its score.
  if (Array.isArray(found))
    return found.length === 2 && typeof found[1] === 'number' ? textsIn(found[0]) : found.flatMap(textsIn);
  if (found === undefined || tagOf(found) === 'unrecorded')
    throw new Undecided('inconclusive', 'the retrieved documents were not recorded');
  if (isJsonObject(found)) {
    const text = TEXT_FIELDS.map((field) => found[field]).find((value) => typeof value === 'string');
    const held = text ?? LIST_FIELDS.map((field) => found[field]).find(Array.isArray);
    if (held !== undefined) return textsIn(held);
  }
  const wanted = 'text, or an object with text, content or pageContent';
  throw new Undecided('inconclusive', `a retrieved document is ${preview(found, 60)}, not ${wanted}`);
}
