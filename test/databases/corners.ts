// The less common ways to use each driver. Each must be recorded, replayed and isolated, or say that it was not.
import { expect, test } from 'vitest';
import { CLIENTS } from './clients.ts';
import { openShop } from './shop.ts';

const options = { isolate: true };
const statuses = ({ json }) => json.reads.map(({ status }) => status);

async function expectReplayed(shop, id = 'latest') {
  const { code, stdout, stderr } = await shop.inquest(`replay ${id}`);
  expect(code, stdout + stderr).toBe(0);
}

export function strayWork(engine, client) {
  test('a query that a queue makes outside the trial is a gap, and its write is refused', async () => {
    const shop = await openShop(engine, client);
    const load = `import { AsyncResource } from 'node:async_hooks'; const queued = AsyncResource.bind((work) => work());`;
    const body = `await queued(() => q('SELECT * FROM users'));
      return queued(() => failure(q("INSERT INTO notes VALUES ('stray')")));`;
    const runs = await shop.run({ body }, { options, load });
    expect(runs.body[0].value).toContain('came from outside any trial');
    expect(await shop.column('SELECT body FROM notes')).toEqual(['twice', 'twice']);
    expect((await shop.inquest('show latest')).json.captured.gaps.join()).toContain('a query on shop was not recorded');
  });
}

export function pgCorners(engine) {
  test('a statement run by its name, a parameter with toPostgres() and binary rows are recorded', async () => {
    const shop = await openShop(engine, CLIENTS.postgres['pg client']);
    const load = `class Id { #id = 1; toPostgres(prepare) { return prepare(this.#id); } }
      await db.query({ name: 'note', text: 'INSERT INTO notes VALUES ($1)', values: ['seed'] });`;
    const body = `return [
      (await db.query({ name: 'note', values: ['mine'] })).rowCount,
      (await db.query('SELECT name FROM users WHERE id = ANY($1)', [[new Id()]])).rows,
      (await db.query({ text: 'SELECT $1::int AS n', values: [7], binary: true })).rows,
      await failure(db.query({ name: 'unheard-of' })),
    ];`;
    const runs = await shop.run({ body }, { options, load });
    expect(runs.body[0].value).toEqual([
      1,
      [{ name: 'Alice' }],
      [{ n: 7 }],
      expect.stringContaining('without its text'),
    ]);
    expect(await shop.column('SELECT body FROM notes ORDER BY 1')).toEqual(['seed', 'twice', 'twice']);
    expect(statuses(await shop.inquest('drift latest'))).toEqual(['same']);
  });

  test('a pool drops a connection whose query failed, and a submittable is a gap', async () => {
    const shop = await openShop(engine, CLIENTS.postgres['pg pool'].replace('max: 2', 'max: 1'));
    const body = `await failure(db.query('BEGIN; SELECT 1 / 0'));
      await db.query(new pg.Query('SELECT 1'));
      return q('SELECT 1 AS one');`;
    expect((await shop.run({ body })).body[0].value).toEqual([{ one: 1 }]);
    expect((await shop.inquest('show latest')).json.captured.gaps).toEqual([expect.stringContaining('a cursor')]);
  });

  test("a query is stopped through the pool's own kind of socket, and a failed connect gives a release", async () => {
    const client = CLIENTS.postgres['pg pool'].replace('...settings', '...settings, stream, idleTimeoutMillis: 0');
    const sockets = `import { Socket } from 'node:net';
      function stream() { appendFileSync('sockets', 'x'); return new Socket(); }`;
    const shop = await openShop(engine, sockets + client);
    const load = `await q('SELECT 1');
      const ended = source('ended', new pg.Pool(settings)); await ended.end();
      await new Promise((done) => ended.connect((_error, _client, release) => done(release())));`;
    await shop.run({ slow: `await q('SELECT pg_sleep(600)');` }, { load, suite: 'timeoutMs: 2000', errors: 1 });
    expect(shop.files.read('sockets')).toBe('xx');
  });
}

