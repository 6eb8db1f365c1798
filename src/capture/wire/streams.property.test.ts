import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonLeaf, objectOf, text, treeOf } from '../../../test/support/arbitrary-values.ts';
import { holds } from '../../../test/support/property.ts';
import { chatDelta, geminiParts } from './fixtures/replies.ts';
import { parseReply } from './index.ts';

// A reply is made up first, then written as each provider streams it. The parser must give back what was made up.
const words = fc.oneof(text, fc.constantFrom('data: [DONE]\n\n', '\r\n', '"},{"', '\uFEFF'));
const call = fc.record({
  name: fc.constantFrom('refund', 'find', 'find_all'),
  input: objectOf(treeOf(jsonLeaf)).map((value) => JSON.parse(JSON.stringify(value))),
});
const anyReply = fc.record({
  thought: fc.array(words, { maxLength: 3 }),
  text: fc.array(words, { maxLength: 4 }),
  calls: fc.array(call, { maxLength: 4 }).map((calls) => calls.map((one, index) => ({ ...one, id: `c${index}` }))),
  fresh: fc.integer({ min: 1, max: 9999 }),
  cached: fc.nat(9999),
  output: fc.nat(9999),
});
const choices = fc.infiniteStream(fc.noBias(fc.nat(1000))).map((stream) => (below) => stream.next().value % below);

/** Cuts text or bytes anywhere, even inside a character. */
function fragments(whole, pick, longest = 9) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length) pieces.push(whole.slice(at, at + 1 + pick(longest)));
  return pieces;
}

/** Each list keeps its own order, and none begins before the one ahead of it. */
function interleaved(lists, pick) {
  const mixed = [];
  for (let begun = 0; lists.some(({ length }) => length > 0); ) {
    const index = pick(Math.min(begun + 1, lists.length));
    begun = Math.max(begun, index + 1);
    mixed.push(...lists[index].splice(0, 1));
  }
  return mixed;
}

function chatEvents({ thought, text, calls, fresh, cached, output }, pick) {
  const [first, label] = [pick(2), ['index', 'id', 'both'][pick(3)]];
  const lists = calls.map(({ id, name, input }, position) => {
    const index = label === 'id' ? undefined : first + position;
    const later = fragments(JSON.stringify(input), pick).map((piece) => ({
      ...{ index, id: label === 'index' ? undefined : id },
      function: { arguments: piece },
    }));
    if (pick(3) > 0) return [{ index, id, function: { name, arguments: '' } }, ...later];
    return [{ ...later[0], id }, { index, id, function: { name } }, ...later.slice(1)];
  });
  const usage = {
    prompt_tokens: fresh + cached,
    completion_tokens: output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  const last = chatDelta({}, calls.length > 0 ? 'tool_calls' : 'stop');
  return [
    chatDelta({ role: 'assistant' }),
    ...thought.map((piece) => chatDelta({ reasoning_content: piece })),
    ...text.map((content) => chatDelta({ content })),
    ...interleaved(lists, pick).map((fragment) => chatDelta({ tool_calls: [fragment] })),
    ...(pick(2) ? [{ ...last, usage }] : [last, { choices: [], usage }]),
  ];
}

function responsesEvents({ thought, text, calls, fresh, cached, output }, pick) {
  const item = (output_index, opening, type, pieces, whole) => [
    { type: 'response.output_item.added', output_index, item: opening },
    ...pieces.map((delta) => ({ type: `response.${type}.delta`, output_index, delta })),
    { type: 'response.output_item.done', output_index, item: { ...opening, ...whole } },
  ];
  const lists = [
    item(0, { type: 'reasoning' }, 'reasoning_summary_text', thought, { summary: [{ text: thought.join('') }] }),
    item(1, { type: 'message' }, 'output_text', text, { content: [{ type: 'output_text', text: text.join('') }] }),
    ...calls.map(({ id, name, input }, index) => {
      const [opening, json] = [{ type: 'function_call', call_id: id, name, arguments: '' }, JSON.stringify(input)];
      return item(index + 2, opening, 'function_call_arguments', fragments(json, pick), { arguments: json });
    }),
  ];
  const usage = {
    input_tokens: fresh + cached,
    output_tokens: output,
    input_tokens_details: { cached_tokens: cached },
  };
  const response = { status: 'completed', output: pick(2) ? lists.map((list) => list.at(-1).item) : [], usage };
  return [
    { type: 'response.created', response: { status: 'in_progress', output: [] } },
    ...interleaved(lists, pick),
    { type: 'response.completed', response },
  ];
}

function anthropicEvents({ thought, text, calls, fresh, cached, output }, pick) {
  const blocks = [
    [{ type: 'thinking', thinking: '' }, thought.map((thinking) => ({ type: 'thinking_delta', thinking }))],
    [{ type: 'text', text: '' }, text.map((piece) => ({ type: 'text_delta', text: piece }))],
    ...calls.map(({ id, name, input }) => [
      { type: 'tool_use', id, name, input: {} },
      fragments(JSON.stringify(input), pick).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ]),
  ];
  const usage = { input_tokens: fresh, cache_read_input_tokens: cached, output_tokens: 1 };
  return [
    { type: 'message_start', message: { content: [], usage } },
    ...blocks.flatMap(([content_block, deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      ...(pick(2) ? [{ type: 'ping' }] : []),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: output } },
    { type: 'message_stop' },
  ];
}

function geminiEvents({ thought, text, calls, fresh, cached, output }, pick) {
  const parts = [
    ...thought.map((piece) => ({ text: piece, thought: true })),
    ...text.map((piece) => ({ text: piece })),
    ...calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } })),
  ];
  const counts = { promptTokenCount: fresh + cached, cachedContentTokenCount: cached };
  return [
    ...fragments(parts, pick, 3).map((some) => ({ ...geminiParts(some), usageMetadata: counts })),
    { ...geminiParts([], 'STOP'), usageMetadata: { ...counts, candidatesTokenCount: output } },
  ];
}

