import { decode } from '../../core/codec.ts';
import { messageOf } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ModelCall, Run, Step } from '../../core/run.ts';
import type { Score } from '../../core/score.ts';
import type { Span } from '../../core/span.ts';
import { inputTokens, modelCalls } from '../../core/usage.ts';
import { present } from '../../ingest/dialect.ts';
import { objectOf, parsed } from '../../ingest/traces/attributes.ts';
import { chatMessages } from '../../ingest/traces/messages.ts';
import type { ChatMessage } from '../../ingest/traces/reading.ts';

export interface Outgoing {
  run: Run;
  scores: Score[];
  /** The run's start, or for a run without one, its experiment's. */
  startedAt: string;
}

/** Attributes that one receiver wants beside the conventions'. */
export interface Extras {
  root(run: Run): JsonObject;
  /** `call` is the step's model call, unless that only repeats the tokens of another. */
  step(run: Run, step: Step, call: ModelCall | undefined, start: number): JsonObject;
}

/** Ids follow from the run's own, so a run that is sent again is recognised. */
export function traceIdFor(run: Run): string {
  return sha256(`trace of ${run.id}`).slice(0, 32);
}

/** A run in OpenTelemetry's GenAI conventions: one span for the whole, and one for each step. */
export function spansOf({ run, scores, startedAt }: Outgoing, extras?: Extras): Span[] {
  const started = Date.parse(startedAt);
  const time = (ms: number): string => String(BigInt(started) * 1_000_000n + BigInt(Math.round(ms * 1e6)));
  const idOf = (step: number | null): string => sha256(`step ${step} of ${run.id}`).slice(0, 16);
  const shared = { traceId: traceIdFor(run), scope: 'agent-inquest', resource: resourceOf(run) };
  const counted = new Set(modelCalls(run.steps));

  let previous = 0;
  let last = run.durationMs ?? 0;
  const steps = run.steps.map((step): Span => {
    // A span must have times. A step without them comes a microsecond after the one before, which keeps their order.
    const start = step.start ?? previous + 0.001;
    const end = Math.max(start, step.end ?? start);
    [previous, last] = [start, Math.max(last, end)];
    const call = step.model && counted.has(step.model) ? step.model : undefined;
    const operation = call ? 'chat ' : step.kind === 'tool' ? 'execute_tool ' : '';
    const failure = failureOf(step, call);
    return {
      ...{ ...shared, id: idOf(step.id), parentId: idOf(step.parent), name: operation + step.name },
      ...{ start: time(start), end: time(end), ...(failure && { error: failure.message }) },
      attributes: {
        ...stepAttributes(step, call),
        ...(failure && { 'error.type': failure.code }),
        ...extras?.step(run, step, call, started + start),
      },
    };
  });
  const hasFailed = run.ending.by === 'error' || run.ending.by === 'timeout';
  const root: Span = {
    ...{ ...shared, id: idOf(null), parentId: null, name: `invoke_agent ${run.name}`, start: time(0), end: time(last) },
    ...(hasFailed && { error: run.ending.reason ?? run.ending.by }),
    attributes: { ...runAttributes(run), ...(hasFailed && { 'error.type': run.ending.by }), ...extras?.root(run) },
    events: scores.map((score) => ({ name: 'gen_ai.evaluation.result', time: time(last), attributes: result(score) })),
  };
  return [root, ...steps];
}

function failureOf(step: Step, call: ModelCall | undefined): { code: string; message: string } | undefined {
  if (step.error === undefined) return call?.failure;
  const error = decode(step.error);
  return { code: error instanceof Error ? error.name : '_OTHER', message: messageOf(error) };
}

function resourceOf({ name, code }: Run): JsonObject {
  return present({ 'service.name': name, 'service.version': code?.version ?? code?.commit });
}

/** The conversation without the reply that ends it. */
export function askedIn({ messages }: Run): ChatMessage[] {
  return messages.at(-1)?.role === 'assistant' ? messages.slice(0, -1) : messages;
}

