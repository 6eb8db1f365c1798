import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import checkpoint from '../../src/cli/commands/checkpoint.ts';
import erase from '../../src/cli/commands/erase.ts';
import exportRuns from '../../src/cli/commands/export.ts';
import gate from '../../src/cli/commands/gate.ts';
import list from '../../src/cli/commands/list.ts';
import show from '../../src/cli/commands/show.ts';
import verify from '../../src/cli/commands/verify.ts';
import { withStore } from '../../src/cli/with-store.ts';
import { codeOf } from '../../src/core/errors.ts';
import { runPayload } from '../../src/store/payloads.ts';
import { append, call, DATABASE, DROP_TRIGGERS, EVERY_KIND, rechain, sealedProject } from '../support/evidence.ts';
import { holds } from '../support/property.ts';
import { aRun } from '../support/runs.ts';

// `gate` would send this process's writes to SQLite, and so the tampering, to scratch copies.
vi.mock('../../src/capture/scratch.ts', () => ({ loadWithoutWriting: () => {} }));

// Three more runs are about people, and one of them is erased.
const SIZE = EVERY_KIND.length + 4;
const COLUMNS = {
  ledger: ['seq', 'time', 'kind', 'commitment', 'prev', 'hash'],
  payloads: ['seq', 'kind', 'id', 'parent', 'case_id', 'trial', 'salt', 'body'],
};
const WORDS = [
  ['pass', 'fail'],
  ['fail', 'pass'],
  ['rejected', 'approved'],
  ['said', 'wrote'],
  ['run-a', 'run-b'],
  ['exp-1', 'exp-2'],
  ['{', '{ '],
  ['}', ''],
  [':2', ':1'],
];

// Each harm is SQL, so that a counterexample can be pasted into sqlite3.
const seq = fc.noBias(fc.integer({ min: 1, max: SIZE }));
const tables = fc.constantFrom(['ledger'], ['payloads'], ['ledger', 'payloads'], ['ledger', 'payloads']);
const cell = fc.constantFrom(
  ...Object.entries(COLUMNS).flatMap(([table, names]) => names.map((name) => [table, name])),
);
const inEach = (names, sql) => names.map(sql).join(';');
/** Renumbers rows from `from` on, by way of negative numbers, and keeps parents pointing at the same rows. */
const shift = (table, from, by) =>
  `UPDATE ${table} SET seq = -(seq + ${by}) WHERE seq >= ${from}; UPDATE ${table} SET seq = -seq WHERE seq < 0` +
  (table === 'payloads'
    ? `; UPDATE payloads SET parent = -(parent + ${by}) WHERE parent >= ${from}; UPDATE payloads SET parent = abs(parent)`
    : '');

const harm = fc.oneof(
  fc.tuple(cell, seq, seq, fc.nat(5)).map(([[table, column], at, other, how]) => {
    const values = [
      `(SELECT ${column} FROM ${table} WHERE seq = ${other})`,
      other,
      'NULL',
      "''",
      `${column} || '0'`,
      `upper(${column})`,
    ];
    return `UPDATE ${table} SET ${column} = ${values[how]} WHERE seq = ${at}`;
  }),
  fc
    .tuple(fc.constantFrom('id', 'parent', 'case_id', 'trial', 'kind'), seq, seq)
    .map(
      ([column, at, other]) =>
        `UPDATE payloads SET ${column} = (SELECT ${column} FROM payloads WHERE seq = ${other}) WHERE seq = ${at}`,
    ),
  fc
    .tuple(fc.constantFrom(...WORDS), seq)
    .map(
      ([[from, to], at]) =>
        `UPDATE payloads SET body = replace(body, '${from}', '${to}') WHERE seq = (SELECT seq FROM payloads WHERE instr(body, '${from}') ORDER BY seq < ${at}, seq)`,
    ),
  seq.map((at) => `UPDATE payloads SET salt = '', body = '' WHERE seq = ${at}`),
  fc
    .tuple(tables, seq, fc.boolean())
    .map(([names, at, closesGap]) =>
      inEach(names, (table) => `DELETE FROM ${table} WHERE seq = ${at}; ${closesGap ? shift(table, at + 1, -1) : ''}`),
    ),
  fc.tuple(tables, seq).map(([names, at]) => inEach(names, (table) => `DELETE FROM ${table} WHERE seq >= ${at}`)),
  fc
    .tuple(tables, seq, seq)
    .map(([names, a, b]) =>
      inEach(
        names,
        (table) =>
          `UPDATE ${table} SET seq = seq - ${a + b} WHERE seq IN (${a}, ${b}); UPDATE ${table} SET seq = -seq WHERE seq < 0`,
      ),
    ),
  fc.tuple(tables, seq, fc.oneof(seq, fc.constantFrom(0, SIZE + 1, SIZE + 2))).map(([names, copied, at]) =>
    inEach(names, (table) => {
      const copy = `SELECT ${at}, ${COLUMNS[table].slice(1)} FROM ${table} WHERE seq = ${copied}`;
      return `${at > 0 ? shift(table, at, 1) : ''}; INSERT INTO ${table} ${copy}`;
    }),
  ),
  fc
    .tuple(seq, fc.constantFrom('ana', 'bo', 'cy'))
    .chain(([at, subject]) =>
      fc.constantFrom(
        `DELETE FROM subjects WHERE subject = '${subject}'`,
        `INSERT INTO subjects VALUES (${at}, '${subject}')`,
        `UPDATE subjects SET seq = ${at} WHERE subject = '${subject}'`,
        `UPDATE payloads SET body = replace(body, '[${SIZE - 1}]', '[${SIZE - 1},${at}]') WHERE kind = 'erasure'`,
      ),
    ),
  fc.constantFrom('DROP INDEX payloads_by_id', 'DROP INDEX payloads_by_parent', 'SELECT 1'),
);

