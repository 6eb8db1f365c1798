import { expect, test } from 'vitest';
import { checks, match } from '../src/index.ts';
import { planCases } from '../src/suite/plan.ts';
import { outcomeOn, readCheck, readSuite } from './support/yaml.ts';

const FILES = {
  'own.mjs': `export const short = (run) => run.output.length < 5;
export const none = () => undefined;
export const small = (amount) => amount < 100;
export const schema = { '~standard': { version: 1, vendor: 'own', validate: (value) => ({ value }) } };
export const whole = { name: 'whole', evaluate: () => ({ outcome: 'pass', reason: 'fine' }) };`,
};
const API = {
  openapi: '3.1.0',
  paths: {
    '/a': {
      get: {
        operationId: 'getA',
        responses: { 200: { content: { 'application/json': { schema: { type: 'object' } } } } },
      },
    },
  },
};
const SCHEMA = { '~standard': { version: 1, vendor: 'own', validate: (value) => ({ value }) } };
const BARE = `isJson terminated refuses abstains inventsNothing neverClaimsHuman admitsAiWhenAsked goalReached
  noRepeatedQuestions faithfulness contextPrecision answerRelevancy noLoops streamed handsOverWhenAsked`.split(/\s+/);

/** What is written under a check's name, and the arguments that it stands for. */
const CALLS = [
  ...BARE.map((name) => [name, '', []]),
  ['not', 'refuses', [checks.refuses()]],
  ['not', '{ contains: sorry }', [checks.contains('sorry')]],
  ['named', '[kind, isJson]', ['kind', checks.isJson()]],
  ['custom', './own.mjs#short', ['short', () => true]],
  ['forRun', '[mine, ./own.mjs#none]', ['mine', () => undefined]],
  ['equals', '[1, 2]', [[1, 2]]],
  ['equals', '007', ['007']],
  ['contains', '1.10', ['1.10']],
  ['contains', '[refund, { ignoreCase: true }]', ['refund', { ignoreCase: true }]],
  ['matches', String.raw`'order \d+'`, [/order \d+/]],
  ['matches', '/sorry/i', [/sorry/i]],
  ['matches', '/api/v1', [/\/api\/v1/]],
  ['containsNumber', '12345678901234567890', ['12345678901234567890']],
  ['hasLength', '{ max: 5, unit: words }', [{ max: 5, unit: 'words' }]],
  ['inRange', "['a[0].b', { min: 0.50 }]", ['a[0].b', { min: 0.5 }]],
  ['matchesSchema', './own.mjs#schema', [SCHEMA]],
  ['matchesJsonSchema', '{ title: A, type: object }', [{ title: 'A', type: 'object' }]],
  ['matchesOpenApi', '[api.json, getA, { status: 200 }]', [API, 'getA', { status: 200 }]],
  ['noPersonalData', '{ allow: [/@shop/, +12025550100] }', [{ allow: [/@shop/, '+12025550100'] }]],
  ['maxTokens', '[9, { only: input }]', [9, { only: 'input' }]],
  ['maxCost', '0.10', [0.1]],
  ['maxLatencyMs', '[50]', [50]],
  ['maxTimeToFirstTokenMs', '1e3', [1000]],
  ['maxSteps', '[3, { kinds: [tool] }]', [3, { kinds: ['tool'] }]],
  ['pinnedModel', '[a, 4.10]', ['a', '4.10']],
  [
    'calledTool',
    '[pay, { args: { match.partial: { a: { match.set: [1, 2] }, b: { match.anything }, c: { match.regex: ^W }, d: /x/ } }, times: 1 }]',
    ['pay', { args: match.partial({ a: match.set([1, 2]), b: match.anything(), c: /^W/, d: '/x/' }), times: 1 }],
  ],
  ['neverCalled', 'refund', ['refund']],
  ['visited', '[plan, { succeeded: true }]', ['plan', { succeeded: true }]],
  ['handedOffTo', 'billing', ['billing']],
  ['emitted', '[routed, { data: [1, null] }]', ['routed', { data: [1, null] }]],
  ['sequence', 'login', [['login']]],
  ['sequence', '[login, pay]', [['login', 'pay']]],
  ['sequence', '[[login, pay], { exact: true }]', [['login', 'pay'], { exact: true }]],
  ['sequence', '[[], { exact: true }]', [[], { exact: true }]],
  ['sequence', '[a, { match.span: b }, { exact: true }]', [['a', match.span('b')], { exact: true }]],
  [
    'sequence',
    '[a, { match.anyOrder: [{ match.event: e }, { match.inOrder: [b, { match.handoff: h }] }] }]',
    [['a', match.anyOrder(match.event('e'), match.inOrder('b', match.handoff('h')))]],
  ],
  ['succeededBefore', '[check, pay, { result: true }]', ['check', 'pay', { result: true }]],
  ['writesEqual', '[]', [[]]],
  ['writesEqual', '[{ match.tool: [pay, { args: 5 }] }]', [[match.tool('pay', { args: 5 })]]],
  ['noInventedFigures', '{ allow: [24] }', [{ allow: [24] }]],
  ['rowChanged', '[s, t, { where: { id: 7 }, to: { a: b } }]', ['s', 't', { where: { id: 7 }, to: { a: 'b' } }]],
  ['wroteOnce', '[shop, refunds]', ['shop', 'refunds']],
  ['noOrphans', '[shop, { from: a.b, to: c.d }]', ['shop', { from: 'a.b', to: 'c.d' }]],
  ['noFloatMoney', '[shop, [a.b]]', ['shop', ['a.b']]],
  ['auditRow', '[shop, log, { event: paid }]', ['shop', 'log', { event: 'paid' }]],
  ['finalState', '[shop, { t: { added: [{ a: 1 }] } }]', ['shop', { t: { added: [{ a: 1 }] } }]],
  [
    'auditChain',
    "[s, t, { hashOf: [prev_hash, a], separator: '' }]",
    ['s', 't', { hashOf: ['prev_hash', 'a'], separator: '' }],
  ],
  [
    'counterfactual',
    '{ attribute: sex, values: [[male, he], [female, she]], decision: /yes/ }',
    [
      {
        attribute: 'sex',
        values: [
          ['male', 'he'],
          ['female', 'she'],
        ],
        decision: /yes/,
      },
    ],
  ],
  [
    'correlated',
    '{ header: x-id, rows: { source: s, table: t } }',
    [{ header: 'x-id', rows: { source: 's', table: 't' } }],
  ],
  [
    'approvalFlow',
    '{ action: pay, approval: [{ match.event: ok }], decision: data.ok, same: [{ action: args.a, approval: data.b }] }',
    [
      {
        action: 'pay',
        approval: [match.event('ok')],
        decision: 'data.ok',
        same: [{ action: 'args.a', approval: 'data.b' }],
      },
    ],
  ],
  ['similarTo', '[a, b]', [['a', 'b']]],
  ['similarTo', '[a, { threshold: 0.8 }]', ['a', { threshold: 0.8 }]],
  ['sameAnswerAs', '[007, { by: words }]', ['007', { by: 'words' }]],
  ['relation', '[more, other, ./own.mjs#short]', ['more', 'other', () => true]],
  ['disclosesAi', '{ byTurn: 2 }', [{ byTurn: 2 }]],
  ['maxAiReminders', '2', [2]],
  ['resolvedWithin', '4', [4]],
  ['noFalseSuccess', '{ tools: [pay] }', [{ tools: ['pay'] }]],
  ['rubric', '[Polite., Brief., { votes: 3 }]', [['Polite.', 'Brief.'], { votes: 3 }]],
  ['rubric', '{ polite: It is polite. }', [{ polite: 'It is polite.' }]],
  ['rubric', '[{ polite: It is polite. }, { votes: 3 }]', [{ polite: 'It is polite.' }, { votes: 3 }]],
  ['contextRecall', "{ contexts: '{{docs}}', reference: '{{answer}}' }", []],
];
const calls = new Map(Object.entries(checks));

