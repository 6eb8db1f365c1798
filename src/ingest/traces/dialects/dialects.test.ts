import { expect, test } from 'vitest';
import type { JsonObject } from '../../../core/json.ts';
import type { Span } from '../../../core/span.ts';
import { AGENT, CHAT, chat, said, span, tokens, tool } from '../test-samples.ts';
import { traceToRun } from '../to-run.ts';

const json = JSON.stringify;
const runOf = (...spans: Span[]) => traceToRun(spans).run;
const event = (name: string, attributes: JsonObject) => ({ name, time: null, attributes });
const prefixed = (prefix: string, fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [prefix + key, value]));
const kind = (name: string) => ({ 'openinference.span.kind': name });
const VERCEL = { 'ai.operationId': 'ai.streamText.doStream' };

const CALL = { id: 'c1', function: { name: 'find', arguments: '{"id":7}' } };
const OPENAI_REPLY = { role: 'assistant', content: 'Looking.', tool_calls: [CALL] };

test.each<[string, JsonObject, Partial<Span>?]>([
  [
    'GenAI parts',
    {
      ...CHAT,
      'gen_ai.system_instructions': json([{ type: 'text', content: 'Be brief' }]),
      'gen_ai.input.messages': [said('user', 'Hi')],
      'gen_ai.output.messages': json([
        {
          role: 'assistant',
          parts: [
            { type: 'text', content: 'Looking.' },
            { type: 'tool_call', id: 'c1', name: 'find', arguments: { id: 7 } },
          ],
        },
      ]),
    },
  ],
  [
    'GenAI events',
    CHAT,
    {
      events: [
        event('gen_ai.system.message', { content: 'Be brief' }),
        event('gen_ai.user.message', { 'gen_ai.event.content': json({ content: 'Hi' }) }),
        event('gen_ai.choice', { message: json(OPENAI_REPLY) }),
      ],
    },
  ],
  [
    'the oldest GenAI events',
    { 'gen_ai.request.model': 'gpt-4o' },
    {
      events: [
        event('gen_ai.content.prompt', {
          'gen_ai.prompt': json([
            { role: 'system', content: 'Be brief' },
            { role: 'user', content: 'Hi' },
          ]),
        }),
        event('gen_ai.content.completion', { 'gen_ai.completion': json([OPENAI_REPLY]) }),
      ],
    },
  ],
  [
    'OpenLLMetry',
    {
      'llm.request.type': 'chat',
      ...prefixed('gen_ai.prompt.', {
        '0.role': 'system',
        '0.content': 'Be brief',
        '1.role': 'user',
        '1.content': json([{ type: 'text', text: 'Hi' }]),
      }),
      ...prefixed('gen_ai.completion.0.', {
        content: 'Looking.',
        'tool_calls.0.id': 'c1',
        ...prefixed('tool_calls.0.', CALL.function),
      }),
    },
  ],
  [
    'OpenInference',
    {
      ...kind('LLM'),
      ...prefixed('llm.input_messages.', {
        '0.message.role': 'system',
        '0.message.content': 'Be brief',
        '1.message.role': 'user',
        '1.message.contents.0.message_content.text': 'Hi',
      }),
      ...prefixed('llm.output_messages.0.message.', {
        content: 'Looking.',
        'tool_calls.0.tool_call.id': 'c1',
        ...prefixed('tool_calls.0.tool_call.function.', CALL.function),
      }),
    },
  ],
  [
    'the AI SDK',
    {
      ...VERCEL,
      'ai.prompt.messages': json([
        { role: 'system', content: 'Be brief' },
        { role: 'user', content: [{ type: 'text', text: 'Hi' }] },
      ]),
      'ai.response.text': 'Looking.',
      'ai.response.toolCalls': json([{ toolCallId: 'c1', toolName: 'find', input: '{"id":7}' }]),
    },
  ],
  [
    'Google ADK',
    prefixed('gcp.vertex.agent.', {
      llm_request: json({
        config: { system_instruction: 'Be brief' },
        contents: [{ role: 'user', parts: [{ text: 'Hi' }] }],
      }),
      llm_response: json({
        content: {
          role: 'model',
          parts: [
            { text: 'Hmm', thought: true },
            { text: 'Looking.' },
            { function_call: { id: 'c1', name: 'find', args: { id: 7 } } },
          ],
        },
      }),
    }),
    { name: 'call_llm' },
  ],
])('a model call is read from %s', (_name, attributes, more) => {
  const { messages, steps } = runOf(span(1, 0, attributes, more));
  expect(messages.map(({ role, content }) => `${role}: ${content}`)).toEqual([
    'system: Be brief',
    'user: Hi',
    'assistant: Looking.',
  ]);
  expect(steps[0]?.model?.choices).toMatchObject([
    { text: 'Looking.', toolCalls: [{ id: 'c1', name: 'find', arguments: { id: 7 } }] },
  ]);
});

test.each<[string, JsonObject]>([
  ['GenAI', tool('find', { 'gen_ai.tool.call.arguments': '{"id":7}', 'gen_ai.tool.call.result': '{"ok":true}' })],
  [
    'OpenInference',
    {
      ...kind('TOOL'),
      'tool.name': 'find',
      'input.value': '{"id":7}',
      'output.value': json({ type: 'tool', data: { content: '{"ok":true}', tool_call_id: 'c1' } }),
    },
  ],
  [
    'OpenLLMetry',
    prefixed('traceloop.', {
      'span.kind': 'tool',
      'entity.name': 'find',
      'entity.input': json({ args: [], kwargs: { id: 7 } }),
      'entity.output': '{"ok":true}',
    }),
  ],
  [
    'the AI SDK',
    {
      'ai.operationId': 'ai.toolCall',
      ...prefixed('ai.toolCall.', { name: 'find', args: '{"id":7}', result: '{"ok":true}' }),
    },
  ],
  [
    'Google ADK',
    tool(
      'find',
      prefixed('gcp.vertex.agent.', { llm_request: '{}', tool_call_args: '{"id":7}', tool_response: '{"ok":true}' }),
    ),
  ],
])('a tool call is read from %s', (_name, attributes) => {
  expect(runOf(span(1, 0, attributes)).steps).toMatchObject([
    { kind: 'tool', name: 'find', input: { id: 7 }, output: { ok: true } },
  ]);
});

