import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { outside } from '../../capture/context.ts';
import { InquestError } from '../../core/errors.ts';
import type { AuditRow, Backend, Blanking, FeedRow, Group, RunRow, StoredPayload } from '../backend.ts';
import type { Entry } from '../ledger.ts';
import { withPassword } from '../location.ts';
import type { Payload, PayloadKind } from '../payloads.ts';
import type { Access } from '../sqlite-file.ts';
import { BATCH_PLACES, batchColumns, bytes } from './batch.ts';
import { Connection, type Query } from './connection.ts';
import { KEY_BYTES, key } from './functions.ts';
import { PostgresInbox } from './inbox.ts';
import { prepareSchema, schemaChanges } from './schema.ts';
import { poolSettings } from './settings.ts';

const PAGE = 1000;
const equals = (column: string, place: string): string =>
  `${key(column)} = ${key(`${place}::bytea`)} AND ${column} IS NOT NULL`;

const PAYLOAD =
  'SELECT p.seq, p.salt, p.body, l.commitment FROM inquest.payloads p LEFT JOIN inquest.ledger l USING (seq)';
const BETWEEN = `
  SELECT l.seq, l.time, l.kind, l.commitment, p.id, p.salt, p.body, (SELECT id FROM inquest.payloads WHERE seq = p.parent) AS "parentId"
  FROM inquest.ledger l JOIN inquest.payloads p USING (seq)
  WHERE l.seq > $1 AND l.seq <= $2 AND p.seq > $1 AND p.seq <= $2 AND l.kind = ANY ($3) ORDER BY l.seq`;
const RUNS = `
  SELECT r.seq, r.salt = '' AS blank, r.id, r.case_id AS "case", r.trial,
    (SELECT id FROM inquest.payloads WHERE seq = r.parent) AS experiment,
    (SELECT string_agg(s.body, chr(10) ORDER BY s.seq) FROM inquest.payloads s WHERE s.parent = r.seq AND s.kind || '' = 'scores') AS sheets
  FROM inquest.payloads r WHERE r.kind || '' = 'run' AND r.seq > $1
    AND (r.parent IS NOT NULL OR (SELECT min(n.seq) FROM inquest.payloads n WHERE n.parent = r.seq AND n.kind || '' = 'spans') IS NULL)
    AND ($2::bigint IS NULL OR r.parent = $2)
    AND ($3::bytea IS NULL OR r.seq = ANY (ARRAY(
      SELECT CASE WHEN p.kind = 'scores' THEN p.parent ELSE p.seq END
      FROM inquest.subjects s JOIN inquest.payloads p USING (seq) WHERE ${equals('s.subject', '$3')})))
  ORDER BY r.seq LIMIT ${PAGE}`;
const AUDIT = `
  SELECT seq, row_to_json(l) AS entry, p.kind, p.id, p.parent, p.case_id AS "case", p.trial, p.salt, p.body, s.subjects,
    (SELECT kind FROM inquest.payloads up WHERE up.seq = p.parent) AS "parentKind",
    (SELECT id FROM inquest.payloads up WHERE up.seq = p.parent) AS "parentId"
  FROM inquest.ledger l FULL JOIN inquest.payloads p USING (seq)
  FULL JOIN (SELECT seq, json_agg(encode(subject, 'hex')) AS subjects FROM inquest.subjects GROUP BY seq) s USING (seq)
  ORDER BY 1`;

type AuditColumns = Omit<NonNullable<AuditRow['payload']>, 'kind' | 'subjects'> &
  Pick<AuditRow, 'seq' | 'entry'> & { kind: string | null; subjects: string[] | null };