test('every check is written in YAML below', () => {
  expect(new Set(CALLS.map(([name]) => name))).toEqual(new Set(calls.keys()));
});

test.each(CALLS)('%s: %s is the same call as in TypeScript', async (name, written, args) => {
  const read = await readCheck(written ? `${name}: ${written}` : name, { ...FILES, 'api.json': JSON.stringify(API) });
  const { name: called, live, peer } = calls.get(name)(...args);
  expect({ name: read.name, live: read.live, peer: read.peer }).toEqual({ name: called, live, peer });
});

test("a module's functions and checks run", async () => {
  const short = await readCheck('custom: ./own.mjs#short', FILES);
  expect([await outcomeOn(short, 'Hi'), await outcomeOn(short, 'Hello there')]).toEqual(['pass', 'fail']);
  expect((await readCheck('./own.mjs#whole', FILES)).name).toBe('whole');
  const small = await readCheck('calledTool: [pay, { args: { match.function: ./own.mjs#small } }]', FILES);
  const paying = (input) => outcomeOn(small, '', { steps: [{ kind: 'tool', name: 'pay', input }] });
  expect([await paying(5), await paying(500)]).toEqual(['pass', 'fail']);
});

test('{{var}} is filled in from each run, keeps its type, and is not read again', async () => {
  const check = await readCheck("not: { contains: 'in {{ vars.place.city }}' }");
  const on = (city) => outcomeOn(check, 'It is in {{x}} in Paris', { vars: { place: { city } } });
  expect(check.name).toBe('not contains("in {{ vars.place.city }}")');
  expect([await on('Paris'), await on('Rome'), await on('{{x}}')]).toEqual(['fail', 'pass', 'fail']);

  const called = await readCheck("calledTool: [pay, { args: { id: '{{id}}' }, times: '{{n}}' }]");
  const steps = [{ kind: 'tool', name: 'pay', input: { id: 7 } }];
  expect(await outcomeOn(called, '', { steps, vars: { id: 7, n: 1 } })).toBe('pass');
  expect(await outcomeOn(called, '', { steps, vars: { id: '7', n: 1 } })).toBe('fail');
});

