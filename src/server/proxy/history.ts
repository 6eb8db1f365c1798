import { object, objects, text } from '../../capture/wire/fields.ts';
import { isForTheAgent } from '../../capture/wire/openai-items.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import type { Message } from '../../core/run.ts';

export interface Said extends Message {
  /** The ids of the tools that an assistant's message selects, where its format has ids. */
  calls: string[];
}

const ROLES: Record<string, Message['role']> = {
  system: 'system',
  developer: 'system',
  assistant: 'assistant',
  model: 'assistant',
  tool: 'tool',
  function: 'tool',
};

/** The conversation in a request to a model, in any of the wire formats. Only text is kept. */
export function historyOf(request: Json | undefined): Said[] {
  const body = object(request);
  const system = textOf(
    body.system ?? body.instructions ?? object(body.systemInstruction ?? body.system_instruction).parts,
  );
  const given = body.messages ?? body.contents ?? body.input ?? [];
  const items = typeof given === 'string' ? [{ content: given }] : objects([given].flat());
  const history: Said[] = system ? [said('system', system)] : [];
  for (const message of items.flatMap(messagesIn)) {
    const last = history.at(-1);
    // The Responses API spreads one reply over several items.
    if (last?.role === 'assistant' && message.role === 'assistant') {
      last.content += message.content;
      last.calls.push(...message.calls);
    } else history.push(message);
  }
  return history;
}

function messagesIn(item: JsonObject): Said[] {
  if (isForTheAgent(item)) return [said('assistant', '', [text(item.call_id)])];
  if (text(item.type).endsWith('_call_output')) return [said('tool', textOf(item.output))];
  if (item.role === undefined && item.type !== undefined) return [];

  const content = item.content ?? item.parts;
  const parts = objects(content);
  const results = parts.flatMap((part) => {
    if (part.type === 'tool_result') return said('tool', textOf(part.content));
    return part.functionResponse ? said('tool', JSON.stringify(object(part.functionResponse).response ?? null)) : [];
  });
  const calls = [...objects(item.tool_calls), ...parts.filter(({ type }) => type === 'tool_use')];
  const role = Object.hasOwn(ROLES, text(item.role)) ? ROLES[text(item.role)] : undefined;
  const own = said(
    role ?? 'user',
    textOf(content) + text(item.refusal),
    calls.map(({ id }) => text(id)),
  );
  return results.length > 0 && own.content === '' ? results : [...results, own];
}

function textOf(content: Json | undefined): string {
  if (typeof content === 'string') return content;
  return objects(content)
    .flatMap((part) => (part.thought ? [] : text(part.text) || text(part.refusal) || text(part.stdout) || []))
    .join('\n');
}

function said(role: Message['role'], content: string, calls: string[] = []): Said {
  return { role, content, calls };
}
