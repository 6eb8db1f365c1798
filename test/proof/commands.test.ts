import { copyFileSync, mkdirSync, rmSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { runPayload } from '../../src/store/payloads.ts';
import { openStore } from '../../src/store/store.ts';
import { append, DATABASE, experiment, sealedProject, sheet } from '../support/evidence.ts';
import { CLI, IMPORTS, project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';

const SUITE = `${IMPORTS} import Database from 'better-sqlite3';
const shop = source('shop', new Database('shop.db'));
export default defineSuite({
  name: 's', cases: [{ id: 'a', input: '1' }, { id: 'b', input: '2' }], checks: [checks.contains('sorry')],
  agent: ({ messages }) => 'Go away, ' + shop.prepare('SELECT * FROM users WHERE id = ?').get(messages[0].content).name,
});`;
const USERS = 'CREATE TABLE users (id INTEGER PRIMARY KEY, name);';

test('a colleague imports a bundle, then shows, drifts and replays the run in their own checkout', async () => {
  const [mine, theirs] = [project({ 'suite.mjs': SUITE }), project({ 'suite.mjs': SUITE })];
  mine.sql('shop.db', `${USERS} INSERT INTO users VALUES (1, 'Amara'), (2, 'Bertil')`);
  theirs.sql('shop.db', USERS);
  await mine.inquest('run suite.mjs');
  const { id } = (await mine.json('list')).find((run) => run.case === 'a');
  const { key } = await mine.json(`export ${id.slice(0, 8)} --out b.jsonl`, { XDG_CONFIG_HOME: mine.path('config') });
  expect(mine.read('b.jsonl')).not.toContain('Bertil');
  theirs.write('b.jsonl', mine.read('b.jsonl'));
  const shown = await mine.json(`show ${id}`);
  mine.remove();

  expect(await theirs.inquest(`verify b.jsonl --key ${key}`)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^VERIFIED 1 run/),
  });
  expect(await theirs.json(`import b.jsonl --key ${key}`)).toMatchObject({ experiment: shown.experiment, runs: 1 });
  expect(await theirs.json(`show ${id}`)).toEqual(shown);
  expect(await theirs.json(`drift ${id} --suite suite.mjs`)).toMatchObject({
    drifted: true,
    reads: [{ removed: [{ name: 'Amara' }] }],
  });
  expect(await theirs.json(`replay ${id} --suite suite.mjs`)).toMatchObject({ reproduced: true, outcome: 'fail' });
});

test('a store in use is backed up and restored as the docs say, and a plain copy of its file is found out', async () => {
  const { work, store } = await sealedProject();
  const writer = await openStore(store, 'write');
  await writer.append(sheet('run-c', 'fail'));
  const { key } = await work.json('checkpoint --out backup/checkpoint');
  const reader = new Database(work.path(DATABASE), { readonly: true });
  reader.exec(`VACUUM INTO '${work.path('backup/inquest.db')}'`);
  reader.close();
  copyFileSync(work.path('config/inquest/signing-key'), work.path('saved-key'));
  // The newest entry is still in the WAL.
  mkdirSync(work.path('plain'));
  copyFileSync(work.path(DATABASE), work.path('plain/inquest.db'));
  await writer.close();
  const check = `verify --checkpoint backup/checkpoint --key ${key}`;
  expect((await work.inquest(`${check} --store backup`)).code).toBe(0);
  expect(await work.inquest(`${check} --store plain`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('was cut'),
  });

  for (const lost of [store, work.path('config')]) rmSync(lost, { recursive: true });
  expect((await work.inquest(check)).code).toBe(1);
  mkdirSync(store);
  copyFileSync(work.path('backup/inquest.db'), work.path(DATABASE));
  await append(store, sheet('run-c', 'pass'));
  expect(await work.json(check)).toMatchObject({ ok: true, entries: 18 });
  expect(await work.json('checkpoint --out backup/checkpoint --signing-key saved-key')).toMatchObject({
    size: 18,
    key,
  });
});

test('a bundle larger than the heap is exported, verified and imported', async () => {
  const { work, store } = await sealedProject();
  const runs = Array.from({ length: 400 }, (_, n) =>
    aRun({ id: `big-${n}`, experiment: 'big', output: 'x'.repeat(200_000) }),
  );
  await append(store, experiment('big'), ...runs.map((run) => runPayload(run)));
  const capped = async (command) =>
    (await work.start(['--max-old-space-size=40', CLI, ...command.split(' '), '--json']).done).json;
  const { key } = await capped('export --experiment big --out b.jsonl');
  expect(statSync(work.path('b.jsonl')).size).toBeGreaterThan(80e6);
  expect(await capped(`import b.jsonl --key ${key} --store theirs`)).toMatchObject({ runs: 400, added: 401 });
});
