import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, IMPORTS, project } from './support/project.ts';
import { ASK, completion, serve } from './support/server.ts';

const suiteOf = (top, agent, fields = '') => `${IMPORTS} ${ASK} ${top}
export default defineSuite({
  name: 's', cases: [{ id: 'a', input: 'Hi' }], checks: [checks.contains('sorry')], ${fields}
  agent: async ({ messages, setup }) => { ${agent} },
});`;

/** Records one run against an echoing model, then stops the model. */
async function recorded(
  suite,
  { handle = ({ body }) => completion(`You said ${body.messages[0].content}`), prepare = () => {} } = {},
) {
  const server = await serve(handle);
  const work = project({ 'suite.mjs': suite });
  prepare(work);
  const env = { MODEL_URL: server.url };
  expect((await work.json('run suite.mjs', env)).counts).toMatchObject({ error: 0 });
  server.stop();
  return { work, env, replay: (more) => work.inquest('replay latest --json', { ...env, ...more }) };
}

const SHOP = `import Database from 'better-sqlite3';
const shop = source('shop', new Database('shop.db'));
const find = tool('find', async ({ id }) => shop.prepare('SELECT * FROM users WHERE id = ?').get(id), { writes: false });
const refund = tool('refund', ({ id }) => shop.prepare('INSERT INTO refunds VALUES (?, ?)').run(id, 50).changes);`;
const REFUNDS = `const [user] = await Promise.all([find({ id: 1 }), find({ id: 2 })]);
  refund({ id: 1 });
  return user.complaints > 1 ? 'Go away' : 'So sorry';`;
const prepare = (work) =>
  work.sql(
    'shop.db',
    'CREATE TABLE users (id INTEGER PRIMARY KEY, complaints); CREATE TABLE refunds (id, amount); INSERT INTO users VALUES (1, 2), (2, 0)',
  );

test('pitfall 63: with the row deleted, replay brings the failure back and writes nothing, and drift names the row', async () => {
  const { work, replay } = await recorded(suiteOf(SHOP, REFUNDS), { prepare });
  work.sql('shop.db', 'DELETE FROM users WHERE id = 1');
  const drift = await work.inquest('drift latest --json');
  expect(drift).toMatchObject({
    code: 1,
    json: { drifted: true, reads: [{ removed: [{ id: 1, complaints: 2 }] }, { status: 'same' }] },
  });
  expect(await replay()).toMatchObject({ code: 0, json: { reproduced: true, outcome: 'fail', divergence: null } });
  expect(work.sql('shop.db', 'SELECT * FROM refunds')).toHaveLength(1);
  rmSync(work.path('shop.db'));
  expect((await replay()).json.reproduced).toBe(true);
  expect(await work.json('list')).toHaveLength(1);
});

test("today's code really runs: a fix passes the checks, and shows as the first difference", async () => {
  const { work, replay } = await recorded(suiteOf(SHOP, REFUNDS), { prepare });
  work.edit('suite.mjs', "'Go away'", "'Very sorry'");
  const differences = [{ path: 'reply', before: 'Go away', after: 'Very sorry' }];
  expect(await replay()).toMatchObject({
    code: 1,
    json: { reproduced: false, outcome: 'pass', recordedOutcome: 'fail', divergence: { kind: 'reply', differences } },
  });
  work.edit('suite.mjs', '.get(id)', '.get(id) && { complaints: 0 }');
  expect((await replay()).json.divergence).toMatchObject({ kind: 'result', step: { name: 'find' } });
});

test('pitfall 64: a changed amount misses and shows the nearest recording, even if the agent swallows the error', async () => {
  const { work, env, replay } = await recorded(
    suiteOf(SHOP, REFUNDS.replace('refund({ id: 1 });', 'try { refund({ id: 1 }); } catch {}')),
    { prepare },
  );
  work.edit('suite.mjs', 'run(id, 50)', 'run(id, 500)');
  const divergence = {
    kind: 'miss',
    recorded: { kind: 'query' },
    differences: [{ path: 'input.params[1]', before: 50, after: 500 }],
  };
  expect(await replay()).toMatchObject({ code: 1, json: { outcome: 'inconclusive', divergence } });
  expect((await work.inquest('replay latest', env)).stdout).toMatch(
    /nearest recording:\n +input\.params\[1\]\n +- 50\n +\+ 500/,
  );
  expect(work.sql('shop.db', 'SELECT amount FROM refunds')).toEqual([{ amount: 50 }]);
});

test('pitfall 64: a prompt with the date, the time and a fresh id replays a month later, and a changed order id does not', async () => {
  const order = '0b9e5a52-6f0e-4c57-9d1b-3f6a8c2e7d41';
  const agent = `const at = new Date();
    await ask(\`\${at.toDateString()} \${at.toISOString()} \${crypto.randomUUID()} nonce-\${Math.random()} order ${order}\`);
    return [now().getTime() % 1000, random(), uuid()].join();`;
  const { work, env, replay } = await recorded(suiteOf('', agent, 'volatile: [/nonce-\\S+/],'));
  work.write(
    'later.mjs',
    'const Real = Date; const later = () => Real.now() + 30 * 864e5; globalThis.Date = class extends Real { constructor(...a) { super(...(a.length ? a : [later()])); } static now = later; };',
  );
  expect(
    (await work.start(['--import', './later.mjs', CLI, 'replay', 'latest', '--json'], env).done).json,
  ).toMatchObject({ reproduced: true });
  work.edit('suite.mjs', order, order.replace('41', '42'));
  expect((await replay()).json.divergence).toMatchObject({
    kind: 'miss',
    differences: [{ path: 'body.messages[0].content' }],
  });
});

