// The suite of the workload that WORKLOAD names, at the size SIZE. A local server plays the model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { agents, checks, defineSuite, source, tool } from 'agent-inquest';
import Database from 'better-sqlite3';

const size = Number(process.env.SIZE);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const REPLY = 'Your order left our store on Monday, and should be with you tomorrow. ';
const find = tool('find', ({ id }) => ({ id, status: 'shipped' }), { writes: false });
const copies = (count, fields) => times(count, (n) => ({ id: `c${n}`, input: `Where is order ${n}?`, ...fields }));

/** Streams `pieces` of a reply. A replay asks it nothing. */
async function model(pieces) {
  const event = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: 'order ' } }] })}\n\n`;
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`${event.repeat(pieces)}data: {"choices":[{"index":0,"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/v1`;
}

const WORKLOADS = {
  runs: () => ({ agent: () => find({ id: 7 }) && REPLY, cases: copies(size, { subject: 'ann' }) }),
  turns: () => ({
    agent: ({ messages }) => find({ id: messages.length }) && REPLY,
    cases: times(50, (n) => ({ id: `c${n}`, turns: times(size, (turn) => `And order ${turn}?`) })),
  }),
  steps: () => ({
    async agent() {
      for (let id = 0; id < size; id++) await find({ id });
      return REPLY;
    },
    cases: copies(1),
  }),
  calls: () => {
    const read = source('shop', new Database('shop.db')).prepare('SELECT * FROM orders WHERE id = ?');
    const agent = async () => {
      for (let id = 0; id < size; id += 5) await Promise.all(times(5, async (n) => read.get((id + n) % 100)));
      return REPLY;
    };
    return { agent, cases: copies(1) };
  },
  rows: () => {
    const shop = source('shop', new Database('shop.db'));
    return { agent: () => shop.prepare('SELECT * FROM orders').all() && REPLY, cases: copies(1) };
  },
  httpStream: async () => ({
    agent: agents.http({ url: await model(size), stream: true, reply: 'choices[0].delta.content' }),
    cases: copies(1),
  }),
  modelStream: async () => ({
    agent: agents.openai({ url: await model(size), model: 'm', stream: true }),
    cases: copies(1),
  }),
};

export default defineSuite({
  name: 'scaling',
  checks: [checks.contains('order')],
  ...(await WORKLOADS[process.env.WORKLOAD]()),
});
