import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { decode, snapshot } from '../../core/codec.ts';
import { exactDecimal, exactTimestamp } from '../../core/columns.ts';
import { isObject } from '../../core/json.ts';
import type { Driver, Lease } from './driver.ts';
import { ignore } from './overlay.ts';
import { type Executed, exactInteger } from './query.ts';

// The parts of `pg` that are used here. The user's copy may be another version than ours.
type Parsers = { getTypeParser(oid: number, format?: string): (value: string | Buffer) => unknown };

export interface PgCall {
  text: string;
  name?: string;
  values?: unknown[];
  rowMode?: 'array';
  types?: Parsers;
  queryMode?: 'extended';
}

interface Field {
  name: string;
  tableID: number;
  columnID: number;
  dataTypeID: number;
  format: string;
}

interface Result {
  command: string | null;
  rowCount: number | null;
  oid: number | null;
  fields: Field[];
  rows: (string | null)[][];
}

export interface PgClient extends EventEmitter, Parsers {
  query(...args: unknown[]): Promise<unknown>;
  connect(...args: unknown[]): Promise<unknown>;
  end(): Promise<void>;
  release?(destroy?: unknown): void;
  connectionParameters: object;
  password: unknown;
  enableChannelBinding: boolean;
  processID: number;
}

export interface PgPool extends EventEmitter {
  query(...args: unknown[]): Promise<unknown>;
  connect(...args: unknown[]): Promise<PgClient>;
  totalCount: number;
  options: object;
  Client: { prototype: Record<string, unknown> };
}

const AS_TEXT: Parsers = { getTypeParser: () => (text) => text };
const PRIMARY_KEY = 'SELECT unnest(conkey) FROM pg_catalog.pg_constraint WHERE conrelid = $1 AND contype = $2';
// A held cursor is read to its end at commit. This one then fails, so the server itself refuses to commit the trial.
const COMMIT_GUARD = `DECLARE inquest_guard CURSOR WITH HOLD FOR SELECT ('an isolated trial cannot commit' || left(random()::text, 0))::int`;

