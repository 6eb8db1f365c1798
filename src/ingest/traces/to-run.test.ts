import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../../test/support/property.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';
import { totalUsage } from '../../core/usage.ts';
import { spansToSteps } from './steps.ts';
import { AGENT, at, CHAT, chat, EPOCH_MS, refundTrace, said, span, spanId, tokens, tool } from './test-samples.ts';
import { traceToRun } from './to-run.ts';

const runOf = (...spans: Span[]) => traceToRun(spans).run;
const usageOf = (...spans: Span[]) => totalUsage(runOf(...spans));

test('a trace gives its conversation, steps, people, code and metadata', () => {
  const resource = {
    'service.name': 'shop',
    'service.version': '2.1',
    'deployment.environment.name': 'live',
    region: 'eu',
  };
  const own = {
    ...AGENT,
    'user.id': 42,
    'gen_ai.conversation.id': 'c1',
    variant: 'b',
    'http.request.header.cookie': 'x',
  };
  const run = runOf(span(1, 0, own, { resource, end: at(100) }), ...refundTrace().slice(1));
  expect(run).toMatchObject({
    ...{ name: 'shop', code: { version: '2.1' }, subjects: ['42'], conversation: 'c1', setup: { model: 'gpt-4o' } },
    ...{ startedAt: '2027-01-15T08:00:00.010Z', durationMs: 90, output: 'Refunded.', ending: { by: 'finished' } },
    messages: [
      { role: 'user', content: 'Refund order 7' },
      { role: 'assistant', content: 'Refunded.' },
    ],
  });
  expect(run.metadata).toEqual({
    'deployment.environment.name': 'live',
    environment: 'live',
    region: 'eu',
    variant: 'b',
  });
  expect(run.captured).toEqual({ tools: true, models: true, data: false });
  expect(run.steps[2]).toEqual({
    ...{ id: 2, parent: 0, kind: 'tool', name: 'check_policy', after: 1, start: 20, end: 25 },
    ...{ input: { order: 7 }, output: { allowed: true } },
  });
  expect(totalUsage(run).cost).toBeCloseTo((300 * 2.5 + 30 * 10) / 1e6, 9);
});

test('pitfall 48: repeated and reordered deliveries give the same run', () => {
  const spans = refundTrace();
  const early = { ...(spans[4] as Span), end: null, attributes: {} };
  const deliveries = fc.shuffledSubarray([...spans, ...structuredClone(spans), early], { minLength: 13 });
  holds(fc.property(deliveries, (delivered) => void expect(traceToRun(delivered)).toEqual(traceToRun(spans))));
});

test('pitfall 35: a span that repeats the tokens of the calls inside it adds nothing', () => {
  const children = [span(2, 1, { ...CHAT, ...tokens(100, 0) }), span(3, 1, { ...CHAT, ...tokens(50, 0) })];
  for (const outer of [AGENT, CHAT]) {
    const parent = span(1, 0, { ...outer, ...tokens(150, 0) });
    expect(usageOf(parent, ...children)).toMatchObject({ modelCalls: 2, inputTokens: 150 });
    expect(usageOf(parent, span(2, 1, CHAT), span(3, 1, CHAT))).toMatchObject({ inputTokens: 150, partial: false });
  }
  expect(usageOf(span(1, 0, { ...CHAT, ...tokens(150, 0) }), span(2, 1, CHAT))).toMatchObject({
    modelCalls: 1,
    inputTokens: 150,
  });
});

test("a tool that runs inside its model call's span keeps its own model's tokens apart", () => {
  const spans = [
    span(1, 0, { ...CHAT, ...tokens(100, 0) }),
    span(2, 1, tool('ask')),
    span(3, 2, { ...CHAT, ...tokens(7, 0) }),
  ];
  expect(usageOf(...spans)).toMatchObject({ modelCalls: 2, inputTokens: 107 });
});

test('work that two instrumentations report counts once', () => {
  const call = { ...CHAT, ...tokens(100, 0), 'gen_ai.response.id': 'r1' };
  const first = span(2, 1, call, { end: at(50) });
  expect(usageOf(span(1, 0), first, span(3, 1, call, { scope: 'other' })).inputTokens).toBe(100);
  expect(usageOf(span(1, 0), first, span(3, 1, call)).inputTokens).toBe(200);
  expect(runOf(span(1, 0, tool('pay')), span(2, 1, tool('pay'))).steps.map(({ kind }) => kind)).toEqual([
    'tool',
    'span',
  ]);
});

test('several turns in one trace make one conversation, without the inner prompts', () => {
  const history = [said('user', 'Hi'), said('assistant', 'Hello'), said('user', 'Bye')];
  const run = runOf(
    span(1, 0),
    span(2, 1, chat(history.slice(0, 1), said('assistant', 'Hello'))),
    span(3, 1, chat(history, said('assistant', 'Goodbye'))),
    span(4, 1, tool('summarise')),
    span(5, 4, chat([said('user', 'Summarise this')], said('assistant', 'A greeting'))),
  );
  expect(run.messages.map(({ content }) => content)).toEqual(['Hi', 'Hello', 'Bye', 'Goodbye']);
  expect(run.steps.map(({ after }) => after)).toEqual([1, 1, 3, 3, 3]);
});

