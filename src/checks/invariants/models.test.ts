import { expect, test } from 'vitest';
import { aRun, modelStep } from '../../../test/support/runs.ts';
import { chatDelta, FORMAT_NAMES, reads, SAMPLES, sse } from '../../capture/wire/fixtures/replies.ts';
import { parseReply } from '../../capture/wire/index.ts';
import * as checks from './index.ts';

const judge = (check, steps, fields) => check.evaluate(aRun({ steps, ...fields }), {});
const call = (model) => modelStep(10, 5, { model });
const IMPORTED = { durationMs: null, captured: { tools: true, models: false, data: false } };

test('a partial total can fail a budget but not keep it', () => {
  expect(judge(checks.maxTokens(15), [call()])).toMatchObject({ outcome: 'pass', value: 15 });
  expect(judge(checks.maxTokens(4, { only: 'output' }), [call()])).toMatchObject({ outcome: 'fail', value: 5 });
  const partial = [call({ cost: 0.1 }), modelStep(null)];
  expect(judge(checks.maxTokens(14), partial).reason).toBe('the usage was at least 15 tokens, over 14 tokens');
  expect([0.05, 1].map((limit) => judge(checks.maxCost(limit), partial).outcome)).toEqual(['fail', 'inconclusive']);
  expect(judge(checks.maxTokens(99), partial)).toEqual({
    outcome: 'inconclusive',
    reason: 'the usage was at least 15 tokens: a model call reported no usage',
  });
  const gap = { captured: { tools: true, models: true, gaps: ['A request was not recorded.'] } };
  expect(judge(checks.maxTokens(99), [], gap).outcome).toBe('inconclusive');
  expect(judge(checks.maxCost(0.3), [call({ cost: 0.1 }), call({ cost: 0.2 })])).toMatchObject({
    outcome: 'pass',
    value: 0.3,
  });
});

test('time and step budgets', () => {
  expect(judge(checks.maxLatencyMs(999), [])).toMatchObject({ outcome: 'fail', value: 1000 });
  const whole = modelStep(1, 1, { output: { chunks: [[9, 700]] } });
  expect(judge(checks.maxTimeToFirstTokenMs(500), [call({ firstTokenMs: 90 })])).toMatchObject({
    outcome: 'pass',
    value: 90,
  });
  expect(judge(checks.maxTimeToFirstTokenMs(500), [call({ firstTokenMs: 90 }), whole])).toMatchObject({
    outcome: 'fail',
    value: 700,
  });
  const steps = [call(), { kind: 'tool' }, { kind: 'clock' }, { kind: 'query' }];
  expect(judge(checks.maxSteps(2), steps)).toMatchObject({ outcome: 'pass', value: 2 });
  expect(judge(checks.maxSteps(0, { kinds: ['query'] }), steps)).toMatchObject({ outcome: 'fail', value: 1 });
});

test('a log without model data settles nothing', () => {
  const all = [
    checks.maxTokens(9),
    checks.maxCost(9),
    checks.maxLatencyMs(9),
    checks.maxTimeToFirstTokenMs(9),
    checks.maxSteps(9),
    checks.streamed(),
    checks.pinnedModel('m'),
  ];
  for (const check of all)
    expect(judge(check, [], IMPORTED)).toEqual({ outcome: 'inconclusive', reason: expect.any(String) });
});

test('the pinned model is the one that answered', () => {
  const outcome = (...calls) => judge(checks.pinnedModel('m-1'), calls.map(call)).outcome;
  expect(outcome({ answered: 'm-1' }, { answered: null, failure: { code: 'rejected' } })).toBe('pass');
  expect(outcome({ requested: 'm-1', answered: 'm-2' }, { answered: null })).toBe('fail');
  expect(outcome({ requested: 'm-1', answered: null })).toBe('inconclusive');
});

/** A model step whose body came in these network reads, `gap` milliseconds apart. */
function received(pieces, gap, format = 'openai-chat') {
  const chunks = pieces.map((piece, index) => [Buffer.byteLength(piece), index * gap]);
  return modelStep(1, 1, {
    output: { body: pieces.join(''), chunks },
    model: { format, ...parseReply(format, 200, reads(pieces)) },
  });
}

test('a stream must bring its text in several reads, over time', () => {
  const stream = (words) => [...words.map((content) => sse([chatDelta({ content })])), sse([chatDelta({}, 'stop')])];
  const events = stream(['Your order ', 'is on ', 'its way ', 'to you.']);
  const outcome = (pieces, gap) => judge(checks.streamed(), [received(pieces, gap)]).outcome;
  expect(judge(checks.streamed(), [received(events, 30)])).toEqual({
    outcome: 'pass',
    reason: 'the text came in 4 chunks over 90 ms',
    value: 4,
  });
  expect(outcome(events, 0.1)).toBe('fail');
  expect(outcome([': ping\n\n', sse([chatDelta({ role: 'assistant' })]), ': ping\n\n', events.join('')], 30)).toBe(
    'fail',
  );
  expect(outcome(events.slice(0, -1), 30)).toBe('fail');
  expect(outcome([JSON.stringify(SAMPLES['openai-chat'].whole)], 30)).toBe('fail');
  expect(outcome(stream(['Yes']), 30)).toBe('inconclusive');
});

test.each(FORMAT_NAMES)('only the chunks of %s that bring text are counted', (format) => {
  const pieces = SAMPLES[format].events.map((event) => sse([event]));
  const text = pieces.findIndex((piece) => piece.includes('Refunding'));
  const thrice = pieces.toSpliced(text, 0, pieces[text], pieces[text]);
  const seen = (given) => judge(checks.streamed(), [received(given, 30, format)]);
  expect(seen(thrice)).toMatchObject({ outcome: 'pass', value: 3 });
  expect(seen(pieces)).toMatchObject({ outcome: 'fail', value: 1 });
  expect(seen([thrice.join('')])).toMatchObject({ outcome: 'fail', value: 1 });
});
