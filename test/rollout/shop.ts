import { IMPORTS, project } from '../support/project.ts';
import { ASK, completion, serve } from '../support/server.ts';

/**
 * A project whose agent runs `body`, with tools that change a real database, file and server. `app.mjs` plays its
 * arguments as production. The model is a stand-in that says "Done."
 */
export async function openShop(body) {
  const server = await serve(({ url }) => (url.startsWith('/v1') ? completion('Done.') : { ok: true }));
  const agent = (code) => `${IMPORTS}
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
const db = source('shop', new Database('shop.db'));
const send = (method, path) => fetch(process.env.MODEL_URL + path, { method });
const findOrder = tool('find_order', (id) => db.prepare('SELECT * FROM orders WHERE id = ?').get(id), { writes: false });
const refund = tool('refund', async ({ id }) => {
  console.error('the refund ran');
  db.prepare("UPDATE orders SET state = 'refunded' WHERE id = ?").run(id);
  appendFileSync('refunds.log', id + '\\n');
  await send('POST', '/refunds');
  return { receipt: 'R' + id };
});
const reader = (work) => tool('reader', work, { writes: false })();
${ASK}
export async function agent({ messages, vars }) {
  const text = messages.at(-1).content;
  const id = Number(/\\d+/.exec(text));
  ${code}
}`;
  const work = project({
    'agent.mjs': agent(body),
    'app.mjs': `${IMPORTS}
import { agent } from './agent.mjs';
for (const [at, input] of process.argv.slice(2).entries()) {
  const given = { messages: [{ role: 'user', content: input }], vars: { shop: 'north' } };
  await record({ ...given, id: 'live-' + at, subject: 'person-' + at, store: '.inquest' }, () => agent(given));
}`,
    'suite.mjs': `${IMPORTS}
import { agent } from './agent.mjs';
export default defineSuite({ name: 'shop', agent, checks: [checks.custom('polite', ({ output }) => !/Go away/.test(output))] });`,
  });
  work.sql(
    'shop.db',
    `CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT);
     WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 20) INSERT INTO orders SELECT id, 'open' FROM n;`,
  );
  const env = { MODEL_URL: server.url };
  return {
    work,
    server,
    serveUsers: (inputs) => work.start(['app.mjs', ...inputs], env).done,
    become: (code) => work.write('agent.mjs', agent(code)),
    inquest: (command) => work.inquest(command, env),
    /** Imports chat logs. */
    async importLogs(logs) {
      work.write('logs.jsonl', logs.map((log) => JSON.stringify(log)).join('\n'));
      return (await work.json('import logs.jsonl')).experiment;
    },
  };
}

/** The messages of one tool call in a chat log. */
export function logged(name, input, result) {
  const call = { id: 'c', type: 'function', function: { name, arguments: JSON.stringify(input) } };
  return [
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: 'c', content: JSON.stringify(result) },
  ];
}
