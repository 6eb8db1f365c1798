// An agent that does one kind of thing many times. Run as a script it is bare; calls.suite.mjs records it.
import { createServer } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';

const usage = { prompt_tokens: 500, completion_tokens: 50 };
const words = Array.from({ length: 50 }, (_, n) => `word${n} `);
const chunk = (fields) =>
  `data: ${JSON.stringify({ object: 'chat.completion.chunk', model: 'gpt-4o', ...fields })}\n\n`;
const stream = [
  ...words.map((content) => chunk({ choices: [{ index: 0, delta: { content } }] })),
  chunk({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage }),
  'data: [DONE]\n\n',
];
const message = { role: 'assistant', content: words.join('') };
const whole = JSON.stringify({ model: 'gpt-4o', choices: [{ index: 0, message, finish_reason: 'stop' }], usage });

// A stand-in for a model, which answers at once.
const server = createServer((request, response) => {
  const streams = request.headers.accept === 'text/event-stream';
  request.resume().on('end', async () => {
    response.setHeader('content-type', streams ? 'text/event-stream' : 'application/json');
    // Each event is read before the next is sent, as with a real model.
    for (const event of streams ? stream : []) await nextTurn(response.write(event));
    response.end(streams ? undefined : whole);
  });
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());

async function ask(n, streams) {
  const messages = [
    { role: 'system', content: 'You help the customers of a shop with their orders. '.repeat(40) },
    { role: 'user', content: `Where is order ${n}?` },
  ];
  const response = await fetch(`http://127.0.0.1:${server.address().port}/v1/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: streams ? 'text/event-stream' : 'application/json' },
    body: JSON.stringify({ model: 'gpt-4o', messages, stream: streams }),
  });
  await response.text();
}

export const database = new Database(':memory:').exec(`
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, item, city, price, quantity, status, placed);
  WITH RECURSIVE n(id) AS (VALUES (0) UNION ALL SELECT id + 1 FROM n LIMIT 20000)
  INSERT INTO orders SELECT id, 'Customer ' || id, 'Lamp', 'Oslo', 19.5, 2, 'shipped', '2026-01-05' FROM n`);

const EFFECTS = {
  model: (n) => ask(n, false),
  stream: (n) => ask(n, true),
  query: (n, shop) => shop.prepare('SELECT * FROM orders WHERE id >= ? ORDER BY id LIMIT 10').all(n),
};
export const [runs, perRun] = [Number(process.env.RUNS), Number(process.env.PER_RUN)];

export async function agent(run, shop) {
  for (let n = 0; n < perRun; n++) await EFFECTS[process.env.EFFECT](run * perRun + n, shop);
  return 'Done.';
}

if (process.argv[1] === import.meta.filename) for (let run = 0; run < runs; run++) await agent(run, database);
