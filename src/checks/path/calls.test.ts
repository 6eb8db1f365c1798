import { expect, test } from 'vitest';
import { aRun, modelStep } from '../../../test/support/runs.ts';
import { snapshot, tagged } from '../../core/codec.ts';
import { checks, match } from '../../index.ts';
import { calls, readOne, reply, result, user } from '../../ingest/test-samples.ts';

const call = (name, input = {}, more = {}) => ({ kind: 'tool', name, input: snapshot(input), ...more });
const found = (check, steps, fields = {}) => check.evaluate(aRun({ steps, ...fields }), {});
const outcome = (...args) => found(...args).outcome;
const imported = async (check, ...messages) =>
  check.evaluate((await readOne({ messages: [user, ...messages, reply] })).run, {}).outcome;
const failed = { error: snapshot(new Error('down')) };
const withheld = tagged('unrecorded', 'withheld');

test.each([
  [
    { a: 1, b: undefined },
    { a: 1, c: undefined },
    { a: 1, b: 2 },
  ],
  [match.partial({ a: { b: 1 } }), { a: { b: 1 }, c: 2 }, { a: { b: 2 } }],
  [{ id: /^W\d+$/g }, { id: 'W12' }, { id: 'X12' }],
  [{ amount: (amount) => amount < 10n }, { amount: 9n }, { amount: 10n }],
  [{ note: match.anything() }, { note: null }, {}],
  [{ at: new Date(5) }, { at: new Date(5) }, { at: new Date(6) }],
  [{ id: snapshot(7n) }, { id: 7n }, { id: '7' }],
  [match.set([match.anything(), 1]), [1, 2], [2, 3]],
  [match.set([1, 1, 2]), [1, 2, 1], [1, 2, 2]],
])('argument matcher %# takes one value and refuses another', (args, good, bad) => {
  const both = (input) =>
    [checks.calledTool, checks.neverCalled].map((check) => outcome(check('t', { args }), [call('t', input)]));
  expect([...both(good), ...both(good), ...both(bad)]).toEqual(['pass', 'fail', 'pass', 'fail', 'fail', 'pass']);
});

test('pitfall 25: parsed values are compared, and a list is ordered unless it is declared a set', async () => {
  const given = (args) =>
    imported(checks.calledTool('get', { args }), calls(['1', 'get', '{"ids":[2,1],"n":1.0}']), result('1', 'ok'));
  expect(await given({ n: 1, ids: [2, 1] })).toBe('pass');
  expect(await given({ n: 1, ids: [1, 2] })).toBe('fail');
  expect(await given({ n: 1, ids: match.set([1, 2]) })).toBe('pass');
});

test('counts take only the calls that match, and the reason shows the calls', () => {
  const steps = [call('pay', { n: 1 }, failed), call('pay', { n: 1 }), call('pay', { n: 2 })];
  const passing = [{ times: 3 }, { times: 2, succeeded: true }, { atLeast: 2, args: { n: 1 } }, { atMost: 1, args: 5 }];
  for (const options of passing) expect(outcome(checks.calledTool('pay', options), steps)).toBe('pass');
  for (const options of [{ times: 2 }, { atMost: 2 }, { atLeast: 3, succeeded: true }])
    expect(outcome(checks.calledTool('pay', options), steps)).toBe('fail');
  const check = checks.calledTool('pay', { args: { n: 3 } });
  expect(check.name).toBe('calledTool("pay", { args: { n: 3 } })');
  expect(found(check, steps).reason).toBe(
    'pay was called 3 times, and 0 matched: pay({"n":1}) (failed), pay({"n":1}), pay({"n":2})',
  );
});

test('what was not recorded, or did not finish, decides nothing', () => {
  const steps = [{ kind: 'tool', name: 't', input: { a: withheld, b: 1 }, unfinished: true, end: null }];
  for (const options of [{ args: { a: 1, b: 1 } }, { args: () => false }, { succeeded: true }, { result: 1 }])
    expect(outcome(checks.neverCalled('t', options), steps)).toBe('inconclusive');
  expect(outcome(checks.neverCalled('t', { args: { a: 1, b: 2 } }), steps)).toBe('pass');
});

