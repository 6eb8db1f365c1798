import { costOf } from '../../capture/http/prices.ts';
import { tagged } from '../../core/codec.ts';
import type { Json } from '../../core/json.ts';
import { modelCallWith } from '../../core/model-call.ts';
import type { Captured, ModelCall, Step } from '../../core/run.ts';
import type { Span } from '../../core/span.ts';
import { isScoreSpan } from '../langfuse/scores.ts';
import { listOf, numberAt, objectOf, textAt } from './attributes.ts';
import { capturedOf, isIncomplete } from './captured.ts';
import { countOnce } from './count-once.ts';
import type { ChatMessage } from './reading.ts';
import { isModel, type Node, treeOf } from './tree.ts';

/** Whatever walks a run's steps may recurse, so deeper spans are listed side by side at this depth. */
const MAX_DEPTH = 100;
const NOT_SENT = tagged('unrecorded', 'not in the trace');

export interface JoinedSpans {
  /** Numbered from 0, each with `after` 0. */
  steps: Step[];
  /** For each step without a parent, the id of the span that it named as one. */
  parentSpans: Map<Step, string | null>;
  captured: Captured;
}

/**
 * The steps of spans that belong to a run made elsewhere. Times count from `epoch`, in milliseconds since 1970.
 * `callers` are the span ids that the run handed out as parents, whose absence is no gap.
 */
export function spansToSteps(spans: readonly Span[], epoch: number, callers: readonly string[]): JoinedSpans {
  const nodes = nodesOf(spans);
  const steps = stepsOf(nodes, BigInt(Math.round(epoch * 1000)) * 1000n);
  const tops = steps.filter(({ parent }) => parent === null);
  const parentSpans = new Map(tops.map((step) => [step, nodes[step.id]?.span.parentId ?? null]));
  return { steps, parentSpans, captured: capturedOf(nodes, callers) };
}

export function nodesOf(spans: readonly Span[]): Node[] {
  const nodes = treeOf(spans.filter((span) => !isScoreSpan(span)));
  countOnce(nodes);
  fillFromMessages(nodes);
  return nodes;
}

/** Where a tool's span has no content, the model calls around it may show its arguments and result. */
function fillFromMessages(nodes: readonly Node[]): void {
  const bare = nodes.filter(
    ({ reading }) => reading.callId && (reading.input === undefined || reading.output === undefined),
  );
  if (bare.length === 0) return;
  const messages = nodes.flatMap(({ reading }) => [...(reading.prompt ?? []), ...(reading.reply ?? [])]);
  const results = new Map(messages.map(({ callId, content }) => [callId, content]));
  const selections = new Map(messages.flatMap(({ calls = [] }) => calls.map((call) => [call.id, call])));
  for (const { reading } of bare) {
    const selection = selections.get(reading.callId ?? '');
    reading.input ??= selection?.arguments ?? selection?.rawArguments;
    reading.output ??= results.get(reading.callId) || undefined;
  }
}

/** One step for each node, in the same order. `epoch` is in nanoseconds. */
export function stepsOf(nodes: readonly Node[], epoch: bigint): Step[] {
  const since = (time: string | null): number | null => (time === null ? null : Number(BigInt(time) - epoch) / 1e6);
  const hosts = new Map<Node | undefined, number>();
  return nodes.map((node, id) => {
    const { span, reading } = node;
    const { kind = 'span', input, output } = reading;
    const parent = hosts.get(node.parent) ?? null;
    hosts.set(node, node.depth < MAX_DEPTH || parent === null ? id : parent);
    const name = (isModel(node) && (reading.model?.requested ?? reading.model?.answered)) || reading.name || span.name;
    const step: Step = { id, parent, kind, name, after: 0, start: since(span.start), end: since(span.end) };
    const error = errorOf(node);
    if (error) step.error = tagged('error', error);
    if (isModel(node) || reading.model) step.model = callOf(node, error?.message);
    if (isModel(node)) {
      if (reading.prompt) step.input = { messages: reading.prompt.map(requestMessage) };
    } else {
      if (input !== undefined) step.input = unlessCut(input);
      if (output !== undefined) step.output = unlessCut(output);
      else if (!error && (kind === 'tool' || kind === 'retrieval')) step.output = NOT_SENT;
    }
    if (span.start !== null && span.end === null && kind !== 'event' && !error) step.unfinished = true;
    if (isIncomplete(node)) step.incomplete = true;
    return step;
  });
}

