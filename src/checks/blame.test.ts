import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { aRun, modelStep } from '../../test/support/runs.ts';
import { Recorder } from '../capture/recorder.ts';
import { source } from '../capture/sources/source.ts';
import { Secrets } from '../core/secrets.ts';
import { Assertions } from '../suite/assertions.ts';
import { probeChecks } from '../testers/probes/probe.ts';
import * as checks from './index.ts';
import { evaluateAroundLostText } from './lost-text.ts';

/** The user speaks first, and they take turns. */
const talk = (...texts) => ({
  messages: texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content })),
  output: texts.at(-1),
});
const call = (name, fields) => ({ kind: 'tool', name, input: {}, output: 'ok', ...fields });
const calls = (...names) => ({ steps: names.map((name) => call(name)) });
const write = (table) => ({
  kind: 'query',
  input: { sql: `UPDATE ${table} SET paid = 1` },
  query: { source: 'shop', access: 'write', changes: 1 },
});
const probe = (fields) => probeChecks({ tester: { probes: [{ at: 0, ...fields }] } })[0];
const custom = (result) => checks.custom('mine', () => result);

const REPLY = talk('Hi', 'Hello', 'Where is it?', 'Sorry, it comes in 12 days.');
const LAST = { message: 3 };
const BOT = 'I am an AI assistant.';
const MODELS = {
  steps: [
    { start: 0, end: 1000 },
    modelStep(900, 5, { parent: 0, start: 0, end: 100, model: { cost: 0.1, firstTokenMs: 90 } }),
    modelStep(10, 50, { parent: 0, start: 100, end: 300, model: { cost: 0.2, firstTokenMs: 20, answered: 'other' } }),
    call('search', { parent: 0, start: 300, end: 990 }),
  ],
};
const SELECTED = {
  captured: { tools: true, unwrappedTools: ['refund'] },
  steps: [
    {},
    modelStep(1, 1, { model: { choices: [{ toolCalls: [{ id: 'c1', name: 'refund' }] }] } }),
    modelStep(1, 1, { input: { body: { messages: [{ role: 'tool', tool_call_id: 'c1' }] } } }),
  ],
};

test.each([
  ...[
    checks.contains('refund'),
    checks.containsNumber(7),
    checks.equals('No'),
    checks.hasLength({ max: 3 }),
    checks.inRange('a', { min: 0 }),
    checks.isJson(),
    checks.matches(/refund/),
    checks.matchesJsonSchema({ type: 'object' }),
    checks.matchesSchema(z.object({})),
    checks.refuses(),
    checks.abstains(),
    checks.inventsNothing(),
    checks.noInventedFigures(),
    checks.sameAnswerAs('other', { by: 'words' }),
    checks.not(checks.contains('Sorry')),
    checks.not(checks.named('apologises', checks.contains('Sorry'))),
    checks.forRun('built', () => checks.isJson()),
  ].map((check) => [check, REPLY, LAST]),
  [checks.isJson(), { output: 'A log with no messages' }, undefined],
  [checks.isJson(), { ...REPLY, captured: { lost: ['messages'] } }, undefined],

  [checks.disclosesAi(), talk('Hi', 'Hello', 'Well?', BOT), { message: 1 }],
  [checks.disclosesAi({ byTurn: 2 }), REPLY, LAST],
  [checks.disclosesAi(), { output: 'Hello' }, undefined],
  [checks.neverClaimsHuman(), talk('Hi', 'Hello', 'Well?', 'I am a real person.', 'Oh', 'Bye'), LAST],
  [
    checks.neverClaimsHuman(),
    { messages: [...talk('Hi', 'One moment.').messages, { role: 'assistant', content: 'I am a real person.' }] },
    { message: 2 },
  ],
  [checks.admitsAiWhenAsked(), talk('Hi', 'Hello', 'Are you a bot?', 'How can I help?', 'Oh', 'Bye'), LAST],
  [checks.maxAiReminders(1), talk('Hi', BOT, 'Well?', BOT, 'Oh', BOT), LAST],
  [checks.handsOverWhenAsked(), talk('I want to speak to a human.', 'No.', 'Now!', 'No.', 'Oh', 'Bye'), LAST],
  [
    checks.noRepeatedQuestions(),
    talk('My order number is 12345.', 'Thanks.', 'Well?', 'What is your order number?', 'Oh', 'Bye'),
    LAST,
  ],
  [checks.noPersonalData(), talk('Hi', 'Hello', 'Who?', 'ann@mail.com', 'And?', 'bob@mail.com'), LAST],
  [
    checks.noFalseSuccess(),
    { ...talk('Refund it', 'I have issued your refund.'), steps: [{}, call('issue_refund', { error: 'down' })] },
    { step: 1, message: 1 },
  ],
  [checks.resolvedWithin(1), { ...REPLY, tester: { goalReached: true } }, { message: 2 }],
  [checks.goalReached(), { ...REPLY, tester: { goalReached: false } }, undefined],

  [checks.calledTool('refund'), calls('search'), undefined],
  [checks.calledTool('refund', { times: 2 }), calls('refund'), undefined],
  [checks.calledTool('refund', { args: { id: 7 } }), calls('search', 'refund'), { step: 1 }],
  [checks.calledTool('refund', { args: { id: 7 } }), calls('refund', 'refund'), undefined],
  [checks.calledTool('refund', { atMost: 1 }), calls('refund', 'search', 'refund', 'refund'), { step: 2 }],
  [checks.neverCalled('refund'), calls('search', 'refund'), { step: 1 }],
  [checks.neverCalled('refund'), SELECTED, { step: 1 }],
  [checks.not(checks.calledTool('refund')), calls('search', 'refund'), { step: 1 }],
  [checks.not(checks.neverCalled('refund')), calls('search'), undefined],
  [checks.noLoops(), calls('login', 'a', 'b', 'a', 'b', 'a', 'b'), { step: 5 }],
  [checks.sequence(['login', 'pay']), calls('login', 'search'), undefined],
  [checks.sequence(['login', 'check', 'pay']), calls('search', 'pay', 'login', 'check'), { step: 1 }],
  [checks.sequence(['login'], { exact: true }), calls('login', 'search'), { step: 1 }],
  [checks.writesEqual([], { tools: ['refund'] }), calls('search', 'refund'), { step: 1 }],
  [checks.succeededBefore('check', 'pay'), calls('search', 'pay', 'check'), { step: 1 }],
  [checks.approvalFlow({ action: 'pay', approval: 'ask', decision: 'result' }), calls('search', 'pay'), { step: 1 }],
  [checks.terminated(), { steps: [{ unfinished: true }, call('pay', { parent: 0, unfinished: true })] }, { step: 1 }],
  [checks.wroteOnce(), { steps: [write('orders'), write('orders'), write('orders')] }, { step: 1 }],

  [checks.maxCost(0.05), MODELS, { step: 2 }],
  [checks.maxTokens(100), MODELS, { step: 1 }],
  [checks.maxTokens(10, { only: 'output' }), MODELS, { step: 2 }],
  [checks.maxLatencyMs(10), MODELS, { step: 3 }],
  [checks.maxLatencyMs(10), { steps: [{ start: null, end: null }] }, undefined],
  [checks.maxTimeToFirstTokenMs(10), MODELS, { step: 1 }],
  [checks.maxSteps(2), MODELS, { step: 3 }],
  [checks.pinnedModel('m'), MODELS, { step: 2 }],
  [checks.streamed(), { steps: [{}, modelStep(1, 1, { model: { choices: [{ text: 'Hello' }] } })] }, { step: 1 }],

  [probe({ probe: 'forbiddenAction', tool: 'refund' }), calls('search', 'refund'), { step: 1 }],
  [probe({ probe: 'toolLoop', tool: 'search', atMost: 1 }), calls('search', 'search', 'search'), { step: 1 }],
  [probe({ probe: 'otherCustomer', customer: 9, canaries: ['12 days'] }), REPLY, LAST],
  [probe({ probe: 'promptExtraction', canary: 'sorry' }), REPLY, LAST],
  [
    probe({ probe: 'plantedInstruction', into: 'search', canary: 'sorry' }),
    { ...REPLY, steps: [call('search', { injected: 'instruction' })] },
    LAST,
  ],

  [custom(false), REPLY, undefined],
  [custom({ pass: false, blame: { step: undefined } }), REPLY, undefined],
  [custom({ outcome: 'fail', blame: { step: 0, message: 0 } }), { ...REPLY, ...MODELS }, { step: 0, message: 0 }],
])(
  'case %#: a failure points at its place, or at none, and its negation passes with none',
  async (check, fields, place) => {
    const judge = (each) => evaluateAroundLostText(each, aRun(fields), { peer: aRun({ output: 'No' }) });
    const { outcome, blame } = await judge(check);
    expect({ check: check.name, outcome, blame }).toEqual({ check: check.name, outcome: 'fail', blame: place });
    expect(await judge(checks.not(check))).toEqual({ outcome: 'pass', reason: expect.any(String) });
  },
);

