import type { JsonObject } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';

export const TRACE = '5b8efff798038103d269b633813fc60c';
export const EPOCH_MS = 1_800_000_000_000;

export const spanId = (number: number): string => number.toString(16).padStart(16, '0');
export const at = (ms: number): string => String(BigInt(EPOCH_MS + ms) * 1_000_000n);

/** Span number N runs from 10 N to 10 N + 5 ms. Parent 0 is none. */
export function span(number: number, parent: number, attributes: JsonObject = {}, more: Partial<Span> = {}): Span {
  const place = { traceId: TRACE, id: spanId(number), parentId: parent ? spanId(parent) : null };
  const times = { start: at(number * 10), end: at(number * 10 + 5) };
  return { ...place, name: `span ${number}`, ...times, attributes, resource: {}, scope: 'test', ...more };
}

export const AGENT = { 'gen_ai.operation.name': 'invoke_agent' };

export function said(role: string, content: string): JsonObject {
  return { role, parts: [{ type: 'text', content }] };
}

export function selects(id: string, name: string, given: JsonObject = {}): JsonObject {
  return { role: 'assistant', parts: [{ type: 'tool_call', id, name, arguments: given }] };
}

export function tokens(input: number, output: number): JsonObject {
  return { 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output };
}

export const CHAT = {
  'gen_ai.operation.name': 'chat',
  'gen_ai.request.model': 'gpt-4o',
  'gen_ai.response.model': 'gpt-4o-2024-08-06',
};

export function chat(prompt: JsonObject[], reply: JsonObject): JsonObject {
  const content = {
    'gen_ai.input.messages': JSON.stringify(prompt),
    'gen_ai.output.messages': JSON.stringify([reply]),
  };
  return { ...CHAT, ...tokens(100, 10), ...content };
}

export function tool(name: string, more: JsonObject = {}): JsonObject {
  return { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, ...more };
}

/** An agent checks the policy, pays, and says so. */
export function refundTrace(): Span[] {
  const question = said('user', 'Refund order 7');
  const content = (given: string, result: string) => ({
    'gen_ai.tool.call.arguments': given,
    'gen_ai.tool.call.result': result,
  });
  return [
    span(1, 0, AGENT, { end: at(100) }),
    span(2, 1, chat([question], selects('a', 'check_policy', { order: 7 }))),
    span(3, 1, tool('check_policy', content('{"order":7}', '{"allowed":true}'))),
    span(4, 1, chat([question], selects('b', 'pay', { order: 7 }))),
    span(5, 1, tool('pay', content('{"order":7}', 'paid'))),
    span(6, 1, chat([question], said('assistant', 'Refunded.'))),
  ];
}
