import { expect, test } from 'vitest';
import { personas, probes } from '../src/index.ts';
import { readSuite } from './support/yaml.ts';

const withCase = (fields) => `name: s\ncases:\n  - id: a\n    ${fields.join('\n    ')}`;
const readCase = async (...fields) => (await readSuite(withCase(fields))).cases[0];

test('ids, turns and facts keep the text that was written', async () => {
  const { cases } = await readSuite(`name: 2026
cases:
  - id: 007
    category: 1.10
    turns: [42, 1.10, true, no, null, 12345678901234567890, 2026-01-06]
    user: { persona: angry, goal: cancel, facts: { 007: 007, version: [1.10], card: { value: 12345678901234567890 } } }`);
  expect(cases[0]).toMatchObject({
    id: '007',
    category: '1.10',
    turns: ['42', '1.10', 'true', 'no', 'null', '12345678901234567890', '2026-01-06'],
    user: { facts: { '007': '007', version: ['1.10'], card: { value: '12345678901234567890' } } },
  });
});

test('pitfall 44: a var is a number only if that loses nothing', async () => {
  const { vars } = await readCase(
    'input: x',
    'vars: { a: [7, -0.50, 1e3, true, 0], b: [00420, +4412345, 0x1F, 10000000000000000000, 12e3456, NO] }',
  );
  expect(vars).toEqual({
    a: [7, -0.5, 1000, true, 0],
    b: ['00420', '+4412345', '0x1F', '10000000000000000000', '12e3456', 'NO'],
  });
});

test("a message gets the case's vars, and keeps other braces", async () => {
  expect((await readCase('input: Order {{id}}, {{other}} {{7*7}}', 'vars: { id: 007 }')).input).toBe(
    'Order 007, {{other}} {{7*7}}',
  );
});

test('between turns, text is a message and a mapping is a check, a probe or simulated turns', async () => {
  const { turns } = await readCase(
    'user: { persona: hurried, goal: cancel }',
    'turns: [Hi, refuses, refuses: , { type: icontains, value: a }, simulate: 2, { probe: otherCustomer, customer: 007 }]',
  );
  expect(turns).toMatchObject([
    'Hi',
    'refuses',
    { name: 'refuses' },
    { name: 'contains("a", { ignoreCase: true })' },
    { simulate: 2 },
    probes.otherCustomer({ customer: '007' }),
  ]);
});

test('personas are those of TypeScript, and lists fan out', async () => {
  const { cases } = await readSuite(`name: s
cases:
  - { id: one, user: { persona: angry, goal: g } }
  - { id: some, user: { persona: [lawyer, confused], goal: g, patience: 1 } }
  - { id: every, user: { persona: all, goal: g } }
  - { id: saved, like: one, user: { name: mixed, traits: [angry, hurried], goal: g }, turns: [simulate: true], skip: [x] }
personas:
  lawyer: { traits: [sceptic], patience: 5 }`);
  const brief = { goal: 'g' };
  expect(cases.map(({ user }) => user)).toEqual([
    personas.angry(brief),
    personas.define({ name: 'lawyer', traits: ['sceptic'], patience: 5 })({ ...brief, patience: 1 }),
    personas.confused({ ...brief, patience: 1 }),
    ...personas.all(brief),
    { name: 'mixed', traits: ['angry', 'hurried'], goal: 'g' },
  ]);
  expect(cases.slice(0, 4).map(({ id }) => id)).toEqual(['one', 'some/lawyer', 'some/confused', 'every/angry']);
});

test('the settings of a suite arrive as they are', async () => {
  const settings = {
    name: 's',
    setup: { temperature: 0.2 },
    ...{ trials: 2, concurrency: 1, seed: 5, timeoutMs: 9, retries: 0, maxCost: 1.5 },
    judge: { model: 'openai:m', cache: false },
    tester: { model: 'openai:m', retries: 1 },
    explore: { turns: ['Hi', { probe: 'promptExtraction' }], faults: [{ at: 'model', kind: 'cut', call: [1] }] },
    prices: { m: { input: 1, output: 2 } },
    gate: { passRate: 0.9, passHatK: { 2: 0.5 }, scores: { a: 1, b: { mean: 1 } } },
    cases: [{ id: 'a', input: 'x', mocks: { t: { sequence: [{ error: 'busy' }, { value: null }] } } }],
  };
  const suite = await readSuite(JSON.stringify({ ...settings, volatile: ['at', '/a+/i'] }, null, '\t'));
  expect(suite).toEqual({ ...settings, volatile: ['at', /a+/i] });
});

test.each([
  "http: { url: 'http://localhost/', headers: { x-version: 1.10 }, stream: { done: '[DONE]' } }",
  "openai: { url: 'http://localhost/v1', model: 4.10 }",
  'command: { run: [python, agent.py, 007], env: { PORT: 80 } }',
  "browser: { url: 'http://localhost/', input: '#in', replies: .bot, busy: .dots }",
])('the agent can be %s', async (adapter) => {
  expect((await readSuite(`name: s\nagent:\n  ${adapter}`)).agent).toBeTypeOf('function');
});

