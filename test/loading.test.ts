import { cpSync, existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IMPORTS, project } from './support/project.ts';

const suiteOf = (top, read = "shop.prepare('SELECT name FROM users').pluck().get()") => `${IMPORTS}
import fs, { rmSync } from 'node:fs';
import Database from 'better-sqlite3';
${top}
export default defineSuite({ name: 's', cases: [{ id: 'a', input: 'x' }], checks: [checks.contains('Ann')], agent: () => ${read} });`;
const OPEN = "const shop = source('shop', new Database('shop.db'));";
const SEED = "CREATE TABLE users (id INTEGER PRIMARY KEY, name); INSERT INTO users VALUES (1, 'Ann')";

async function recorded(suite) {
  const work = project({ 'suite.mjs': suite });
  work.sql('shop.db', SEED);
  expect((await work.inquest('run suite.mjs')).code).toBe(0);
  work.sql('shop.db', "UPDATE users SET name = 'Bob'");
  return work;
}

const FILE = 'data/shop';
const OPEN_FILE = `const shop = source('shop', new Database('${FILE}'));`;
const RESEED = `${OPEN_FILE} shop.exec("${SEED}");`;
const hasNodeSqlite = Boolean(process.getBuiltinModule('node:sqlite'));
const RESETS = {
  'through the bare driver': `new Database('${FILE}').exec("DROP TABLE IF EXISTS users; ${SEED}"); ${OPEN_FILE}`,
  'using what it wrote': `${OPEN_FILE} shop.exec("DROP TABLE IF EXISTS users; ${SEED}"); const { id } = shop.prepare('UPDATE users SET id = 1 RETURNING id').get();`,
  'from a backup': `await new Database(':memory:').exec("${SEED}").backup('${FILE}'); ${OPEN_FILE}`,
  'by removing the file': `for (const side of ['-wal', '']) rmSync('${FILE}' + side, { force: true }); ${RESEED}`,
  'by emptying the file': `fs.closeSync(fs.openSync('${FILE}', 'w')); ${RESEED}`,
  'by copying a file': `fs.copyFileSync('seed/shop', '${FILE}'); ${OPEN_FILE}`,
  'by moving a copy there': `fs.copyFileSync('seed/shop', 'next'); fs.renameSync('next', '${FILE}'); ${OPEN_FILE}`,
  'by removing its folder': `rmSync('data', { recursive: true }); fs.mkdirSync('data'); ${RESEED}`,
  'by copying a folder': `fs.cpSync('seed', 'data', { recursive: true }); ${OPEN_FILE}`,
  'by both, with promises': `await fs.promises.rm('data', { recursive: true });
    await fs.promises.cp('seed', 'data', { recursive: true, filter: async () => true }); ${OPEN_FILE}`,
  'seeding only a file that is not there': `if (fs.existsSync('${FILE}')) fs.unlinkSync('${FILE}');
    const isNew = !fs.existsSync('${FILE}'); ${OPEN_FILE} if (isNew) shop.exec("${SEED}"); shop.exec('SELECT * FROM users');`,
  // Node has it from version 22.
  ...(hasNodeSqlite && {
    'through node:sqlite': `import { DatabaseSync } from 'node:sqlite';
      new DatabaseSync('${FILE}').exec("DROP TABLE IF EXISTS users; ${SEED}"); ${OPEN_FILE}`,
  }),
};

/** A run of a suite that makes its own data, whose row has changed since. */
async function reseeding(top) {
  const work = project({ 'suite.mjs': suiteOf(top), 'data/notes': '', 'seed/notes': '' });
  work.sql('seed/shop', SEED);
  expect((await work.inquest('run suite.mjs')).code).toBe(0);
  work.sql(FILE, "UPDATE users SET name = 'Bob'");
  return work;
}

test.each(Object.keys(RESETS))(
  'a suite that resets its data as it loads, %s, neither hides drift nor changes the data',
  async (how) => {
    const work = await reseeding(RESETS[how]);
    expect((await work.json('drift latest')).reads[0].changed).toMatchObject([{ after: { name: 'Bob' } }]);
    expect((await work.json('replay latest')).reproduced).toBe(true);
    // Here no run says which file the database is.
    expect(await work.inquest('run suite.mjs --dry-run')).toMatchObject({ code: 0, stderr: '' });
    expect(work.sql(FILE, 'SELECT name FROM users')).toEqual([{ name: 'Bob' }]);
  },
);

test('nor does it under any other command that only loads it', async () => {
  const work = await reseeding(RESETS['by removing the file']);
  work.write('labels.csv', 'reply,label\nAnn,pass\nBob,fail');
  const data = [{ source: 'shop', sql: 'SELECT name FROM users', rows: [{ name: 'Ann' }] }];
  work.write('suite.pins.yaml', `suite: ./suite.mjs\npins: ${JSON.stringify([{ id: 'a', turns: ['x'], data }])}`);
  const commands = ['calibrate suite.mjs labels.csv', 'check latest suite.mjs', 'gate latest --suite suite.mjs'];
  for (const command of [...commands, 'run suite.pins.yaml']) {
    expect((await work.inquest(command)).code, command).toBe(0);
    expect(work.sql(FILE, 'SELECT name FROM users'), command).toEqual([{ name: 'Bob' }]);
  }
});

test('nor does a reset that the top level does not wait for', async () => {
  const top = `const ready = new Promise((done) => setTimeout(done, 300)).then(async () => {
    await fs.promises.rm('data', { recursive: true });
    await fs.promises.cp('seed', 'data', { recursive: true });
  });`;
  const work = project({ 'suite.mjs': suiteOf(top, "ready.then(() => 'Ann')"), 'data/notes': '', 'seed/notes': '' });
  work.sql('seed/shop', SEED);
  await work.inquest('run suite.mjs');
  work.sql(FILE, "UPDATE users SET name = 'Bob'");
  expect((await work.json('replay latest')).reproduced).toBe(true);
  expect(work.sql(FILE, 'SELECT name FROM users')).toEqual([{ name: 'Bob' }]);
});

test('a suite that works on a fresh copy of its database drifts against that', async () => {
  const work = await recorded(
    suiteOf(`const file = fs.mkdtempSync('work-') + '/shop.db'; fs.copyFileSync('shop.db', file); fs.chmodSync(file, 0o600);
      const shop = source('shop', new Database(file));`),
  );
  expect((await work.json('drift latest')).reads[0].changed).toMatchObject([{ after: { name: 'Bob' } }]);
});

test('a folder with a database in it is not moved', async () => {
  const work = await reseeding(`fs.renameSync('data', String(process.pid)); fs.mkdirSync('data'); ${RESEED}`);
  expect(await work.inquest('drift latest')).toMatchObject({ code: 2, stderr: expect.stringContaining('would move') });
  expect(work.sql(FILE, 'SELECT name FROM users')).toEqual([{ name: 'Bob' }]);
});

test('a reset by another program cannot be stopped, and makes drift inconclusive', async () => {
  const copy = `import { execFileSync } from 'node:child_process'; execFileSync('cp', ['seed/shop', '${FILE}']);`;
  const work = await reseeding(copy + OPEN_FILE);
  const { code, stdout } = await work.inquest('drift latest');
  expect([code, stdout]).toEqual([3, expect.stringContaining('changed while the suite loaded')]);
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
