// Writes the sample of a stored format, from the project that is already in its folder. Run it once for each format.
// Usage: node test/compat/write-sample.mjs test/compat/fixtures/format-N
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { createJiti } from 'jiti';

const jiti = createJiti(import.meta.url);
const { PASSWORD, startServer } = await jiti.import('../support/databases.ts');
const { post, span, toolSpan, traceId } = await jiti.import('../server/support.ts');

const ROOT = resolve(import.meta.dirname, '../..');
const sample = resolve(process.argv[2]);
assert(!existsSync(join(sample, 'inquest.db')), 'This format has its sample, which must never change.');

// The store records the paths of the project and the package, so they are ones that say nothing of the machine.
const cwd = '/tmp/shop';
mkdirSync(cwd);
cpSync(join(sample, 'project'), cwd, { recursive: true });
const installed = join(cwd, 'node_modules/agent-inquest');
for (const part of ['dist', 'package.json']) cpSync(join(ROOT, part), join(installed, part), { recursive: true });
symlinkSync(join(ROOT, 'node_modules'), join(installed, 'node_modules'));
symlinkSync(join(ROOT, 'node_modules/better-sqlite3'), join(cwd, 'node_modules/better-sqlite3'));
const shop = new Database(join(cwd, 'shop.db')).exec(readFileSync(join(cwd, 'shop.sql'), 'utf8'));

// A stand-in for the agent's model and the judge. Its first answer is a rate limit, which leaves an attempt.
let calls = 0;
const model = createServer(async (request, response) => {
  const asked = JSON.parse(await text(request));
  if (calls++ === 0) return void response.writeHead(429, { 'retry-after': '0' }).end('{}');
  const ruling = JSON.stringify({ verdicts: [{ id: '1', reason: 'It is.', pass: true }] });
  const content = asked.model === 'judge' ? ruling : 'It is on its way.';
  const said = { [asked.stream ? 'delta' : 'message']: { role: 'assistant', content } };
  const usage = { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 60 } };
  const reply = JSON.stringify({ model: asked.model, usage, choices: [{ index: 0, finish_reason: 'stop', ...said }] });
  response.setHeader('content-type', asked.stream ? 'text/event-stream' : 'application/json');
  response.end(asked.stream ? `data: ${reply}\n\ndata: [DONE]\n\n` : reply);
});
await once(model.listen(0, '127.0.0.1'), 'listening');
const MODEL_URL = `http://127.0.0.1:${model.address().port}`;
const env = { HOME: cwd, INQUEST_ACTOR: 'author', INQUEST_STORE: '.inquest', MODEL_URL };
const options = { cwd, env: { ...env, OPENAI_COMPATIBLE_BASE_URL: `${MODEL_URL}/v1` } };

const node = (...args) =>
  new Promise((done) =>
    execFile(process.execPath, args, options, (error, ...output) => done([error?.code ?? 0, ...output])),
  );
const argsOf = (command) => [join(installed, 'dist/cli.js'), ...command.split(' '), '--json'];

async function attempt(command) {
  const [code, stdout, stderr] = await node(...argsOf(command));
  assert.notEqual(code, 2, `${command}: ${stderr}`);
  return { code, json: JSON.parse(stdout) };
}
const inquest = async (command) => (await attempt(command)).json;

async function whileServing(flags, work) {
  const child = spawn(process.execPath, argsOf(`serve --port 0 ${flags}`), options);
  const [started] = await once(child.stdout, 'data');
  await work(JSON.parse(started).url).finally(() => child.kill('SIGKILL'));
  await once(child, 'close');
}

async function until(look) {
  while (!(await look())) await sleep(200);
}

