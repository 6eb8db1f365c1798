import { tagOf } from '../core/codec.ts';
import { preview } from '../core/difference.ts';
import { messageOf } from '../core/errors.ts';
import { isJsonObject, type Json, type JsonObject } from '../core/json.ts';
import type { ModelCall, Query, Step } from '../core/run.ts';
import { clip, plural } from '../core/text.ts';
import { inputTokens } from '../core/usage.ts';
import { objectOf, parsed, textAt } from '../ingest/traces/attributes.ts';
import { chatMessages } from '../ingest/traces/messages.ts';
import type { ChatMessage } from '../ingest/traces/reading.ts';
import { promptOf, replyOf } from '../report/otlp/spans.ts';
import type { ShownMessage, StepDetail, StepRow } from './schema/run-detail.ts';

const SUMMARY = 80;
const MOST_ROWS = 200;
/** Each call repeats the prompt of the one before, so its end is what is new. */
const PROMPT_END = 12;
const PROMPT_FIELDS = ['messages', 'input', 'contents', 'system', 'instructions', 'systemInstruction'];

export function stepRow(step: Step): StepRow {
  const { id, parent, kind, after, start, end, model } = step;
  const error = errorOf(step);
  const { unfinished, injected, mocked, incomplete } = step;
  const writes = step.writes && (kind === 'tool' || kind === 'query');
  const marks = { failed: error !== undefined, unfinished, injected, mocked, incomplete, retry: model?.retry, writes };
  return {
    ...{ id, parent, kind, name: clip(step.name, SUMMARY), after, start, end },
    summary: clip(error ?? summaryOf(step), SUMMARY),
    marks: (Object.keys(marks) as StepRow['marks']).filter((mark) => marks[mark]),
    ...(model && { tokens: model.usage && inputTokens(model.usage) + model.usage.output, cost: model.cost }),
  };
}

export function errorOf({ error, model }: Step): string | undefined {
  if (error === undefined) return model?.failure?.message;
  return messageOf(tagOf(error) === 'error' ? (error as JsonObject).value : error);
}

export function sqlOf({ input }: Step): string | undefined {
  return textAt(objectOf(input), 'sql');
}

function summaryOf(step: Step): string {
  const { kind, input, output, model, query } = step;
  if (model) {
    const [choice] = model.choices;
    const selected = choice?.toolCalls.map(({ name }) => name).join(', ');
    return selected ? `selects ${selected}` : (choice?.text ?? '');
  }
  if (query) return [query.result && plural(query.result.count, 'row'), sqlOf(step)].filter(Boolean).join(' · ');
  if (kind === 'http') return String(objectOf(output).status ?? '');
  if (kind === 'remote') return textAt(objectOf(output), 'text') ?? '';
  // What a span was given can be the whole conversation so far.
  if (kind === 'span' || kind === 'handoff') return '';
  const shown = input ?? output;
  return shown === undefined ? '' : typeof shown === 'string' ? shown : preview(shown, SUMMARY);
}

export function stepDetail(step: Step, prompt: 'short' | 'whole' = 'short'): StepDetail {
  const { name, input, output, injected, answeredBy, model, query } = step;
  const common = { name, error: errorOf(step), injected, answeredBy };
  if (query) return { ...common, ...(!query.result && { output }), query: queryDetail(step, query) };
  if (!model) return { ...common, input, output };
  const detail = modelDetail(step, model, prompt);
  return { ...common, input: detail.prompt.length > 0 ? withoutPrompt(input) : input, output, model: detail };
}

function queryDetail(step: Step, { result, changes }: Query): StepDetail['query'] {
  return {
    ...{ sql: sqlOf(step) ?? null, params: objectOf(step.input).params ?? null, changes: changes ?? null },
    ...{ fingerprint: result?.fingerprint ?? null, count: result?.count ?? null },
    rows: result?.rows?.slice(0, MOST_ROWS) ?? null,
  };
}

function modelDetail(step: Step, call: ModelCall, extent: 'short' | 'whole'): NonNullable<StepDetail['model']> {
  const { requested, answered, firstTokenMs, usage } = call;
  const prompt = step.kind === 'judge' ? judgePrompt(step) : agentPrompt(step);
  const omitted = extent === 'whole' ? 0 : Math.max(0, prompt.length - 1 - PROMPT_END);
  return {
    ...{ requested, answered, firstTokenMs, finish: call.choices[0]?.finish ?? null },
    ...{ inputTokens: usage && inputTokens(usage), cachedTokens: usage?.cacheRead ?? null },
    ...{ outputTokens: usage?.output ?? null, reasoningTokens: usage?.reasoning ?? null },
    prompt: prompt.toSpliced(1, omitted).map(shown),
    omitted,
    replies: replyOf(call).map(shown),
  };
}

function agentPrompt(step: Step): ChatMessage[] {
  const request = objectOf(parsed(objectOf(step.input).body) ?? step.input);
  const instructions = chatMessages(request.instructions ?? request.systemInstruction, 'system');
  return [...instructions.map((each) => ({ ...each, role: 'system' as const })), ...promptOf(step)];
}

function judgePrompt({ input }: Step): ChatMessage[] {
  const { system, prompt } = objectOf(input);
  if (typeof system !== 'string' || typeof prompt !== 'string') return [];
  return [
    { role: 'system', content: system },
    { role: 'user', content: prompt },
  ];
}

function shown({ role, content, reasoning, calls = [] }: ChatMessage): ShownMessage {
  const selected = calls.map((call) => ({ name: call.name, arguments: call.rawArguments ?? call.arguments }));
  return { role, content, ...(reasoning && { reasoning }), ...(calls.length > 0 && { calls: selected }) };
}

function withoutPrompt(input: Json | undefined): Json | undefined {
  if (!isJsonObject(input)) return undefined;
  const rest = (fields: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(fields).filter(([name]) => !PROMPT_FIELDS.includes(name)));
  if (isJsonObject(input.body)) return { ...input, body: rest(input.body) };
  return Object.keys(rest(input)).length > 0 ? rest(input) : undefined;
}
