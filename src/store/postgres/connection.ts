import { setTimeout as sleep } from 'node:timers/promises';
import pg, { type Pool, type PoolClient, type PoolConfig } from 'pg';
import { outside } from '../../capture/context.ts';
import { codeOf, InquestError, isInquestError, messageOf } from '../../core/errors.ts';

const TRANSIENT = /^(08...|57P0[123]|53300|40001|40P01|25006|E(CONN\w+|PIPE|TIMEDOUT|\w+UNREACH|AI_AGAIN|NOENT))$/;
/** A server that froze, or a network that drops packets, breaks no connection. It only stops answering. */
const ANSWER_MS = 30_000;
const UNANSWERED = 'Query read timeout';
const DAMAGE = /^(42(P01|703|883)|XX00[12])$/;
const REMEDIES: [RegExp, string][] = [
  [/^28/, 'Check the user, and the password in the URL, PGPASSWORD or ~/.pgpass.'],
  [/^3D000/, 'Create the database first.'],
  [/^42501/, 'As the owner of the store, run "inquest migrate --grant ROLE".'],
  [/^53100/, 'Free some disk space on the server. What was reported as saved is safe.'],
  [DAMAGE, 'Its tables are damaged or were altered. Restore them from a backup.'],
];

// An application may have set parsers of its own on the same copy of the driver.
const PARSERS: Record<number, (text: string) => unknown> = {
  16: (text) => text === 't',
  17: (text) => Buffer.from(text.slice(2), 'hex').toString(),
  20: Number,
  23: Number,
  114: JSON.parse,
};
const types = { getTypeParser: (oid: number) => PARSERS[oid] ?? String } as PoolConfig['types'];

/** A pool that waits out a restart of the server, and keeps no process alive. */
export class Connection {
  readonly location: string;
  private readonly pool: Pool;
  private readonly patienceMs: number;
  private readonly answerMs: number;

  constructor(location: string, settings: PoolConfig, patienceMs: number, answerMs = ANSWER_MS) {
    this.answerMs = answerMs;
    this.location = location;
    this.patienceMs = patienceMs;
    this.pool = new pg.Pool({ ...settings, types, allowExitOnIdle: true });
    // A connection that breaks is dropped, and its query hears of it.
    this.pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  }

  /** For a statement that is safe to send twice. */
  query<T>(sql: string, ...values: unknown[]): Promise<T[]> {
    return this.patiently((query) => query<T>(sql, ...values));
  }

  /** `isRetry` says that an earlier try may have been committed, though its answer was lost. */
  async patiently<T>(work: (query: Query, isRetry: boolean) => Promise<T>, { mayBeLong = false } = {}): Promise<T> {
    const deadline = performance.now() + this.patienceMs;
    for (let tries = 0; ; tries++) {
      try {
        return await work(queryOn(this.pool, mayBeLong ? 0 : this.answerMs), tries > 0);
      } catch (error) {
        const isUnanswered = messageOf(error) === UNANSWERED;
        // However short the patience, as only this connection may be dead, or an append may have been committed.
        if (isUnanswered && tries === 0) continue;
        const isTransient =
          isUnanswered ||
          TRANSIENT.test(codeOf(error)) ||
          /^Connection terminated|^timeout exce/.test(messageOf(error));
        if (!isTransient || performance.now() > deadline) throw storeError(this.location, error);
        await sleep(Math.min(1000, 10 * 2 ** tries));
      }
    }
  }

  /** It is not tried again. */
  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const { query, release } = await this.borrow();
    try {
      await query('BEGIN ISOLATION LEVEL READ COMMITTED');
      const result = await work(query);
      await query('COMMIT');
      return result;
    } catch (error) {
      throw storeError(this.location, error);
    } finally {
      release();
    }
  }

  /** The rows of a query as of one moment, a few at a time. */
  async *stream<T>(sql: string): AsyncIterable<T> {
    const { query, release } = await this.borrow();
    try {
      await query(`BEGIN READ ONLY; SET LOCAL jit = off; DECLARE reading NO SCROLL CURSOR FOR ${sql}`);
      for (let rows = await query<T>('FETCH 200 reading'); rows.length > 0; rows = await query<T>('FETCH 200 reading'))
        yield* rows;
    } catch (error) {
      throw storeError(this.location, error);
    } finally {
      release();
    }
  }

  close(): Promise<void> {
    return outside(() => this.pool.end());
  }

  /** Releasing it closes it, which also ends a transaction that was left open. */
  private async borrow(): Promise<{ query: Query; release(): void }> {
    const client = await this.patiently(() => outside(() => this.pool.connect()));
    return { query: queryOn(client), release: () => outside(() => client.release(true)) };
  }
}

export type Query = <T>(sql: string, ...values: unknown[]) => Promise<T[]>;

/** The store's own traffic is no part of any run, and a replay's guards must let it by. */
function queryOn(client: Pool | PoolClient, answerMs = 0): Query {
  return async (text, ...values) => {
    const query = { text, values, query_timeout: answerMs };
    return (await outside(() => client.query(query))).rows;
  };
}

export function storeError(location: string, error: unknown): InquestError {
  if (isInquestError(error)) return error;
  const code = codeOf(error);
  if (code === 'IQ404') return new InquestError('not-found', `The store has no ${messageOf(error)}. Check --store.`);
  if (code === 'IQ410')
    return new InquestError('erased', `The ${messageOf(error)} was erased meanwhile. Start a new one.`);
  if (messageOf(error) === UNANSWERED) {
    const message = `The store ${location} does not answer. Check the server, and pg_locks for a session that holds inquest.format.`;
    return Object.assign(new InquestError('store', message, { cause: error }), { isOutage: true });
  }
  const remedy = REMEDIES.find(([pattern]) => pattern.test(code))?.[1] ?? 'Check the URL, and that the server is up.';
  const failure = new InquestError('store', `Cannot use the store ${location}: ${messageOf(error)}. ${remedy}`, {
    cause: error,
  });
  return Object.assign(failure, { isOutage: !DAMAGE.test(code) });
}