async function fillStore() {
  const { experiment } = await inquest('run suite.ts --save-baseline baseline.json');
  const runs = Object.fromEntries((await inquest('list')).map((run) => [run.case, run.id]));
  await inquest(`pin ${runs.rude}`);
  await inquest(`reject ${experiment} --actor reviewer --reason rude`);
  await inquest('fairness loans.csv --decision approved=yes --group area');
  await inquest('import chat.jsonl --store elsewhere');
  await inquest('export --experiment latest --store elsewhere --out elsewhere.jsonl');
  await inquest('import elsewhere.jsonl');
  assert.deepEqual(await node('app.mjs'), [0, '', '']);
  const { token } = await inquest('token reviewer --role approve --role read --role ingest --tokens access.txt');
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const isSealed = async (id) => (await inquest('list')).some((run) => run.id === id);
  await whileServing('--tokens access.txt --monitor watch.yaml --quiet-seconds 1', async (url) => {
    const body = JSON.stringify({ check: 'polite', outcome: 'pass', expected: 'fail', note: 'Too curt.' });
    assert((await fetch(`${url}/viewer/runs/${runs.where}/marks`, { method: 'POST', headers, body })).ok);
    for (const [index, spans] of [[span(1, 1), toolSpan(1, 2, 'search')], [toolSpan(1, 3, 'pay')]].entries()) {
      assert((await post(url, spans, headers)).ok);
      await until(() => isSealed(`${traceId(1)}-${index + 1}`));
    }
    await until(async () => (await inquest('alerts')).length > 0);
  });
  await inquest('erase --subject 3 --yes --reason asked');
  // This trace stays in the inbox.
  await whileServing('--quiet-seconds 3600', async (url) => assert((await post(url, [span(2, 1)])).ok));
  return { experiment, runs, token };
}

/** Wording may change from release to release, and a replay's own steps are timed anew. */
function settled(command, { reasons: _reasons, notes: _notes, ...json }) {
  if (!command.startsWith('replay')) return json;
  const { steps: _steps, scores, ...rest } = json;
  return { ...rest, scores: scores.map(({ check, outcome }) => ({ check, outcome })) };
}

async function answers({ experiment, runs }, key) {
  // As the tests find it: the customer has left, and there is no model.
  shop.exec('DELETE FROM customers WHERE id = 2');
  options.env.MODEL_URL = '';
  const commands = [
    `verify --checkpoint checkpoint --key ${key}`,
    `verify bundle.jsonl --key ${key}`,
    'list',
    'alerts',
    `gate ${experiment} --baseline baseline.json`,
    ...[runs.where, runs.hurried, 'logged', traceId(1)].map((run) => `show ${run}`),
    `drift ${runs.rude} --suite suite.ts`,
    ...[runs.rude, runs.where].map((run) => `replay ${run} --suite suite.ts`),
    `compare ${runs.where} ${runs.rude}`,
  ];
  const given = {};
  for (const command of commands) {
    const { code, json } = await attempt(command);
    given[command] = { code, json: Array.isArray(json) ? json : settled(command, json) };
  }
  return given;
}

async function postgresDump() {
  const server = await startServer('postgres');
  try {
    const { user, port, database } = (await server.database()).settings;
    const url = `postgres://${user}:${PASSWORD}@127.0.0.1:${port}/${database}`;
    await inquest(`copy --to ${url}`);
    const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', url], { encoding: 'utf8' });
    return dump.replace(/^(--|\\).*\n/gm, '').replace(/\n{3,}/g, '\n\n');
  } finally {
    await server.remove();
  }
}

try {
  const made = await fillStore();
  const { key } = await inquest('checkpoint --out checkpoint');
  await inquest(`export --experiment ${made.experiment} --out bundle.jsonl`);
  const expected = { ...made, key, answers: await answers(made, key) };
  writeFileSync(join(sample, 'postgres.sql'), await postgresDump());
  writeFileSync(join(sample, 'expected.json'), `${JSON.stringify(expected, null, 1)}\n`);
  for (const file of ['checkpoint', 'bundle.jsonl', 'baseline.json', 'suite.pins.yaml', 'access.txt'])
    writeFileSync(join(sample, file), readFileSync(join(cwd, file)));
  new Database(join(cwd, '.inquest/inquest.db')).pragma('wal_checkpoint(TRUNCATE)');
  cpSync(join(cwd, '.inquest/inquest.db'), join(sample, 'inquest.db'));
} finally {
  model.close();
  rmSync(cwd, { recursive: true });
}