export function mysqlCorners(engine) {
  test('a prepared statement is recorded, isolated and replayed, even if it was prepared at load', async () => {
    const shop = await openShop(engine, CLIENTS.mysql['mysql2 promise pool']);
    const load = `const kept = await db.getConnection(); const note = await kept.prepare('INSERT INTO notes VALUES (?)');`;
    const body = `await note.execute(['mine']);
      const held = await db.getConnection();
      const find = await held.prepare('SELECT body FROM notes WHERE body = ?');
      const [found] = await find.execute(['mine']);
      await find.close();
      held.unprepare(held.format('SELECT ?', [held.escape('a')]));
      await held.end();
      return [found, (await db.query('SELECT name FROM users WHERE id = ?', [mysql.raw('2 - 1')]))[0]];`;
    const runs = await shop.run({ body }, { options, load });
    expect(runs.body[0].value).toEqual([[{ body: 'mine' }], [{ name: 'Alice' }]]);
    expect(await shop.column('SELECT body FROM notes')).toEqual(['twice', 'twice']);
    expect(statuses(await shop.inquest('drift latest'))).toEqual(['same', 'same']);
    await expectReplayed(shop);
  });

  test('a pool drops a connection that has become read-only, as after a failover', async () => {
    const shop = await openShop(engine, CLIENTS.mysql['mysql2 promise pool']);
    const body = `await q('SET SESSION TRANSACTION READ ONLY');
      return [await failure(q('DELETE FROM notes')), await failure(q('DELETE FROM notes'))];`;
    expect((await shop.run({ body })).body[0].value).toEqual([expect.stringContaining('READ ONLY'), 'no error']);
  });

  test('a query with a callback gives its command, and an isolated trial cannot change user', async () => {
    const shop = await openShop(engine, CLIENTS.mysql['mysql2 callback connection']);
    const body = `const command = db.query('SELECT ?', ['a'], () => {}).setMaxListeners(100);
      await new Promise((done) => command.on('end', done));
      return [
        command.sql,
        await promisify(db.execute).call(db, { sql: 'SELECT ? AS v', values: ['own'] }, ['other']),
        await failure(db.promise().changeUser({ database: 'mysql' })),
        await failure(db.promise().reset()),
      ];`;
    const refused = expect.stringContaining('in an isolated trial');
    expect((await shop.run({ body }, { options })).body[0].value).toEqual([
      "SELECT 'a'",
      [{ v: 'own' }],
      refused,
      refused,
    ]);
  });
}

export function sqliteCorners(engine) {
  const client = CLIENTS.sqlite['better-sqlite3'];

  test("an isolated copy has the connection's settings, and is what serialize() gives", async () => {
    const shop = await openShop(engine, client);
    const load = `db.pragma('case_sensitive_like = ON'); db.pragma('reverse_unordered_selects = ON'); db.unsafeMode();`;
    const body = `db.exec('DELETE FROM notes');
      db.pragma('writable_schema = ON');
      return [
        db.prepare("SELECT 'a' LIKE 'A'").pluck().get(),
        db.prepare('SELECT id FROM users').pluck().all(),
        db.prepare("UPDATE sqlite_master SET sql = sql WHERE name = 'notes'").run().changes,
        new Database(db.serialize()).prepare('SELECT * FROM notes').all(),
        await failure(db.backup('backup.db')),
      ];`;
    const runs = await shop.run({ body }, { options, load });
    expect(runs.body[0].value).toEqual([0, [3, 2, 1], 1, [], expect.stringContaining('cannot open another file')]);
    expect((await shop.inquest('show latest')).json.captured.gaps).toEqual([expect.stringContaining('serialize()')]);
  });

  test('a transaction that fails at its commit or begin replays, as does inTransaction', async () => {
    const shop = await openShop(engine, client);
    await shop.sql('CREATE TABLE pets (owner REFERENCES users DEFERRABLE INITIALLY DEFERRED)');
    const body = `const tried = (work) => failure((async () => work())());
      const seen = [await tried(db.transaction(() => db.exec('INSERT INTO pets VALUES (9)')))];
      seen.push(await tried(db.transaction(async () => {})));
      db.pragma('query_only = ON');
      seen.push(await tried(db.transaction(() => {}).immediate));
      db.pragma('query_only = OFF');
      db.exec('BEGIN');
      seen.push(db.inTransaction, db.transaction(() => db.inTransaction)(), db.inTransaction);
      db.exec('ROLLBACK');
      db.prepare('UPDATE users SET name = name RETURNING id').get();
      return [...seen, db.inTransaction];`;
    const errors = [/FOREIGN KEY/, /promise/, /readonly/].map((pattern) => expect.stringMatching(pattern));
    expect((await shop.run({ body })).body[0].value).toEqual([...errors, true, true, true, false]);
    expect(shop.files.storeBytes()).toContain('"changes":3');
    await expectReplayed(shop);
  });

  test('a replay does not answer a query with a result of another shape', async () => {
    const shop = await openShop(engine, client);
    const runs = await shop.run({
      pragma: `db.pragma('user_version', { simple: true });`,
      integers: `db.prepare('SELECT 1').safeIntegers().get();`,
    });
    shop.files.edit('suite.mjs', ', { simple: true }', '');
    shop.files.edit('suite.mjs', '.safeIntegers()', '');
    for (const [{ id }] of Object.values(runs))
      expect((await shop.inquest(`replay ${id}`)).json.divergence).toMatchObject({ kind: 'miss' });
  });
}
