import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { hasReference, referencePath } from './support/needs.ts';
import { CLI, IMPORTS, project, ROOT } from './support/project.ts';

const { XMLParser, XMLValidator } = createRequire(`${ROOT}/test/clients/`)('fast-xml-parser');

const SUITE = `${IMPORTS}
export default defineSuite({
  name: 'bank',
  agent: ({ vars }) => (process.env.BREAK === vars.kind ? 'Private <b>words</b> | @team & \\u0000 ]]>' : 'Private ok'),
  cases: Array.from({ length: 40 }, (_, n) => ({ id: 'c' + n, category: n < 4 ? 'fraud' : 'orders', input: process.env.INPUT ?? 'Private question', vars: { kind: n < 4 ? 'fraud' : 'orders' } })),
  checks: [checks.contains('ok')],
  gate: { passRate: 0.8 },
});`;

test('a committed baseline holds no transcript, and a broken category fails against it as against its experiment', async () => {
  const work = project({ 'evals/suite.mjs': SUITE });
  const { experiment } = await work.json('run evals/suite.mjs --save-baseline ci/baseline.json');
  expect(work.read('ci/baseline.json')).not.toContain('Private');
  expect((await work.inquest('run evals/suite.mjs --baseline latest')).code).toBe(0);

  const broken = await work.inquest('run evals/suite.mjs --baseline ci/baseline.json --store fresh --json', {
    BREAK: 'fraud',
  });
  expect(broken).toMatchObject({
    code: 1,
    json: { passRate: 0.9, reasons: [expect.stringContaining('category "fraud"')], baseline: { experiment } },
  });
  expect((await work.inquest('run evals/suite.mjs', { BREAK: 'fraud' })).code).toBe(0);
  expect((await work.json(`gate latest --baseline ${experiment.slice(0, 8)}`)).reasons).toEqual(broken.json.reasons);
  expect((await work.inquest('gate latest --pass-rate 0.95')).code).toBe(1);
  expect((await work.json('run evals/suite.mjs --baseline ci/baseline.json', { INPUT: 'Other' })).reasons[0]).toContain(
    '40 cases edited',
  );
});

test("reports hold the verdict, and an agent's words cannot break out of them", async () => {
  const work = project({ 'suite.mjs': SUITE });
  const summary = await work.json(
    'run suite.mjs --pass-rate 1 --report junit=out/results.xml --report markdown --report json',
    { BREAK: 'fraud' },
  );
  expect(JSON.parse(work.read('inquest-report.json'))).toEqual(summary);

  expect(XMLValidator.validate(work.read('out/results.xml'))).toBe(true);
  const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', htmlEntities: true }).parse(
    work.read('out/results.xml'),
  ).testsuites;
  expect(testsuite).toMatchObject({ name: 'bank', tests: '41', failures: '5', errors: '0' });
  expect(testsuite.testcase[0]).toMatchObject({
    name: 'gate',
    failure: { message: expect.stringContaining('36 of 40') },
  });
  expect(testsuite.testcase.find(({ name }) => name === 'c0')).toMatchObject({
    classname: 'bank.fraud',
    failure: { message: expect.stringContaining('<b>words</b>') },
  });

  const markdown = work.read('inquest-report.md');
  expect(markdown).toMatch(/^## ❌ bank: fail/);
  expect(markdown).toContain('\\<b\\>words\\</b\\> \\| @\u200bteam');
  expect(markdown).toContain('| fraud | 0% | 4 fail |');
});

test('check scores stored runs with a suite that has no agent, and gate reads the newest scores', async () => {
  const suite = (text) =>
    `${IMPORTS} export default defineSuite({ name: 'audit', checks: [checks.named('says', checks.contains('${text}'))] });`;
  const work = project({ 'suite.mjs': SUITE, 'strict.mjs': suite('nothing'), 'loose.mjs': suite('Private') });
  await work.inquest('run suite.mjs', { BREAK: 'fraud' });
  expect(await work.inquest('check latest strict.mjs --json')).toMatchObject({
    code: 1,
    json: { counts: { fail: 40 } },
  });
  expect((await work.json('gate latest')).counts.fail).toBe(40);
  expect(await work.inquest('check latest loose.mjs --json')).toMatchObject({
    code: 0,
    json: { counts: { pass: 40 } },
  });
  expect((await work.json('gate latest')).counts.pass).toBe(36);
  expect((await work.json('gate latest --check says --suite loose.mjs')).verdict).toBe('pass');
  expect((await work.json('verify')).ok).toBe(true);
});

