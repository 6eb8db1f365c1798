import { snapshot, tagged } from '../core/codec.ts';
import { messageOf } from '../core/errors.ts';
import { isJsonObject, isObject, type JsonObject } from '../core/json.ts';
import type { Captured, Ending, Harness, Run, Step } from '../core/run.ts';
import { ambient } from './context.ts';
import { unreadModelCalls, unreportedTools } from './http/unread.ts';
import type { Recorder } from './recorder.ts';

/** The version of the rules in `reproduce/volatile.ts` and `reproduce/replayer.ts`. */
export const MATCHING_VERSION = 1;

const loadedAt = new Date(performance.timeOrigin).toISOString();
const WITHHELD = tagged('unrecorded', 'withheld, as it may hold rows of a fingerprint-only source');

const ENDED_BY: Partial<Record<Ending['by'], Ending['who']>> = {
  finished: 'agent',
  error: 'agent',
  timeout: 'limit',
  interrupted: 'operator',
};

export type RunFacts = Pick<Run, 'id' | 'origin' | 'name' | 'experiment' | 'case' | 'category' | 'trial' | 'code'> &
  Pick<Run, 'setup' | 'vars' | 'subjects' | 'variant' | 'tester' | 'messages' | 'ending' | 'durationMs'> &
  Pick<Harness, 'threadId' | 'given' | 'settings'>;

/** What a closed recorder saw, as a run that is fit to seal. */
export function buildRun(recorder: Recorder, facts: RunFacts): Run {
  const { secrets } = recorder.options;
  const { threadId, given, settings } = facts;
  const messages = secrets.redact([...facts.messages]);
  const subjects = recorder.subjects ? [...new Set([...(facts.subjects ?? []), ...recorder.subjects])] : facts.subjects;
  return {
    id: facts.id,
    origin: facts.origin,
    name: facts.name,
    experiment: facts.experiment,
    case: facts.case,
    category: facts.category,
    trial: facts.trial,
    startedAt: new Date(recorder.startedAt).toISOString(),
    durationMs: facts.durationMs,
    code: facts.code,
    setup: secrets.redact(facts.setup),
    vars: secrets.redact(facts.vars),
    ...(subjects && { subjects }),
    ...(facts.variant && { variant: secrets.redact(facts.variant) }),
    harness: { threadId: secrets.redactText(threadId), given, loadedAt, settings, matching: MATCHING_VERSION },
    ...(facts.tester && { tester: secrets.redact(facts.tester) }),
    messages,
    output: messages.findLast(({ role }, index) => role === 'assistant' && index >= given)?.content ?? '',
    steps: secrets.redact(keptSteps(recorder.steps)),
    captured: secrets.redact(captured(recorder)),
    ending: secrets.redact(facts.ending.who ? facts.ending : { ...facts.ending, who: ENDED_BY[facts.ending.by] }),
  };
}

function captured({ steps, gaps, pathIsWhole, remote, options }: Recorder): Captured {
  const coverage: Captured = remote ? { ...remote, data: false } : { tools: true, models: true, data: true };
  const selected = steps.flatMap(({ model }) => model?.choices.flatMap(({ toolCalls }) => toolCalls) ?? []);
  const unwrapped = selected.map(({ name }) => name).filter((name) => !(options.tools ?? ambient.tools).has(name));
  if (unwrapped.length > 0) coverage.unwrappedTools = [...new Set(unwrapped)];
  // With no query of its own, the run's data may all have come from where it could not be recorded.
  if (options.unseenReads?.() && !steps.some(({ query }) => query)) coverage.data = false;
  const unread = unreadModelCalls(steps);
  if (unread.length > 0) coverage.models = false;
  unread.push(...unreportedTools(steps).map((gap) => ({ gap, hidesPath: true })));
  if (!gaps && unread.length === 0) return coverage;
  coverage.gaps = [...new Set([...(gaps ?? []), ...unread.map(({ gap }) => gap)])];
  if (pathIsWhole && !unread.some(({ hidesPath }) => hidesPath)) coverage.pathIsWhole = true;
  return coverage;
}

/** Rows travel: from a query into a tool's result, and from there into the next prompt. All of those are left out. */
export function keptSteps(steps: Step[]): Step[] {
  const first = steps.find(({ query }) => query?.fingerprintOnly);
  if (!first) return steps;
  return steps.map((step) => {
    if (step.id < first.id && step.end !== null && step.end < (first.start ?? 0)) return step;
    if (step.query && !step.query.fingerprintOnly) return step;
    const kept = { ...step };
    if (step.output !== undefined && step.kind !== 'model') kept.output = WITHHELD;
    delete kept.types;
    if (step.kind === 'event' && step.input !== undefined) kept.input = WITHHELD;
    const isRequest = step.kind === 'model' || step.kind === 'http';
    if (isRequest && isJsonObject(step.input)) kept.input = { ...step.input, body: WITHHELD };
    return kept;
  });
}

export function failedEnding(error: unknown): Ending {
  const { name, stack } = Object(error) as { name?: unknown; stack?: unknown };
  const reason = typeof name === 'string' && name !== 'Error' ? `${name}: ${messageOf(error)}` : messageOf(error);
  return { by: 'error', reason, ...(typeof stack === 'string' ? { stack } : {}) };
}

/** A reply as text: itself, the content of a chat message, or else its JSON. */
export function replyText(reply: unknown): string {
  if (typeof reply === 'string') return reply;
  if (isObject(reply) && reply.role === 'assistant' && typeof reply.content === 'string') return reply.content;
  try {
    return JSON.stringify(reply) ?? '';
  } catch {
    return JSON.stringify(snapshot(reply));
  }
}

export function snapshotFields(fields: object | undefined): JsonObject {
  return snapshot({ ...fields }) as JsonObject;
}
