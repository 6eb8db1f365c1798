import { type JsonObject, tryParse } from '../../core/json.ts';
import { type CallDraft, type ChoiceDraft, emptyChoice, type ProviderCall } from './draft.ts';
import { object, objects, text } from './fields.ts';

/** One block of a message's content. */
export interface Block {
  /** The whole block, or what a stream said as it began. */
  head: JsonObject;
  text: string;
  thinking: string;
  /** A tool's input, where it came as text. */
  json: string;
  /** It came in a whole message, so an empty input is no stand-in for text that follows. */
  whole?: boolean;
  incomplete?: boolean;
}

export function openBlock(head: JsonObject = {}): Block {
  return { head, text: text(head.text), thinking: text(head.thinking), json: text(head.partial_json) };
}

export function blocksOf(message: JsonObject): Block[] {
  const blocks: Block[] = objects(message.content).map((head) => ({ ...openBlock(head), whole: true }));
  const last = blocks.at(-1);
  const leftOut = objects(message.incomplete_content).map((head) => ({
    ...openBlock({ ...head, type: text(head.type).replace('incomplete_', ''), id: text(head.tool_use_id) }),
    incomplete: true,
  }));
  // Without that list, a call that the limit cut off stays in the content, with as much of its input as parsed.
  if (last?.head.type === 'tool_use' && message.stop_reason === 'max_tokens' && !message.incomplete_content)
    Object.assign(last, { incomplete: true, json: JSON.stringify(last.head.input ?? {}) });
  return [...blocks, ...leftOut];
}

export function choiceOf(blocks: readonly Block[], finish: string | null): ChoiceDraft {
  const choice = { ...emptyChoice(), finish };
  for (const block of blocks) {
    choice.text += block.text;
    choice.reasoning += block.thinking;
    if (block.head.type === 'tool_use') choice.calls.push(callOf(block));
  }
  return choice;
}

function callOf({ head, json, whole, incomplete }: Block): CallDraft {
  const hasValue = json === '' && (whole || Object.keys(object(head.input)).length > 0);
  const call = { id: text(head.id), name: text(head.name), argumentText: json, partial: incomplete };
  return hasValue ? { ...call, value: head.input } : call;
}

export function providerCallsOf(blocks: readonly Block[]): ProviderCall[] {
  const results = new Map(blocks.flatMap(({ head }) => ('content' in head ? [[head.tool_use_id, head]] : [])));
  return blocks.flatMap(({ head, json, incomplete }) => {
    if (incomplete || (head.type !== 'server_tool_use' && head.type !== 'mcp_tool_use')) return [];
    const { content, is_error: failed } = results.get(head.id) ?? {};
    const words = text(content) || objects(content).reduce((all, part) => all + text(part.text), '');
    return {
      name: text(head.name),
      input: json === '' ? head.input : (tryParse(json) ?? json),
      output: content,
      error: failed ? words || 'failed' : text(object(content).error_code) || undefined,
      writes: head.type === 'mcp_tool_use',
    };
  });
}