test('pitfall 65: equal calls answer in sequence, others by content, and exhausted or unused recordings are reported', async () => {
  const states = ['pending', 'done'];
  const top = 'const get = async (path) => (await fetch(process.env.MODEL_URL + path)).json();';
  const agent =
    "const a = await get('/a'); const b = await get('/b'); const polls = []; for (let i = 0; i < 2; i++) polls.push(await get('/poll')); return [a, b, polls].join();";
  const { work, replay } = await recorded(suiteOf(top, agent), {
    handle: ({ url }) => (url === '/poll' ? states.shift() : url),
  });
  work.edit(
    'suite.mjs',
    "const a = await get('/a'); const b = await get('/b');",
    "const b = await get('/b'); const a = await get('/a');",
  );
  expect((await replay()).json).toMatchObject({ reproduced: true, output: '/a,/b,pending,done' });
  work.edit('suite.mjs', 'i < 2', 'i < 3');
  expect((await replay()).json.divergence.message).toContain('was recorded only 2 times');
  work.edit('suite.mjs', 'i < 3', 'i < 1');
  expect((await replay()).json.divergence).toMatchObject({
    kind: 'unused',
    message: expect.stringContaining('/poll was recorded, and did not happen'),
  });
});

test('parallel calls finish in the order that they did, so code that depends on it replays', async () => {
  let release;
  const handle = async ({ url }) => {
    if (url === '/slow')
      await new Promise((resolve) => {
        release = resolve;
      });
    if (url === '/release') release();
    return url;
  };
  const agent = `const seen = [];
    const get = async (path) => seen.push(await (await fetch(process.env.MODEL_URL + path)).json());
    await Promise.all([get('/slow'), get('/quick').then(() => get('/quick')).then(() => fetch(process.env.MODEL_URL + '/release'))]);
    return seen.join();`;
  const { replay } = await recorded(suiteOf('', agent), { handle });
  expect((await replay()).json).toMatchObject({ reproduced: true, output: '/quick,/quick,/slow' });
});

test('an opaque tool and a retrieval are served whole, with their errors and inner steps', async () => {
  const top = `const inner = tool('inner', () => 1);
    const rate = tool('rate', () => inner() && process.env.RATE, { opaque: true });
    const fails = tool('fails', async () => { throw Object.assign(new TypeError(process.env.RATE), { code: 'E_RATE' }); }, { opaque: true });
    const search = retrieval('docs', async () => [process.env.RATE]);`;
  const agent =
    'return [rate(), await search(), await fails().catch((error) => [error instanceof TypeError, error.code, error.message])].join();';
  const work = project({ 'suite.mjs': suiteOf(top, agent, "checks: [checks.calledTool('inner')],") });
  await work.inquest('run suite.mjs', { RATE: '7' });
  expect(await work.json('replay latest', { RATE: '8' })).toMatchObject({
    reproduced: true,
    outcome: 'pass',
    output: '7,7,true,E_RATE,7',
  });
});

test('the recorded setup is used, and a difference from today is noted', async () => {
  const { work, env } = await recorded(
    suiteOf('', 'return (await ask(setup.prompt)).content;', "setup: { prompt: 'one' },"),
  );
  work.edit('suite.mjs', "'one'", "'two'");
  expect(await work.inquest('replay latest', env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('prompt "one" → "two"'),
  });
});

test("a check's own model call is replayed, and a new one is inconclusive instead of going live", async () => {
  const judge = "checks: [checks.custom('judge', async (run) => (await ask(run.output)).content.includes('Hello'))],";
  const { work, replay } = await recorded(suiteOf('', "return 'Hello';", judge));
  expect((await replay()).json).toMatchObject({ reproduced: true, outcome: 'pass' });
  work.edit('suite.mjs', "return 'Hello'", "return 'Hello there'");
  expect((await replay()).json.scores).toMatchObject([
    { outcome: 'inconclusive', reason: expect.stringContaining('cannot run offline') },
  ]);
});

test('restructured code still finds its recordings, and gets an outcome', async () => {
  const { work, replay } = await recorded(suiteOf('', "return (await ask('sorry')).content;"));
  work.edit('suite.mjs', "await ask('sorry')", "await span('answer', () => ask('sorry'))");
  expect((await replay()).json).toMatchObject({
    reproduced: false,
    outcome: 'pass',
    divergences: [{ kind: 'new', step: { name: 'answer' } }],
  });
});

test('a replay is not quicker than its run, as far as checks can tell', async () => {
  const handle = () => new Promise((resolve) => setTimeout(resolve, 400, completion('ok')));
  const slow = 'checks: [checks.maxLatencyMs(300), checks.maxTimeToFirstTokenMs(300)],';
  const { replay } = await recorded(suiteOf('', "return (await ask('Hi')).content;", slow), { handle });
  expect((await replay()).json.scores).toMatchObject([{ outcome: 'fail' }, { outcome: 'fail' }]);
});
