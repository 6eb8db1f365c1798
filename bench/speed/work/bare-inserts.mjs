// The floor for sealing: the same rows into the same tables, 16 cases to a synced transaction, and nothing else.
// It does no hashing, serialising or checking; the tables and one sample of each row come from a real store.
import { randomBytes } from 'node:crypto';
import Database from 'better-sqlite3';

const [samplePath, path] = process.argv.slice(2);
const cases = Number(process.env.CASES);
const sample = new Database(samplePath, { readonly: true });
const { time, hash } = sample.prepare('SELECT * FROM ledger LIMIT 1').get();
const [run, scores] = sample.prepare("SELECT * FROM payloads WHERE kind IN ('run', 'scores') LIMIT 2").all();

const database = new Database(path);
database.pragma('journal_mode = WAL');
database.pragma('synchronous = FULL');
for (const sql of sample
  .prepare("SELECT sql FROM sqlite_schema WHERE type != 'trigger' AND name != 'sqlite_sequence'")
  .pluck()
  .all())
  database.exec(sql);
const addEntry = database.prepare('INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?)');
const addPayload = database.prepare('INSERT INTO payloads VALUES (?, ?, ?, ?, ?, ?, ?, ?)');
const ids = randomBytes(8 * cases);

const insert = database.transaction((from) => {
  for (let n = from; n < Math.min(from + 16, cases); n++) {
    const seq = 2 * n + 1;
    addEntry.run(seq, time, 'run', hash, hash, hash);
    addPayload.run(seq, 'run', ids.toString('hex', 8 * n, 8 * n + 8), 0, `case-${n}`, 0, run.salt, run.body);
    addEntry.run(seq + 1, time, 'scores', hash, hash, hash);
    addPayload.run(seq + 1, 'scores', null, seq, null, null, scores.salt, scores.body);
  }
});
for (let from = 0; from < cases; from += 16) insert.immediate(from);
database.close();
