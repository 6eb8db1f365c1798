// What bench/scaling.mjs times as whole commands. `least` is the size that stands for start-up alone, by default 1.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';

const lines = (count, make) => Array.from({ length: count }, (_, index) => `${make(index)}\n`).join('');

function shop(folder, sql) {
  new Database(join(folder, 'shop.db')).exec(sql).close();
}
const orders = (count) => `CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total REAL, status TEXT);
  WITH RECURSIVE n(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n WHERE id + 1 < ${count})
  INSERT INTO orders SELECT id, 'customer ' || id, id * 1.25, 'shipped' FROM n`;

function people(count, seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return state % limit;
  };
  const row = () => [
    18 + below(60),
    below(9e6) / 100,
    `region-${below(8)}`,
    `job-${below(15)}`,
    below(2) ? 'yes' : 'no',
  ];
  return `age,income,region,job,approved\n${lines(count, row)}`;
}

function span(number) {
  const id = (value) => (value + 1).toString(16).padStart(16, '0');
  const said = (role) => JSON.stringify([{ role, parts: [{ type: 'text', content: `About order ${number}` }] }]);
  const chat = { 'operation.name': 'chat', 'input.messages': said('user'), 'output.messages': said('assistant') };
  const call = { 'operation.name': 'execute_tool', 'tool.name': 'find', 'tool.call.arguments': `{"id":${number}}` };
  const fields = number === 0 ? { 'operation.name': 'invoke_agent' } : number % 2 ? chat : call;
  return {
    traceId: 'ab'.repeat(16),
    spanId: id(number),
    parentSpanId: number > 0 ? id(0) : undefined,
    name: fields['operation.name'],
    startTimeUnixNano: `${1_800_000_000 + number}000000000`,
    endTimeUnixNano: `${number > 0 ? 1_800_000_000 + number : 1_900_000_000}500000000`,
    attributes: Object.entries(fields).map(([key, stringValue]) => ({ key: `gen_ai.${key}`, value: { stringValue } })),
  };
}

const exchange = (n) => [
  { role: 'user', content: `Where is order ${n}?` },
  { role: 'assistant', tool_calls: [{ id: `c${n}`, function: { name: 'find', arguments: `{"id":${n}}` } }] },
  { role: 'tool', tool_call_id: `c${n}`, content: '{"status":"shipped"}' },
  { role: 'assistant', content: 'It left our store on Monday.' },
];

const run = ['run', 'suite.mjs'];
const replay = ['replay', 'latest'];

/** A step is a command with a name, or a function of the folder and the size that prepares for the next one. */
export const WORKLOADS = {
  turns: { usual: 20, unit: 'turns in each of 50 conversations', steps: [['run', run]] },
  steps: {
    usual: 3000,
    unit: 'tool calls of a run',
    steps: [
      ['run', run],
      ['show', ['show', 'latest']],
      ['replay', replay],
      ['compare', ['compare', 'latest', 'latest']],
    ],
  },
  calls: {
    usual: 1000,
    unit: 'queries of a run',
    steps: [(folder) => shop(folder, orders(100)), ['run', run], ['replay', replay]],
  },
  rows: {
    usual: 10_000,
    unit: 'rows of a query',
    steps: [
      (folder, size) => shop(folder, orders(size)),
      ['run', run],
      (folder) =>
        shop(folder, "UPDATE orders SET status = 'lost' WHERE id % 3 = 0; DELETE FROM orders WHERE id % 7 = 0"),
      ['drift', ['drift', 'latest']],
    ],
  },
  httpStream: { usual: 10_000, unit: 'events to agents.http', steps: [['run', run]] },
  modelStream: { usual: 10_000, unit: 'events from a model', steps: [['run', run]] },
  runs: {
    usual: 1000,
    unit: 'runs',
    steps: [
      ['run', [...run, '--concurrency', '16']],
      ['list', ['list']],
      ['gate', ['gate', 'latest', '--baseline', 'latest']],
      [
        'reports',
        ['gate', 'latest', '--report', 'junit=r.xml', '--report', 'markdown=r.md', '--report', 'html=r.html'],
      ],
      ['verify', ['verify']],
      ['export', ['export', '--experiment', 'latest', '--out', 'bundle.jsonl']],
      ['verify BUNDLE', ['verify', 'bundle.jsonl']],
      ['erase', ['erase', '--subject', 'ann', '--yes', '--actor', 'bench']],
    ],
  },
  yaml: {
    usual: 1000,
    unit: 'YAML cases with aliases',
    steps: [
      (folder, size) => {
        const cases = lines(
          size,
          (n) => `  - { id: c${n}, input: Where is order ${n}?, vars: *vars, checks: *checks }`,
        );
        const start = 'name: s\nagent: ./agent.mjs\nx-a: &vars { tier: gold }\nx-b: &checks [{ contains: order }]';
        writeFileSync(join(folder, 's.yaml'), `${start}\ncases:\n${cases}`);
        writeFileSync(join(folder, 'agent.mjs'), "export default () => 'order';");
      },
      ['run --dry-run', ['run', 's.yaml', '--dry-run']],
    ],
  },
  spans: {
    usual: 1000,
    unit: 'spans of a trace',
    steps: [
      (folder, size) => {
        const spans = Array.from({ length: size }, (_, n) => span(n));
        writeFileSync(join(folder, 't.json'), JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }));
      },
      ['import', ['import', 't.json']],
    ],
  },
  conversations: {
    usual: 1000,
    unit: 'logged conversations',
    steps: [
      (folder, size) =>
        writeFileSync(
          join(folder, 'log.jsonl'),
          lines(size, (n) => JSON.stringify({ messages: exchange(n) })),
        ),
      ['import', ['import', 'log.jsonl']],
    ],
  },
  exchanges: {
    usual: 1000,
    unit: 'turns of a logged conversation',
    steps: [
      (folder, size) => {
        const messages = Array.from({ length: size }, (_, n) => exchange(n)).flat();
        writeFileSync(join(folder, 'log.json'), JSON.stringify({ messages }));
      },
      ['import', ['import', 'log.json']],
    ],
  },
  table: {
    usual: 30_000,
    unit: 'rows of a table',
    steps: [
      (folder, size) => {
        writeFileSync(join(folder, 'real.csv'), people(size, 7));
        writeFileSync(join(folder, 'made.csv'), people(size, 11));
      },
      ['fairness', ['fairness', 'real.csv', '--decision', 'approved=yes', '--group', 'region']],
      ['fidelity', ['fidelity', 'real.csv', 'made.csv']],
      ['synth', (size) => ['synth', 'real.csv', '--rows', String(size), '--out', 'synth.csv']],
    ],
    least: 100,
  },
};
