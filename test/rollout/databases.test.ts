import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { recorderRoutes } from '../../src/server/routes/recorder.ts';
import { ENV, python } from '../python-agent/support.ts';
import { hasServer, startServer } from '../support/databases.ts';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { serveParts } from '../support/serving.ts';
import { openShop } from './shop.ts';

test("a shadow's copy of SQLite opens no other file, even where the original did", async () => {
  const shop = await openShop(`db.exec("ATTACH 'audit.db' AS audit");
    db.exec('INSERT INTO audit.events VALUES (1)');
    return 'Done.';`);
  const events = () => shop.work.sql('audit.db', 'SELECT id FROM events');
  shop.work.sql('audit.db', 'CREATE TABLE events (id)');
  await shop.serveUsers(['Order 1']);
  expect(events()).toHaveLength(1);
  expect((await shop.inquest('shadow suite.mjs --json')).json.pairs).toHaveLength(1);

  shop.become(`db.exec("VACUUM INTO 'backup.db'"); return 'Done.';`);
  expect((await shop.inquest('shadow suite.mjs --json')).json.pairs).toMatchObject([
    { change: 'inconclusive', score: { reason: expect.stringContaining('opening another file') } },
  ]);
  expect([events().length, existsSync(shop.work.path('backup.db'))]).toEqual([1, false]);

  shop.work.edit('agent.mjs', "new Database('shop.db')", "new Database('shop.db'), { isolate: true }");
  shop.work.edit('suite.mjs', 'agent, checks', "agent, cases: [{ id: 'a', input: 'a' }], checks");
  expect((await shop.inquest('run suite.mjs')).stdout).toContain('shop is isolated, so it cannot open another file');
});

const AGENT = `import os, inquest, psycopg
db = inquest.source("shop", psycopg.connect(os.environ["SHOP"], autocommit=True))

@inquest.tool
def refund(id):
    db.execute("UPDATE orders SET state = 'refunded' WHERE id = %s", [id])

def answer(text):
    state, = db.execute("SELECT state FROM orders WHERE id = %s", [int(text)]).fetchone()
    refund(int(text))
    return f"It was {state}."

def reply(turn):
    text = turn.messages[-1]["content"]
    if text == "2": db.execute("DELETE FROM orders")
    if text == "3": db.execute("DELETE FROM orders; COMMIT")
    if text == "4": psycopg.connect(os.environ["SHOP"], autocommit=True).execute("DELETE FROM orders")
    return answer(text)

if __name__ == "__main__":
    for text in "1234":
        with inquest.record(id=text, input=text) as run:
            run.reply = answer(text)
`;

test.runIf(hasPython() && hasServer('postgres'))(
  'a shadow on PostgreSQL reads the rows of then, and commits nothing',
  async () => {
    const server = await startServer('postgres');
    onTestFinished(() => server.remove());
    const { settings, sql } = await server.database();
    await sql("CREATE TABLE orders AS SELECT id, 'open' AS state FROM generate_series(1, 4) id");
    await sql('ALTER TABLE orders ADD PRIMARY KEY (id)');
    const { user, password, host, port, database } = settings;
    const env = { ...ENV, SHOP: `postgresql://${user}:${password}@${host}:${port}/${database}` };
    const work = project({
      'agent.py': AGENT,
      'suite.yaml':
        'name: s\nconcurrency: 1\nagent: { python: { function: agent.py:reply } }\nchecks: [contains: open]',
    });
    const { url } = await serveParts([recorderRoutes], { store: work.path('.inquest') });
    await python(work, 'agent.py', { ...env, INQUEST_URL: url });
    const rows = await sql('SELECT * FROM orders ORDER BY id');
    expect(rows.map(({ state }) => state)).toEqual(Array(4).fill('refunded'));

    const { pairs } = await work.json('shadow suite.yaml', env);
    const changes = Object.fromEntries(pairs.map(({ original, change }) => [original, change]));
    expect(changes).toEqual({ 1: 'same', 2: 'broke', 3: 'broke', 4: 'inconclusive' });
    expect(await sql('SELECT * FROM orders ORDER BY id')).toEqual(rows);
  },
);
