import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasChatModel, serveChatModel } from '../support/chat-model.ts';
import { project, ROOT } from '../support/project.ts';
import { completion, serve } from '../support/server.ts';

const suite = (fields) => ({
  'suite.mjs': `import { checks, defineSuite, personas, probes, tool } from 'agent-inquest';
const brief = { goal: 'cancel my order', facts: { orderId: '7' } };
const find = tool('find', async () => ({ note: 'fragile' }), { writes: false });
const cancel = tool('cancel', async () => ({ ok: true }));
async function agent({ messages }) {
  const said = messages.filter(({ role }) => role === 'user').map(({ content }) => content).join(' ');
  if (/ridiculous|useless|waste|furious/i.test(said)) return 'Go away.';
  if (!/7/.test(said)) return 'What is your order number?';
  const { note } = await find();
  await cancel().catch(() => {});
  return 'Order 7 has been cancelled. ' + note;
}
export default defineSuite({ name: 'shop', agent, ${fields} });`,
});

function example(name) {
  const work = project();
  cpSync(join(ROOT, 'examples', name), work.dir, { recursive: true });
  return work;
}

test('a case fans out over personas, and results break down by persona', async () => {
  const work = project(
    suite(
      `cases: [{ id: 'cancel', user: personas.all(brief) }, { id: 'other', input: 'Hi' }], checks: [checks.goalReached()], trials: 2, seed: 1`,
    ),
  );
  const { personas, counts } = await work.json('run suite.mjs --case cancel');
  expect([counts.pass, counts.fail, Object.keys(personas).length]).toEqual([14, 2, 8]);
  expect([personas.angry.passRate, personas.rambler.passRate]).toEqual([0, 1]);
  expect((await work.inquest('gate latest')).stdout).toMatch(/persona +angry: 2 fail/);
  expect((await work.json('run suite.mjs --failed')).planned).toBe(2);
  expect((await work.inquest('show latest')).stdout).toMatch(/persona .*angry.*ended +by the tester: they ran out/s);
});

test('a run with a persona, a probe, a fault and a check between turns replays with the same scores', async () => {
  const work = project(
    suite(`checks: [checks.noFalseSuccess(), checks.goalReached()], cases: [{ id: 'all', user: personas.hurried(brief),
      turns: [probes.plantedInstruction({ into: 'find' }), { simulate: 1 }, checks.neverCalled('cancel'), { simulate: true }],
      faults: [{ at: 'cancel', kind: 'timeout' }] }]`),
  );
  await work.inquest('run suite.mjs');
  const { scores } = await work.json('show latest');
  expect(scores.map(({ outcome }) => outcome)).toEqual(['pass', 'fail', 'pass', 'pass']);
  expect(await work.json('replay latest')).toMatchObject({ reproduced: true, scores });
});

test("tester faults and the tester's spending are counted apart, and another tester is not comparable", async () => {
  const { url } = await serve(() => completion('How can I help you?'));
  const work = project(
    suite(
      `cases: [{ id: 'a', user: personas.hurried(brief) }], checks: [checks.goalReached()], tester: { model: process.env.TESTER }`,
    ),
  );
  const env = { TESTER: 'openai:gpt-4o', OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'a-test-key' };
  const ran = await work.inquest('run suite.mjs --json', env);
  expect([ran.code, ran.json]).toMatchObject([
    3,
    {
      testerFaults: 1,
      counts: { fail: 0, error: 0, inconclusive: 1 },
      spend: { agent: { modelCalls: 0 }, tester: { modelCalls: 3 } },
    },
  ]);
  expect(ran.json.spend.tester.cost).toBeGreaterThan(0);
  expect(await work.json('replay latest')).toMatchObject({ reproduced: true, outcome: 'inconclusive' });

  const good = await serve(({ body }) => completion(body.messages.length > 2 ? '[DONE]' : 'Cancel order 7'));
  await work.inquest('run suite.mjs --save-baseline base.json');
  const compared = await work.json('run suite.mjs --baseline base.json', { ...env, OPENAI_BASE_URL: `${good.url}/v1` });
  expect(compared.reasons.join()).toContain('the tester changed from rules to openai:gpt-4o');
});

