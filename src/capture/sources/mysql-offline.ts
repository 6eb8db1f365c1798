import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import { ambient } from '../context.ts';
import type { MysqlConnection } from './mysql-driver.ts';
import { ignore } from './overlay.ts';

/**
 * `await mysql.createConnection()` fails when the server is down, before `source()` has seen it. For drift and replay
 * this makes it resolve at once, as the callback API does, so that only a query that needs the server fails.
 */
export function deferMysqlConnections(suiteFile: string): void {
  const load = createRequire(suiteFile);
  let mysql: { createConnection(settings: unknown): MysqlConnection };
  try {
    mysql = load('mysql2');
  } catch {
    return; // The project does not use it.
  }
  load('mysql2/promise').createConnection = async (settings: string | object): Promise<object> => {
    if (!ambient.storage.getStore()) return mysql.createConnection(settings).on('error', ignore).promise();
    // Inside a replayed run every query is answered from the recording, so this one needs no socket at all.
    const given = typeof settings === 'string' ? { uri: settings } : settings;
    const connection = mysql.createConnection({ ...given, stream: new PassThrough() }).on('error', ignore);
    connection.end = (done?: () => void) => done?.();
    return connection.promise();
  };
}
