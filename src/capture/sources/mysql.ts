import { EventEmitter } from 'node:events';
import { promisify } from 'node:util';
import { isObject } from '../../core/json.ts';
import { ambient, outside } from '../context.ts';
import { call, checkOut, type MysqlCall, type MysqlConnection, type MysqlPool, mysqlDriver } from './mysql-driver.ts';
import { type Callback, callBack, ignore, overlay } from './overlay.ts';
import { ServerSource } from './server.ts';
import { sqlFacts } from './sql.ts';
import type { Source, SourceOptions } from './types.ts';

type Core = MysqlConnection | MysqlPool;

const succeed = (callback: Callback = ignore): void => callBack(Promise.resolve(), callback);

/** Wraps the callback API. The promise API is a thin layer over it, which `source()` puts back on top. */
export function wrapMysql(name: string, real: Core, options: SourceOptions): { handle: Core; source: Source } {
  const source = new ServerSource(name, mysqlDriver(real), options);

  const queryMethods = (target: Core, owner: object = target) => {
    const run =
      (method: MysqlCall['method']) =>
      (...args: unknown[]): unknown => {
        const [first, values] = args;
        const config: Record<string, unknown> = isObject(first) ? first : { sql: first };
        // Named, as SQL template tags have them as getters, which a spread leaves out.
        const given = { ...config, sql: config.sql, values: config.values, method } as MysqlCall;
        // Given both, the driver's two methods prefer opposite ones.
        if (values !== undefined && typeof values !== 'function' && !(method === 'execute' && given.values))
          given.values = values;
        const client = 'getConnection' in target ? undefined : target;
        const send = (): Promise<unknown> => source.query(given, { owner, client }, () => call(target, given));

        const callback = args.find((arg) => typeof arg === 'function') as Callback | undefined;
        const sql = (): string => (method === 'query' ? target.format(given.sql, given.values) : given.sql);
        if (callback || !givesRows(given.sql)) return commandFor(send(), sql, callback);
        source.unrecordable('a streamed query', given.sql);
        return target[method](...args);
      };
    return { query: run('query'), execute: run('execute') };
  };

  const connectionMethods = (target: Core, owner: object = target) => {
    const { query, execute } = queryMethods(target, owner);
    const statement =
      (sql: string) =>
      (callback: Callback = ignore) =>
        query(sql, callback);
    /** These end the session, which an isolated trial's connection would not follow. */
    const restart =
      (method: string) =>
      (...args: unknown[]): unknown => {
        if (ambient.storage.getStore()?.recorder.open) source.unrecordable(`${method}()`);
        if (method in target) return Reflect.get(target, method).apply(target, args);
        return succeed(args.find((arg) => typeof arg === 'function') as Callback | undefined);
      };
    return {
      query,
      execute,
      beginTransaction: statement('START TRANSACTION'),
      commit: statement('COMMIT'),
      rollback: statement('ROLLBACK'),
      changeUser: restart('changeUser'),
      reset: restart('reset'),
      prepare(given: string | { sql: string }, callback: Callback = ignore): void {
        const sql = typeof given === 'string' ? given : given.sql;
        const recorded = { execute: (...args: unknown[]) => execute({ sql, namedPlaceholders: false }, ...args) };
        const statement = source.detached
          ? Promise.resolve(unprepared(sql, owner, source))
          : outside(() => promisify(Reflect.get(target, 'prepare')).call(target, given) as Promise<object>);
        callBack(statement, callback, (found) => [overlay(found, recorded)]);
      },
    };
  };

  const wrap = <T extends Core>(target: T, overrides: object): T => {
    const wrapper: T = overlay(target, {
      promise: (...args: unknown[]) => target.promise.apply(wrapper, args),
      ...overrides,
    });
    return wrapper;
  };
  if (!('getConnection' in real)) {
    if (ambient.purpose === 'run') return { handle: wrap(real, connectionMethods(real)), source };
    // Drift and replay never query through this connection, and must load with the server down.
    real.on('error', ignore);
    return { handle: wrap(real, { ...connectionMethods(real), connect: succeed, ping: succeed }), source };
  }

  const standIn = async (): Promise<{ promise(): object }> => {
    const connection = new EventEmitter();
    const release = (): void => source.release(connection);
    const formatting = Object.fromEntries(
      ['escape', 'escapeId', 'format'].map((method) => [method, Reflect.get(real, method).bind(real)]),
    );
    // Only a promise pool can make the promise form of a pooled connection.
    const lender = { getConnection: (callback: Callback) => callback(null, connection) };
    const promised = await (real.promise.call(lender) as { getConnection(): Promise<object> }).getConnection();
    // The promise form would apply the driver's own methods to this stand-in.
    Object.assign(promised, formatting, { unprepare: ignore });
    return Object.assign(connection, connectionMethods(real, connection), formatting, {
      config: real.config.connectionConfig,
      promise: () => promised,
      ping: succeed,
      release,
      destroy: release,
      [Symbol.dispose]: release,
      end(callback?: Callback): void {
        release();
        succeed(callback);
      },
      unprepare: ignore,
    });
  };
  // Query builders set a connection up the first time they see it, so each keeps one wrapper.
  const wrappers = new WeakMap<MysqlConnection, MysqlConnection>();
  const connection = async (): ReturnType<typeof standIn> => {
    if (source.detached) return standIn();
    const checkedOut = await outside(() => checkOut(real));
    const wrapper = wrappers.get(checkedOut) ?? wrap(checkedOut, connectionMethods(checkedOut));
    wrappers.set(checkedOut, wrapper);
    return wrapper;
  };
  const handle: Core = wrap(real, {
    ...queryMethods(real),
    getConnection: (callback: Callback) => callBack(connection(), callback),
    releaseConnection: (held: MysqlConnection) => held.release(),
    // A stand-in has a promise form of its own.
    promise: (...args: unknown[]) =>
      Object.assign(real.promise.apply(handle, args), { getConnection: async () => (await connection()).promise() }),
  });
  return { handle, source };
}

function givesRows(sql: string): boolean {
  const { access, statements } = sqlFacts(sql, 'mysql');
  // Drift and replay skip a write whole, so there is nothing to stream.
  if (access === 'read' || ambient.purpose !== 'run') return access === 'read';
  return statements.some((statement) => /^(call|select|with)\b|\breturning\b/.test(statement));
}

/** A prepared statement where no connection is at hand. Only the server could describe it. */
function unprepared(sql: string, connection: object, source: { unrecordable(what: string): void }): object {
  const describe = (): void => source.unrecordable("a prepared statement's columns and parameters");
  const statement = { query: sql, close: ignore, _connection: connection };
  return Object.defineProperties(statement, { columns: { get: describe }, parameters: { get: describe } });
}

/** What the driver returns for a query. Without a callback, it reports through its events. */
function commandFor(result: Promise<unknown>, sql: () => string, callback?: Callback): EventEmitter {
  const command = Object.defineProperty(new EventEmitter(), 'sql', { get: sql });
  callBack(result, (error, pair = []) => {
    const [rows, fields] = pair as unknown[];
    if (callback) callback(error, ...(pair as unknown[]));
    else if (error) command.emit('error', error);
    else {
      command.emit('fields', fields);
      for (const item of [rows].flat(2)) command.emit('result', item);
    }
    command.emit('end');
  });
  return command;
}
