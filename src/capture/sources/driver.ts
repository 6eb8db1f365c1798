import type { Executed } from './query.ts';
import type { QueryRequest } from './types.ts';

/** A connection that nobody else is using. */
export interface Lease<Client> {
  client: Client;
  release(): void;
  /** Closes it instead of giving it back, which also ends its transaction. */
  destroy(): void;
}

/** What differs between database servers. `Call` is a query as the agent gave it to the driver. */
export interface Driver<Client, Call> {
  dialect: 'postgres' | 'mysql';
  pooled: boolean;
  sql: { beginReadOnly: string; beginIsolated(): string; stop(client: Client): string };
  /** A connection from the pool; where there is none, a new one. */
  lease(): Promise<Lease<Client>>;
  /** A new connection to the same server as `client`, outside any pool. */
  beside(client: Client): Promise<Lease<Client>>;
  /** Runs a statement of our own. */
  send(client: Client, sql: string): Promise<unknown>;
  /** Runs the agent's query. */
  execute(client: Client, call: Call): Promise<Executed<unknown>>;
  /** Whether the driver's own pool would close a connection whose query failed so. */
  spoilsConnection(error: unknown): boolean;
  /** The driver's answer to a statement that touched no row, for one that is not really sent. */
  emptyResult(command: string): unknown;
  /** Takes out of an answer whatever says that a transaction is open. */
  hideTransaction?(result: unknown): void;
  describe(call: Call): QueryRequest;
  /** The call that repeats a recorded read. */
  recall(request: QueryRequest): Call;
}

/**
 * Dropping the connection is not enough: the server goes on with the query, and keeps its locks, until it is told.
 * The pool is no way to tell it, as all of its connections may be waiting for those locks.
 */
export async function stopQuery<Client, Call>(driver: Driver<Client, Call>, busy: Client): Promise<void> {
  const lease = await driver.beside(busy);
  // It fails when the query has ended meanwhile, which is what we wanted.
  await driver.send(lease.client, driver.sql.stop(busy)).catch(() => undefined);
  lease.release();
}

const LEASE_PATIENCE_MS = 10_000;

/** For Inquest's own queries, which must not wait for ever on a pool whose connections the application holds. */
export function leaseSoon<Client, Call>(driver: Driver<Client, Call>): Promise<Lease<Client>> {
  return new Promise((resolve, reject) => {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      reject(new Error('no connection became free within 10 seconds'));
    }, LEASE_PATIENCE_MS);
    driver
      .lease()
      .then((lease) => (late ? lease.release() : resolve(lease)), reject)
      .finally(() => clearTimeout(timer));
  });
}
