import { describe, expect, onTestFinished, test } from 'vitest';
import { hasServer, startServer } from '../support/databases.ts';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { ENV, runsOf } from './support.ts';

const evidence = ({ steps }) => steps.flatMap(({ query }) => (query?.result ? [[query.result, query.keys]] : []));

/** In the case "node" the suite asks Node's driver what the Python agent asks its own. */
const suite = (open, ask, cases) => `import { agents, checks, defineSuite, source } from 'agent-inquest';
  ${open}
  const python = agents.python({ function: 'agent.py:reply' });
  const agent = async (input) => input.messages[0].content === 'node' ? JSON.stringify(await ${ask}) : python(input);
  export default defineSuite({ name: 's', agent, checks: [checks.matches(/./)], cases: ${cases} });`;

const SQLITE_READ = "SELECT t.id AS n, price AS cost, big, ratio, data, note, t.id + 1, '?' FROM t WHERE id > ?";
const PG_READ = 'SELECT * FROM t WHERE id > 0';
const PG_AGENT = `
import os, inquest, psycopg
from psycopg.rows import dict_row
shop = inquest.source("shop", psycopg.connect(os.environ["SHOP"], row_factory=dict_row), isolate=True)
shop.execute("INSERT INTO orders VALUES (7, 'paid'), (8, 'paid') ON CONFLICT DO NOTHING")
shop.commit()

async def read_async():
    async with inquest.source("plain", await psycopg.AsyncConnection.connect(os.environ["SHOP"])) as plain:
        async with plain.transaction():
            return repr(await (await plain.execute("${PG_READ}")).fetchall())

def refund():
    with shop.transaction():
        changed = shop.execute("UPDATE orders SET status = 'refunded' WHERE id = %(id)s AND status LIKE 'p%%'", {"id": 7})
    try:
        shop.execute("INSERT INTO orders VALUES (%s)", [7])
    except psycopg.errors.UniqueViolation:
        shop.rollback()
    return f"{changed.rowcount} {shop.execute('SELECT * FROM orders WHERE id = %s', [8]).fetchone()} {read()}"

async def refund_async():
    connection = await psycopg.AsyncConnection.connect(os.environ["SHOP"])
    async with inquest.source("shop", connection, isolate=True) as own, own.cursor() as cursor:
        await cursor.execute("UPDATE orders SET status = 'refunded' WHERE id = %s RETURNING status", [7])
        return str([row async for row in cursor])

def escape():
    for sql in ["DELETE FROM orders; COMMIT", "ROLLBACK; DELETE FROM orders"]:
        try:
            shop.execute(sql)
        except psycopg.Error:
            pass
    return "tried"

read = lambda: repr(shop.execute("${PG_READ}").fetchall())

def reply(turn):
    return globals()[turn.messages[-1]["content"]]()
`;

describe.runIf(hasPython())("Python's drivers", () => {
  test('give SQLite rows the fingerprint and keys that better-sqlite3 does', async () => {
    const shop = project({
      'agent.py': `import inquest, sqlite3\ndb = inquest.source("py", sqlite3.connect("t.db"))
def reply(turn): return repr(db.execute("${SQLITE_READ}", [0]).fetchall())`,
      'suite.mjs': suite(
        "import Database from 'better-sqlite3'; const db = source('node', new Database('t.db'));",
        `db.prepare("${SQLITE_READ}").all(0)`,
        "['node', 'python'].map((id) => ({ id, input: id }))",
      ),
    });
    shop.sql(
      't.db',
      `CREATE TABLE t (id INTEGER PRIMARY KEY, price DECIMAL(9, 2), big INTEGER, ratio REAL, data BLOB, note TEXT);
      INSERT INTO t VALUES (1, .50, 9007199254740993, 1.0, x'00ff', 'é😀'), (2, 3, -1, 9e999, NULL, '0.50')`,
    );
    await shop.inquest('run suite.mjs', ENV);
    const { node, python } = await runsOf(shop);
    expect(evidence(python)).toEqual(evidence(node));
    expect(evidence(python)).toMatchObject([[{ rows: [{ cost: '0.5' }, { cost: '3' }] }, ['n']]]);
  });

  test.runIf(hasServer('postgres'))('record, isolate, drift and replay PostgreSQL as pg does', async () => {
    const server = await startServer('postgres');
    onTestFinished(() => server.remove());
    const { settings, sql } = await server.database();
    await sql(`CREATE TABLE orders (id int PRIMARY KEY, status text);
      CREATE TABLE t (id bigint PRIMARY KEY, price numeric(9, 2), ratio float8, ok bool, day date, at timestamptz,
        local timestamp, data bytea, doc jsonb, tags text[], key uuid, took interval);
      INSERT INTO t VALUES (9007199254740993, .50, 1, true, '2024-03-10', '2024-03-10 01:02:03.000004+00',
        '2024-03-10 01:02', '\\x00ff', '{"a": [1.0]}', '{a,b}', gen_random_uuid(), '1 day 2 seconds');
      INSERT INTO t (id, ratio) VALUES (2, 'NaN')`);
    const { user, password, host, port, database } = settings;
    const env = { ...ENV, SHOP: `postgresql://${user}:${password}@${host}:${port}/${database}` };
    const refunded = "checks.rowChanged('shop', 'orders', { where: { id: 7 }, to: { status: 'refunded' } })";
    const shop = project(
      {
        'agent.py': PG_AGENT,
        'suite.mjs': suite(
          "import pg from 'pg'; const db = source('node', new pg.Pool({ connectionString: process.env.SHOP }));",
          `db.query('${PG_READ}')`,
          `[...['node', 'read', 'read_async', 'escape'].map((id) => ({ id, input: id })),
            { id: 'async', input: 'refund_async', checks: [${refunded}] },
            ...['a', 'b'].map((id) => ({ id, input: 'refund', checks: [${refunded}] }))]`,
        ),
      },
      ['pg'],
    );
    expect((await shop.json('run suite.mjs --concurrency 1', env)).counts).toMatchObject({ pass: 7 });
    const { node, read, read_async, a, b } = await runsOf(shop);
    expect([evidence(read), evidence(read_async)]).toEqual([evidence(node), evidence(node)]);
    expect([a.output, b.output]).toEqual([
      expect.stringMatching(/^1 {'id': 8, 'status': 'paid'} .*Decimal\('0.50'\)/),
      a.output,
    ]);
    expect(await sql('SELECT status FROM orders')).toEqual([{ status: 'paid' }, { status: 'paid' }]);
    expect(shop.storeBytes()).not.toContain(password);

    await sql('DELETE FROM orders WHERE id = 8');
    const { reads } = await shop.json(`drift ${a.id}`, env);
    expect(reads).toMatchObject([{ removed: [{ id: 8 }] }, { status: 'same' }]);
    const fork = await shop.json(`replay ${a.id} --live data`, env);
    expect(JSON.stringify(fork.divergences)).toContain('1 None');
    expect(await sql('SELECT id FROM orders')).toEqual([{ id: 7 }]);

    await server.stop();
    expect(await shop.json(`replay ${read_async.id}`, env)).toMatchObject({ divergence: null });
    expect(await shop.json(`replay ${a.id}`, env)).toMatchObject({ divergence: null, outcome: 'pass' });
  });
});
