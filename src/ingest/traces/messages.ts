import { isJsonObject, type Json, type JsonObject } from '../../core/json.ts';
import type { Message, ToolSelection } from '../../core/run.ts';
import { listOf, objectOf, parsed, some, textAt } from './attributes.ts';
import type { ChatMessage } from './reading.ts';

const ROLES = new Map<string, Message['role']>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['ai', 'assistant'],
  ['model', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
]);
const CALL = /^(tool[_-](call|use)|function_call)$/;
/** The provider ran it itself. It is neither a call for the agent to make, nor part of what was said. */
const SERVER_TOOL = /^server_tool_call(_response)?$/;
const RESULT = /^(tool[_-](call_response|result)|function_call_output)$/;

/**
 * Reads a message, a list of them or `{ messages }`, in the shape of OpenTelemetry, OpenAI, Anthropic, Gemini, Bedrock,
 * LangChain or the AI SDK, also as JSON text. Plain text is one message from `role`. What is no message is left out.
 */
export function chatMessages(value: Json | undefined, role: Message['role']): ChatMessage[] {
  const data = parsed(value);
  const { messages, contents, choices, system } = objectOf(data);
  const items = listOf(messages ?? contents ?? choices ?? data).flat();
  return [
    ...(messages && system ? readMessage({ content: system }, 'system') : []),
    ...items.flatMap((item) => readMessage(item, role)),
  ];
}

/** For an attribute that always holds JSON: undefined if it is absent, hidden, or was cut at a length limit. */
export function jsonMessages(value: Json | undefined, role: Message['role']): ChatMessage[] | undefined {
  const data = parsed(value);
  return typeof data === 'object' ? some(chatMessages(data, role)) : undefined;
}

function readMessage(item: Json, fallback: Message['role']): ChatMessage[] {
  if (typeof item === 'string') return item ? [{ role: fallback, content: item }] : [];
  if (!isJsonObject(item)) return [];
  // A choice of OpenAI's holds its message, and LangChain serialises one in `kwargs` or `data`.
  const fields = [item.message, item.kwargs, item.type ? item.data : null].find(isJsonObject) ?? item;
  const type = textAt(fields, 'type') ?? textAt(item, 'type') ?? '';
  const role = ROLES.get((textAt(fields, 'role') ?? type).toLowerCase());
  // The Responses API lists calls and results beside the messages.
  const isPart = !role && (CALL.test(type) || RESULT.test(type) || type === 'reasoning');
  const body = isPart ? fields : (fields.parts ?? fields.content ?? fields.refusal);
  const calls = listOf(parsed(fields.tool_calls ?? fields.toolCalls ?? fields.function_call)).filter(isJsonObject);
  if (body === undefined && calls.length === 0) return [];

  const message: ChatMessage = { role: role ?? (isPart ? 'assistant' : fallback), content: '' };
  const finish = textAt(item, 'finish_reason', 'stop_reason');
  if (finish) message.finish = finish;
  const parts = partsOf(body, message.role);
  if (message.role === 'tool' && !parts.some(resultOf)) {
    const content = parts.every(isText) ? parts.map(wordsOf).join('\n') : asText(body);
    return [{ role: 'tool', content, callId: textAt(fields, 'tool_call_id', 'id') }];
  }
  const results: ChatMessage[] = [];
  for (const part of parts) {
    const result = resultOf(part);
    if (result) results.push(result);
    else addPart(message, part);
  }
  if (calls.length > 0 && !message.calls) message.calls = calls.map(selectionOf);
  // With content capture off, some senders keep each part's type.
  if (!message.calls && parts.some(isWithheld)) return results;
  const isEmpty = !message.content && !message.calls && !message.reasoning;
  return isEmpty && results.length > 0 ? results : [...results, message];
}

/** Flat attributes hold a list of parts as JSON text. A reply that is itself JSON has no such types, and stays text. */
function partsOf(body: Json | undefined, role: Message['role']): Json[] {
  if (typeof body !== 'string' || !/^\[\s*\{/.test(body) || role === 'tool') return listOf(body);
  const parts = listOf(parsed(body));
  const isPart = (part: Json): boolean => {
    const { type, text, toolUse, toolResult } = objectOf(part);
    if (typeof type === 'string') return /text$|^tool[_-]|^image|^thinking$/.test(type) || isFunctionCall(part);
    return Object.keys(objectOf(part)).length === 1 && (text ?? toolUse ?? toolResult) !== undefined;
  };
  return parts.every(isPart) ? parts : [body];
}

function addPart(message: ChatMessage, part: Json): void {
  const fields = objectOf(part);
  const type = textAt(fields, 'type') ?? '';
  const call =
    CALL.test(type) || isFunctionCall(part) ? fields : (fields.function_call ?? fields.functionCall ?? fields.toolUse);
  if (isJsonObject(call)) {
    message.calls ??= [];
    message.calls.push(selectionOf(call));
  } else if (/reasoning|thinking/.test(type) || fields.thought === true || fields.reasoningContent) {
    message.reasoning = (message.reasoning ?? '') + wordsOf(part);
  } else if (!SERVER_TOOL.test(type)) {
    const words = isText(part) ? wordsOf(part) : type ? `[${type}]` : asText(part);
    message.content += message.content && words ? `\n${words}` : words;
  }
}

/** Koog writes OpenAI's tool calls where a message's parts belong. */
function isFunctionCall(part: Json): boolean {
  const { type, id, function: called } = objectOf(part);
  return type === 'function' && Boolean(id) && isJsonObject(called);
}

function isText(part: Json): boolean {
  if (!isJsonObject(part)) return typeof part === 'string';
  return typeof part.type === 'string' ? /text$|^refusal$/.test(part.type) : typeof part.text === 'string';
}

function isWithheld(part: Json): boolean {
  return isJsonObject(part) && part.type === 'text' && (part.text ?? part.content) === undefined;
}

function wordsOf(part: Json): string {
  return typeof part === 'string' ? part : (textAt(objectOf(part), 'text', 'content', 'thinking', 'refusal') ?? '');
}

function resultOf(part: Json): ChatMessage | undefined {
  const outer = objectOf(part);
  const isResult = RESULT.test(textAt(outer, 'type') ?? '');
  const fields = isResult ? outer : (outer.function_response ?? outer.functionResponse ?? outer.toolResult);
  if (!isJsonObject(fields)) return undefined;
  const result = fields.response ?? fields.result ?? fields.output ?? fields.content;
  // The AI SDK says what type of result it is.
  const { type, value } = objectOf(result);
  const callId = textAt(fields, 'call_id', 'toolCallId', 'tool_use_id', 'toolUseId', 'id');
  return { role: 'tool', content: asText(type && value !== undefined ? value : result), callId };
}

export function selectionOf(call: JsonObject): ToolSelection {
  const fields = isJsonObject(call.function) ? call.function : call;
  const id = textAt(call, 'call_id', 'toolCallId', 'toolUseId', 'id') ?? '';
  const name = textAt(fields, 'name', 'toolName', 'tool.name') ?? '';
  const given = parsed(fields.arguments ?? fields.args ?? fields.input ?? fields['tool.args']);
  if (given === undefined) return { id, name };
  return typeof given === 'string' ? { id, name, rawArguments: given } : { id, name, arguments: given };
}

export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
