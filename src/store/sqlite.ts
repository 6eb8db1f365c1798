import type { Database, Statement } from 'better-sqlite3';
import { InquestError } from '../core/errors.ts';
import type { AuditRow, Backend, Blanking, FeedRow, Group, RunRow, StoredPayload } from './backend.ts';
import { type Entry, GENESIS, type Head, seal } from './ledger.ts';
import type { Payload, PayloadKind } from './payloads.ts';
import { patiently, scrubFiles, storeError } from './sqlite-file.ts';
import { SqliteInbox } from './sqlite-inbox.ts';
import { schemaChanges } from './sqlite-schema.ts';

const PAYLOAD = 'SELECT p.seq, p.salt, p.body, l.commitment FROM payloads p LEFT JOIN ledger l USING (seq)';
const RUNS = `
  SELECT r.seq, r.salt = '' AS blank, r.id, e.id AS experiment, r.case_id AS "case", r.trial,
    (SELECT group_concat(s.body, char(10) ORDER BY s.seq) FROM payloads s WHERE s.parent = r.seq AND s.kind = 'scores') AS sheets
  FROM payloads r LEFT JOIN payloads e ON e.seq = r.parent WHERE r.kind = 'run'
  AND (r.parent IS NOT NULL OR NOT EXISTS (SELECT 1 FROM payloads n WHERE n.parent = r.seq AND n.kind = 'spans'))`;
const BETWEEN = `
  SELECT l.seq, l.time, l.kind, l.commitment, p.id, up.id AS parentId, p.salt, p.body
  FROM ledger l JOIN payloads p USING (seq) LEFT JOIN payloads up ON up.seq = p.parent
  WHERE l.seq > ? AND l.seq <= ? AND l.kind IN (SELECT value FROM json_each(?)) ORDER BY l.seq`;
const ABOUT = `
  SELECT iif(p.kind = 'scores', p.parent, p.seq) FROM subjects s JOIN payloads p USING (seq) WHERE s.subject = ?`;
const AUDIT = `
  SELECT n.seq, l.time, l.kind, l.commitment, l.prev, l.hash, p.kind AS payloadKind, p.id, p.parent,
    up.kind AS parentKind, up.id AS parentId, p.case_id AS "case", p.trial, p.salt, p.body,
    (SELECT json_group_array(subject) FROM subjects s WHERE s.seq = n.seq) AS subjects
  FROM (SELECT seq FROM ledger UNION SELECT seq FROM payloads UNION SELECT seq FROM subjects ORDER BY seq) n
  LEFT JOIN ledger l ON l.seq = n.seq LEFT JOIN payloads p ON p.seq = n.seq LEFT JOIN payloads up ON up.seq = p.parent`;

type AuditColumns = Entry &
  Omit<NonNullable<AuditRow['payload']>, 'subjects'> & {
    payloadKind: string | null;
    subjects: string;
  };

export class SqliteBackend implements Backend {
  readonly inbox: SqliteInbox;
  private readonly database: Database;
  private readonly folder: string;
  private readonly statements = new Map<string, Statement>();
  private readonly transaction: (groups: readonly Group[]) => boolean[];

  constructor(database: Database, folder: string) {
    this.database = database;
    this.folder = folder;
    this.inbox = new SqliteInbox(database, folder, (sql) => this.statement(sql));
    // IMMEDIATE takes the write lock before the head is read, so two writers cannot fork the chain.
    this.transaction = database.transaction((groups: readonly Group[]) => this.insert(groups)).immediate;
  }

  append(groups: readonly Group[]): Promise<boolean[]> {
    return patiently(this.folder, () => this.transaction(groups));
  }

  appendNow(groups: readonly Group[]): void {
    this.database.pragma('busy_timeout = 10000');
    this.transaction(groups);
  }

  erase(erasure: Payload, blankings: readonly Blanking[], resealed: readonly Payload[]): Promise<boolean> {
    const erase = this.database.transaction(() => {
      if (this.isOvertaken(blankings)) return false;
      this.insert(resealed.map((sheet) => [sheet]));
      this.insert([[erasure]], () => {
        for (const { seq, id } of blankings) {
          this.statement("UPDATE payloads SET id = ?, case_id = NULL, salt = '', body = '' WHERE seq = ?").run(id, seq);
          this.statement('DELETE FROM subjects WHERE seq = ?').run(seq);
        }
      });
      return true;
    });
    return patiently(this.folder, erase.immediate);
  }

  scrub(): Promise<void> {
    return scrubFiles(this.database, this.folder);
  }

  async get(kind: PayloadKind, id: string): Promise<StoredPayload | undefined> {
    return (await this.all<StoredPayload>(`${PAYLOAD} WHERE p.kind = ? AND p.id = ?`, kind, id))[0];
  }

  children(parent: number, kind: PayloadKind): Promise<StoredPayload[]> {
    return this.all(`${PAYLOAD} WHERE p.parent = ? AND p.case_id IS NULL AND p.kind = ? ORDER BY p.seq`, parent, kind);
  }

  async trial(experiment: number, caseId: string, trial: number): Promise<StoredPayload | undefined> {
    const sql = `${PAYLOAD} WHERE p.parent = ? AND p.case_id = ? AND p.trial = ?`;
    return (await this.all<StoredPayload>(sql, experiment, caseId, trial))[0];
  }

  async idsStartingWith(kind: PayloadKind, prefix: string, limit: number): Promise<string[]> {
    const sql = 'SELECT id FROM payloads WHERE kind = ? AND id >= ? AND id < ? ORDER BY id LIMIT ?';
    return (await this.all<{ id: string }>(sql, kind, prefix, `${prefix}\u{10FFFF}`, limit)).map(({ id }) => id);
  }

