import type { EventEmitter } from 'node:events';
import { decode, snapshot } from '../../core/codec.ts';
import { badInput, codeOf } from '../../core/errors.ts';
import { randomHex } from '../../core/hash.ts';
import { isObject, type JsonObject, mapValues } from '../../core/json.ts';
import type { Driver, Lease } from './driver.ts';
import { cellsToRows, type PacketReader, readTwice } from './mysql-values.ts';
import { type Callback, ignore } from './overlay.ts';
import type { Executed } from './query.ts';

// The parts of `mysql2`'s callback API that are used here. It is the user's dependency, not ours.
interface Settings {
  rowsAsArray?: boolean;
  nestTables?: boolean | string;
  namedPlaceholders?: boolean;
  typeCast?: unknown;
  stream?: unknown;
}

export interface MysqlCall extends Settings {
  method: 'query' | 'execute';
  sql: string;
  values?: unknown;
}

interface MysqlQueryable extends EventEmitter {
  query(...args: unknown[]): unknown;
  execute(...args: unknown[]): unknown;
  format(sql: string, values?: unknown): string;
  promise(...args: unknown[]): object;
}

export interface MysqlConnection extends MysqlQueryable, PacketReader {
  config: Settings;
  threadId: number;
  release(): void;
  destroy(): void;
  end(): void;
}

export interface MysqlPool extends MysqlQueryable {
  config: { connectionConfig: Settings };
  getConnection(callback: Callback): void;
}

type Field = Record<string, unknown> & { name: string; flags: number };

const RAW = 'toSqlString';
const PRIMARY_KEY_FLAG = 2;
const IN_TRANSACTION_FLAG = 1;
const FIELD_MEMBERS = (
  'catalog schema db table orgTable name orgName characterSet encoding columnLength columnType type flags decimals ' +
  'extendedTypeName extendedFormat'
).split(' ');
/** After a failover the server is read-only, and after a time-out it is still busy. */
const SPOILING = [
  'ER_OPTION_PREVENTS_STATEMENT',
  'ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION',
  'ER_READ_ONLY_MODE',
  'PROTOCOL_SEQUENCE_TIMEOUT',
];
const NO_CHANGE = { fieldCount: 0, affectedRows: 0, insertId: 0, info: '', warningStatus: 0, changedRows: 0 };

export function mysqlDriver(handle: MysqlConnection | MysqlPool): Driver<MysqlConnection, MysqlCall> {
  return {
    dialect: 'mysql',
    pooled: 'getConnection' in handle,
    sql: {
      beginReadOnly: 'START TRANSACTION READ ONLY',
      // In an XA transaction the server refuses whatever would commit, even implicitly or inside a procedure.
      beginIsolated: () => `XA START 'inquest-${randomHex(8)}'`,
      stop: (connection) => `KILL QUERY ${Number(connection.threadId)}`,
    },
    async lease() {
      if (!('getConnection' in handle)) return beside(handle);
      const client = await checkOut(handle);
      return { client, release: () => client.release(), destroy: () => client.destroy() };
    },
    beside,
    send: (connection, sql) => call(connection, { method: 'query', sql }),
    execute,
    spoilsConnection: (error) => SPOILING.includes(codeOf(error)),
    emptyResult: () => [{ ...NO_CHANGE }, undefined],
    hideTransaction(result) {
      const [header] = result as [{ serverStatus?: number }];
      if (header.serverStatus) header.serverStatus &= ~IN_TRANSACTION_FLAG;
    },
    describe({ method, sql, values, rowsAsArray, nestTables, namedPlaceholders }) {
      const settings = Object.entries({ method, rowsAsArray, nestTables, namedPlaceholders });
      const options = Object.fromEntries(settings.filter(([, value]) => value !== undefined)) as JsonObject;
      return { sql, params: snapshot(mapParams(values ?? [], keepRaw)), options };
    },
    recall: ({ sql, params, options }) => ({
      method: 'query',
      ...options,
      sql,
      values: mapParams(decode(params), reviveRaw),
    }),
  };
}

/** The driver reads no deeper than a list of rows of values. */
function mapParams(given: unknown, change: (value: unknown) => unknown, depth = 4): unknown {
  const value = change(given);
  if (value !== given || depth === 0) return value;
  const inner = (item: unknown): unknown => mapParams(item, change, depth - 1);
  if (Array.isArray(value)) return value.map(inner);
  return isObject(value) && value.constructor === Object ? mapValues(value, inner) : value;
}

/** A value with `toSqlString()`, as from `mysql.raw()`, is SQL. It is kept as a Map, which no parsed JSON can pass for. */
function keepRaw(value: unknown): unknown {
  return isObject(value) && typeof value.toSqlString === 'function' ? new Map([[RAW, value.toSqlString()]]) : value;
}

function reviveRaw(value: unknown): unknown {
  return value instanceof Map && value.has(RAW) ? { toSqlString: () => value.get(RAW) } : value;
}

export function call(target: MysqlQueryable, { method, values, ...options }: MysqlCall): Promise<[unknown, unknown]> {
  return new Promise((resolve, reject) => {
    const done: Callback = (error, rows, fields) => (error ? reject(error) : resolve([rows, fields]));
    if (values === undefined) target[method](options, done);
    else target[method](options, values, done);
  });
}

async function execute(connection: MysqlConnection, given: MysqlCall): Promise<Executed<unknown>> {
  const cells: unknown[] = [];
  const asked = given.typeCast ?? connection.config.typeCast;
  const typeCast = readTwice(connection, given.method === 'execute', asked, cells);
  const [rows, described] = await call(connection, { ...given, typeCast });
  if (!Array.isArray(rows))
    return { result: [rows, undefined], changes: (rows as { affectedRows: number }).affectedRows };

  const sets = described as (Field[] | undefined)[] | undefined;
  if (!sets || sets.some((fields) => fields === undefined || Array.isArray(fields)))
    return { result: [rows, sets?.map((fields) => fields?.map(plainField))] };
  const fields = described as Field[];
  const table = {
    columns: fields.map(({ name }) => name),
    values: cellsToRows(cells, fields),
    primary: fields.flatMap(({ flags }, index) => (flags & PRIMARY_KEY_FLAG ? [index] : [])),
  };
  return { result: [rows, fields.map(plainField)], table };
}

/** The driver's own object holds a whole network buffer, which must not be recorded. */
function plainField(field: Field): object {
  return Object.fromEntries(FIELD_MEMBERS.flatMap((name) => (field[name] === undefined ? [] : [[name, field[name]]])));
}

export function checkOut(pool: MysqlPool): Promise<MysqlConnection> {
  return new Promise((resolve, reject) => {
    pool.getConnection((error, connection) => (error ? reject(error) : resolve(connection as MysqlConnection)));
  });
}

async function beside({ constructor: type, config }: MysqlConnection): Promise<Lease<MysqlConnection>> {
  if (isObject(config.stream))
    throw badInput('A second connection cannot share the "stream" of the first. Give a function that makes one.');
  let Connection = type as new (options: { config: Settings }) => MysqlConnection;
  while (Connection.name.includes('Pool')) Connection = Object.getPrototypeOf(Connection);
  // A broken connection also fails its query, which is where the error is reported.
  const client = new Connection({ config }).on('error', ignore);
  return { client, release: () => client.end(), destroy: () => client.destroy() };
}
