import { describe, expect, test } from 'vitest';
import { logInteraction } from '../../src/live/log.ts';
import { recorderRoutes } from '../../src/server/routes/recorder.ts';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { serveParts } from '../support/serving.ts';
import { ENV, python, streamingModel } from './support.ts';

const AGENT = `
import os, sqlite3, httpx, inquest
crm = inquest.source("crm", sqlite3.connect("crm.db"), subjects={"users": "id"})
client = httpx.Client(verify=False, headers={"authorization": "Bearer " + os.environ.get("MODEL_KEY", "none")})

@inquest.tool
def visit(id):
    name, = crm.execute("SELECT name, visits FROM users WHERE code = ?", [id]).fetchone()[:1]
    with crm:
        crm.execute("UPDATE users SET visits = visits + 1 WHERE id = ?", [id])
    return name

def answer(text):
    body = {"model": "gpt-4o", "stream": True, "messages": [{"role": "user", "content": f"{text} {visit(7)}"}]}
    return str(client.post(os.environ["MODEL"] + "/v1/chat/completions", json=body).status_code)

def reply(turn):
    return answer(turn.messages[-1]["content"])
`;

const APPLICATION = `
import json, inquest, agent
errors = []
with inquest.record("chat", id="r1", input="Hi", setup={"model": "gpt-4o"}) as run:
    run.reply = agent.answer("Hi")
sealed = run.wait()
with inquest.record(id="r1", on_error=errors.append) as again:
    pass
print(json.dumps([sealed, again.wait(), str(errors[0])]))
with inquest.record(id="last"):
    pass
`;

const LOGGER = `
import json, inquest
rows = [{"id": 2**60, "score": 1.0}, {"id": 1, "score": 1e20}]
def attempt(work):
    try:
        return work()
    except inquest.InquestError as error:
        return str(error)
log = lambda: inquest.log_interaction(id="py", code_version="v1", setup={"t": 0.2}, query="SELECT 1", rows=rows, subject=7)
verify = inquest.verify_reproducibility
print(json.dumps([log(), attempt(log), verify("py", rows[::-1]), verify("py", rows[1:]), attempt(lambda: verify("no", []))]))
`;

describe.runIf(hasPython())('a live Python application', () => {
  test('seals a run that drifts and replays', async () => {
    const model = await streamingModel();
    const shop = project({
      'agent.py': AGENT,
      'app.py': APPLICATION,
      'suite.yaml': "name: s\nagent: { python: { function: agent.py:reply } }\nchecks: [{ contains: '200' }]",
    });
    shop.sql(
      'crm.db',
      "CREATE TABLE users (id INTEGER PRIMARY KEY, code TEXT, name, visits); INSERT INTO users VALUES (7, '7', 'Ada', 0)",
    );
    const { url, store } = await serveParts([recorderRoutes], { store: shop.path('.inquest') });
    const env = { ...ENV, MODEL: model.url };
    const { json } = await python(shop, 'app.py', { ...env, INQUEST_URL: url, MODEL_KEY: 'model-key-4471' });
    expect(json).toEqual([true, false, expect.stringContaining('already has a run "r1"')]);

    const { run } = await store.run('r1');
    expect(run).toMatchObject({ origin: 'record', name: 'chat', output: '200', subjects: ['7'], experiment: null });
    expect(run.captured).toEqual({ tools: true, models: true, data: true });
    expect(run.steps.at(-1).model).toMatchObject({ choices: [{ text: 'Hello there' }], usage: { output: 2 } });
    expect(run.steps.at(-1).input.headers.authorization).not.toContain('4471');
    expect(Object.keys((await store.code(run.code.hash)).files).sort()).toEqual(['agent.py', 'app.py']);
    expect((await store.run('last')).run.captured.gaps).toEqual([expect.stringContaining('reply was not set')]);

    expect((await shop.json('drift r1')).reads).toMatchObject([{ status: 'drifted', ownWrite: { extent: 'all' } }]);
    expect(await shop.json('replay r1 --suite suite.yaml', env)).toMatchObject({ reproduced: true, outcome: 'pass' });
    expect([model.asked.length, shop.sql('crm.db', 'SELECT visits FROM users')]).toEqual([1, [{ visits: 1 }]]);
  });

  test('logs the run that logInteraction would', async () => {
    const shop = project({ 'app.py': LOGGER });
    const { url, store } = await serveParts([recorderRoutes], { store: shop.path('.inquest') });
    const { json } = await python(shop, 'app.py', { INQUEST_URL: url });
    const rows = [
      { id: 2n ** 60n, score: 1 },
      { id: 1, score: 1e20 },
    ];
    const twin = { id: 'ts', codeVersion: 'v1', setup: { t: 0.2 }, query: 'SELECT 1', rows, subject: 7 };
    const { dataHash } = await logInteraction({ ...twin, store: shop.path('.inquest') });
    const said = (text) => expect.stringContaining(text);
    expect(json).toEqual([dataHash, said('already logged'), true, false, said('Nothing was logged as "no"')]);
    expect((await store.run('py')).run).toEqual({
      ...(await store.run('ts')).run,
      id: 'py',
      startedAt: expect.any(String),
    });
  });
});

test('the recorder routes refuse what they cannot read, and store nothing of it', async () => {
  const { url, store, logged } = await serveParts([recorderRoutes]);
  const time = '2030-01-01T00:00:00Z';
  const run = {
    ...{ protocol: 1, id: 'a', name: 'a', threadId: 'a', startedAt: time, loadedAt: time, durationMs: 1 },
    ...{ code: { files: {} }, setup: {}, vars: {}, subjects: [], messages: [], tools: [], sources: [], rereads: [] },
  };
  const begin = { type: 'begin', id: 0, parent: null, at: 0 };
  const request = { ...begin, kind: 'http', method: 'GET', url, headers: [], body: '' };
  for (const [change, message] of [
    [{ protocol: 2, steps: [] }, 'speaks version 1'],
    [{ steps: [{ type: 'end', id: 3, at: 0 }] }, 'steps.0: Step 3 is not under way'],
    [{ steps: [{ ...begin, kind: 'query', name: 'crm', sql: '', params: [], connection: 0 }] }, 'No source named'],
    [{ steps: [{ ...request, headers: [['a b', '']] }] }, 'steps.0'],
    [{ steps: [request, { type: 'chunk', id: 0, at: 0, data: 'AA==' }] }, 'steps.1'],
    [{ steps: [], reply: { $inquest: 'bigint', value: 'x' } }, 'reply'],
  ]) {
    const response = await fetch(`${url}/v1/recorder/runs`, {
      method: 'POST',
      body: JSON.stringify({ ...run, ...change }),
    });
    expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining(message)]);
  }
  expect([await store.run('a'), logged]).toEqual([
    undefined,
    [expect.stringMatching(/^A request was refused with 400: protocol/)],
  ]);
  expect((await (await fetch(`${url}/openapi.json`)).json()).paths).toHaveProperty(['/v1/recorder/runs']);
});