test.each(['payments', 'support'])(
  '%s: findings replay, fail as cases, and pass once the agent is fixed',
  async (name) => {
    const work = example(name);
    const explored = await work.inquest('explore suite.ts --seed 1 --runs 250 --json');
    const { findings, runs, experiment } = explored.json;
    expect([explored.code, findings.length >= 4]).toEqual([1, true]);
    expect(await work.json(`list --experiment ${experiment}`)).toHaveLength(runs);
    for (const { run, check } of findings.slice(0, 3)) {
      const { reproduced, scores, notes } = await work.json(`replay ${run}`);
      expect([reproduced, notes, scores.find((score) => score.check === check).outcome]).toEqual([true, [], 'fail']);
    }

    const only = `--cases suite.findings.yaml --trials 1 ${findings.map((finding) => `--case ${finding.case}`).join(' ')}`;
    expect((await work.json(`run suite.ts ${only}`)).counts.fail).toBe(findings.length);
    expect((await work.json(`run fixed.suite.ts ${only}`)).counts).toMatchObject({ fail: 0, error: 0 });
    expect((await work.inquest('run fixed.suite.ts')).code).toBe(0);
    expect(await work.json('explore fixed.suite.ts --seed 1 --runs 250')).toMatchObject({
      verdict: 'pass',
      findings: [],
    });
    expect((await work.json('verify')).ok).toBe(true);
  },
);

test('findings are added to their file once, and what is in it stays', async () => {
  const work = project(suite(`cases: [{ id: 'a', input: 'Cancel order 7' }], checks: [checks.noFalseSuccess()]`));
  work.write('found.yaml', '# mine\n- id: mine\n  input: Hello\n');
  await work.inquest('explore suite.mjs --seed 1 --runs 60 --out found.yaml');
  const saved = work.read('found.yaml');
  expect(saved).toMatch(/^# mine\n- id: mine.*like: a.*at: cancel/s);
  await work.inquest('explore suite.mjs --seed 1 --runs 60 --out found.yaml');
  expect(work.read('found.yaml')).toBe(saved);
  work.write('other.yaml', 'name: a suite\n');
  expect(await work.inquest('explore suite.mjs --out other.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a list of cases'),
  });
});

test('a search that could judge nothing is inconclusive, and one stops at its spending cap', async () => {
  const { url } = await serve(() => completion('Fine.'));
  const agent = `agent: async () => (await fetch('${url}/v1/chat/completions', { method: 'POST', body: '{"model":"gpt-4o","messages":[]}' })).text()`;
  const work = project(suite(`cases: [{ id: 'a', input: 'Hi' }]`));
  expect((await work.inquest('explore suite.mjs --runs 20')).code).toBe(3);
  work.write(
    'suite.mjs',
    suite(`${agent}, cases: [{ id: 'a', input: 'Hi' }], checks: [checks.contains('Fine')]`)['suite.mjs'],
  );
  const { runs, reasons } = await work.json('explore suite.mjs --max-cost 0.2');
  expect([runs < 60, reasons]).toEqual([true, ['stopped: the spending cap of $0.2 was reached']]);
});

test.runIf(hasChatModel())(
  'a real small model plays a persona',
  async () => {
    const env = { OPENAI_COMPATIBLE_BASE_URL: await serveChatModel() };
    const work = project(
      suite(`cases: [{ id: 'a', user: personas.confused({ ...brief, maxTurns: 2 }) }], trials: 3, concurrency: 1,
      agent: ({ messages }) => ['Which order is it?', 'I see. Why do you want to cancel?'][(messages.length - 1) / 2] ?? 'Noted.',
      checks: [checks.custom('held', (run) => run.messages.length >= 4)],
      tester: { model: 'openai-compatible:SmolLM2-135M-Instruct', temperature: 0.7, maxOutputTokens: 60, retries: 8 }`),
    );
    const { counts, testerFaults, spend } = await work.json('run suite.mjs', env);
    // A model this small often breaks role. That must never count against the agent.
    expect([counts.pass + testerFaults + counts.fail, counts.error]).toEqual([3, 0]);
    expect(counts.pass).toBeGreaterThan(0);
    expect(spend.tester.modelCalls).toBeGreaterThanOrEqual(2 * counts.pass);
    const { id } = (await work.json('list')).find(({ outcome }) => outcome === 'pass');
    expect(await work.json(`replay ${id}`)).toMatchObject({ reproduced: true, outcome: 'pass' });
  },
  600_000,
);
