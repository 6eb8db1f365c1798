import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { serve } from '../support/serving.ts';

const AGENT = `import sqlite3
import inquest

db = inquest.source("shop", sqlite3.connect("shop.db"))

@inquest.tool(writes=False)
def find_order(id):
    return db.execute("SELECT state FROM orders WHERE id = ?", [id]).fetchone()[0]

@inquest.tool
def refund(id):
    db.execute("UPDATE orders SET state = 'refunded' WHERE id = ?", [id])
    db.commit()
    return "R1"

def answer(text):
    state = find_order(int(text))
    refund(int(text))
    return "Go away." if state == "lost" else "Done."

def reply(turn):
    return answer(turn.messages[-1]["content"])

if __name__ == "__main__":
    for text in ["1", "2", "3"]:
        with inquest.record("shop", id="live-" + text, input=text) as run:
            run.reply = answer(text)
`;

test.skipIf(!hasPython())("a Python application's run is pinned, and shadowed with writes blocked", async () => {
  const suite = {
    name: 'shop',
    agent: { python: { function: 'agent.py:reply', python: PYTHON } },
    checks: [{ contains: 'Done' }],
  };
  const work = project({ 'agent.py': AGENT, 'suite.yaml': JSON.stringify(suite) });
  work.sql(
    'shop.db',
    "CREATE TABLE orders (id INTEGER PRIMARY KEY, state); INSERT INTO orders VALUES (1, 'lost'), (2, 'open'), (3, 'open'), (4, 'open')",
  );
  const env = { PYTHONPATH: join(ROOT, 'python/src') };
  const server = await serve(work);
  await promisify(execFile)(PYTHON, ['agent.py'], {
    cwd: work.dir,
    env: { ...process.env, ...env, INQUEST_URL: server.url },
  });
  await server.stop();
  const rows = work.sql('shop.db', 'SELECT * FROM orders');

  expect(await work.json('pin live-1 --suite suite.yaml', env)).toMatchObject({ fails: true, failed: 3 });
  work.edit('agent.py', '"Go away."', '"Done, sorry."');
  work.edit(
    'agent.py',
    '    state = find',
    '    if text == "2": refund(4)\n    if text == "3": open("made", "w")\n    state = find',
  );
  const { pairs } = await work.json('shadow suite.yaml', env);
  expect(pairs.toSorted((a, b) => a.original.localeCompare(b.original))).toMatchObject([
    { change: 'fixed' },
    { change: 'inconclusive', score: { reason: expect.stringContaining('refund({"id":4})') } },
    { change: 'inconclusive', score: { reason: expect.stringContaining('file') } },
  ]);
  expect([work.sql('shop.db', 'SELECT * FROM orders'), existsSync(work.path('made'))]).toEqual([rows, false]);
});
