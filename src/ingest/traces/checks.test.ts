import { expect, test } from 'vitest';
import { scripted } from '../../../test/support/judges.ts';
import { Recorder } from '../../capture/recorder.ts';
import type { Check } from '../../checks/check.ts';
import { not } from '../../checks/combine.ts';
import {
  calledTool,
  contains,
  faithfulness,
  maxTokens,
  neverCalled,
  pinnedModel,
  succeededBefore,
} from '../../checks/index.ts';
import { contextsOf } from '../../checks/judged/retrieved.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Run } from '../../core/run.ts';
import { Secrets } from '../../core/secrets.ts';
import type { Span } from '../../core/span.ts';
import { Judging } from '../../models/judging.ts';
import { Scorer } from '../../suite/scoring.ts';
import { AGENT, CHAT, chat, refundTrace, said, selects, span, tokens, tool } from './test-samples.ts';
import { traceToRun } from './to-run.ts';

const runOf = (spans: Span[]): Run => ({ id: 'r1', experiment: null, name: 'test', ...traceToRun(spans).run });

async function outcomes(spans: Span[], ...checks: Check[]): Promise<string> {
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment() });
  const scorer = new Scorer(checks, { recorder, timeoutMs: 60_000, judging: new Judging({ model: scripted([]) }) });
  return (await scorer.score(runOf(spans))).map(({ outcome }) => outcome).join(' ');
}

test('checks decide on a whole trace', async () => {
  const pay = (order: number): Check => calledTool('pay', { args: { order } });
  const good = [
    pay(7),
    succeededBefore('check_policy', 'pay'),
    contains('Refunded'),
    maxTokens(330),
    pinnedModel('gpt-4o-2024-08-06'),
  ];
  const bad = [
    pay(8),
    succeededBefore('pay', 'check_policy'),
    contains('Sorry'),
    maxTokens(329),
    pinnedModel('gpt-4o'),
  ];
  expect(await outcomes(refundTrace(), ...good)).toBe('pass pass pass pass pass');
  expect(await outcomes(refundTrace(), ...bad)).toBe('fail fail fail fail fail');
});

test('without its root, a trace proves what happened but not what did not', async () => {
  expect(await outcomes(refundTrace().slice(1), calledTool('pay'), neverCalled('delete'), maxTokens(1000))).toBe(
    'pass inconclusive inconclusive',
  );
});

test('a tool without a span ran if a later prompt holds its result', async () => {
  const first = span(2, 1, chat([said('user', 'Pay')], selects('a', 'pay')));
  const result = { role: 'tool', parts: [{ type: 'tool_call_response', id: 'a', response: 'paid' }] };
  const second = span(3, 1, chat([said('user', 'Pay'), selects('a', 'pay'), result], said('assistant', 'Done')));
  expect(await outcomes([span(1, 0), first, second], calledTool('pay'), neverCalled('pay'))).toBe('pass fail');
  expect(await outcomes([span(1, 0), first], calledTool('pay'), neverCalled('pay'))).toBe('inconclusive inconclusive');
});

test.each<[string, JsonObject]>([
  ['no messages', {}],
  ['parts without text', { 'gen_ai.output.messages': '[{"role":"assistant","parts":[{"type":"text"}]}]' }],
  ['JSON that was cut', { 'gen_ai.output.messages': '[{"role":"assistant","parts":[{"type":"text","content":"Refun' }],
])('pitfall 50: with %s, checks that need content are inconclusive, and the others decide', async (_name, content) => {
  const spans = [span(1, 0, AGENT), span(2, 1, { ...CHAT, ...tokens(5, 5), ...content }), span(3, 1, tool('pay'))];
  expect(runOf(spans).steps[1]?.incomplete).toBe(true);
  const needing = [
    contains('Refunded'),
    not(contains('Sorry')),
    calledTool('pay', { args: { order: 7 } }),
    faithfulness(),
  ];
  expect(await outcomes(spans, ...needing)).toBe('inconclusive inconclusive inconclusive inconclusive');
  expect(await outcomes(spans, calledTool('pay'), maxTokens(10))).toBe('pass pass');
});

test('pitfall 50: message 10 sorts after message 2, and a span over the attribute cap is incomplete', async () => {
  const texts = Array.from({ length: 70 }, (_, index) => `message ${index}`);
  const prompt = texts.flatMap((text, index) => [
    [`gen_ai.prompt.${index}.role`, index % 2 ? 'user' : 'assistant'],
    [`gen_ai.prompt.${index}.content`, text],
  ]);
  const all = [...Object.entries(CHAT), ...prompt, ['gen_ai.completion.0.content', 'Refunded.']];
  const sorted = Object.fromEntries(all.toSorted(([a], [b]) => (a < b ? -1 : 1)));
  expect(runOf([span(1, 0, sorted)]).messages.map(({ content }) => content)).toEqual([...texts, 'Refunded.']);

  const capped = [span(1, 0, Object.fromEntries(all.slice(0, 128)), { dropped: all.length - 128 })];
  expect(runOf(capped)).toMatchObject({
    steps: [{ incomplete: true }],
    captured: { gaps: [expect.stringContaining('dropped 16')] },
  });
  expect(await outcomes(capped, contains('Refunded'), neverCalled('pay'), maxTokens(10))).toBe(
    'inconclusive inconclusive inconclusive',
  );
});

test('judged checks read the documents of a retrieval, unless they were hidden', () => {
  const retriever = (content: string) => ({
    'openinference.span.kind': 'RETRIEVER',
    'retrieval.documents.0.document.content': content,
  });
  const standard = {
    'gen_ai.operation.name': 'retrieval',
    'gen_ai.retrieval.documents': '[{"id":"d","content":"Two"}]',
  };
  expect(contextsOf(runOf([span(1, 0), span(2, 1, retriever('One')), span(3, 1, standard)]), {}, 'turn')).toEqual([
    'One',
    'Two',
  ]);
  expect(() => contextsOf(runOf([span(1, 0, retriever('__REDACTED__'))]), {}, 'turn')).toThrow('not recorded');
});
