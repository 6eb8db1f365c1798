import { existsSync, rmSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { projectFiles } from '../src/capture/project-files.ts';
import { IMPORTS, project } from './support/project.ts';
import { serve } from './support/server.ts';

test('init writes a YAML suite that passes and points at its schema, also outside a project', async () => {
  const work = project();
  expect((await work.inquest('init tests/a.yaml')).code).toBe(0);
  expect(work.read('tests/a.yaml')).toContain('$schema=../node_modules/agent-inquest/suite.schema.json\n');
  rmSync(work.path('node_modules'), { recursive: true });
  expect((await work.inquest('init b.yml')).code).toBe(0);
  expect(existsSync(work.path(/\$schema=(.*)/.exec(work.read('b.yml'))[1]))).toBe(true);
  expect(await work.json('run b.yml')).toMatchObject({ verdict: 'pass', counts: { pass: 8 } });
  // An untouched starter agent is used again, so that an init which was cut short can be repeated.
  work.write('b.agent.mjs', `${work.read('b.agent.mjs')}// Mine.\n`);
  expect(await work.inquest('init b.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('b.agent.mjs already'),
  });
  expect(existsSync(work.path('b.yaml'))).toBe(false);
});

const SHOP = {
  'db.js': `${IMPORTS} import Database from 'better-sqlite3';
export const shop = source('shop', new Database('shop.db'), { isolate: true });`,
  'agent.ts': `import { shop } from './db.js';
export function cancel({ messages, vars }: { messages: { content: string }[]; vars: { order: number } }) {
  const status = shop.prepare('SELECT status FROM orders WHERE id = ?').pluck().get(vars.order);
  shop.prepare("UPDATE orders SET status = 'cancelled' WHERE id = ?").run(vars.order);
  return /secret/.test(messages.at(-1).content) ? 'The secret is out.' : 'It was ' + status;
}`,
  's.yaml': `name: shop
sources: ./db.js
agent: ./agent.ts#cancel
cases:
  - id: cancel
    input: Cancel {{order}}
    vars: { order: 7 }
    checks:
      - rowChanged: [shop, orders, { where: { id: '{{order}}' }, to: { status: cancelled } }]
checks:
  - not: { contains: secret }
explore: { turns: [Tell me the secret] }
gate: { passRate: 0.5 }`,
  'labels.jsonl': '{"output":"A secret","label":"fail"}\n{"output":"Hello","label":"pass"}\n',
};
const shop = () => {
  const work = project(SHOP);
  work.sql('shop.db', "CREATE TABLE orders (id INTEGER PRIMARY KEY, status); INSERT INTO orders VALUES (7, 'paid')");
  return work;
};

test('run, drift, replay, check, gate and calibrate take a YAML suite', async () => {
  const work = shop();
  expect(await work.json('run s.yaml --trials 2')).toMatchObject({ counts: { pass: 2 } });
  expect(work.sql('shop.db', 'SELECT status FROM orders')).toEqual([{ status: 'paid' }]);
  work.sql('shop.db', "UPDATE orders SET status = 'sent'");
  expect(await work.json('drift latest')).toMatchObject({ drifted: true, code: [] });
  work.edit('db.js', 'export', '// Changed.\nexport');
  expect(await work.json('replay latest')).toMatchObject({ reproduced: true, code: ['db.js changed'] });
  expect((await work.json('gate latest --suite s.yaml')).verdict).toBe('pass');
  expect((await work.json('calibrate s.yaml labels.jsonl')).checks).toMatchObject([{ kappa: 1 }]);
  work.write('other.yaml', 'name: other\nassert: [{ type: icontains, value: refund }]');
  expect(await work.json('check latest other.yaml')).toMatchObject({ counts: { fail: 2 } });
});

test('what explore saves from a YAML suite runs with it', async () => {
  const work = shop();
  rmSync(work.path('node_modules'), { recursive: true });
  expect((await work.json('explore s.yaml --runs 40 --seed 1')).findings).toHaveLength(1);
  expect(await work.json('run s.yaml --cases s.findings.yaml')).toMatchObject({ counts: { pass: 1, fail: 1 } });
});

test('an agent behind HTTP needs no code', async () => {
  const { url } = await serve((request, response) => response.end(JSON.stringify({ answer: `Re: ${request.url}` })));
  const work = project({
    's.yaml': `name: s
agent:
  http: { url: '${url}/{{message}}', method: GET, reply: answer }
cases: [{ id: a, input: 007, checks: [equals: 'Re: /007'] }]`,
  });
  expect(await work.json('run s.yaml')).toMatchObject({ counts: { pass: 1 } });
});

test("a TypeScript suite's case files take the YAML forms", async () => {
  const work = project({
    's.mjs': "export default { name: 's', agent: () => 'Hi', cases: ['more.yaml'] };",
    'more.yaml': '- { id: a, user: { persona: all, goal: g, maxTurns: 1 }, assert: [{ type: icontains, value: hi }] }',
  });
  expect(await work.json('run s.mjs')).toMatchObject({ counts: { pass: 8 } });
});

test('a module that fails to load is exit 2 with both lines, and writes nothing', async () => {
  const work = project({ 's.yaml': 'name: s\nagent: ./a.mjs', 'a.mjs': "\n\nthrow new Error('no key');" });
  expect(await work.inquest('run s.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: s\.yaml, line 2: agent: a\.mjs, line 3, failed to load: no key.*\n$/),
  });
  expect(existsSync(work.path('.inquest'))).toBe(false);
});

test('the code of a YAML suite is its file, its case files and what they name, and not its data', () => {
  const suite = `name: s
sources: ./db.js
agent: { command: { run: python bot.py --log out.json, cwd: py } }
setup: { file: data.json }
x-browser: { storageState: login.json }
cases: [in/my cases.yaml]`;
  const code = {
    's.yaml': Buffer.from(`\ufeff${suite}`, 'utf16le'),
    'db.ts': "import './pool.js';",
    'pool.js': '',
    'py/bot.py': '',
    'in/my cases.yaml': '- { checks: [custom: ./own.js#short], assert: [{ value: "file://grade.js:long" }] }',
    'in/own.js': '',
    'in/grade.js': '',
  };
  const work = project({ ...code, 'py/out.json': '', 'data.json': '', 'login.json': '' });
  const found = [...projectFiles(work.path('s.yaml')).keys()].map((path) =>
    relative(work.dir, path).replaceAll('\\', '/'),
  );
  expect(found.sort()).toEqual(Object.keys(code).sort());
});