/** What every command that reads says, and what replay and the judges are served. */
async function reports(work, store) {
  const said = [];
  const note = async (report) => said.push(await report.catch((error) => String(error)));
  await note(call(list, { store }));
  for (const name of ['run-a', 'run-b', 'run-c', 'logged', 'try-a', 'latest', 'of-cy'])
    await note(call(show, name, { store }));
  for (const subject of ['ana', 'bo', 'cy']) {
    await note(call(list, { store, subject }));
    await note(call(erase, { store, subject: [subject], actor: 'dpo' }));
  }
  for (const experiment of ['exp-1', 'latest']) {
    await note(call(list, { store, experiment }));
    await note(call(gate, experiment, { store }));
  }
  const out = work.path('bundle');
  rmSync(out, { force: true });
  await note(
    call(exportRuns, ['logged'], { store, out, experiment: 'exp-1' }).then(({ code }) => code || work.read('bundle')),
  );
  await note(
    withStore(store, 'read', (opened) =>
      Promise.all([opened.decision('exp-1'), opened.judgments.get('asked'), opened.trial('exp-1', 'b', 0)]),
    ),
  );
  return JSON.stringify(said);
}

function rowsOf(database) {
  return Object.keys(COLUMNS).map((table) => database.prepare(`SELECT * FROM ${table} ORDER BY seq`).all());
}

test('whenever tampering changes any report, verify fails', { timeout: 600_000 }, async () => {
  const { work, store } = await sealedProject();
  await append(
    store,
    ...['ana', 'bo', 'cy'].map((subject) => runPayload(aRun({ id: `of-${subject}`, subjects: [subject] }))),
  );
  expect((await call(erase, { store, subject: ['cy'], yes: true, actor: 'dpo' })).json.erased).toBe(1);
  const signed = { checkpoint: work.path('checkpoint') };
  signed.key = (await call(checkpoint, { store, out: signed.checkpoint })).json.key;
  const honest = await reports(work, store);
  expect(honest.match(/"error":"[^"]*|Error/g)).toEqual(Array(2).fill(expect.stringContaining('of-cy was erased')));
  const intact = readFileSync(work.path(DATABASE));
  const reopen = () => {
    rmSync(store, { recursive: true });
    mkdirSync(store);
    writeFileSync(work.path(DATABASE), intact);
    const database = new Database(work.path(DATABASE));
    database.exec(`PRAGMA synchronous = OFF; ${DROP_TRIGGERS}`);
    return database;
  };
  const first = reopen();
  const original = rowsOf(first);
  first.close();
  const isStartOf = (short, long) =>
    short.every((rows, table) => JSON.stringify(rows) === JSON.stringify(long[table].slice(0, rows.length)));

  const met = { unchanged: 0, caughtAlone: 0, caughtByCheckpoint: 0, appended: 0 };
  await holds(
    fc.asyncProperty(fc.array(harm, { minLength: 1, maxLength: 3 }), fc.boolean(), async (harms, isRechained) => {
      const database = reopen();
      for (const sql of harms) {
        try {
          database.transaction(() => database.exec(sql))();
        } catch (error) {
          // The database refused it, or an earlier harm had dropped the same index.
          if (!/CONSTRAINT|MISMATCH/.test(codeOf(error)) && !sql.startsWith('DROP')) throw error;
        }
      }
      if (isRechained) database.transaction(rechain)(database);
      const rows = rowsOf(database);
      database.close();

      if ((await reports(work, store)) === honest) return void met.unchanged++;
      const alone = await call(verify, undefined, { store });
      const against = await call(verify, undefined, { store, ...signed });
      if (against.code === 0) {
        // Sound entries after the last are what any writer adds. They pass, and are said not to be covered.
        expect([isRechained, isStartOf(original, rows)]).toEqual([true, true]);
        expect(against.text).toMatch(/does not cover the \d+ entr/);
        return void met.appended++;
      }
      expect(against).toMatchObject({ code: 1, json: { ok: false } });
      // Only a cut tail, or a chain with its hashes recomputed, needs the checkpoint.
      if (!isRechained && !isStartOf(rows, original)) expect(alone).toMatchObject({ code: 1 });
      met[alone.code === 1 ? 'caughtAlone' : 'caughtByCheckpoint']++;
    }),
    300,
  );
  if (process.env.INQUEST_PROPERTY_SCALE) console.log(met);
  expect(Math.min(met.caughtAlone, met.caughtByCheckpoint)).toBeGreaterThan(10);
});

test.each([
  [
    'an appended copy of a run hides the one that was checkpointed',
    `DROP INDEX payloads_by_id; DROP INDEX payloads_by_parent; CREATE INDEX newest ON payloads (kind, id, seq DESC);
     INSERT INTO payloads SELECT ${EVERY_KIND.length + 1}, kind, id, parent, case_id, trial, salt, replace(body, 'said', 'wrote')
     FROM payloads WHERE id = 'run-a'`,
  ],
  [
    'ids are matched in another way',
    `PRAGMA writable_schema = ON;
     UPDATE sqlite_schema SET sql = replace(sql, ' id TEXT', ' id TEXT COLLATE NOCASE') WHERE name = 'payloads';
     PRAGMA writable_schema = RESET; REINDEX`,
  ],
])('verify fails on a schema changed so that %s', async (_, sql) => {
  const { work, store } = await sealedProject();
  await call(checkpoint, { store, out: work.path('checkpoint') });
  const database = new Database(work.path(DATABASE)).unsafeMode();
  database.exec(DROP_TRIGGERS + sql);
  rechain(database);
  database.close();
  expect((await call(verify, undefined, { store, checkpoint: work.path('checkpoint') })).code).toBe(1);
});