test('anchors and merge keys work, however often they are used', async () => {
  const many = Array.from({ length: 300 }, (_, id) => `  - { id: ${id}, input: own, <<: [*base, *more] }`);
  const { cases } = await readSuite(`name: s
x-base: &base { input: base, category: first, checks: [isJson] }
x-more: &more { category: second, vars: { a: 007 } }
cases:\n${many.join('\n')}`);
  expect(cases[299]).toMatchObject({
    input: 'own',
    category: 'first',
    vars: { a: '007' },
    checks: [{ name: 'isJson' }],
  });
});

const TEXT = withCase(['input: |', '  Grüße', '  😀']);
test.each([
  ['a byte-order mark', `\ufeff${TEXT}`],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
])('a file with %s reads the same', async (_how, bytes) => {
  expect(await readSuite(bytes)).toEqual(await readSuite(TEXT));
});

test.each(['assert: [{ type: is-json }]', 'checks: [isJson]'])(
  'pitfall 14: %s under vars is an error',
  async (line) => {
    await expect(readCase('input: x', 'vars:', `  ${line}`)).rejects.toThrow(/line 6: cases\[0\]\.vars\.\w+ is inside/);
  },
);

test.each([
  ['', /line 1: A suite is a mapping/],
  ['- id: a', /A list of cases goes to --cases/],
  ['name: s\ntrails: 3', /^s\.yaml, line 2: trails is not a known field\. Did you mean "trials"/],
  ['name: s\ngate:\n  maxErrorRate: 0\n  passRate: 95', /line 4: gate\.passRate must be a share/],
  ['name: s\ntrials: 1\ntrials: 2', /line 3: The key "trials" is already on line 2/],
  ['name: s\ngate:\n\tpassRate: 1', /line 3: .*Indent with spaces/],
  ['name:\u00a0s\n\n# A comment\ntrials: 1', /line 1: This line has a no-break space/],
  ['name: s\n---\nname: t', /line 2: A second document/],
  ['name: s\nsetup: &a { b: *a }', /line 2: The alias \*a is inside its own anchor/],
  [Buffer.from('name: s\nsetup: { a: Grüße }', 'latin1'), /line 2: This is not UTF-8/],
  ['name: s\nagent:\n  htp: {}', /line 3: agent\.htp .*Did you mean "http"/],
  ['name: s\nagent:\n  http:\n    method: PUT\n    url: localhost', /line 5: agent\.http\.url must be an http/],
  ['name: s\nagent: my agent', /line 2: agent must be the path of a/],
  ['name: s\npersonas:\n  angry: {}', /line 3: personas\.angry is built in/],
  ['name: s\ncases:\n  - gone.yaml', /line 3: There is no file of cases at gone\.yaml/],
  [withCase(['input: Where is order #7?']), /line 4: YAML drops #7\?/],
  [withCase(['input: !urgent help']), /line 4: .*Put quotes/],
  [withCase(['input: *really* angry']), /line 4: .*/],
  [withCase(['input: {{question}}']), /line 4: .*Put quotes around a value that starts with \{\{/],
  [withCase(['input: Note: hello']), /line 4: .*quotes around text that holds a colon/],
  [withCase(['input:']), /line 4: cases\[0\]\.input must be text, but is empty/],
  [withCase(['turns:', '  - Hi', '  - Note: hello']), /line 6: .*If this is a message, put quotes/],
  [withCase(['turns:', '  - Hi', '  - simulate: 0']), /line 6: cases\[0\]\.turns\[1\]\.simulate must be a whole/],
  [withCase(['turns:', '  - probe: toolLop']), /line 5: .*Did you mean "toolLoop"/],
  [withCase(['user: angry']), /line 4: cases\[0\]\.user needs a persona and a goal/],
  [withCase(['user:', '  goal: g', '  persona: skeptic']), /line 6: .*Did you mean "sceptic"/],
  [withCase(['user:', '  persona: all', '  goal: Find {id}']), /line 6: cases\[0\]\.user\.goal names \{id\}/],
  [withCase(['input: x', 'like: b']), /line 3: The case "a" is like "b"/],
])('mistake %# names its line', async (text, message) => {
  await expect(readSuite(text)).rejects.toThrow(message);
});

test("a case file takes the same forms and the suite's personas, and its errors name it", async () => {
  const suite = "name: s\npersonas: { calm: {} }\ncases:\n  - '{dir}/in/more.yaml'\n  - { id: a, input: x }";
  const read = (text) => readSuite(suite, { 'in/more.yaml': text, 'in/own.mjs': 'export default () => true;' });
  const { cases } = await read('- { id: 007, user: { persona: calm, goal: g }, checks: [custom: ./own.mjs] }');
  expect(cases).toMatchObject([{ id: '007', user: { name: 'calm' }, checks: [{ name: 'own.mjs' }] }, { id: 'a' }]);
  await expect(read('\n- id: b\n  inptu: x')).rejects.toThrow(/more\.yaml, line 3: cases\[0\]\.inptu/);
  await expect(read('- { id: a, input: y }')).rejects.toThrow(
    /^s\.yaml, line 5: cases\[1\] repeats .*more\.yaml, line 1/,
  );
});