/** The text of each event, in one of the spellings that the standard allows. */
function framed(format, events, pick) {
  if (format === 'gemini' && pick(2))
    return [...events.map((event, index) => `${index ? ',\r\n' : '['}${JSON.stringify(event, null, pick(2))}`), ']'];
  const ending = ['\n', '\r\n', '\r'][pick(3)];
  const texts = events.map((event) => {
    const data = JSON.stringify(event, null, pick(2)).replace(/^|(?<=\n)/g, pick(2) ? 'data: ' : 'data:');
    return `${pick(4) ? '' : ': keep-alive\n\n'}${event.type ? `event: ${event.type}\n` : ''}${data}\n\n`;
  });
  if (format === 'openai-chat' && pick(2)) texts.push('data: [DONE]\n\n');
  return texts.map((one) => one.replaceAll('\n', ending));
}

function received(format, bytes, pick) {
  const chunks = fragments(bytes, pick, [3, 40, 1000][pick(3)]).map((piece) => ({ bytes: piece, at: 1 }));
  return parseReply(format, 200, chunks);
}

const asJson = ({ id, name, input, arguments: parsed = input }) => JSON.stringify([id, name, parsed]);

describe.each([
  ['openai-chat', chatEvents, (event) => event.choices[0]?.finish_reason],
  ['openai-responses', responsesEvents, (event) => event.type === 'response.completed'],
  ['anthropic-messages', anthropicEvents, (event) => event.type === 'message_stop'],
  ['gemini', geminiEvents, (event) => event.candidates[0].finishReason],
])('%s', (format, eventsOf, isFinal) => {
  test('pitfalls 29, 31 and 32: any reply is rebuilt, however it is fragmented, framed and split', () => {
    const property = fc.property(anyReply, choices, (made, pick) => {
      const reply = received(format, Buffer.from(framed(format, eventsOf(made, pick), pick).join('')), pick);
      expect(reply.failure).toBeUndefined();
      expect(reply.choices).toMatchObject([{ text: made.text.join(''), reasoning: made.thought.join('') }]);
      expect(reply.choices[0].toolCalls.map(asJson)).toEqual(made.calls.map(asJson));
      expect(reply.usage).toMatchObject({ freshInput: made.fresh, cacheRead: made.cached, output: made.output });
    });
    holds(property, 150);
  });

  test('pitfalls 30 and 31: cut before its final event, it is incomplete, and nothing in it is invented', () => {
    const property = fc.property(anyReply, choices, fc.noBias(fc.nat(999)), (made, pick, share) => {
      const events = eventsOf(made, pick);
      const untilFinal = framed(format, events, pick).slice(0, events.findIndex(isFinal) + 1);
      const bytes = Buffer.from(untilFinal.join('').trimEnd());
      const reply = received(format, bytes.subarray(0, Math.floor((bytes.length * share) / 1000)), pick);
      expect(reply.failure?.code).toBe('incomplete-response');
      expect([undefined, made.output]).toContain(reply.usage?.output);
      for (const { text, toolCalls } of reply.choices) {
        expect(made.text.join('').startsWith(text)).toBe(true);
        for (const [index, { arguments: parsed, rawArguments }] of toolCalls.entries()) {
          const json = JSON.stringify(made.calls[index].input);
          if (parsed === undefined) expect(json.startsWith(rawArguments)).toBe(true);
          else expect(JSON.stringify(parsed)).toBe(json);
        }
      }
    });
    holds(property, 150);
  });
});