test('mistakes in a gate are exit 2 before anything runs', async () => {
  const gated = (gate) => SUITE.replace('{ passRate: 0.8 }', gate);
  const work = project({
    'suite.mjs': SUITE,
    'k.mjs': gated('{ passHatK: { 3: 0.5 } }'),
    'typo.mjs': gated('{ categories: { frad: 1 } }'),
    'other.json': '{}',
    'bad.json': '{"inquestBaseline":1,"name":"n","experiment":"e","models":[],"cases":[{"id":"a","pass":-1}]}',
    'newer.json': '{"inquestBaseline":2}',
  });
  for (const [command, message] of [
    ['run k.mjs', 'Set trials to at least 3'],
    ['run typo.mjs', 'Did you mean "fraud"'],
    ['run suite.mjs --pass-rate 95', '--pass-rate must be a share'],
    ['run suite.mjs --report pdf', 'Give json, junit, markdown'],
    ['run suite.mjs --report junit=suite.mjs/x.xml', 'Cannot write a file at'],
    ['run suite.mjs --report json=suite.mjs', 'suite.mjs exists and is not a report in json'],
    ['run suite.mjs --report json=bad.json', 'bad.json exists and is not a report in json'],
    ['run suite.mjs --save-baseline other.json', 'other.json exists and is not a baseline'],
    ['run suite.mjs --max-cost-increase 0.2', 'Add --baseline'],
    ['run suite.mjs --baseline gone.json', 'no baseline file at gone.json'],
    ['run suite.mjs --baseline other.json', 'other.json is not a baseline file'],
    ['run suite.mjs --baseline bad.json', 'bad.json, at cases[0].pass'],
    ['run suite.mjs --baseline newer.json', 'Upgrade Inquest'],
  ]) {
    expect(await work.inquest(command), command).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  }
  expect((await work.inquest('list')).stderr).toContain('no store');
});

test.runIf(hasReference('agents/tau-airline'))(
  'the imported tau-airline trials give their pass^k, pass@k and flaky tasks',
  async () => {
    const work = project({
      'suite.mjs': `${IMPORTS} export default { name: 's', checks: [checks.calledTool('get_user_details')] };`,
    });
    await work.start([CLI, 'import', referencePath('agents/tau-airline/trials.json')]).done;
    const { summary, trials } = JSON.parse(readFileSync(referencePath('agents/tau-airline/expected.json'), 'utf8'));
    const { passHatK, passAtK, flaky } = await work.json('gate latest');
    for (const k of [1, 2, 3, 4]) {
      expect(passHatK[k]).toBeCloseTo(summary.pass_hat_k[k], 6);
      expect(passAtK[k]).toBeCloseTo(summary.pass_at_k[k], 6);
    }
    expect(flaky).toHaveLength(summary.flaky_tasks);
    expect((await work.json('check latest suite.mjs')).counts.pass).toBe(
      trials.filter(({ tool_names }) => tool_names.includes('get_user_details')).length,
    );
  },
);

test("check measures a stored baseline by the same checks, not by its file's verdicts", async () => {
  const log = (content) =>
    Array.from({ length: 6 }, (_, id) =>
      JSON.stringify({ id, pass: false, messages: [{ role: 'assistant', content }] }),
    ).join('\n');
  const work = project({
    'a.jsonl': log('ok'),
    'b.jsonl': log('no'),
    's.mjs': `${IMPORTS} export default { name: 's', checks: [checks.contains('ok')] };`,
  });
  const { experiment } = await work.json('import a.jsonl');
  await work.inquest('import b.jsonl');
  expect((await work.json(`check latest s.mjs --baseline ${experiment}`)).verdict).toBe('inconclusive');
  await work.inquest(`check ${experiment} s.mjs`);
  expect(await work.json(`check latest s.mjs --baseline ${experiment}`)).toMatchObject({
    verdict: 'fail',
    baseline: { before: 1, after: 0 },
  });
});
