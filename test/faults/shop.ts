// The project that every fault strikes: suites, logs, a table, a bundle, and a store that already holds runs.
import { expect } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { people } from '../fidelity/people.ts';
import { IMPORTS, Project } from '../support/project.ts';

export const LOAD = { cases: 12, trials: 2, concurrency: 3 };

const suite = (name, fields) => `${IMPORTS}
export default defineSuite({ name: '${name}', ${fields} });`;

const FILES = {
  '.gitignore': 'node_modules\n',
  'desk.mjs': suite(
    'desk',
    `setup: { tone: 'firm' },
    agent: ({ messages }) => (/refund/i.test(messages.at(-1).content) ? 'Go away.' : 'Hello.'),
    cases: ['Hi', 'Bye', 'Refund me', 'Refund it'].map((input, n) => ({ id: 'c' + n, input, subject: 'person-' + n })),
    checks: [checks.custom('polite', ({ output }) => output !== 'Go away.')]`,
  ),
  'load.mjs': suite(
    'load',
    `trials: ${LOAD.trials}, concurrency: ${LOAD.concurrency},
    agent({ messages: [{ content }] }) {
      if (content === process.env.KILL_AT) process.kill(process.pid, 'SIGKILL');
      console.error('began');
      return content + ' padding'.repeat(400);
    },
    cases: Array.from({ length: ${LOAD.cases} }, (_, n) => ({ id: 'n' + n, input: 'case ' + n })),
    checks: [checks.contains('case')]`,
  ),
  'app.mjs': `import { logEthicalFailure, logInteraction, record } from 'agent-inquest';
const fail = (error) => { console.error('error: ' + error.message); process.exit(2); };
for (let n = 0; n < 6; n++) {
  const id = crypto.randomUUID().replaceAll('-', '').slice(0, 16);
  const given = { id, codeVersion: '1', setup: {}, query: 'SELECT 1', rows: [{ n }] };
  if (process.argv[2] === 'record') await record({ id, input: 'Hi', store: process.env.INQUEST_STORE ?? '.inquest', onError: fail }, () => 'Hello.');
  else await (n % 2 ? logInteraction : logEthicalFailure)(given).catch(fail);
  console.error('Sealed run ' + id);
}`,
  'chats.jsonl': Array.from({ length: 30 }, (_, n) => {
    const messages = ['user', 'assistant'].map((role) => ({ role, content: `text ${n} `.repeat(100) }));
    return JSON.stringify({ messages });
  }).join('\n'),
  'people.json': JSON.stringify(people(150, 1)),
  'made.csv': 'old\n1\n',
  'report.xml': '<?xml version="1.0"?>\n<testsuites name="old"/>\n',
};

export const ownHome = (work) => ({ XDG_CONFIG_HOME: work.path('config'), INQUEST_ACTOR: 'ann', NO_COLOR: '1' });

/** The latest run and the latest experiment are of desk.mjs, and that run failed. */
export async function openShop() {
  const work = new Project();
  for (const [name, text] of Object.entries(FILES)) work.write(name, text);
  const env = ownHome(work);
  expect((await work.start(['app.mjs', 'record'], env).done).code).toBe(0);
  expect((await work.inquest('run desk.mjs --concurrency 1', env)).code).toBe(1);
  expect((await work.inquest('export --experiment latest --out desk.bundle', env)).code).toBe(0);
  // The last writer to close a store leaves it as one file.
  await (await openStore(work.path('.inquest'), 'write')).close();
  return work;
}