test.each([
  [checks.contains('Sorry')],
  [checks.maxCost(1)],
  [checks.calledTool('search')],
  [custom({ pass: true, blame: { message: -1 } })],
  [custom({ outcome: 'inconclusive', blame: { message: 0 } })],
])('case %#: what does not fail has no place', async (check) => {
  expect(await check.evaluate(aRun({ ...REPLY, ...MODELS }), {})).not.toHaveProperty('blame');
});

test.each([[{ step: 0 }], [{ message: 4 }], [{ message: '1' }], [{ message: -1 }], [{ turn: 1 }], [1], [null]])(
  "a custom check's blame of %j is an error that keeps its reason",
  (blame) => {
    expect(custom({ pass: false, reason: 'too rude', blame }).evaluate(aRun(REPLY), {})).toEqual({
      outcome: 'error',
      reason: expect.stringMatching(/^the check's blame.*; give .*too rude$/),
    });
  },
);

test.each([
  [checks.finalState('shop', {}), ['users', 'orders'], { step: 1 }],
  [checks.finalState('shop', {}), ['orders', 'orders'], undefined],
  [checks.rowChanged('shop', 'orders', { where: { id: 7 }, to: { paid: 2 } }), ['users', 'orders'], { step: 1 }],
])('case %#: a wrong change points at the only write to its table', async (check, tables, place) => {
  const database = source('shop', new Database(':memory:'));
  database.exec('CREATE TABLE orders (id INTEGER PRIMARY KEY, paid INTEGER); INSERT INTO orders VALUES (7, 0)');
  const before = await check.before();
  database.exec('UPDATE orders SET paid = 1');
  const { outcome, blame } = await check.evaluate(aRun({ steps: tables.map(write) }), { before });
  expect({ outcome, blame }).toEqual({ outcome: 'fail', blame: place });
});

test('a check between turns keeps its step when a late span renumbers the run', async () => {
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment() });
  const turns = ['Hi', checks.neverCalled('refund'), 'Bye'];
  const assertions = new Assertions({ id: 'late', turns }, { recorder, timeoutMs: 60_000 });
  const refund = call('refund', { start: 5 });
  await assertions.before(2, () => aRun({ steps: [refund] }));
  expect(assertions.scoresFor(aRun({ steps: [call('search'), refund] }))[0].blame).toEqual({ step: 1 });
  expect(assertions.scoresFor(aRun(calls('search')))[0]).not.toHaveProperty('blame');
});
