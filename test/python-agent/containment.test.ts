import { readdirSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { ENV, runsOf, streamingModel } from './support.ts';

/** Each case calls the function of its name. */
function agentWith(code, cases) {
  const suite = {
    name: 's',
    agent: { python: { function: 'agent.py:reply' } },
    checks: [{ contains: 'ok' }],
    cases: cases.map((id) => ({ id, input: id })),
  };
  return project({
    'agent.py': `import os, sqlite3, inquest\n${code}\ndef reply(turn): return f"ok {globals()[turn.messages[-1]['content']]()}"`,
    'suite.yaml': JSON.stringify(suite),
  });
}

describe.runIf(hasPython())('a Python agent', () => {
  test('keeps the secrets that it loads for itself out of the store, and replays without them', async () => {
    const { url } = await streamingModel();
    const work = agentWith(
      `import httpx, pathlib
def load(name):  # As python-dotenv does.
    if os.path.exists(name): os.environ.setdefault(name, pathlib.Path(name).read_text())
    return os.environ[name]
load("EARLY_KEY")
send = lambda key: httpx.post("${url}/" + key, json={"vendor": key}).status_code
early = lambda: send(os.environ["EARLY_KEY"])
late = lambda: send(load("LATE_TOKEN"))`,
      ['early', 'late'],
    );
    const keys = { EARLY_KEY: 'tiger-Lily-4471', LATE_TOKEN: 'otter-Fern-9082' };
    for (const [name, value] of Object.entries(keys)) work.write(name, value);
    await work.inquest('run suite.yaml', ENV);
    const { early, late } = await runsOf(work);
    expect([early, late].map(({ steps }) => steps[0].input.body.vendor)).toEqual([
      '[redacted:EARLY_KEY]',
      '[redacted:LATE_TOKEN]',
    ]);
    for (const value of Object.values(keys)) expect(work.storeBytes()).not.toContain(value);
    expect(await work.json(`show ${early.id}`)).toMatchObject({ replayable: 'full' });

    expect(await work.json(`replay ${late.id}`, ENV)).toMatchObject({ reproduced: true });
    rmSync(work.path('EARLY_KEY'));
    expect(await work.json(`replay ${early.id}`, ENV)).toMatchObject({ reproduced: true });
  });

  test('cannot remove a folder with a database in a dry run', async () => {
    const work = agentWith('import shutil\nshutil.rmtree("data")', ['a']);
    work.write('data/notes', '');
    work.sql('data/shop', 'CREATE TABLE users (name)');
    const { code, stderr } = await work.inquest('run suite.yaml --dry-run', ENV);
    expect([code, stderr]).toEqual([2, expect.stringContaining('would remove')]);
    expect(readdirSync(work.path('data'))).toEqual(['notes', 'shop']);
  });

  test('reaches no attached database or other process in a replay', async () => {
    const work = agentWith(
      `import multiprocessing, concurrent.futures
spawn = multiprocessing.get_context("spawn")
pool = os.environ.get("WAY") == "pool" and multiprocessing.get_context("fork").Pool(1)
def attach():
    memory = sqlite3.connect(":memory:")
    memory.executescript("ATTACH 'audit.db' AS audit; DELETE FROM audit.events")
if os.environ.get("WAY") == "import": attach()
def escape():
    way = os.environ.get("WAY")
    if way == "attach": attach()
    if way == "pool": pool.apply(os.system, ["echo > escaped"])
    if way == "spawn":
        child = spawn.Process(target=os.mkdir, args=["escaped"])
        child.start()
        child.join()`,
      ['escape'],
    );
    work.sql('audit.db', 'CREATE TABLE events (id); INSERT INTO events VALUES (1)');
    await work.inquest('run suite.yaml', ENV);
    const { id } = (await runsOf(work)).escape;
    for (const [WAY, attempt] of Object.entries({ attach: 'SQLite', pool: 'a process', spawn: 'a process' })) {
      const { divergence } = await work.json(`replay ${id}`, { ...ENV, WAY });
      expect(divergence).toMatchObject({ kind: 'miss', message: expect.stringContaining(attempt) });
    }
    expect((await work.inquest(`replay ${id}`, { ...ENV, WAY: 'import' })).code).toBe(2);
    expect(work.sql('audit.db', 'SELECT id FROM events')).toEqual([{ id: 1 }]);
    expect(readdirSync(work.dir)).not.toContain('escaped');
  });

  test('meets its own time limits again in a replay', async () => {
    const { url } = await streamingModel();
    const work = agentWith(
      `import asyncio, httpx
@inquest.tool(opaque=True)
async def hang(started):
    started.set()
    await asyncio.Event().wait()
async def read(started):
    async with httpx.AsyncClient(verify=False).stream("GET", "${url}", headers={"x-hold": "1"}) as response:
        async for _ in response.aiter_bytes(): started.set()
async def limit(work):
    started = asyncio.Event()
    task = asyncio.create_task(work(started))
    if not os.environ.get("REPLAY"): await started.wait()
    try: await asyncio.wait_for(task, 0.5)
    except asyncio.TimeoutError: return "too slow"
tool = lambda: asyncio.run(limit(hang))
stream = lambda: asyncio.run(limit(read))`,
      ['tool', 'stream'],
    );
    await work.inquest('run suite.yaml', ENV);
    for (const { id, output } of Object.values(await runsOf(work))) {
      expect(output).toBe('ok too slow');
      expect(await work.json(`replay ${id}`, { ...ENV, REPLAY: '1' })).toMatchObject({ divergence: null });
    }
  });

  test('misses where an argument has changed, and says where it cannot tell', async () => {
    const work = agentWith(
      `class Query:
    def __init__(self, text): self.text = text
@inquest.retrieval
def search(query): return ["found"]
TOPIC = os.environ.get("TOPIC", "cats")
holder = lambda: search(Query(TOPIC))
settings = lambda: search({"callbacks": "/hook", "topic": TOPIC})
unknown = lambda: search(lambda: TOPIC)`,
      ['holder', 'settings', 'unknown'],
    );
    await work.inquest('run suite.yaml', ENV);
    const { holder, settings, unknown } = await runsOf(work);
    const replay = ({ id }) => work.json(`replay ${id}`, { ...ENV, TOPIC: 'dogs' });
    for (const run of [holder, settings])
      expect((await replay(run)).divergence).toMatchObject({ kind: 'miss', differences: [{ after: 'dogs' }] });
    expect((await replay(unknown)).notes).toEqual([expect.stringContaining('cannot be recorded or compared')]);
  });
});
