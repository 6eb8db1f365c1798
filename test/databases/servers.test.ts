import { describe, expect, test } from 'vitest';
import { hasServer, PASSWORD } from '../support/databases.ts';
import { CLIENTS } from './clients.ts';
import { mysqlCorners, pgCorners, strayWork } from './corners.ts';
import { openShop, useEngine } from './shop.ts';

const ENGINES = {
  postgres: {
    pool: CLIENTS.postgres['pg pool'],
    lone: CLIENTS.postgres['pg client'],
    writer: `CREATE FUNCTION stamp() RETURNS integer AS $$ INSERT INTO notes VALUES ('stamp') RETURNING 1 $$ LANGUAGE sql`,
    elsewhere: 'SET search_path TO other',
  },
  mysql: {
    pool: CLIENTS.mysql['mysql2 promise pool'].replace('...settings', '...settings, multipleStatements: true'),
    lone: CLIENTS.mysql['mysql2 callback connection'],
    writer: `CREATE FUNCTION stamp() RETURNS integer BEGIN INSERT INTO notes VALUES ('stamp'); RETURN 1; END`,
    elsewhere: 'USE other',
  },
};

for (const [name, { pool, lone, writer, elsewhere }] of Object.entries(ENGINES)) {
  describe.runIf(hasServer(name))(name, () => {
    const engine = useEngine(name);
    const statuses = ({ json }) => json.reads.map(({ status }) => status);

    strayWork(engine, pool);
    (name === 'postgres' ? pgCorners : mysqlCorners)(engine);

    test('drift never writes, even for a SELECT that calls a writing function', async () => {
      const shop = await openShop(engine, pool);
      await shop.sql(writer);
      const stamps = () => shop.column("SELECT body FROM notes WHERE body = 'stamp'");
      await shop.run(
        { stamp: `await q('SELECT stamp() FROM users WHERE id = 1');` },
        { load: `await q('SELECT stamp()');` },
      );
      expect(await stamps()).toHaveLength(2);
      const drift = await shop.inquest('drift latest');
      expect([drift.code, drift.json.reads[0].note]).toEqual([3, expect.stringMatching(/read.only/i)]);
      expect((await shop.inquest('replay latest')).code).toBe(0);
      expect(await stamps()).toHaveLength(2);
    });

    test("isolation and drift repeat a lone connection's settings", async () => {
      const shop = await openShop(engine, lone);
      await shop.sql(`CREATE SCHEMA other; CREATE TABLE other.users (id integer); INSERT INTO other.users VALUES (7)`);
      const { read } = await shop.run(
        { read: `return q('SELECT * FROM users');` },
        { options: { isolate: true }, load: `await q('${elsewhere}');` },
      );
      expect(read[0].value).toEqual([{ id: 7 }]);
      expect(statuses(await shop.inquest('drift latest'))).toEqual(['same']);
    });

    test('a read that cannot be compared is unknown, and does not spoil the others', async () => {
      const shop = await openShop(engine, pool);
      const body = `
        await q('SELECT * FROM users; SELECT * FROM orders');
        await q('CREATE TEMPORARY TABLE scratch (id integer)');
        await q('SELECT * FROM scratch');
        await q('DELETE FROM prices');
        await q('SELECT * FROM prices');`;
      await shop.run({ body }, { options: { isolate: true } });
      expect(statuses(await shop.inquest('drift latest'))).toEqual(['unknown', 'unknown', 'same']);
    });

    test('a refused password is not stored', async () => {
      const shop = await openShop(
        engine,
        pool.replace('...settings', "...settings, password: settings.password + '!'"),
      );
      await shop.run({ read: `return q('SELECT * FROM users');` }, { errors: 1 });
      expect(shop.files.storeBytes()).toMatch(/authentication failed|Access denied/);
      expect(shop.files.storeBytes()).not.toContain(PASSWORD);
    });

    if (name === 'postgres')
      test('the server refuses a commit that the text hides', async () => {
        const shop = await openShop(engine, pool);
        // With this setting the string ends later than it seems to.
        const body = String.raw`
        await q("INSERT INTO notes VALUES ('mine')");
        await q('SET standard_conforming_strings = off');
        return failure(q("SELECT 'a\\''; COMMIT; SELECT 'b'"));`;
        const runs = await shop.run({ body }, { options: { isolate: true } });
        expect(runs.body[0].value).toContain('an isolated trial cannot commit');
        expect(await shop.column('SELECT body FROM notes')).toEqual(['twice', 'twice']);
      });

    if (name === 'mysql')
      test('a write with no callback is recorded, isolated, and not seeded again', async () => {
        const shop = await openShop(engine, CLIENTS.mysql['mysql2 callback pool']);
        const write = (body) =>
          `await new Promise((done) => db.query("INSERT INTO notes VALUES ('${body}')").on('end', done));`;
        const body = `${write('trial')}
        const held = (await promisify(db.getConnection).call(db)).promise();
        return (await held.query('SELECT body FROM notes WHERE body = ' + held.escape('trial')))[0];`;
        const runs = await shop.run({ body }, { options: { isolate: true }, load: write('seed') });
        expect(runs.body[0].value).toEqual([{ body: 'trial' }]);
        for (const command of ['drift', 'replay']) expect((await shop.inquest(`${command} latest`)).code).toBe(0);
        expect(await shop.column('SELECT body FROM notes ORDER BY body')).toEqual(['seed', 'twice', 'twice']);
      });

    // Last, as it leaves the server stopped.
    if (name === 'mysql')
      test('a suite that awaits createConnection() replays with the server stopped', async () => {
        const client = `import mysql from 'mysql2/promise'; const db = wrap(await mysql.createConnection(settings));`;
        const shop = await openShop(engine, client);
        const read = `const own = wrap(await mysql.createConnection(settings));
        const [orders] = await own.query('SELECT * FROM notes');
        await own.end();
        return [orders, (await db.query('SELECT * FROM users'))[0]];`;
        await shop.run({ read });
        await engine.server.stop();
        const [replay, drift] = [await shop.inquest('replay latest'), await shop.inquest('drift latest')];
        expect([replay.code, drift.code], replay.stderr).toEqual([0, 3]);
      });
  });
}