export async function connect(location: string, access: Access, patienceMs: number): Promise<Connection> {
  const connection = new Connection(location, await poolSettings(location), patienceMs);
  try {
    await prepareSchema(connection, access === 'write');
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

export class PostgresBackend implements Backend {
  readonly inbox: PostgresInbox;
  private readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
    this.inbox = new PostgresInbox(connection);
  }

  append(groups: readonly Group[]): Promise<boolean[]> {
    return this.call(`append(${BATCH_PLACES})`, groups);
  }

  /** A socket needs the event loop, so another process does it. */
  appendNow(groups: readonly Group[]): void {
    const script = fileURLToPath(new URL('./append-process.js', import.meta.url));
    const env = { ...process.env, INQUEST_STORE: withPassword(this.connection.location) };
    const { status, stderr } = outside(() =>
      spawnSync(process.execPath, [script], { env, input: JSON.stringify(groups), encoding: 'utf8' }),
    );
    if (status !== 0) throw new InquestError('store', stderr);
  }

  erase(erasure: Payload, blankings: readonly Blanking[], resealed: readonly Payload[]): Promise<boolean> {
    const losingIds = blankings.flatMap(({ seq, id }) => (id === null ? seq : []));
    return this.call(`erase(${BATCH_PLACES}, $12)`, [...resealed.map((sheet) => [sheet]), [erasure]], losingIds);
  }

  /** Rewriting the tables would stop the whole team, and would still not reach the server's log or its backups. */
  async scrub(): Promise<void> {}

  async get(kind: PayloadKind, id: string): Promise<StoredPayload | undefined> {
    const sql = `${PAYLOAD} WHERE p.kind = $1 AND ${equals('p.id', '$2')}`;
    return (await this.connection.query<StoredPayload>(sql, kind, bytes(id)))[0];
  }

  children(parent: number, kind: PayloadKind): Promise<StoredPayload[]> {
    const sql = `${PAYLOAD} WHERE p.parent = $1 AND p.case_id IS NULL AND p.kind = $2 ORDER BY p.seq`;
    return this.connection.query(sql, parent, kind);
  }

  async trial(experiment: number, caseId: string, trial: number): Promise<StoredPayload | undefined> {
    const sql = `${PAYLOAD} WHERE p.parent = $1 AND ${equals('p.case_id', '$2')} AND p.trial = $3`;
    return (await this.connection.query<StoredPayload>(sql, experiment, bytes(caseId), trial))[0];
  }

  async idsStartingWith(kind: PayloadKind, prefix: string, limit: number): Promise<string[]> {
    // No byte of UTF-8 is ff.
    const sql = `
      SELECT id FROM inquest.payloads WHERE kind = $1 AND id IS NOT NULL AND substr(id, 1, length($2::bytea)) = $2
        AND ${key('id')} BETWEEN $3 AND $3::bytea || decode(repeat('ff', 33), 'hex') ORDER BY id LIMIT $4`;
    const whole = Buffer.from(prefix);
    return this.ids(sql, kind, whole, whole.subarray(0, KEY_BYTES), limit);
  }

  newestIds(kind: PayloadKind, limit: number): Promise<string[]> {
    return this.ids(
      'SELECT id FROM inquest.payloads WHERE kind = $1 AND id IS NOT NULL ORDER BY seq DESC LIMIT $2',
      kind,
      limit,
    );
  }

  async head(): Promise<number> {
    return (await this.connection.query<{ max: number | null }>('SELECT max(seq) FROM inquest.ledger'))[0]?.max ?? 0;
  }

  entries(first: number, last: number): Promise<Entry[]> {
    return this.connection.query('SELECT * FROM inquest.ledger WHERE seq BETWEEN $1 AND $2 ORDER BY seq', first, last);
  }

  between(first: number, last: number, kinds: readonly PayloadKind[]): Promise<FeedRow[]> {
    return this.connection.query(BETWEEN, first, last, kinds);
  }

  async *runs(experiment?: number, subject?: string): AsyncIterable<RunRow> {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: (Omit<RunRow, 'sheets'> & { sheets: string | null })[] = await this.connection.query(
        RUNS,
        after,
        experiment,
        bytes(subject),
      );
      for (const { seq, blank, id, experiment, case: caseId, trial, sheets } of rows)
        yield { seq, blank, id, experiment, case: caseId, trial, sheets: sheets?.split('\n') ?? [] };
      after = rows[PAGE - 1]?.seq;
    }
  }

  async *audit(): AsyncIterable<AuditRow> {
    for await (const { seq, entry, kind, subjects, ...rest } of this.connection.stream<AuditColumns>(AUDIT)) {
      const people = (subjects ?? []).map((hex) => Buffer.from(hex, 'hex').toString());
      yield { seq, entry, payload: kind === null ? null : { ...rest, kind, subjects: people } };
    }
  }

  damage(): Promise<string[]> {
    return schemaChanges(this.connection);
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private call<T>(what: string, groups: readonly Group[], ...more: unknown[]): Promise<T> {
    const columns = batchColumns(groups);
    const send = async (query: Query, isRetry: boolean): Promise<T> => {
      const [row] = await query<{ result: T }>(`SELECT inquest.${what} AS result`, ...columns, isRetry, ...more);
      return row?.result as T;
    };
    return this.connection.patiently(send, { mayBeLong: what.startsWith('erase') });
  }

  private async ids(sql: string, ...values: unknown[]): Promise<string[]> {
    return (await this.connection.query<{ id: string }>(sql, ...values)).map(({ id }) => id);
  }
}
