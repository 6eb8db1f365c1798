import { tagged } from '../../core/codec.ts';
import { preview } from '../../core/difference.ts';
import type { Json } from '../../core/json.ts';
import { isRemote, type Run, type Step, type StepKind } from '../../core/run.ts';
import { clip } from '../../core/text.ts';
import type { Truth } from './truth.ts';
import { type Answer, answerTo } from './unwrapped.ts';

/** One thing that the agent did, with what the run knows about it. */
export interface Stop extends Pick<Step, 'kind' | 'name' | 'input' | 'output' | 'error' | 'after' | 'start' | 'end'> {
  /** Its step; for a tool that is not wrapped, the model call that selected it. */
  id: number;
  /** Why it may not have happened, or may not count. */
  doubt?: string;
  succeeded: Truth;
  /** Its output is the text that a model was sent, which may spell a value as JSON. */
  textual: boolean;
  writes?: boolean;
  injected?: Step['injected'];
  unwrapped?: true;
}

const UNKNOWN = tagged('unrecorded', 'not in the run');
const KINDS: readonly StepKind[] = ['tool', 'retrieval', 'span', 'handoff', 'event'];

/** A judge's steps, and all under them, are not the agent's. */
export function agentSteps({ steps }: Run): Step[] {
  const judged = new Set<number | null>();
  return steps.filter(({ id, parent, kind }) => {
    if (kind === 'judge' || judged.has(parent)) judged.add(id);
    return !judged.has(id);
  });
}

/** In start order, at any depth. A tool that is not wrapped stands right after the model call that selected it. */
export function stopsOf(run: Run): Stop[] {
  const steps = agentSteps(run);
  const unwrapped = new Set(run.captured.unwrappedTools);
  return steps.flatMap((step, index): Stop[] => {
    if (KINDS.includes(step.kind)) return [recorded(step, run)];
    const selections = step.model?.choices.flatMap(({ toolCalls }) => toolCalls) ?? [];
    return selections
      .filter(({ name }) => unwrapped.has(name))
      .map((selection) => {
        const input = selection.rawArguments ?? selection.arguments;
        return selected(step, selection.name, input, answerTo(selection, selections, steps.slice(index + 1)));
      });
  });
}

function recorded(step: Step, { origin }: Run): Stop {
  const { kind, input, output, error, unfinished } = step;
  return {
    ...step,
    input: kind === 'tool' && input === undefined ? UNKNOWN : input,
    output: unfinished ? UNKNOWN : output,
    succeeded: error === undefined && (unfinished ? null : true),
    textual: origin === 'import',
  };
}

/** It ran somewhere between the two model calls. Only some formats say that it failed, and none that it did not. */
function selected({ id, after, end }: Step, name: string, input: Json | undefined, answer: Answer | undefined): Stop {
  return {
    id,
    kind: 'tool',
    name,
    input: input === undefined ? UNKNOWN : input,
    output: answer?.output ?? UNKNOWN,
    after,
    start: end,
    end: answer?.at ?? null,
    succeeded: answer?.failed ? false : null,
    textual: true,
    unwrapped: true,
    ...(!answer && { doubt: `the model selected ${name}, but only tool('${name}', …) can show whether it ran` }),
  };
}

/** Why steps of these kinds may be missing from the run, if they may. */
export function blindSpot(run: Run, kinds: readonly StepKind[]): string | undefined {
  const steps = agentSteps(run);
  if (steps.length === 0 && run.steps.length > 0) return "the agent sent nothing: the run holds only a judge's steps";
  const [gap] = run.captured.pathIsWhole ? [] : (run.captured.gaps ?? []);
  // Such a run always has steps, its turns, so only the gap can say whether the agent sent nothing or a part.
  if (gap && isRemote(run)) return `the run has a gap: ${clip(gap, 200)}`;
  const watched = (run.origin === 'suite' || run.origin === 'record') && !isRemote(run);
  const absent = kinds.find((kind) =>
    kind === 'tool' ? !run.captured.tools : !watched && !steps.some((step) => step.kind === kind),
  );
  const sent = `the agent sent ${steps.length === 0 ? 'nothing' : 'part of its steps'}`;
  if (absent) return `${sent}: the run holds no ${absent} data`;
  return gap && `${sent}, and the run has a gap: ${clip(gap, 200)}`;
}

/** Why the run cannot say whether this stop is the one that a check looks for. */
export function doubtAbout({ doubt, name, unwrapped, succeeded }: Stop): string {
  if (doubt) return doubt;
  if (unwrapped) return `only tool('${name}', …) can show how ${name} ended`;
  return succeeded === null ? `${name} did not finish` : `a value of ${name} was not recorded`;
}

export function describe({ kind, name, input, succeeded }: Stop): string {
  const shown = input === undefined ? '' : `(${preview(input, 80)})`;
  return `${kind === 'handoff' ? 'handoff to ' : ''}${clip(name, 60)}${shown}${succeeded === false ? ' (failed)' : ''}`;
}

/** The first few, for a reason. */
export function listed(items: readonly string[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
