import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { rawText } from './support/erasure.ts';
import { IMPORTS, project } from './support/project.ts';

const CRM = `${IMPORTS}
import Database from 'better-sqlite3';
const database = new Database(':memory:');
database.exec("CREATE TABLE users (user_id TEXT, name TEXT); INSERT INTO users VALUES ('u-one', 'Alice'), ('u-two', 'Bob')");
const crm = source('crm', database, { subjects: { users: 'user_id' }, keepRows: !process.env.NO_ROWS });
const nameOf = (id) => crm.prepare('SELECT name FROM users WHERE user_id = ?').pluck().get(id);`;

const SUITE = `${CRM}
export default defineSuite({
  name: 's', concurrency: 1,
  agent: ({ messages: [{ content }] }) => {
    if (content === process.env.KILL_AT) process.kill(process.pid, 'SIGKILL');
    return 'Hello ' + nameOf(content);
  },
  checks: [checks.contains('Bob')],
  cases: [{ id: 'first', input: 'u-one' }, { id: 'second', input: 'u-two' }],
});`;
const raw = (work) => rawText(work.path('.inquest'));

test('pitfall 54: after an erasure the chain verifies, and commands say "erased"', async () => {
  const work = project({ 'suite.mjs': SUITE });
  const { experiment } = await work.json('run suite.mjs');
  const [{ id }] = await work.json('list --subject u-one');
  expect(await work.json('erase --subject u-one')).toMatchObject({ erased: 0, matched: 1, runIds: [id] });
  expect(raw(work)).toContain('alice');
  expect(await work.inquest('erase --subject nobody --yes --json')).toMatchObject({ code: 0, json: { erased: 0 } });
  expect(await work.inquest('erase --subject u-one --yes --json')).toMatchObject({ code: 0, json: { erased: 1 } });
  expect(raw(work).match(/alice|u-one/)).toBeNull();
  expect(await work.json('verify')).toMatchObject({ ok: true, erased: 2 });

  for (const command of ['show', 'drift', 'replay'])
    expect(await work.inquest(`${command} ${id}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('was erased'),
    });
  expect(await work.json('list')).toMatchObject([{ id, case: null, outcome: 'erased' }, { outcome: 'pass' }]);
  for (const command of ['gate latest', 'check latest suite.mjs', 'run suite.mjs --resume']) {
    const { code, json } = await work.inquest(`${command} --json`);
    expect({ code, ...json }, command).toMatchObject({
      code: 3,
      erased: 1,
      counts: { pass: 1, fail: 0, inconclusive: 1 },
    });
    expect(json.reasons.join()).toContain('1 run was erased');
  }
  expect((await work.json('run suite.mjs --dry-run')).runs).toBe(2);
  expect(raw(work)).not.toContain('alice');
  expect((await work.json('run suite.mjs --failed')).counts).toMatchObject({ pass: 0, fail: 1 });
  expect((await work.json(`run suite.mjs --baseline ${experiment}`)).verdict).toBe('inconclusive');
});

test('resuming plays the missing trials, and not the erased one', async () => {
  const work = project({ 'suite.mjs': SUITE });
  await work.inquest('run suite.mjs', { KILL_AT: 'u-two' });
  expect((await work.json('erase --containing ALICE --yes')).erased).toBe(1);
  expect((await work.json('run suite.mjs --resume')).counts).toMatchObject({ pass: 1, fail: 0, inconclusive: 1 });
  expect(raw(work)).not.toContain('alice');
});

test("a run is about those whom its checks read, and a peer's quote of it goes too", async () => {
  const work = project({
    'suite.mjs': `${CRM}
export default defineSuite({
  name: 's', agent: ({ messages }) => messages[0].content,
  cases: [
    { id: 'custom', input: 'Hi', checks: [checks.custom('known', () => ({ pass: true, reason: nameOf('u-one') }))] },
    { id: 'live', input: 'Hi', checks: [checks.rowChanged('crm', 'users', { where: { user_id: 'u-one' }, to: { name: 'X' } })] },
    { id: 'declared', input: 'I am Alice', subject: 'u-one' },
    { id: 'compared', input: 'Other words', checks: [checks.sameAnswerAs('declared', { by: 'words' })] },
  ],
});`,
  });
  await work.inquest('run suite.mjs');
  expect((await work.json('erase --subject u-one --yes')).erased).toBe(3);
  expect(raw(work).match(/alice|u-one/)).toBeNull();
  expect((await work.json('show latest')).scores).toMatchObject([{ outcome: 'fail', reason: 'the reason was erased' }]);
});

test("a live application's runs are found by subject, also without rows and where nobody was found", async () => {
  const work = project({
    'app.mjs': `${CRM}
import { logInteraction } from 'agent-inquest';
await record({ id: 'given', subject: [7, 'u-one'] }, () => 'Hi');
await record({ id: 'nested' }, () => record({ subject: 7n }, () => 'Hi'));
await record({ id: 'all' }, () => crm.prepare('SELECT * FROM users').all().length);
await record({ id: 'nobody' }, () => String(nameOf('7')));
await record({ id: 'written' }, () => crm.prepare('INSERT INTO users (user_id, name) VALUES (?, ?)').run('7', 'Eve').changes);
await record({ id: 'unknown' }, () => crm.prepare('SELECT name FROM users').all().length);
await record({ id: 'refused', subject: {}, onError: (error) => console.log(error.message) }, () => 'Hi');
await logInteraction({ id: 'logged', subject: '7', codeVersion: 'v1', query: 'SELECT 1', rows: [] });`,
    'later.mjs': `import { verifyReproducibility } from 'agent-inquest';
await verifyReproducibility('logged', []).catch(({ code }) => console.log(code));`,
  });
  expect((await work.node('app.mjs', { INQUEST_STORE: '.inquest', NO_ROWS: '1' })).stdout).toContain(
    'needs subject as',
  );
  expect((await work.json('erase --subject u-two')).runIds).toEqual(['all']);
  const { json, stderr } = await work.inquest('erase --subject 7 --yes --json');
  expect(json).toMatchObject({ runIds: ['given', 'nested', 'nobody', 'written', 'logged'], unattributed: 1 });
  expect(stderr).toContain("1 other run touched people's rows");
  expect((await work.node('later.mjs')).stdout).toBe('erased\n');
  expect((await work.json('erase --older-than 1d --yes')).erased).toBe(0);
  expect((await work.json('erase --older-than 0d --yes')).erased).toBe(2);
});

test('a reader in another process leaves it unfinished, and a second call finishes while the store is open', async () => {
  const work = project({
    'app.mjs': `import { record } from 'agent-inquest';
import Database from 'better-sqlite3';
await record({ subject: 'u-one', store: '.inquest' }, () => 'Alice');
const reader = new Database('.inquest/inquest.db');
reader.exec('BEGIN; SELECT * FROM payloads');
process.stdin.on('data', async () => {
  if (reader.inTransaction) reader.exec('COMMIT');
  await record({ store: '.inquest' }, () => 'Bob');
  console.log('went on');
});
console.log('reading');`,
  });
  const { child } = work.start(['app.mjs']);
  onTestFinished(() => child.kill());
  const goOn = () => Promise.all([once(child.stdout, 'data'), child.stdin.write('\n')]);
  await once(child.stdout, 'data');
  const first = await work.inquest('erase --subject u-one --yes --json');
  expect(first).toMatchObject({ code: 3, json: { erased: 1 }, stderr: expect.stringContaining('again to finish') });
  expect(raw(work)).toContain('alice');
  await goOn();
  expect(await work.inquest('erase --subject u-one --yes --json')).toMatchObject({
    code: 0,
    json: { unfinished: null },
  });
  await goOn();
  expect(raw(work).match(/alice|u-one/)).toBeNull();
  expect(await work.json('verify')).toMatchObject({ ok: true, erased: 1 });
});

test.each([
  ['erase --yes', 'exactly one of'],
  ['erase --subject a --subject b --yes', 'exactly one of'],
  ['erase --containing= --yes', 'is empty'],
  ['erase --older-than 90 --yes', 'is not an age'],
  ['erase --subject a --yes', 'There is no store'],
])('refuses %s', async (command, message) => {
  expect(await project().inquest(command)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