/** By type id. Every other type keeps the server's own text, which is exact. */
const EXACT: Record<number, (text: string) => unknown> = {
  16: (text) => text === 't',
  17: (text) => (text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex') : text),
  20: exactInteger,
  21: Number,
  23: Number,
  700: Number,
  701: Number,
  1114: exactTimestamp,
  1184: exactTimestamp,
  1700: exactDecimal,
};

export function exactPgValue(text: unknown, typeId: number): unknown {
  return typeof text === 'string' ? (EXACT[typeId]?.(text) ?? text) : text;
}

export function pgDriver(handle: PgClient | PgPool): Driver<PgClient, PgCall> {
  const primaryKeys = new Map<number, number[]>();

  async function primaryColumns(client: PgClient, fields: Field[]): Promise<number[]> {
    for (const { tableID } of fields) {
      if (tableID === 0 || primaryKeys.has(tableID)) continue;
      const lookUp = client.query({ text: PRIMARY_KEY, values: [tableID, 'p'], rowMode: 'array', types: AS_TEXT });
      // Without the catalogue, drift falls back on guessing the key; the agent's query must not fail for that.
      const found = (await lookUp.catch(ignore)) as Result | undefined;
      if (found) primaryKeys.set(tableID, found.rows.flat().map(Number));
    }
    return fields.flatMap(({ tableID, columnID }, index) => {
      const key = primaryKeys.get(tableID) ?? [];
      const whole = key.every((part) => fields.some((field) => field.tableID === tableID && field.columnID === part));
      return whole && key.includes(columnID) ? [index] : [];
    });
  }

  /** Fetches text, then parses it twice: as the agent's parsers would, and exactly. A Date has no microseconds. */
  async function execute(client: PgClient, call: PgCall): Promise<Executed<unknown>> {
    const raw = (await client.query({ ...call, rowMode: 'array', types: AS_TEXT })) as Result | Result[];
    const parsers = call.types ?? ('totalCount' in handle ? client : handle);
    if (Array.isArray(raw)) return { result: raw.map((result) => forAgent(result, call, parsers)) };
    const executed = { result: forAgent(raw, call, parsers), changes: raw.rowCount ?? undefined };
    // The driver reads binary values as UTF-8, which is not exact.
    if (raw.fields.length === 0 || raw.fields.some(isBinary)) return executed;
    const exact = (text: string | null, index: number): unknown =>
      exactPgValue(text, raw.fields[index]?.dataTypeID ?? 0);
    const columns = raw.fields.map(({ name }) => name);
    const primary = await primaryColumns(client, raw.fields);
    return { ...executed, table: { columns, values: raw.rows.map((row) => row.map(exact)), primary } };
  }

  return {
    dialect: 'postgres',
    pooled: 'totalCount' in handle,
    sql: {
      beginReadOnly: 'BEGIN READ ONLY',
      beginIsolated: () => `BEGIN; ${COMMIT_GUARD}`,
      stop: (client) => `SELECT pg_cancel_backend(${Number(client.processID)})`,
    },
    lease: () => ('totalCount' in handle ? lease(handle) : connectLike(handle)),
    beside: (client) => connectLike(client, 'totalCount' in handle ? handle.options : undefined),
    send: (client, sql) => client.query(sql),
    execute,
    spoilsConnection: () => true,
    emptyResult: (command) => ({ command, rowCount: command ? null : 0, oid: null, fields: [], rows: [] }),
    describe: ({ text, values, rowMode }) => ({
      sql: text,
      params: snapshot(asSent(values ?? [])),
      ...(rowMode ? { options: { rowMode } } : {}),
    }),
    // The extended protocol takes one statement only, so the text cannot end the read-only transaction and go on.
    recall: ({ sql, params }) => ({ text: sql, values: decode(params) as unknown[], queryMode: 'extended' }),
  };
}

/** A value with `toPostgres()` stands for the text that it gives, which is all that drift could send again. */
function asSent(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asSent);
  if (!isObject(value) || typeof value.toPostgres !== 'function') return value;
  return createRequire(import.meta.url)('pg/lib/utils').prepareValue(value);
}

function isBinary({ format }: Field): boolean {
  return format === 'binary';
}

function forAgent({ command, rowCount, oid, fields, rows }: Result, call: PgCall, types: Parsers): object {
  const parsers = fields.map((field) => {
    const parse = types.getTypeParser(field.dataTypeID, field.format);
    return isBinary(field) ? (text: string) => parse(Buffer.from(text)) : parse;
  });
  const parsed = rows.map((row) => row.map((text, index) => (text === null ? null : parsers[index]?.(text))));
  const named = (row: unknown[]): object => Object.fromEntries(fields.map(({ name }, index) => [name, row[index]]));
  return { command, rowCount, oid, fields, rows: call.rowMode === 'array' ? parsed : parsed.map(named) };
}

// A broken connection also fails its query, which is where the error is reported.
async function lease(pool: PgPool): Promise<Lease<PgClient>> {
  const client = (await pool.connect()).on('error', ignore);
  return { client, release: () => client.off('error', ignore).release?.(), destroy: () => client.release?.(true) };
}

/** A pool's options say more than its connection does, such as how to make a socket or a fresh password. */
async function connectLike(other: PgClient, poolOptions?: object): Promise<Lease<PgClient>> {
  const Client = other.constructor as new (settings: object) => PgClient;
  const { connectionParameters, password, enableChannelBinding } = other;
  const client = new Client(poolOptions ?? { ...connectionParameters, password, enableChannelBinding });
  client.on('error', ignore);
  await client.connect();
  const end = (): void => void client.end().catch(ignore);
  return { client, release: end, destroy: end };
}