test.each<[JsonObject, string?]>([
  [{ 'gen_ai.handoff.to_agent': 'billing' }],
  [kind('TOOL'), 'handoff to billing'],
  [
    tool(
      'transfer_to_agent',
      prefixed('gcp.vertex.agent.', { llm_request: '{}', tool_call_args: '{"agent_name":"billing"}' }),
    ),
  ],
])('a handoff is read from %j', (attributes, name = '') => {
  expect(runOf(span(1, 0, attributes, { name })).steps).toMatchObject([{ kind: 'handoff', name: 'billing' }]);
});

const anthropic = (version: number, input: number): JsonObject => ({
  ...VERCEL,
  ...prefixed('ai.', { 'model.provider': 'anthropic.messages', 'request.headers.user-agent': `ai/${version}.0.1` }),
  ...prefixed('ai.usage.', { inputTokens: input, cachedInputTokens: 800, outputTokens: 5 }),
});

test.each<[JsonObject, number]>([
  [{ ...CHAT, ...tokens(1000, 5), 'gen_ai.usage.cache_read.input_tokens': 800 }, 200],
  [{ ...CHAT, ...tokens(200, 5), 'gen_ai.usage.cache_read_input_tokens': 800 }, 200],
  [
    {
      ...kind('LLM'),
      ...prefixed('llm.token_count.', { prompt: 1000, completion: 5, 'prompt_details.cache_read': 800 }),
    },
    200,
  ],
  [anthropic(5, 900), 900],
  [anthropic(6, 900), 100],
])('pitfall 33: cached tokens are read by the convention of the source (%#)', (attributes, freshInput) => {
  expect(runOf(span(1, 0, attributes)).steps[0]?.model?.usage).toMatchObject({ freshInput, cacheRead: 800, output: 5 });
});

test('pitfall 34: reasoning counts once, inside the output or beside it', () => {
  for (const output of [50, 30]) {
    const attributes = {
      ...CHAT,
      ...tokens(100, output),
      ...prefixed('gen_ai.usage.', { reasoning_tokens: 20, total_tokens: 150 }),
    };
    expect(runOf(span(1, 0, attributes)).steps[0]?.model?.usage).toMatchObject({ output: 50, reasoning: 20 });
  }
});

test("the sender's cost and first-token time are kept, and an unlisted model's cost is unknown", () => {
  const callOf = (attributes: JsonObject) => runOf(span(1, 0, attributes)).steps[0]?.model;
  const own = { 'gen_ai.usage.cost': 0.5, 'gen_ai.response.time_to_first_chunk': 0.25 };
  expect(callOf({ ...CHAT, ...tokens(1, 1), ...own })).toMatchObject({ cost: 0.5, firstTokenMs: 250, streamed: true });
  expect(callOf({ ...VERCEL, ...tokens(1, 1), 'ai.model.id': 'ours', 'ai.response.msToFirstChunk': 80 })).toMatchObject(
    { cost: null, firstTokenMs: 80 },
  );
});

test("in a mixed trace, the chain's question stands in for the prompt template", () => {
  const chain = {
    ...kind('CHAIN'),
    'input.value': json({ messages: [['user', 'Why?']] }),
    metadata: json({ thread_id: 't1', user_id: 'u1' }),
  };
  const run = runOf(
    span(1, 0, chain),
    span(2, 1, chat([said('user', 'Context: … Question: Why?')], said('assistant', 'Because.'))),
  );
  expect(run).toMatchObject({
    conversation: 't1',
    subjects: ['u1'],
    messages: [{ content: 'Why?' }, { content: 'Because.' }],
  });
});

test("an agent that hands on its model's JSON answers with all of it", () => {
  const reply = '{"answer": "Yes", "confidence": 0.9}';
  const agent = span(1, 0, { ...kind('AGENT'), 'input.value': 'Is it?', 'output.value': reply });
  expect(runOf(agent, span(2, 1, chat([said('user', 'Is it?')], said('assistant', reply)))).output).toBe(reply);
});

test('only a verdict makes a score pass or fail', () => {
  const results: JsonObject[] = [
    { 'score.value': 1 },
    { 'score.label': 'fail', 'score.value': 1 },
    { 'score.label': 'pass' },
  ];
  const events = results.map((fields) =>
    event('gen_ai.evaluation.result', prefixed('gen_ai.evaluation.', { name: 'tone', ...fields })),
  );
  expect(traceToRun([span(1, 0, AGENT, { events })]).scores).toMatchObject([
    { check: 'tone', outcome: 'inconclusive', value: 1 },
    { check: 'tone #2', outcome: 'fail' },
    { check: 'tone #3', outcome: 'pass' },
  ]);
});

test("a tool that the provider ran is no part of the reply's text", () => {
  const parts = ['server_tool_call', 'server_tool_call_response', 'text'].map((type) => ({ type, content: 'Sunny.' }));
  const { run } = traceToRun([span(1, 0, chat([said('user', 'Weather?')], { role: 'assistant', parts }))]);
  expect(run.output).toBe('Sunny.');
});
