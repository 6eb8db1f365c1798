import { expect, onTestFinished, test } from 'vitest';
import { hasServer, PASSWORD, startServer } from '../support/databases.ts';
import { CLI, IMPORTS, project } from '../support/project.ts';
import { changed, csv, people } from './people.ts';

const REAL = csv(changed(people(200, 'real'), (_, row) => ({ id: row + 1, seen: `2026-03-${10 + (row % 19)}` })));

test('fidelity draws the columns, writes reports and seals its result', async () => {
  const flat = csv(changed(people(200, 'other'), ({ age }) => ({ age: 45 + (age - 45) / 50 })));
  const app = project({ 'real.csv': csv(people(200, 'real')), 'flat.csv': flat });
  const { code, stdout } = await app.inquest('fidelity real.csv flat.csv --report junit --report json');
  expect(code).toBe(1);
  expect(stdout).toMatch(/mode collapse: `age` keeps 0\.0\d% of the real variance/);
  expect(stdout).toContain('█');
  expect(app.read('inquest-report.xml')).toContain('<failure');
  const { verdict, columns, inputs } = JSON.parse(app.read('inquest-report.json'));
  expect([verdict, typeof columns.age.ksComplement, typeof columns.plan.tvComplement]).toEqual([
    'fail',
    'number',
    'number',
  ]);
  expect(app.storeBytes()).toContain(inputs[1].fingerprint);
});

test('pitfall 68: the order of a date is asked for only when the column cannot settle it', async () => {
  const dates = (last) => `day,count\n04/05/2026,1\n${last},2\n`;
  const app = project({ 'open.csv': dates('06/07/2026'), 'settled.csv': dates('25/07/2026') });
  expect((await app.inquest('fidelity open.csv open.csv')).stderr).toContain('--date-order');
  expect((await app.inquest('fidelity open.csv settled.csv --date-order dmy')).code).toBe(3);
  expect((await app.inquest('fidelity settled.csv settled.csv')).code).toBe(3);
});

test('synth writes a file, reports its fidelity, and replaces nothing unasked', async () => {
  const app = project({ 'real.csv': REAL });
  const made = await app.inquest('synth real.csv --rows 150 --out made.csv --json');
  expect([made.code, made.json.verdict, made.json.faked]).toEqual([0, 'pass', ['id']]);
  const first = app.read('made.csv');
  expect(first.trim().split('\n')).toHaveLength(151);
  for (const flags of ['--rows 5 --out made.csv', '--rows 5 --out real.csv --force', '--rows 0 --out new.csv'])
    expect((await app.inquest(`synth real.csv ${flags}`)).code).toBe(2);
  expect([app.read('made.csv'), app.read('real.csv')]).toEqual([first, REAL]);
});

/** `sql` reads the database that `out` names. */
async function writesOnce(app, out, sql) {
  const results = [];
  const synth = async (flags) => results[results.push(await app.inquest(`synth real.csv --out ${out} ${flags}`)) - 1];
  const count = async () => Number((await sql('SELECT count(DISTINCT id) AS n FROM people WHERE age > 0'))[0].n);
  expect(await synth('--rows 50 --table people')).toMatchObject({ code: 0 });
  expect((await synth('--rows 60 --table people')).stderr).toContain('--force');
  expect(await count()).toBe(50);
  await synth('--rows 60 --table people --force --json');
  expect(await count()).toBe(60);
  return results.map(({ stdout, stderr }) => stdout + stderr).join('');
}

test('synth adds a table to a SQLite file', async () => {
  const app = project({ 'real.csv': REAL });
  app.sql('world.db', 'CREATE TABLE other AS SELECT 1 AS kept');
  await writesOnce(app, 'world.db', (sql) => app.sql('world.db', sql));
  expect(app.sql('world.db', 'SELECT * FROM other')).toEqual([{ kept: 1 }]);
});

test.skipIf(!hasServer('postgres'))('synth writes a PostgreSQL table, and never shows the URL', async () => {
  const server = await startServer('postgres');
  onTestFinished(() => server.remove());
  const { settings, sql } = await server.database();
  const url = `postgres://tester:${PASSWORD}@127.0.0.1:${settings.port}/${settings.database}`;
  const app = project({ 'real.csv': REAL }, ['pg']);
  const printed = await writesOnce(app, url, sql);
  const refused = await app.inquest(`synth real.csv --rows 5 --out ${url.replace(PASSWORD, `${PASSWORD}-wrong`)}`);
  expect(refused.stderr).toContain('authentication failed');
  for (const secret of [PASSWORD, 'postgres://'])
    expect(printed + refused.stderr + app.storeBytes()).not.toContain(secret);
  expect(
    await sql('SELECT pg_typeof(seen)::text AS seen, pg_typeof(member)::text AS member FROM people LIMIT 1'),
  ).toEqual([{ seen: 'date', member: 'boolean' }]);
});

test("synth from a query writes a real SQLite file, though the suite's own are scratch copies", async () => {
  const app = project({
    'crm.mjs': `${IMPORTS} import Database from 'better-sqlite3'; source('crm', new Database('crm.db'));`,
  });
  const values = Array.from({ length: 60 }, (_, row) => `(${(row * 37) % 101})`);
  app.sql('crm.db', `CREATE TABLE sales (amount REAL); INSERT INTO sales VALUES ${values}`);
  const flags = '--suite crm.mjs --rows 20 --out crm.db --table made'.split(' ');
  expect(await app.start([CLI, 'synth', 'crm:SELECT * FROM sales', ...flags]).done).toMatchObject({ code: 0 });
  expect(app.sql('crm.db', 'SELECT count(*) AS made FROM made')).toEqual([{ made: 20 }]);
});
