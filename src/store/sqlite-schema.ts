import type { Database } from 'better-sqlite3';

export const FORMAT_VERSION = 1;
export const APPLICATION_ID = 0x494e5153; // "INQS"

const refuse = (table: string, name: string, action: string, when = 'true'): string => `
  CREATE TRIGGER ${table}_no_${name} BEFORE ${action} ON ${table} WHEN ${when}
    BEGIN SELECT RAISE(ABORT, '${table} is append-only'); END;`;

const appendOnly = (table: string, mayUpdate = 'false'): string =>
  refuse(table, 'update', 'UPDATE', `NOT (${mayUpdate})`) +
  refuse(table, 'delete', 'DELETE') +
  refuse(table, 'replace', 'INSERT', `NEW.seq <= (SELECT max(seq) FROM ${table})`);

// An erasure's payload is ahead of the ledger only inside the transaction that seals it.
const IS_BLANKING = `
  NEW.salt = '' AND NEW.body = '' AND NEW.case_id IS NULL AND OLD.kind != 'erasure'
  AND (NEW.id IS OLD.id OR NEW.id IS NULL)
  AND (NEW.seq, NEW.kind, NEW.parent, NEW.trial) IS (OLD.seq, OLD.kind, OLD.parent, OLD.trial)
  AND EXISTS (SELECT 1 FROM payloads WHERE seq = (SELECT max(seq) + 1 FROM ledger) AND kind = 'erasure')`;

// The body comes last, so that reading a payload's index columns never loads it.
export const SCHEMA = `
  CREATE TABLE ledger (
    seq INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
    commitment TEXT NOT NULL, prev TEXT NOT NULL, hash TEXT NOT NULL
  ) STRICT;
  CREATE TABLE payloads (
    seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT, parent INTEGER, case_id TEXT, trial INTEGER,
    salt TEXT NOT NULL, body TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX payloads_by_id ON payloads (kind, id) WHERE id IS NOT NULL;
  CREATE UNIQUE INDEX payloads_by_parent ON payloads (parent, case_id, trial) WHERE parent IS NOT NULL;
  CREATE TABLE subjects (seq INTEGER NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (seq, subject)) STRICT, WITHOUT ROWID;
  CREATE INDEX subjects_by_subject ON subjects (subject);
  CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT, trace TEXT NOT NULL, received INTEGER NOT NULL, spans TEXT NOT NULL
  ) STRICT;
  CREATE INDEX inbox_by_trace ON inbox (trace, received);
  ${appendOnly('ledger')}
  ${appendOnly('payloads', IS_BLANKING)}
  ${refuse('subjects', 'update', 'UPDATE')}
  ${refuse('subjects', 'delete', 'DELETE', "(SELECT salt FROM payloads WHERE seq = OLD.seq) IS NOT ''")}
  ${refuse('subjects', 'replace', 'INSERT', 'NEW.seq <= (SELECT max(seq) FROM ledger)')}
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};`;

/**
 * Where the database is not defined as the format says. Another index or collation could make a look-up find another
 * row. A trigger that is missing changes no answer, so only added ones count.
 */
export function schemaChanges(database: Database): string[] {
  const definitions = (of: Database): Map<string, string> => {
    const sql = "SELECT type || ' ' || name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%'";
    return new Map(of.prepare(sql).raw().all() as [string, string][]);
  };
  const model = new (database.constructor as new (file: string) => Database)(':memory:').exec(SCHEMA);
  const [wanted, found] = [definitions(model), definitions(database)];
  model.close();
  return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((name) => {
    if (wanted.get(name) === found.get(name) || (name.startsWith('trigger') && !found.has(name))) return [];
    return `the ${name} ${!wanted.has(name) ? 'is not part of the format' : found.has(name) ? 'was redefined' : 'is missing'}`;
  });
}