test("a failed root ends the run, and a failed tool is only that step's error", () => {
  const events = [
    { name: 'exception', time: null, attributes: { 'exception.type': 'KeyError', 'exception.message': 'no order' } },
  ];
  expect(runOf(span(1, 0, {}, { error: '', events })).ending).toEqual({
    by: 'error',
    who: 'agent',
    reason: 'no order',
  });
  const result = { 'gen_ai.tool.call.result': '{"isError":true,"content":[{"type":"text","text":"denied"}]}' };
  expect(runOf(span(1, 0), span(2, 1, tool('pay', result)))).toMatchObject({
    ending: { by: 'finished' },
    steps: [{}, { error: { value: { message: 'denied' } } }],
  });
});

test('orphans and cycles are kept, with a gap', () => {
  for (const spans of [[span(2, 1, CHAT)], [span(1, 1)], [span(1, 2), span(2, 1), span(3, 2)]]) {
    const { steps, captured, ending } = runOf(...spans);
    expect(steps.filter(({ id, parent }) => (parent ?? -1) < id)).toHaveLength(spans.length);
    expect([captured.gaps?.[0], ending.by]).toEqual([expect.stringContaining('lacks the parent'), 'unknown']);
  }
  expect(runOf(span(2, 1, AGENT)).captured.gaps).toBeUndefined();
});

test('a chain of 20,000 spans is kept, 100 deep', () => {
  const { steps } = traceToRun(Array.from({ length: 20_000 }, (_, index) => span(index + 1, index)).reverse()).run;
  expect([steps.length, steps[99]?.parent, steps.at(-1)?.parent]).toEqual([20_000, 98, 99]);
});

test("a remote agent's spans become steps on its caller's clock", () => {
  const spans = [span(2, 1, tool('pay')), span(3, 2)];
  const { steps, parentSpans, captured } = spansToSteps(spans, EPOCH_MS + 15, [spanId(1)]);
  expect(steps).toMatchObject([{ kind: 'tool', parent: null, start: 5, end: 10 }, { parent: 0 }]);
  expect([...parentSpans.values()]).toEqual([spanId(1)]);
  expect(captured).toEqual({ tools: true, models: false, data: false });
  expect(spansToSteps(spans, EPOCH_MS, [spanId(9)]).captured.gaps).toHaveLength(1);
});

test('no value of any attribute makes it throw, or gives a run that JSON cannot hold', () => {
  const words = (text: string) => fc.constantFrom(...text.split(/\s+/));
  const key =
    words(`gen_ai.input.messages gen_ai.output.messages gen_ai.prompt.0.content gen_ai.completion gen_ai.output
    gen_ai.usage.input_tokens gen_ai.usage.output_tokens gen_ai.usage.cost gen_ai.request.model gen_ai.tool.call.result
    gen_ai.response.time_to_first_chunk gen_ai.system_instructions gen_ai.evaluation.name events input.value output.value metadata
    llm.input_messages.0.message.content llm.invocation_parameters ai.prompt ai.prompt.messages ai.response.toolCalls
    traceloop.entity.input traceloop.entity.output gcp.vertex.agent.llm_request gcp.vertex.agent.llm_response user.id`);
  const field = words(
    'role content parts type text messages message kwargs args tool_calls function name input contents __proto__',
  );
  const leaf = fc.oneof(
    words('user tool assistant text tool_call tool_result [{ constructor'),
    fc.constantFrom(null, true, -1, 0.5, 7, 1e308, ''),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(field, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const kind = fc.constantFrom<JsonObject>(
    ...[CHAT, AGENT, tool('t'), { 'traceloop.span.kind': 'workflow' }, { 'ai.operationId': 'ai.streamText' }],
    ...['LLM', 'TOOL', 'CHAIN', 'RETRIEVER'].map((name) => ({ 'openinference.span.kind': name })),
  );
  const attributes = fc.dictionary(
    key,
    fc.oneof(
      value,
      value.map((it) => JSON.stringify(it)),
    ),
    { maxKeys: 12, size: 'max' },
  );
  const property = fc.property(fc.array(fc.tuple(fc.nat(4), kind, attributes), { maxLength: 4 }), (parts) => {
    const spans = parts.map(([parent, own, odd], index) =>
      span(index + 1, parent, JSON.parse(JSON.stringify({ ...own, ...odd })), { name: 'call_llm' }),
    );
    const { run } = traceToRun(spans);
    expect(JSON.parse(JSON.stringify(run))).toEqual(run);
    expect(run.messages.every(({ content }) => typeof content === 'string')).toBe(true);
  });
  holds(property, 500);
});
