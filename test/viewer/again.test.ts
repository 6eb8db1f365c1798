import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { driftResult } from '../../src/browse/again.ts';
import { againOf, DriftResult } from '../../src/browse/schema/again.ts';
import { runChild } from '../../src/server/again/child.ts';
import { addToken } from '../../src/server/tokens.ts';
import { viewer } from '../../src/server/viewer.ts';
import { experimentPayload, runPayload } from '../../src/store/payloads.ts';
import { IMPORTS, project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { eventually, serve, serveParts } from '../support/serving.ts';
import { answerOf, expectAccessible, hasChromium, openPage } from './support.ts';

const SHOP = `${IMPORTS}
import Database from 'better-sqlite3';
const shop = source('shop', new Database('shop.db'));
const findOrders = tool('find_orders', () => shop.prepare('SELECT * FROM orders').all(), { writes: false });
export default defineSuite({
  name: 'support',
  agent: async () => ((await findOrders({}))[0].status === 'late' ? 'Stop complaining about it.' : 'It is coming.'),
  cases: [{ id: 'where', input: 'Where is my order?' }],
  checks: [checks.custom('polite', ({ output }) => ({ pass: !output.includes('complaining'), reason: output }))],
});`;

/** It starts a process, notes its id, and never finishes loading. */
const HANGS = `
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
appendFileSync(new URL('pids', import.meta.url), spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']).pid + '\\n');
await new Promise(() => setInterval(() => {}, 1000));`;

const post = async (url, body = {}, token = '') => {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  return { status: response.status, ...(await response.json()) };
};
const stateOf = (url) => answerOf(url, againOf(DriftResult));
const ended = (url) => eventually(async () => (await stateOf(url)).last);
const recorded = (id, fields) => runPayload(aRun({ id, origin: 'record', harness: { matching: 1 }, ...fields }));

test("only a suite that was named is run: the run's own, or for a run with none, one chosen by position", async () => {
  const work = project({ 'own.mjs': '', 'empty.mjs': '', 'broken.mjs': 'throw new Error("it cannot load")' });
  const suites = [work.path('empty.mjs'), work.path('broken.mjs')];
  const { url, store } = await serveParts([viewer({ suites })]);
  const plan = { suite: { path: work.path('own.mjs'), fromStore: 'nowhere.mjs' }, code: {}, setup: {}, cases: [] };
  await store.append(
    experimentPayload({ id: 'e', origin: 'suite', name: 's', planned: 1, plan }),
    recorded('own', { experiment: 'e' }),
    recorded('--help', { messages: [{ role: 'user', content: 'I am Zebediah' }] }),
    recorded('other'),
    runPayload(aRun({ id: 'imported', origin: 'import' })),
  );
  const [own, dashed, other] = ['own', '--help', 'other'].map((id) => `${url}/viewer/runs/${id}/drift`);
  expect(await stateOf(own)).toMatchObject({ ownSuite: work.path('own.mjs'), suites: [], last: null });
  expect(await post(own, { suite: 0 })).toMatchObject({ status: 403, message: expect.stringContaining('own.mjs') });
  for (const body of [{}, { suite: 2 }, { suite: suites[0] }]) expect((await post(other, body)).status).toBe(400);
  expect((await post(`${url}/viewer/runs/imported/replay`, { suite: 0 })).message).toContain('it was imported');

  expect([(await post(dashed, { suite: 0 })).status, (await post(other, { suite: 1 })).status]).toEqual([202, 202]);
  expect(await ended(dashed)).toMatchObject({ suite: suites[0], result: { drifted: false }, error: null });
  expect(await ended(other)).toMatchObject({ result: null, error: expect.stringContaining('it cannot load') });

  await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
  expect((await fetch(dashed)).status).toBe(410);
  expect((await stateOf(other)).last).toBeNull();
});

test('explain needs the role approve, two run at once, and shutting down ends what they started', async () => {
  const work = project({ 'hangs.mjs': HANGS });
  const token = addToken(work.path('tokens'), 'di', ['read']);
  const parts = [viewer({ suites: [work.path('hangs.mjs')] })];
  const { url, store, close } = await serveParts(parts, { tokens: work.path('tokens') });
  await store.append(recorded('a'), recorded('b'), recorded('c'));
  const statuses = [];
  for (const path of ['a/explain', 'a/drift', 'a/drift', 'b/drift', 'c/drift'])
    statuses.push((await post(`${url}/viewer/runs/${path}`, {}, token)).status);
  expect(statuses).toEqual([403, 202, 202, 202, 429]);

  const pids = () => (existsSync(work.path('pids')) ? work.read('pids').trim().split('\n') : []);
  await eventually(() => pids().length === 2);
  expect(pids().every(isRunning)).toBe(true);
  await close();
  await eventually(() => !pids().some(isRunning));
});

function isRunning(pid) {
  try {
    // A container may have nothing that reaps an orphan.
    if (existsSync(`/proc/${pid}`)) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

test('a command is ended at its time limit', async () => {
  const work = project({ 'idle.mjs': 'setInterval(() => {}, 1000)' });
  const child = { program: work.path('idle.mjs'), command: 'drift', run: 'r', suite: 's', store: work.dir, limitMs: 1 };
  await expect(runChild(child, new AbortController().signal)).rejects.toThrow('It was ended after');
});

test('a long list of rows is cut, and says by how many', () => {
  const added = Array.from({ length: 130 }, (_, id) => ({ id }));
  const read = { step: 0, source: 's', query: 'q', params: [], status: 'drifted', added, removed: [], changed: [] };
  const { reads } = driftResult({ drifted: true, reads: [read], code: null, setup: null });
  expect(reads).toMatchObject([{ added: added.slice(0, 100), moreRows: 30 }]);
});

/** Presses Tab until the control has the focus, and then Enter. */
async function choose(page, role, name) {
  const control = page.getByRole(role, { name, exact: true }).first();
  await control.waitFor();
  for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses, `Tab never reaches ${name}`).toBeLessThan(40);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
}

describe.runIf(hasChromium)('in a browser', () => {
  test('a keyboard walks from a failed gate to the run, its drift, its replay and its explanation', async () => {
    const work = project({ 'suite.mjs': SHOP });
    work.sql('shop.db', 'CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT)');
    work.sql('shop.db', "INSERT INTO orders VALUES (1, 'late'), (2, 'packed')");
    expect((await work.inquest('run suite.mjs')).code).toBe(1);
    work.sql('shop.db', "UPDATE orders SET status = '<b>sent</b>' WHERE id = 1; UPDATE orders SET id = 3 WHERE id = 2");
    symlinkSync(work.path('suite.mjs'), work.path('link.mjs'));
    const { url } = await serve(work, ['--suite', 'link.mjs'], { INQUEST_ACTOR: 'bo' });

    const page = await openPage(url);
    const heading = (name) => page.getByRole('heading', { name }).waitFor();
    await choose(page, 'link', /^support/);
    await heading('It failed the gate');
    await choose(page, 'link', 'where');
    await heading('Its one check failed');

    await choose(page, 'link', 'Drift');
    await page.getByText(/^inquest drift [0-9a-f]{16}$/).waitFor();
    await choose(page, 'button', 'Check for drift');
    await heading('The data has drifted: 1 of 1 read changed');
    await page.reload();
    for (const name of ['Removed 2 packed', 'Added 3 packed', 'Changed 1 then late now <b>sent</b>'])
      await page.getByRole('row', { name }).waitFor();
    await expectAccessible(page);

    await choose(page, 'link', 'Explain');
    await choose(page, 'button', 'Explain (may call a paid model)');
    await page.getByRole('heading', { name: 'The cause is a change in the data' }).waitFor({ timeout: 90_000 });
    await page.getByRole('row', { name: 'Everything as it is today 0 of 5' }).waitFor();
    await expectAccessible(page);

    await choose(page, 'link', 'Replay');
    await choose(page, 'button', 'Replay this run');
    await heading('Reproduced, and the outcome is still fail');
    work.edit('suite.mjs', 'Stop complaining about', 'Sorry about');
    await page.keyboard.press('Enter');
    await heading('Diverged: the outcome was fail, and is now pass');
    const first = page.getByRole('region', { name: 'First divergence' });
    expect(await first.locator('mark').allInnerTexts()).toEqual(['Stop complaining ', 'Sorry ']);
    expect(await page.getByText('find_orders').count()).toBe(2);
    await page.getByRole('row', { name: 'polite Fail Stop complaining about it. Pass' }).waitFor();
    await expectAccessible(page);
  }, 240_000);

  test('without a named suite a tab gives its command and the way to allow it, and no button', async () => {
    const { url, store } = await serveParts([viewer()]);
    await store.append(recorded('r1'));
    const page = await openPage(`${url}/runs/r1/replay`);
    await page.getByText('inquest serve --suite FILE').waitFor();
    await page.getByText('inquest replay r1 --suite FILE').waitFor();
    expect(await page.getByRole('button', { name: /Replay/ }).count()).toBe(0);
  });
});
