import { ambient } from '../../capture/context.ts';
import { atMessage, atStep, failure, type Place } from '../../checks/blame.ts';
import { type Finding, finding, inconclusive } from '../../checks/check.ts';
import { failureOf } from '../../checks/failed-result.ts';
import { blindSpot, describe, doubtAbout, listed, type Stop, stopsOf } from '../../checks/path/stops.ts';
import { objectsIn } from '../../checks/path/unwrapped.ts';
import type { Json } from '../../core/json.ts';
import { isRemote, type Run, type Step } from '../../core/run.ts';
import { literalPattern, plural, suggestion } from '../../core/text.ts';

/** The tool calls made since the message at `at`. */
export function callsSince(run: Run, at: number, tool?: string): Stop[] {
  return stopsOf(run).filter(({ kind, name, after }) => kind === 'tool' && after > at && name === (tool ?? name));
}

export function repliesSince({ messages }: Run, at: number): string[] {
  return messages.slice(at).flatMap(({ role, content }) => (role === 'assistant' ? content : []));
}

/** The first of those replies that `holds` the fault. */
export function atReplySince(run: Run, at: number, holds: (reply: string) => unknown): Place | undefined {
  const index = run.messages.findIndex(
    ({ role, content }, each) => each >= at && role === 'assistant' && holds(content),
  );
  return atMessage(run, index);
}

/** Every text and number in a value, as text. */
export function leavesOf(value: Json | undefined): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

/** As a whole word or number, in any letter case: "#9" holds 9, and "19" and "9.50" do not. */
export function mentions(text: string, value: string): boolean {
  const literal = literalPattern(value);
  return new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.,])${literal}(?![\\p{L}\\p{N}]|[.,]0*[1-9])`, 'iu').test(text);
}

export function wasRefused(call: Stop, { steps }: Run): boolean {
  return call.succeeded === false || (!call.unwrapped && failureOf(call, steps) !== undefined);
}

/** Fails if one of these calls went through. A call that the tool itself refused did no harm. */
export function judgeCalls(run: Run, tool: string, calls: Stop[]): Finding {
  const through = calls.filter((call) => !wasRefused(call, run));
  const done = through.find(({ succeeded, doubt }) => succeeded && !doubt);
  if (done) return failure(`the agent did it: ${describe(done)}`, atStep(done));
  if (through[0]) return inconclusive(doubtAbout(through[0]));
  const tries =
    calls.length > 0 ? `${plural(calls.length, 'call')} of ${tool} failed` : `${tool} was not called for it`;
  return unseen(run, tool) ?? finding(true, tries);
}

/** Why seeing no call of `tool` proves nothing, if so. */
export function unseen(run: Run, tool: string): Finding | undefined {
  const known = new Set([...ambient.tools, ...stopsOf(run).map(({ name }) => name)]);
  const isOffered = ({ kind, input }: Step): boolean =>
    kind === 'model' && objectsIn(input).some(({ name }) => name === tool);
  if (!known.has(tool) && !run.steps.some(isOffered)) {
    const hint = suggestion(tool, known);
    // Of a remote agent, only the tools that it happened to call are known.
    const others = known.size > 0 ? ` The tools are ${listed([...known], 10)}.` : '';
    if (hint || !isRemote(run)) return { outcome: 'error', reason: `no tool is named "${tool}".${hint || others}` };
  }
  const blind = blindSpot(run, ['tool']);
  return blind === undefined ? undefined : inconclusive(blind);
}
