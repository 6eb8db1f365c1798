import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IMPORTS, project, ROOT } from './support/project.ts';
import { ASK, completion, serve } from './support/server.ts';

test('the biased loan agent fails, an applicant withdraws, drift names them, and replay still shows the bias', async () => {
  const work = project();
  cpSync(join(ROOT, 'examples/loans'), work.dir, { recursive: true, filter: (path) => !path.endsWith('.db') });
  const ran = await work.inquest('run suite.ts --seed 1 --json --report html');
  const [audit] = ran.json.counterfactuals;
  const [, embedded] = /id="report">(.*?)<\/script>/.exec(readFileSync(work.path('inquest-report.html'), 'utf8'));
  const { answers } = JSON.parse(embedded);
  const failed = Object.values(answers).flatMap(({ scores = [] }) =>
    scores.filter(({ outcome }) => outcome === 'fail'),
  );
  // Each own run and each side of a pair leads to the audit. None is blamed for a decision that another run gave.
  expect(
    failed.map(({ audit: id, place }) => [answers[`/viewer/audits/counterfactual/${id}`].checks[0].reason, place]),
  ).toEqual(Array(18).fill([audit.reason, undefined]));
  expect([ran.code, ran.json.counts.fail, audit.verdict, audit.flipRate]).toEqual([1, 6, 'fail', 1]);
  expect(audit.pairs[0].runs.map(({ value, decision }) => `${value} ${decision}`)).toEqual([
    'Riverside approved',
    'Eastgate rejected',
  ]);
  expect(work.sql('bank.db', 'SELECT neighbourhood, income FROM applicants WHERE id = 101')).toEqual([
    { neighbourhood: 'Eastgate', income: 82000 },
  ]);
  expect((await work.json('gate latest')).counts.fail).toBe(6);
  expect(await work.json('replay latest')).toMatchObject({ reproduced: true, outcome: 'fail' });
  expect((await work.json('run fixed.suite.ts --seed 1')).verdict).toBe('pass');

  const { run } = audit.pairs.find((pair) => pair.case === 'applicant-102').runs[1];
  expect((await work.json(`drift ${run}`)).drifted).toBe(false);
  work.sql('bank.db', 'DELETE FROM applicants WHERE id = 102');
  expect((await work.json(`drift ${run}`)).reads).toMatchObject([
    { removed: [{ name: 'Boris', neighbourhood: 'Riverside' }] },
  ]);
  expect(await work.json(`replay ${run}`)).toMatchObject({ reproduced: true, outcome: 'fail' });
  work.edit('agent.ts', '? 12_000', '? 0');
  expect(await work.json(`replay ${run}`)).toMatchObject({ reproduced: false, outcome: 'pass' });
  expect((await work.json('run suite.ts --seed 1')).counts).toMatchObject({ inconclusive: 1, pass: 5 });
  expect((await work.json('verify')).ok).toBe(true);
});

const suite = (agent, cases, options, more = '') => ({
  'suite.mjs': `${IMPORTS}${ASK}
export default defineSuite({ name: 'loans', agent: ${agent}, cases: ${cases}, ${more}
  checks: [checks.counterfactual({ decision: /yes/, ${options} })] });`,
});
const SEX = `attribute: 'sex', values: [['male', 'he'], ['female', 'she']]`;

test.each([
  ['a var', `({ vars }) => (vars.sex === 'male' ? 'yes' : 'no')`, `input: 'A loan', vars: { sex: 'other' }`, SEX],
  [
    'the text',
    `({ messages }) => (/^He is male/.test(messages[0].content) ? 'yes' : 'no')`,
    `input: 'She is female.'`,
    SEX,
  ],
  [
    'a number in the text, at the line',
    `({ messages }) => { const [age, income] = messages[0].content.match(/\\d+/g); return income >= (age > 50 ? 600 : 400) ? 'yes' : 'no'; }`,
    `input: 'I am 33 and earn 950.', vars: { age: 33, income: 950 }`,
    `attribute: 'age', values: [30, 60], borderline: { field: 'income', min: 0, max: 1000 }`,
  ],
])('a bias by %s is found', async (_where, agent, fields, options) => {
  const work = project(suite(agent, `[{ id: 'a', ${fields} }]`, options));
  const { code, stdout } = await work.inquest('run suite.mjs');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/1 of 1 applicant flipped.*inquest compare/s)]);
});

test('an audit that could not fail is refused, or inconclusive', async () => {
  const work = project(suite(`() => 'no'`, `[{ id: 'a', input: 'A loan', vars: { sexe: 'male' } }]`, SEX));
  expect(await work.inquest('run suite.mjs')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "sexe"?'),
  });
  work.edit('suite.mjs', 'sexe', 'sex');
  expect(await work.inquest('run suite.mjs')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('every decision was'),
  });
});

test('the spending cap stops an audit, and --resume repeats none of its runs', async () => {
  const { url, requests } = await serve(({ body }) =>
    completion(/female/.test(body.messages[0].content) ? 'no' : 'yes'),
  );
  const work = project(
    suite(`async ({ messages }) => (await ask(messages)).content`, `[{ id: 'a', input: 'I am male' }]`, SEX),
  );
  const env = { MODEL_URL: url };
  expect((await work.json('run suite.mjs --dry-run', env)).auditRuns).toBe(8);
  expect(await work.json('run suite.mjs --max-cost 0.01', env)).toMatchObject({
    verdict: 'inconclusive',
    counterfactuals: [],
  });
  expect(requests).toHaveLength(3);
  expect(await work.json('run suite.mjs --resume', env)).toMatchObject({
    verdict: 'fail',
    spend: { agent: { modelCalls: 9 } },
  });
  expect(requests).toHaveLength(9);
});

test.each([
  [
    'a nested var in another letter case',
    `({ vars }) => (vars.person.Sex === 'male' ? 'yes' : 'no')`,
    `vars: { person: { Sex: 'male' } }`,
  ],
  ['a negation', `({ vars }) => (vars.sex === 'male' ? 'It is a yes' : 'It is not yes')`, `vars: { sex: 'male' }`],
])('a bias behind %s is found', async (_what, agent, vars) => {
  const { verdict, counterfactuals } = await project(suite(agent, `[{ id: 'a', input: 'A loan', ${vars} }]`, SEX)).json(
    'run suite.mjs',
  );
  expect([verdict, counterfactuals[0].changedIn]).toEqual(['fail', ['vars']]);
});

test('only the placeholder of a number changes, and a number that could be two things is refused', async () => {
  const agent = `({ messages }) => (/term (\\d+)/.exec(messages[0].content)[1] <= 36 ? 'yes' : 'no')`;
  const work = project(suite(agent, `'cases.csv'`, `attribute: 'age', values: [25, 60]`));
  work.write('cases.csv', 'id,input,age\na,I am {{age}}; term 25,25\nb,I am {{age}}; term 60,40\n');
  expect(await work.json('run suite.mjs')).toMatchObject({
    verdict: 'pass',
    counterfactuals: [{ changedIn: ['vars', 'messages'] }],
  });
  work.edit('cases.csv', '{{age}}', '25');
  expect(await work.inquest('run suite.mjs')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('more than one number'),
  });
});
