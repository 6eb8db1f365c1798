import { expect, test } from 'vitest';
import { geminiParts, parse, sse } from './fixtures/replies.ts';

const start = (index, content_block) => ({ type: 'content_block_start', index, content_block });
const pay = { type: 'tool_use', id: 'a', name: 'pay', input: {} };
const anthropicStream = (events, stop_reason) =>
  parse(
    'anthropic-messages',
    sse([
      { type: 'message_start', message: { model: 'first', content: [] } },
      ...events,
      { type: 'message_delta', delta: { stop_reason } },
      { type: 'message_stop' },
    ]),
  );

test.each([
  ['computer', { type: 'computer_call', action: { type: 'wait' } }, { type: 'wait' }],
  ['computer', { type: 'computer_call', actions: [{ type: 'wait' }] }, [{ type: 'wait' }]],
  ['local_shell', { type: 'local_shell_call', action: { command: ['ls'] } }, { command: ['ls'] }],
  ['shell', { type: 'shell_call', environment: null, action: { commands: ['ls'] } }, { commands: ['ls'] }],
  ['apply_patch', { type: 'apply_patch_call', operation: { path: 'a' } }, { path: 'a' }],
  ['tool_search', { type: 'tool_search_call', execution: 'client', arguments: { goal: 'a' } }, { goal: 'a' }],
])('the built-in tool %s is a selection where the agent runs it', (name, item, given) => {
  const reply = parse('openai-responses', { status: 'completed', output: [{ ...item, call_id: 'c' }] });
  expect(reply.choices[0]?.toolCalls).toEqual([{ id: 'c', name, arguments: given }]);
  expect(reply.providerCalls).toEqual([]);
});

test("a shell in the provider's container is not", () => {
  const shell = { type: 'shell_call', call_id: 'c', environment: { type: 'container_reference' }, action: {} };
  const output = [shell, { type: 'shell_call_output', call_id: 'c', output: [{ stdout: 'a' }] }];
  expect(parse('openai-responses', { status: 'completed', output })).toMatchObject({
    choices: [{ toolCalls: [] }],
    providerCalls: [{ name: 'shell', output: [{ stdout: 'a' }] }],
  });
});

test.each(['model_context_window_exceeded', 'server_timeout'])('a call that %s cut off is not given {}', (reason) => {
  expect(anthropicStream([start(0, pay)], reason).choices[0]?.toolCalls).toEqual([
    { id: 'a', name: 'pay', rawArguments: '' },
  ]);
});

test.each([
  [{ content: [{ ...pay, input: { to: 'b' } }] }, '{"to":"b"}'],
  [
    {
      content: [],
      incomplete_content: [{ type: 'incomplete_tool_use', tool_use_id: 'a', name: 'pay', partial_json: '{"t' }],
    },
    '{"t',
  ],
])('nor is one in a whole message taken for complete (%#)', (message, rawArguments) => {
  const reply = parse('anthropic-messages', { ...message, stop_reason: 'max_tokens' });
  expect(reply.choices[0]?.toolCalls).toEqual([{ id: 'a', name: 'pay', rawArguments }]);
  expect(reply.failure?.code).toBe('incomplete-response');
});

test('a model that takes over is the one that answered, and the block that it wrote over is gone', () => {
  const unfinished = [start(0, pay), { type: 'content_block_stop', index: 0, incomplete: true }];
  const takeover = [start(0, { type: 'fallback', to: { model: 'second' } }), start(1, { type: 'text', text: 'No.' })];
  const reply = anthropicStream([...unfinished, ...takeover], 'end_turn');
  expect(reply).toMatchObject({ answered: 'second', choices: [{ text: 'No.', toolCalls: [] }] });
  expect(reply.failure).toBeUndefined();
});

test('a reply that the provider says to discard is a failure', () => {
  expect(anthropicStream([], 'schema_enforcement_failed').failure?.code).toBe('provider-error');
  for (const reason of ['UNEXPECTED_TOOL_CALL', 'TOO_MANY_TOOL_CALLS'])
    expect(parse('gemini', geminiParts([], reason)).failure?.code).toBe('incomplete-response');
});

test('an unspecified block reason does not finish a stream', () => {
  const event = { ...geminiParts([{ text: 'It' }]), promptFeedback: { blockReason: 'BLOCKED_REASON_UNSPECIFIED' } };
  expect(parse('gemini', sse([event])).failure?.code).toBe('incomplete-response');
});

test("an advisor's tokens are counted", () => {
  const turn = { input_tokens: 10, output_tokens: 2 };
  const usage = { ...turn, iterations: [{ type: 'advisor_message', input_tokens: 900, output_tokens: 40 }] };
  expect(parse('anthropic-messages', { content: [], usage }).usage).toMatchObject({ freshInput: 910, output: 42 });
});

test('speech that is cut off keeps its transcript', () => {
  const events = [{ type: 'response.audio.transcript.delta', delta: 'Hello' }];
  expect(parse('openai-responses', sse(events)).choices).toMatchObject([{ text: 'Hello' }]);
});
