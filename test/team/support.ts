import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { storeLocation } from '../../src/store/location.ts';
import { openStore } from '../../src/store/store.ts';
import { hasServer, PASSWORD, startServer } from '../support/databases.ts';

export const hasPostgres = hasServer('postgres');

/** One PostgreSQL server for the tests around the call. `database()` gives an empty one's `url`, and `sql`. */
export function postgres() {
  const handle = {
    async database() {
      const { settings, sql } = await handle.server.database();
      const urlFor = (user) => `postgres://${user}:${PASSWORD}@127.0.0.1:${settings.port}/${settings.database}`;
      return { url: urlFor(settings.user), urlFor, sql };
    },
  };
  beforeAll(async () => {
    handle.server = await startServer('postgres');
  });
  afterAll(() => handle.server?.remove());
  return handle;
}

/** It is closed when the test ends. */
export async function opened(location, access = 'write', patienceMs = 60_000) {
  const store = await openStore(storeLocation(location), access, patienceMs);
  onTestFinished(() => store.close());
  return store;
}

export async function all(rows) {
  const found = [];
  for await (const row of rows) found.push(row);
  return found;
}
