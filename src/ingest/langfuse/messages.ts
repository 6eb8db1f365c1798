import { isJsonObject, type Json } from '../../core/json.ts';
import { listOf, objectOf, some, textAt } from '../traces/attributes.ts';
import { asText, chatMessages, selectionOf } from '../traces/messages.ts';
import type { ChatMessage } from '../traces/reading.ts';

const SPEAKER = /^(system|developer|user|assistant|tool): /m;

/** A generation's input is whatever its sender gave: messages, a provider's whole request, or text. */
export function promptIn(input: Json | undefined): ChatMessage[] | undefined {
  if (typeof input === 'string' && input.search(SPEAKER) === 0) return some(chatMessages(spoken(input), 'user'));
  const fields = objectOf(input);
  const system = textAt(fields, 'system', 'instructions') ?? textAt(objectOf(fields.config), 'system_instruction');
  const said = fields.messages ?? fields.contents ?? fields.prompt ?? fields.input ?? input;
  const messages = chatMessages(listOf(said).filter(isSaid).map(plainMessage), 'user');
  return some(system && messages[0]?.role !== 'system' ? [{ role: 'system', content: system }, ...messages] : messages);
}

/** What is no message, such as a structured answer, is the reply's text. */
export function replyIn(output: Json | undefined): ChatMessage[] | undefined {
  // OpenLIT writes Python's word for a reply without text, and leaves out its tool calls.
  if (output === undefined || output === 'None') return undefined;
  const items = listOf(output);
  if (items.length > 0 && items.every((item) => 'toolName' in objectOf(item)))
    return [{ role: 'assistant', content: '', calls: items.map((item) => selectionOf(objectOf(item))) }];
  const fields = objectOf(output);
  const listed = fields.candidates ?? fields.choices ?? (fields.object === 'response' ? fields.output : undefined);
  const isChat = listed !== undefined || items.every((item) => isMessage(plainMessage(item)));
  const messages = isChat ? chatMessages(listOf(listed ?? output).map(plainMessage), 'assistant') : [];
  return some(messages) ?? [{ role: 'assistant', content: asText(output) }];
}

export function offersTools(input: Json | undefined): boolean {
  return listOf(objectOf(input).tools).length > 0 || !listOf(input).every(isSaid);
}

function isMessage(item: Json): boolean {
  const fields = objectOf(item);
  return (
    ['role', 'tool_calls'].some((key) => key in fields) || /^(ai|function_call|reasoning)$/.test(asText(fields.type))
  );
}

/** Langfuse's handler for LangChain lists the tools on offer as if they were messages. */
function isSaid(item: Json): boolean {
  const { role, content, tool_call_id } = objectOf(item);
  const definition = objectOf(content);
  return role !== 'tool' || tool_call_id !== undefined || !(definition.function || definition.input_schema);
}

function plainMessage(item: Json): Json {
  if (!isJsonObject(item)) return item;
  // Gemini wraps a message in `content`.
  if (isJsonObject(item.content) && 'parts' in item.content) return item.content;
  // LangChain keeps the provider's calls apart.
  const calls = objectOf(item.additional_kwargs).tool_calls;
  return calls && listOf(item.tool_calls).length === 0 ? { ...item, tool_calls: calls } : item;
}

/** OpenLIT writes a whole prompt as lines that each start with a role. */
function spoken(text: string): Json[] {
  const [, ...pieces] = text.split(SPEAKER);
  return pieces.flatMap((role, at) => (at % 2 === 0 ? [{ role, content: pieces[at + 1]?.trim() ?? '' }] : []));
}
