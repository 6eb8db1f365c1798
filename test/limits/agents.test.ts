import { expect, test } from 'vitest';
import { ENV } from '../python-agent/support.ts';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { ASK, completion, serve } from '../support/server.ts';
import { capped, pour } from './support.ts';

const suiteOf = (agent) => `import { agents, checks, defineSuite, tool } from 'agent-inquest';
const url = process.env.URL;
const node = (code) => agents.command({ run: [process.execPath, '-e', code] });
const endless = (text) => node('const chunk = ' + JSON.stringify(text) + '.repeat(1000); (function more() { process.stdout.write(chunk, more); })()');
const find = tool('find', (id) => id, { writes: false });
export default defineSuite({ name: 's', agent: ${agent}, cases: [{ id: 'a', input: 'Hi' }], checks: [checks.contains('ok')] });`;

const WORDS = 'Your order is on its way. '.repeat(8);
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const RESPONSE = 'the response is over the limit of 32 MiB';
const OUTPUT = "the process's output for one turn is over the limit of 32 MiB";
const STEPS = 'the run is over the limit of 100,000 steps';

/** The trial is an error that names the limit. It is sealed, and so the experiment is inconclusive. */
async function expectRefusal(work, message, env = {}) {
  const { code, stdout, stderr } = await capped(work, 'run s.mjs', env);
  expect({ code, said: stdout + stderr }).toMatchObject({ code: 3, said: expect.stringContaining(message) });
  expect(work.sql('.inquest/inquest.db', "SELECT 1 FROM payloads WHERE kind = 'run'")).toHaveLength(1);
}

test.each([
  ['one reply', `() => 'word '.repeat(2e7)`, 'the reply is over the limit of 32 MiB'],
  ['a stream', `async function* () { for (;;) yield '${WORDS}'; }`, 'the reply is over the limit of 32 MiB'],
  ['empty pieces', "async function* () { for (;;) yield ''; }", 'the reply is over the limit of 1,000,000 pieces'],
  ['tool calls', 'async () => { for (let id = 0; ; id++) await find(id); }', STEPS],
  ["a process's one line", `endless('${WORDS}')`, OUTPUT],
  ["a process's log", `endless('${WORDS}\\n')`, OUTPUT],
  ["a process's text", `endless('{"type":"text","text":"${WORDS}"}\\n')`, OUTPUT],
  ["a process's tool calls", `endless('{"type":"tool","name":"find"}\\n')`, STEPS],
])('ends an agent that goes on and on: %s', (_name, agent, message) =>
  expectRefusal(project({ 's.mjs': suiteOf(agent) }), message),
);

test.each([
  ['a body', 'agents.http({ url })', 200, WORDS, RESPONSE],
  ['an error', 'agents.http({ url })', 500, WORDS, 'the agent answered 500'],
  ['events', "agents.http({ url, stream: true, reply: 'text' })", 200, event({ text: WORDS }), RESPONSE],
  ['one event', 'agents.http({ url, stream: true })', 200, `data: ${WORDS}`, RESPONSE],
  [
    "OpenAI's events",
    "agents.openai({ url, model: 'm', stream: true })",
    200,
    event({ choices: [{ delta: { content: WORDS } }] }),
    RESPONSE,
  ],
])('ends a response that goes on and on: %s', async (_name, agent, status, text, message) => {
  const server = await serve((_request, response) => pour(text, response.writeHead(status)));
  await expectRefusal(project({ 's.mjs': suiteOf(agent) }), message, { URL: server.url });
});

test.skipIf(!hasPython())('ends a Python process that reports too much at once', async () => {
  const work = project({
    's.mjs': suiteOf("agents.python({ function: './agent.py:reply' })"),
    'agent.py': "def reply(turn):\n    return 'word ' * 30_000_000\n",
  });
  await expectRefusal(work, 'a reply or step that Python reported is over the limit of 128 MiB', ENV);
});

test("a model's tool call that is nested without end is kept as text, and the run is sealed", async () => {
  const deep = '['.repeat(100_000) + ']'.repeat(100_000);
  const server = await serve(() =>
    completion('ok', { tool_calls: [{ id: 'a', function: { name: 'f', arguments: deep } }] }),
  );
  const work = project({ 's.mjs': `${suiteOf("async () => (await ask('Hi')).content")}${ASK}` });
  expect(await capped(work, 'run s.mjs', { MODEL_URL: server.url })).toMatchObject({ code: 0 });
  const [{ model }] = (await work.json('show latest')).steps;
  expect(model.choices[0].toolCalls[0].rawArguments === deep).toBe(true);
});
