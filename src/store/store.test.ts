import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { project } from '../../test/support/project.ts';
import { aRun } from '../../test/support/runs.ts';
import { commitmentOf, hashOf } from './ledger.ts';
import { experimentPayload, runPayload, scoresPayload } from './payloads.ts';
import { openStore } from './store.ts';

const failed = [{ check: 'polite', outcome: 'fail', reason: 'rude' }];
const trial = (id, index) => [
  runPayload(aRun({ id, experiment: 'e1', case: 'a', trial: index, output: 'Alice' })),
  scoresPayload(id, failed),
];

/** Entry 1 is the experiment; 2, 4 and 6 are runs; 3, 5 and 7 are their scores. */
async function filled() {
  const folder = project();
  const store = await openStore(folder.path('store'), 'write');
  const database = new Database(folder.path('store/inquest.db'));
  onTestFinished(async () => {
    database.close();
    await store.close();
  });
  await store.append(experimentPayload({ id: 'e1' }));
  for (const [index, id] of ['ab1', 'ab2', 'cd3'].entries()) await store.append(...trial(id, index));
  const unguard = () => {
    for (const name of database.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").pluck().all())
      database.exec(`DROP TRIGGER ${name}`);
    return database;
  };
  return { store, database, unguard };
}

test('finds a run by its id, a unique prefix or latest', async () => {
  const { store } = await filled();
  expect(await store.findRun('cd')).toMatchObject({ run: { id: 'cd3' }, scores: failed });
  expect((await store.findRun('latest')).run.id).toBe('cd3');
  await expect(store.findRun('ab')).rejects.toThrow('more than one run id (ab1, ab2)');
  await expect(store.findRun('%')).rejects.toThrow('no run "%"');
});

test('stores a trial once, and nothing of its double', async () => {
  const { store } = await filled();
  expect(
    await Promise.all([
      store.append(...trial('new', 0)),
      store.append(...trial('ab1', 9)),
      store.append(...trial('ef4', 3)),
    ]),
  ).toEqual([false, false, true]);
  expect(await store.verify()).toMatchObject({ ok: true, entries: 9 });
});

test('the database refuses updates, deletes and replacements', async () => {
  const { database } = await filled();
  for (const table of ['ledger', 'payloads']) {
    for (const sql of [
      `UPDATE ${table} SET kind = 'x'`,
      `DELETE FROM ${table}`,
      `REPLACE INTO ${table} SELECT * FROM ${table} WHERE seq = 2`,
    ]) {
      expect(() => database.exec(sql), sql).toThrow('append-only');
    }
  }
});

test('an entry holds nothing of its payload, and equal payloads get different commitments', async () => {
  const { store, database } = await filled();
  await store.append(scoresPayload('cd3', failed));
  const entries = database.prepare('SELECT * FROM ledger').all();
  expect(JSON.stringify(entries)).not.toMatch(/Alice|rude/);
  expect(entries[7].commitment).not.toBe(entries[6].commitment);
});

test('times stay in order when the clock goes back', async () => {
  const { store, database } = await filled();
  onTestFinished(() => vi.useRealTimers());
  vi.useFakeTimers({ toFake: ['Date'], now: 0 });
  await store.append(...trial('ef4', 3));
  const times = database.prepare('SELECT time FROM ledger').pluck().all();
  expect(times).toEqual(times.toSorted());
  expect((await store.verify()).ok).toBe(true);
});

test.each([
  ["UPDATE payloads SET body = replace(body, 'Alice', 'Alina') WHERE seq >= 4", 4],
  ["UPDATE payloads SET body = replace(body, 'fail', 'pass') WHERE seq = 5", 5],
  ["UPDATE payloads SET salt = '00' WHERE seq = 2", 2],
  ["UPDATE payloads SET id = 'zz' WHERE seq = 4", 4],
  ["UPDATE payloads SET case_id = 'b' WHERE seq = 4", 4],
  ['UPDATE payloads SET trial = 7 WHERE seq = 4', 4],
  ['UPDATE payloads SET parent = NULL WHERE seq = 4', 4],
  ['UPDATE payloads SET parent = 2 WHERE seq = 5', 5],
  ['UPDATE payloads SET parent = 99 WHERE seq = 1', 1],
  ["UPDATE payloads SET kind = 'attempt' WHERE seq = 6", 6],
  ['DELETE FROM payloads WHERE seq = 3', 3],
  ["INSERT INTO payloads SELECT 8, kind, 'x', parent, 'b', 0, salt, body FROM payloads WHERE seq = 2", 8],
  ["UPDATE ledger SET time = '2020' WHERE seq = 3", 3],
  ["UPDATE ledger SET kind = 'attempt' WHERE seq = 2", 2],
  ['UPDATE ledger SET prev = hash WHERE seq = 7', 7],
  ['DELETE FROM ledger WHERE seq = 7', 7],
  ['DELETE FROM ledger WHERE seq = 3; DELETE FROM payloads WHERE seq = 3', 3],
  ['DELETE FROM ledger WHERE seq = 1; DELETE FROM payloads WHERE seq = 1', 1],
])('verify names the first broken entry after: %s', async (sql, seq) => {
  const { store, unguard } = await filled();
  unguard().exec(sql);
  const { ok, problems } = await store.verify();
  expect({ ok, seq: problems[0]?.seq }).toEqual({ ok: false, seq });
});

test('an entry that is forged with all its own hashes breaks the link after it', async () => {
  const { store, unguard } = await filled();
  const database = unguard();
  database.exec("UPDATE payloads SET body = replace(body, 'fail', 'pass') WHERE seq = 3");
  const { salt, body } = database.prepare('SELECT * FROM payloads WHERE seq = 3').get();
  const entry = {
    ...database.prepare('SELECT * FROM ledger WHERE seq = 3').get(),
    commitment: commitmentOf(salt, body),
  };
  database.prepare('UPDATE ledger SET commitment = ?, hash = ? WHERE seq = 3').run(entry.commitment, hashOf(entry));
  expect((await store.verify()).problems).toEqual([{ seq: 4, message: expect.stringContaining('does not follow') }]);
});

test('a changed run is refused when read', async () => {
  const { store, unguard } = await filled();
  unguard().exec("UPDATE payloads SET body = replace(body, 'Alice', 'Alina')");
  await expect(store.findRun('ab1')).rejects.toThrow('Entry 2 was changed after it was sealed');
});

test('a newer format is refused, for reading and for writing', async () => {
  const { store, database } = await filled();
  database.pragma('user_version = 2');
  for (const access of ['read', 'write'])
    await expect(openStore(store.location, access)).rejects.toThrow(/format 2.*Upgrade Inquest/);
});

test("a run's id where an experiment's belongs is called what it is, and the other way round", async () => {
  const { store } = await filled();
  await expect(store.findRun('e1')).rejects.toThrow('"e1" is an experiment, not a run. "inquest list --experiment e1"');
  await expect(store.findExperiment('cd')).rejects.toThrow('"cd" is a run, not an experiment. "inquest show cd"');
});
