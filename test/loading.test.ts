import { cpSync, existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IMPORTS, project } from './support/project.ts';

const suiteOf = (top, read = "shop.prepare('SELECT name FROM users').pluck().get()") => `${IMPORTS}
import { rmSync } from 'node:fs';
import Database from 'better-sqlite3';
${top}
export default defineSuite({ name: 's', cases: [{ id: 'a', input: 'x' }], checks: [checks.contains('Ann')], agent: () => ${read} });`;
const OPEN = "const shop = source('shop', new Database('shop.db'));";
const SEED = "CREATE TABLE users (id INTEGER PRIMARY KEY, name); INSERT INTO users VALUES (1, 'Ann')";

async function recorded(suite, seed = SEED) {
  const work = project({ 'suite.mjs': suite });
  if (seed) work.sql('shop.db', seed);
  expect((await work.inquest('run suite.mjs')).code).toBe(0);
  work.sql('shop.db', "UPDATE users SET name = 'Bob'");
  return work;
}

test.each([
  ['through the bare driver', `new Database('shop.db').exec("DROP TABLE IF EXISTS users; ${SEED}"); ${OPEN}`],
  ['by removing the file', `rmSync('shop.db', { force: true }); ${OPEN} shop.exec("${SEED}");`],
  ['from a backup', `await new Database(':memory:').exec("${SEED}").backup('shop.db'); ${OPEN}`],
  [
    'using what it wrote',
    `${OPEN} shop.exec("DROP TABLE IF EXISTS users; ${SEED}"); const { id } = shop.prepare('UPDATE users SET id = 1 RETURNING id').get();`,
  ],
])('a suite that resets its data as it loads, %s, neither hides drift nor changes the data', async (_how, top) => {
  const work = await recorded(suiteOf(top), null);
  expect((await work.json('drift latest')).reads[0].changed).toMatchObject([{ after: { name: 'Bob' } }]);
  expect((await work.json('replay latest')).reproduced).toBe(true);
  expect(work.sql('shop.db', 'SELECT name FROM users')).toEqual([{ name: 'Bob' }]);
});

test.each(['run suite.mjs --dry-run', 'calibrate suite.mjs labels.csv'])('nor does it under %s', async (command) => {
  const work = await recorded(suiteOf(`${OPEN} shop.exec("DROP TABLE IF EXISTS users; ${SEED}");`), null);
  work.write('labels.csv', 'reply,label\nAnn,pass\nBob,fail');
  expect((await work.inquest(command)).code).toBe(0);
  expect(work.sql('shop.db', 'SELECT name FROM users')).toEqual([{ name: 'Bob' }]);
});

test('a database that is gone is reported as gone, and is not created', async () => {
  const work = await recorded(suiteOf(OPEN));
  rmSync(work.path('shop.db'));
  expect(await work.inquest('drift latest')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('shop.db is gone'),
  });
  expect((await work.inquest('replay latest')).code).toBe(0);
  expect(existsSync(work.path('shop.db'))).toBe(false);
});

test('a copy of a project drifts against its own database, even one that is opened inside the agent', async () => {
  const work = await recorded(
    suiteOf('', "source('shop', new Database('shop.db')).prepare('SELECT name FROM (users)').pluck().get()"),
  );
  for (const name of ['suite.mjs', 'shop.db', '.inquest'])
    cpSync(work.path(name), work.path('copy', name), { recursive: true });
  work.sql('copy/shop.db', 'DELETE FROM users');
  expect((await work.json('drift latest --store copy/.inquest')).reads).toMatchObject([{ removed: [{ name: 'Ann' }] }]);
});

test('rows that were only read while loading make drift inconclusive', async () => {
  const work = await recorded(
    suiteOf(`${OPEN} const name = shop.prepare('SELECT name FROM users').pluck().get();`, 'name'),
  );
  expect((await work.inquest('drift latest')).code).toBe(3);
});

test('two databases cannot share a name', async () => {
  const work = project({ 'suite.mjs': suiteOf(`${OPEN} source('shop', new Database('other.db'));`) });
  expect(await work.inquest('run suite.mjs')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("two sources named 'shop'"),
  });
});

test('a broken pipe that cuts a command short is no pass', async () => {
  const broken =
    "process.stdout.write = () => { throw Object.assign(new Error('write EPIPE'), { code: 'EPIPE', syscall: 'write' }); };";
  const work = project({ 'suite.mjs': suiteOf(broken, "'Bob'") });
  expect(await work.inquest('run suite.mjs')).toMatchObject({ code: 2, stderr: expect.stringContaining('EPIPE') });
});
