import { EventEmitter } from 'node:events';
import { isObject } from '../../core/json.ts';
import { ambient, outside } from '../context.ts';
import { type Callback, callBack, ignore, overlay } from './overlay.ts';
import { type PgCall, type PgClient, type PgPool, pgDriver } from './pg-driver.ts';
import { ServerSource } from './server.ts';
import type { Source, SourceOptions } from './types.ts';

export function wrapPg(
  name: string,
  real: PgClient | PgPool,
  options: SourceOptions,
): { handle: object; source: Source } {
  const source = new ServerSource(name, pgDriver(real), options);
  /** A statement that was prepared under a name may be run by that name alone. */
  const named = new Map<string, string>();

  const queryOn =
    (target: PgClient | PgPool, owner: object = target) =>
    (...args: unknown[]): unknown => {
      const [first, values] = args;
      const given: Record<string, unknown> = isObject(first) ? first : { text: first };
      if (typeof given.submit === 'function') {
        // pg-query-stream keeps its text in a cursor.
        source.unrecordable('a cursor or stream', Object(given.cursor ?? given).text);
        return target.query(...args);
      }
      const { callback: own, ...config } = given;
      const callback = args.find((arg) => typeof arg === 'function') ?? own;
      // Named, as SQL template tags have them as getters, which a spread leaves out.
      const call = {
        ...config,
        name: given.name,
        text: given.text ?? named.get(given.name as string),
        values: values && typeof values !== 'function' ? values : given.values,
      } as PgCall;
      if (call.name && call.text) named.set(call.name, call.text);
      const client = 'totalCount' in target ? undefined : target;
      const send = async (): Promise<unknown> => {
        if (call.text !== undefined) return source.query(call, { owner, client }, () => target.query(call));
        source.unrecordable('a statement without its text');
        return target.query(call);
      };
      return callback ? callBack(send(), callback as Callback) : send();
    };

  if (!('totalCount' in real)) {
    const connect = (callback?: Callback): unknown => {
      // Drift and replay never query through this connection, and must load with the server down.
      const connected = (ambient.purpose === 'run' ? outside(() => real.connect()) : Promise.resolve()).then(
        () => handle,
      );
      return callback ? callBack(connected, callback) : connected;
    };
    const handle: object = overlay(real, { query: queryOn(real), connect });
    return { handle, source };
  }

  const standIn = (): PgClient => {
    const client = new EventEmitter();
    const { escapeIdentifier, escapeLiteral } = real.Client.prototype;
    const members = { query: queryOn(real, client), release: () => source.release(client) };
    return Object.assign(client, members, { escapeIdentifier, escapeLiteral }) as unknown as PgClient;
  };
  // Query builders set a connection up the first time they see it, so each keeps one wrapper.
  const wrappers = new WeakMap<PgClient, PgClient>();
  const checkOut = async (): Promise<PgClient> => {
    if (source.detached) return standIn();
    const client = await outside(() => real.connect());
    const wrapper = wrappers.get(client) ?? overlay(client, { query: queryOn(client) });
    wrappers.set(client, wrapper);
    return wrapper;
  };
  const connect = (callback?: Callback): unknown => {
    if (!callback) return checkOut();
    // The driver gives a function to release with even where there is no connection.
    return callBack(checkOut(), (error, client) => callback(error, client, Object(client).release ?? ignore));
  };
  return { handle: overlay(real, { query: queryOn(real), connect }), source };
}
