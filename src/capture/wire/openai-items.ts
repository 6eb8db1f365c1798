import { type JsonObject, tryParse } from '../../core/json.ts';
import type { CallDraft, ProviderCall } from './draft.ts';
import { object, objects, text } from './fields.ts';
import { addArguments } from './openai-shared.ts';

/** One entry of a response's `output`. */
export interface Item {
  entry: JsonObject;
  text: string;
  /** The parts of a reasoning summary, which are separate paragraphs. */
  thoughts: Map<number, string>;
  call?: CallDraft;
}

export function readItem(entry: JsonObject = {}): Item {
  const item: Item = { entry, text: '', thoughts: new Map() };
  if (entry.type === 'message') {
    for (const part of objects(entry.content)) item.text += text(part.text) + text(part.refusal);
  } else if (entry.type === 'reasoning') {
    const parts = [...objects(entry.summary), ...objects(entry.content)];
    item.thoughts = new Map(parts.map((part, index) => [index, text(part.text)]));
  } else if (isForTheAgent(entry)) {
    item.call = { id: text(entry.call_id) || text(entry.id), name: toolName(entry), argumentText: '' };
    // A custom tool takes free text, which is not meant to parse.
    if (entry.type === 'custom_tool_call') item.call.value = text(entry.input);
    else addArguments(item.call, entry.arguments ?? entry.action ?? entry.actions ?? entry.operation);
  }
  return item;
}

/** Whether it is a tool call that the client is to run and answer. */
export function isForTheAgent({ type, environment, execution }: JsonObject): boolean {
  if (type === 'shell_call') return object(environment).type !== 'container_reference';
  if (type === 'tool_search_call') return execution === 'client';
  return /^(function|custom_tool|computer|local_shell|apply_patch)_call$/.test(text(type));
}

/** Any other kind of call was run by the provider, also one that is newer than this code. */
export function providerCallsOf(items: readonly Item[]): ProviderCall[] {
  const isResult = ({ type, call_id }: JsonObject): boolean => Boolean(call_id) && text(type).endsWith('_output');
  const results = new Map(items.flatMap(({ entry }) => (isResult(entry) ? [[entry.call_id, entry]] : [])));
  return items.flatMap(({ entry, call }) => {
    if (call || !text(entry.type).endsWith('_call')) return [];
    const { action, queries, code, arguments: given, status, error } = entry;
    const input = typeof given === 'string' ? (tryParse(given) ?? given) : (given ?? action);
    const failure = text(error) || text(object(error).message);
    return {
      name: toolName(entry),
      input: input ?? (queries ? { queries } : code ? { code } : {}),
      output: entry.output ?? entry.outputs ?? entry.results ?? results.get(entry.call_id)?.output ?? undefined,
      error: failure || (status === 'failed' || error ? 'failed' : undefined),
      writes: entry.type === 'mcp_call',
    };
  });
}

/** A built-in tool has only its type. */
function toolName({ name, type }: JsonObject): string {
  return /^(function|custom_tool|mcp)_call$/.test(text(type)) ? text(name) : text(type).replace(/_call$/, '');
}