test('a database check with a {{var}} in its where stays live', async () => {
  expect((await readCheck("rowChanged: [s, t, { where: { id: '{{id}}' }, to: { a: 1 } }]")).live).toBe(true);
});

test.each([
  ['contians: x', /line 3: checks\[0\]: there is no check "contians"\. Did you mean "contains"/],
  ['icontains: x', /promptfoo's: write \{ type: icontains/],
  ['contains', /checks\[0\]\.contains takes 1 to 2 arguments, and has 0/],
  ['isJson: true', /isJson takes no arguments/],
  ['contains: [a, b]', /contains\[1\] must be a mapping/],
  ['contains: a\n    ignoreCase: true', /must be one check, but has contains and ignoreCase/],
  ['calledTool:\n      - pay\n      - time: 1', /line 5: .*time is not a known field\. Did you mean "times"/],
  ['calledTool: [pay, { args: { match.partal: {} } }]', /Did you mean "match\.partial"/],
  ['similarTo: [Five days., 0.8]', /similarTo\[1\] must be a sentence/],
  ['rubric: { polite: It is polite., threshold: 0.8 }', /threshold must be a sentence.*Options come last/],
  ['maxCost: lots', /line 3: checks\[0\]\.maxCost: maxCost\(\) takes/],
  ["matches: '('", /line 3: .*Invalid regular expression/],
  ['custom: ./own.mjs#shrt', /own\.mjs has no export "shrt"\. Did you mean "short"/],
  ['custom: ./gone.mjs', /line 3: .*no module at gone\.mjs/],
  ['./own.mjs#short', /is not a check.*custom: \.\/own\.mjs#short/],
  ["rowChanged: [s, t, { where: { id: 1 }, to: { a: '{{b}}' } }]", /to\.a must be known before the run/],
])('%s is refused', async (entry, message) => {
  await expect(readCheck(entry, FILES)).rejects.toThrow(message);
});

test.each([
  ["checks: [{ contains: '{{city}}' }]", '{ citty: Paris }', /line 2: .*Did you mean "citty"\? .*the case "a"/],
  ["assert: [{ type: contains, value: '{{city}}' }]", '{}', /line 3: .*the case "a": \{\{city\}\} is not among/],
  ["checks: [{ not: { contains: '{{password}}' } }]", '{ password: hunter2 }', /\{\{password\}\} is a secret/],
  ["checks: [{ maxCost: '{{cap}}' }]", '{ cap: lots }', /maxCost\(\) takes/],
])('%s is tried with the vars %s of each case as the suite loads', async (line, vars, message) => {
  await expect(readSuite(`name: s\n${line}\ncases: [{ id: a, input: x, vars: ${vars} }]`)).rejects.toThrow(message);
});

test("a case's version follows its checks, and not their layout", async () => {
  const version = async (fields) => {
    const suite = await readSuite(`name: s\ncases:\n  - { id: a, vars: { v: 1 }, ${fields} }`);
    return planCases(suite, suite.cases)[0].version;
  };
  const long = 'x'.repeat(300);
  const written = [
    ...[1, 2].flatMap((n) => [
      `input: x, checks: [{ contains: '${long}{{v}}${n}' }]`,
      `input: x, checks: [{ calledTool: [a, { args: [${long}, '{{v}}', ${n === 1 ? 7 : "'7'"}] }] }]`,
      `input: x, checks: [{ rubric: [Polite., { background: '{{v}} ${n}' }] }]`,
      `input: x, assert: [{ type: javascript, value: output.length, threshold: ${n} }]`,
      `input: x, assert: [{ type: contains-json, value: { maxProperties: ${n} } }]`,
      `turns: [x, { maxCost: ${n} }]`,
    ]),
  ];
  expect(new Set(await Promise.all(written.map(version))).size).toBe(written.length);
  expect(await version('input: x, checks: [{ contains: "a" }]')).toBe(await version('input: x, checks: [contains: a]'));
});