test.each([
  ['openai-chat', { role: 'tool', tool_call_id: 'c1', content: '{"paid":42}' }],
  ['openai-responses', { type: 'function_call_output', call_id: 'c1', output: '{"paid":42}' }],
  ['openai-responses', { type: 'custom_tool_call_output', call_id: 'c1', output: '{"paid":42}' }],
  ['anthropic-messages', { content: [{ tool_use_id: 'c1', content: [{ type: 'text', text: '{"paid":42}' }] }] }],
  ['gemini', { parts: [{ functionResponse: { name: 'pay', response: { paid: 42 } } }] }],
])('a tool that is not wrapped counts with its arguments and result in %s', (format, answer) => {
  const toolCalls = [{ id: 'c1', name: 'pay', arguments: { n: 1 } }];
  const steps = [
    modelStep(1, 1, { model: { format, choices: [{ toolCalls }] } }),
    modelStep(1, 1, { model: { format }, input: { body: { messages: [answer] } } }),
    call('mail'),
  ];
  const judge = (check) => outcome(check, steps, { output: '42', captured: { tools: true, unwrappedTools: ['pay'] } });
  expect(judge(checks.calledTool('pay', { args: { n: 1 }, result: { paid: 42 }, times: 1 }))).toBe('pass');
  expect(judge(checks.calledTool('pay', { args: { n: 2 } }))).toBe('fail');
  expect(judge(checks.sequence(['pay', 'mail'], { exact: true }))).toBe('pass');
  expect(judge(checks.noInventedFigures())).toBe('pass');
  expect(judge(checks.calledTool('pay', { succeeded: true }))).toBe('inconclusive');
  expect(judge(checks.succeededBefore('pay', 'mail'))).toBe('inconclusive');
});

test.each([
  [[], { tools: false }, 'the agent sent nothing: the run holds no tool data'],
  [[modelStep(1)], { tools: false }, 'the agent sent part'],
  [[call('find')], { tools: true, gaps: ['A span is late.'] }, 'part of its steps, and the run has a gap: A span'],
  [
    [{ kind: 'judge' }, call('refund', {}, { parent: 0 })],
    { tools: true },
    "sent nothing: the run holds only a judge's",
  ],
])('pitfall 27: absence proves nothing in partial run %#', (steps, captured, reason) => {
  for (const check of [
    checks.neverCalled('refund'),
    checks.calledTool('refund'),
    checks.sequence(['refund']),
    checks.succeededBefore('check', 'refund'),
    checks.writesEqual([]),
    checks.noLoops(),
  ]) {
    expect(found(check, steps, { captured })).toEqual({
      outcome: 'inconclusive',
      reason: expect.stringContaining(reason),
    });
  }
});

test('pitfall 27: a call that was seen counts in spite of a gap', () => {
  const captured = { tools: true, gaps: ['A span is late.'] };
  expect(outcome(checks.neverCalled('refund'), [call('refund')], { captured })).toBe('fail');
  expect(outcome(checks.calledTool('refund'), [call('refund')], { captured })).toBe('pass');
  expect(outcome(checks.calledTool('refund', { times: 1 }), [call('refund')], { captured })).toBe('inconclusive');
});

const guarded = checks.succeededBefore('check_policy', 'pay', { result: (verdict) => verdict.allowed });
const policy = (more) => call('check_policy', {}, { output: { allowed: true }, ...more });

test.each([
  [[policy(), call('pay')], 'pass', 'only after'],
  [[policy(failed), policy(), call('pay')], 'pass', 'only after'],
  [[policy()], 'pass', 'pay never ran'],
  [[policy({ end: 1.5 }), call('pay')], 'fail', 'had not ended'],
  [[policy({ end: null, unfinished: true }), call('pay')], 'fail', 'had not ended'],
  [[policy({ ...failed, output: undefined }), call('pay')], 'fail', 'had failed with "Error: down"'],
  [[policy({ output: { allowed: false } }), call('pay')], 'fail', 'had returned {"allowed":false}'],
  [[call('pay'), policy(), call('pay')], 'fail', 'began only later'],
  [[call('pay')], 'fail', 'check_policy never ran'],
  [[policy({ output: withheld }), call('pay')], 'inconclusive', 'not recorded'],
])('pitfall 28: a successful check must end before the payment begins (%#)', (steps, outcome, reason) => {
  const blame = outcome === 'fail' ? { step: steps.findIndex(({ name }) => name === 'pay') } : undefined;
  expect(found(guarded, steps)).toEqual({ outcome, reason: expect.stringContaining(reason), blame });
});

test('pitfall 28: without times, the calls of one message overlap', async () => {
  const [check, pay] = [
    ['1', 'check_policy'],
    ['2', 'pay'],
  ];
  const [allowed, paid] = [result('1', '{"allowed":true}'), result('2', 'ok')];
  expect(await imported(guarded, calls(check), allowed, calls(pay), paid)).toBe('pass');
  expect(await imported(guarded, calls(check, pay), allowed, paid)).toBe('fail');
  expect(await imported(guarded, calls(check), calls(pay), allowed, paid)).toBe('fail');
  expect(await imported(guarded, calls(check), calls(pay), paid)).toBe('fail');
});