/** JSON that stops short was cut at the sender's length limit, and comparing it would prove nothing. */
function unlessCut(value: Json): Json {
  const isCut = typeof value === 'string' && /^\[?\{\s*"/.test(value) && !/[\]}]$/.test(value.trimEnd());
  return isCut ? tagged('unrecorded', `cut short by the sender: ${value}`) : value;
}

export function errorOf({ span, reading }: Node): { name: string; message: string } | undefined {
  // An MCP tool reports a failure in its result.
  const { isError, content } = objectOf(reading.kind === 'tool' ? reading.output : undefined);
  const reported = isError === true ? (textAt(objectOf(listOf(content)[0]), 'text') ?? '') : undefined;
  const stated = reading.error ?? span.error ?? reported;
  if (stated === undefined) return undefined;
  const thrown = span.events?.findLast(({ name }) => name === 'exception')?.attributes ?? {};
  const status = statusOf(span);
  return {
    name: textAt(thrown, 'exception.type') ?? textAt(span.attributes, 'error.type') ?? 'Error',
    message: stated || (textAt(thrown, 'exception.message') ?? (status ? `status ${status}` : 'no message')),
  };
}

function statusOf({ attributes }: Span): number | undefined {
  return numberAt(attributes, 'http.response.status_code', 'http.status_code');
}

function callOf({ reading, format, span }: Node, error: string | undefined): ModelCall {
  const known = Object.entries(reading.model ?? {}).filter(
    // A sum or product of a sender's numbers may overflow.
    ([, value]) => (typeof value === 'number' ? Number.isFinite(value) : value !== undefined),
  );
  const call = modelCallWith({ format, ...Object.fromEntries(known) });
  call.choices = choicesOf(reading.reply ?? [], reading.finish ?? null);
  if (call.cost === null || call.cost < 0) call.cost = costOf(call, providerOf(span));
  if (error !== undefined)
    call.failure = { code: (statusOf(span) ?? 0) >= 400 ? 'rejected' : 'provider-error', message: error };
  return call;
}

/** The price list tells providers apart by their address. Nothing connects to it. */
function providerOf({ attributes }: Span): string {
  const isBedrock = /bedrock/.test(textAt(attributes, 'gen_ai.provider.name', 'gen_ai.system') ?? '');
  const host = textAt(attributes, 'server.address') ?? (isBedrock && 'bedrock-runtime.us-east-1.amazonaws.com');
  return host ? `https://${host}` : '';
}

/** Messages that each say why they ended are alternatives. Others are the pieces of one reply. */
export function choicesOf(reply: ChatMessage[], finish: string | null): ModelCall['choices'] {
  const said = reply.filter(({ role }) => role === 'assistant');
  if (said.length === 0) return [];
  const groups = said.every((message) => message.finish) ? said.map((message) => [message]) : [said];
  return groups.map((pieces) => ({
    text: pieces.flatMap(({ content }) => content || []).join('\n'),
    reasoning: pieces.map(({ reasoning }) => reasoning ?? '').join(''),
    toolCalls: pieces.flatMap(({ calls }) => calls ?? []),
    finish: pieces.at(-1)?.finish ?? finish,
  }));
}

/** In OpenAI's terms, in which checks look for the result of a tool that has no span. */
function requestMessage({ role, content, calls, callId }: ChatMessage): Json {
  return {
    role,
    content,
    ...(calls?.length && { tool_calls: calls.map((call) => ({ ...call })) }),
    ...(callId && { tool_call_id: callId }),
  };
}