  async newestIds(kind: PayloadKind, limit: number): Promise<string[]> {
    const sql = 'SELECT id FROM payloads WHERE kind = ? AND id IS NOT NULL ORDER BY seq DESC LIMIT ?';
    return (await this.all<{ id: string }>(sql, kind, limit)).map(({ id }) => id);
  }

  async head(): Promise<number> {
    return (await this.all<{ seq: number | null }>('SELECT max(seq) AS seq FROM ledger'))[0]?.seq ?? 0;
  }

  entries(first: number, last: number): Promise<Entry[]> {
    return this.all('SELECT * FROM ledger WHERE seq BETWEEN ? AND ? ORDER BY seq', first, last);
  }

  between(first: number, last: number, kinds: readonly PayloadKind[]): Promise<FeedRow[]> {
    return this.all(BETWEEN, first, last, JSON.stringify(kinds));
  }

  async *runs(experiment?: number, subject?: string): AsyncIterable<RunRow> {
    const filters = [
      ...(experiment === undefined ? [] : [{ sql: 'AND r.parent = ?', value: experiment }]),
      ...(subject === undefined ? [] : [{ sql: `AND r.seq IN (${ABOUT})`, value: subject }]),
    ];
    const rows = this.iterate<Omit<RunRow, 'sheets' | 'blank'> & { sheets: string | null; blank: number }>(
      `${RUNS} ${filters.map(({ sql }) => sql).join(' ')} ORDER BY r.seq`,
      ...filters.map(({ value }) => value),
    );
    for (const row of rows) yield { ...row, blank: row.blank === 1, sheets: row.sheets?.split('\n') ?? [] };
  }

  async *audit(): AsyncIterable<AuditRow> {
    for (const row of this.iterate<AuditColumns>(AUDIT)) {
      const { seq, time, kind, commitment, prev, hash, payloadKind, ...payload } = row;
      const subjects = JSON.parse(row.subjects) as string[];
      yield {
        seq,
        entry: hash === null ? null : { seq, time, kind, commitment, prev, hash },
        payload: payloadKind === null ? null : { ...payload, kind: payloadKind, subjects },
      };
    }
  }

  async damage(): Promise<string[]> {
    const rows = await this.all<{ integrity_check: string }>('PRAGMA integrity_check(5)');
    return [...rows.map((row) => row.integrity_check).filter((line) => line !== 'ok'), ...schemaChanges(this.database)];
  }

  async close(): Promise<void> {
    this.database.close();
  }

  /** `beforeEntry` runs between a payload and its entry, the only moment at which the triggers allow blanking. */
  private insert(groups: readonly Group[], beforeEntry?: () => void): boolean[] {
    const addEntry = this.statement('INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?)');
    const addPayload = this.statement('INSERT INTO payloads VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING');
    const now = new Date().toISOString();
    const known = new Map<string, number>();
    let head =
      (this.statement('SELECT seq, time, hash FROM ledger ORDER BY seq DESC LIMIT 1').get() as Head) ?? GENESIS;
    return groups.map((group) => {
      for (const payload of group) {
        const { kind, id, case: caseId, trial, subjects, body } = payload;
        const { entry, salt } = seal(head, payload, now);
        const parent = this.parentOf(payload, known);
        if (parent === 'erased') return false;
        if (addPayload.run(entry.seq, kind, id, parent, caseId, trial, salt, body).changes === 0) return false;
        if (subjects)
          for (const each of subjects) this.statement('INSERT INTO subjects VALUES (?, ?)').run(entry.seq, each);
        beforeEntry?.();
        addEntry.run(entry.seq, entry.time, kind, entry.commitment, entry.prev, entry.hash);
        if (kind === 'run') known.set(`run ${id}`, entry.seq);
        head = entry;
      }
      return true;
    });
  }

  private parentOf({ parent }: Payload, known: Map<string, number>): number | null | 'erased' {
    if (!parent) return null;
    const name = `${parent.kind} ${parent.id}`;
    const seq = known.get(name);
    if (seq !== undefined) return seq;
    const find = this.statement('SELECT seq, salt FROM payloads WHERE kind = ? AND id = ?');
    const found = find.get(parent.kind, parent.id) as { seq: number; salt: string } | undefined;
    if (!found) throw new InquestError('not-found', `The store has no ${name}. Check --store.`);
    if (found.salt === '' && parent.kind === 'run') return 'erased';
    if (found.salt === '') throw new InquestError('erased', `The ${name} was erased meanwhile. Start a new one.`);
    known.set(name, found.seq);
    return found.seq;
  }

  /** Whether another process has erased one of them, or added to one, since they were chosen. */
  private isOvertaken(blankings: readonly Blanking[]): boolean {
    const chosen = new Set(blankings.map(({ seq }) => seq));
    const salt = this.statement('SELECT salt FROM payloads WHERE seq = ?').pluck();
    const children = this.statement("SELECT seq FROM payloads WHERE parent = ? AND salt != ''").pluck();
    return blankings.some(
      ({ seq }) => salt.get(seq) === '' || children.all(seq).some((child) => !chosen.has(child as number)),
    );
  }

  private all<T>(sql: string, ...parameters: unknown[]): Promise<T[]> {
    return patiently(this.folder, () => this.statement(sql).all(...parameters) as T[]);
  }

  private *iterate<T>(sql: string, ...parameters: unknown[]): Iterable<T> {
    try {
      yield* this.database.prepare(sql).iterate(...parameters) as Iterable<T>;
    } catch (error) {
      throw storeError(this.folder, error);
    }
  }

  private statement(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