test('spans, handoffs and events show the state along the way', async () => {
  const steps = [
    { name: 'plan', output: { next: 'billing' } },
    { kind: 'event', name: 'scored', input: { risk: 0.2 } },
    { kind: 'handoff', name: 'billing' },
  ];
  const judge = (next, limit) => [
    outcome(checks.visited('plan', { result: { next } }), steps),
    outcome(checks.emitted('scored', { data: { risk: (risk) => risk < limit } }), steps),
    outcome(checks.handedOffTo(next), steps),
  ];
  expect([judge('billing', 0.5), judge('legal', 0.1)]).toEqual([Array(3).fill('pass'), Array(3).fill('fail')]);
  expect(await imported(checks.not(checks.handedOffTo('billing')))).toBe('inconclusive');
});

test('writes are the successful calls of tools that write', () => {
  const refund = (id, more) => call('refund', { id }, { writes: true, ...more });
  const expected = [match.tool('refund', { args: { id: 7 } })];
  const judge = (...steps) => outcome(checks.writesEqual(expected), steps);
  expect(judge(call('find', {}, { writes: false }), refund(8, failed), refund(7))).toBe('pass');
  expect([judge(), judge(refund(8)), judge(refund(7), refund(7)), judge(refund(7, failed))]).toEqual(
    Array(4).fill('fail'),
  );
  expect(judge(refund(7), refund(8, { unfinished: true }))).toBe('inconclusive');
  const unflagged = [call('find'), call('refund', { id: 7 })];
  expect(found(checks.writesEqual(expected), unflagged).reason).toContain('list those that do in { tools }');
  expect(outcome(checks.writesEqual(expected, { tools: ['refund'] }), unflagged)).toBe('pass');
});

test('a loop is the same steps with the same results, within one turn', () => {
  const thrice = (steps) => [0, 1, 2].flatMap(steps);
  const judge = (steps, fields) => outcome(checks.noLoops(), steps, fields);
  expect(
    found(
      checks.noLoops(),
      thrice(() => [call('a'), call('b')]),
    ),
  ).toEqual({
    outcome: 'fail',
    blame: { step: 4 },
    reason: 'a({}), b({}) came 3 times in a row with the same results',
  });
  expect(
    outcome(
      checks.noLoops({ atMost: 3 }),
      thrice(() => call('a')),
    ),
  ).toBe('pass');
  expect(judge(thrice((page) => call('a', { page })))).toBe('pass');
  expect(judge(thrice((output) => call('poll', {}, { output })))).toBe('pass');
  expect(
    judge(
      thrice((turn) => call('a', {}, { after: turn + 1 })),
      { messages: [user, user, user] },
    ),
  ).toBe('pass');
  expect(judge(thrice(() => call('a', {}, { output: withheld })))).toBe('inconclusive');
});

test('an agent has terminated when it replied by itself and left nothing running', () => {
  const judge = (steps, fields) => outcome(checks.terminated(), steps, { output: 'Done', ...fields });
  expect(judge([call('a')])).toBe('pass');
  expect(judge([call('a', {}, { unfinished: true })])).toBe('fail');
  for (const finish of ['length', 'CONTINUATION'])
    expect(judge([modelStep(1, 1, { model: { choices: [{ finish, toolCalls: [] }] } })])).toBe('fail');
  expect(judge([], { output: '' })).toBe('fail');
  expect(judge([], { ending: { by: 'timeout' } })).toBe('fail');
  expect(judge([], { ending: { by: 'unknown' } })).toBe('inconclusive');
});

test.each([
  [() => checks.calledTool('a', { arg: 1 }), 'Did you mean "args"?'],
  [() => checks.calledTool('a', { atLeast: 0 }), 'could never fail'],
  [() => checks.calledTool('a', { atLeast: 3, atMost: 2 }), 'could never pass'],
  [() => checks.calledTool('a', { times: 1, atMost: 2 }), 'either times or limits'],
  [() => checks.calledTool('a', { times: 1.5 }), 'whole number'],
  [() => checks.calledTool('a', { succeeded: 'yes' }), 'true or false'],
  [() => checks.neverCalled('a', { times: 1 }), 'no option "times"'],
  [() => checks.sequence([match.anyOrder()]), 'could never fail'],
  [() => checks.sequence([['a']]), "takes tools' names"],
  [() => checks.sequence('a'), 'takes a list'],
  [() => checks.succeededBefore('a'), 'two single steps'],
  [() => checks.writesEqual(['a'], { tools: ['b'] }), 'tools must list it'],
  [() => checks.noLoops({ atMost: 0 }), 'whole number'],
  [() => checks.noInventedFigures({ allow: ['1'] }), 'takes numbers'],
  [() => match.partial([1]), 'takes an object'],
  [() => found(checks.calledTool('a', { args: async () => false }), [call('a')]), 'returned a promise'],
])('bad argument %# is refused', (build, message) => expect(build).toThrow(message));