function runAttributes(run: Run): JsonObject {
  const asked = askedIn(run);
  const reply = run.messages.slice(asked.length).map((each) => ({ ...each, finish: 'stop' }));
  return present({
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': run.name,
    'gen_ai.conversation.id': run.conversation ?? run.harness?.threadId,
    'gen_ai.input.messages': conventional(asked),
    'gen_ai.output.messages': conventional(reply),
    // So that whoever receives it can erase it by the person.
    'user.id': run.subjects?.length === 1 ? run.subjects[0] : null,
    'inquest.run.id': run.id,
    'inquest.run.experiment': run.experiment,
    'inquest.run.case': run.case,
    'inquest.run.trial': run.trial,
    'inquest.run.steps': run.steps.length,
    'inquest.run.captured': JSON.stringify(run.captured),
  });
}

function stepAttributes(step: Step, call: ModelCall | undefined): JsonObject {
  const own = {
    'inquest.step.kind': step.kind,
    'inquest.step.after': step.after,
    'inquest.step.unfinished': step.unfinished,
  };
  if (call) return present({ ...own, ...callAttributes(step, call) });
  const [input, output] = [step.input, step.output].map((value) => JSON.stringify(value));
  if (step.kind !== 'tool') return present({ ...own, 'inquest.step.input': input, 'inquest.step.output': output });
  return present({
    ...own,
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': step.name,
    'gen_ai.tool.call.arguments': input,
    'gen_ai.tool.call.result': output,
  });
}

function callAttributes(step: Step, call: ModelCall): object {
  const { usage } = call;
  const finishes = call.choices.flatMap(({ finish }) => finish ?? []);
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': call.format === 'gemini' ? 'gcp.gen_ai' : /^(openai|anthropic)/.exec(call.format)?.[0],
    'gen_ai.request.model': call.requested,
    'gen_ai.response.model': call.answered,
    'gen_ai.response.finish_reasons': finishes.length > 0 ? finishes : null,
    'gen_ai.input.messages': conventional(promptOf(step)),
    'gen_ai.output.messages': conventional(replyOf(call)),
    'gen_ai.usage.input_tokens': usage && inputTokens(usage),
    'gen_ai.usage.output_tokens': usage?.output,
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
    'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWrite,
    'gen_ai.usage.reasoning.output_tokens': usage?.reasoning,
    'inquest.step.cost': call.cost,
  };
}

/** A captured call has its whole request as input, and an imported one its messages. */
export function promptOf({ input }: Step): ChatMessage[] {
  const request = parsed(objectOf(input).body) ?? input;
  return chatMessages(objectOf(request).input ?? request, 'user');
}

export function replyOf({ choices }: ModelCall): ChatMessage[] {
  return choices.map(({ text, reasoning, toolCalls, finish }) => ({
    ...{ role: 'assistant', content: text, reasoning, calls: toolCalls },
    // The conventions require one, and have no word for a reason that is not known.
    finish: finish ?? '',
  }));
}

function conventional(messages: ChatMessage[]): string | null {
  const shaped = messages.map((each) => ({ role: each.role, parts: partsOf(each), finish_reason: each.finish }));
  return shaped.length > 0 ? JSON.stringify(shaped) : null;
}

function partsOf({ role, content, reasoning, calls = [], callId }: ChatMessage): unknown[] {
  if (role === 'tool') return [{ type: 'tool_call_response', id: callId, response: content }];
  return [
    ...(reasoning ? [{ type: 'reasoning', content: reasoning }] : []),
    ...(content || calls.length === 0 ? [{ type: 'text', content }] : []),
    ...calls.map(({ id, name, ...call }) => ({
      type: 'tool_call',
      id,
      name,
      arguments: call.rawArguments ?? call.arguments,
    })),
  ];
}

function result({ check, outcome, reason, value }: Score): JsonObject {
  return present({
    'gen_ai.evaluation.name': check,
    'gen_ai.evaluation.score.label': outcome,
    'gen_ai.evaluation.score.value': value,
    'gen_ai.evaluation.explanation': reason,
  });
}
