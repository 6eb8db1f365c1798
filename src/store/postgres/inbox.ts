import { TRIAL_TRACE_PREFIX } from '../../core/span.ts';
import type { Delivery, DueQuery, Inbox, WaitingTrace } from '../inbox.ts';
import type { Connection } from './connection.ts';
import { DURABLY } from './functions.ts';

const ADD = `
  INSERT INTO inquest.inbox (trace, received, spans)
  SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[]) WHERE (SELECT ${DURABLY}) IS NOT NULL`;
const DUE = `
  SELECT trace, min(received) AS "firstAt", max(received) AS "lastAt" FROM inquest.inbox GROUP BY trace
  HAVING max(received) > $1 OR CASE WHEN trace LIKE '${TRIAL_TRACE_PREFIX}%' THEN max(received) <= $2
    ELSE max(received) <= $3 OR min(received) <= $4 END
  ORDER BY 3 LIMIT $5`;
const READ = `
  SELECT id, trace, received AS "receivedAt", spans FROM (
    SELECT *, sum(octet_length(spans)) OVER (ORDER BY received, id) - octet_length(spans) AS before
    FROM inquest.inbox WHERE trace = $1
  ) deliveries WHERE before <= $2 ORDER BY received, id`;

export class PostgresInbox implements Inbox {
  private readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** A retry may add them twice, which is no more than a sender may do. */
  async add(deliveries: readonly Delivery[]): Promise<void> {
    const column = (name: keyof Delivery): unknown[] => deliveries.map((delivery) => delivery[name]);
    await this.connection.query(ADD, column('trace'), column('receivedAt'), column('spans'));
  }

  due({ future, trialsSince, quietSince, openSince, limit }: DueQuery): Promise<WaitingTrace[]> {
    return this.connection.query(DUE, ...[future, trialsSince, quietSince, openSince].map(Math.floor), limit);
  }

  read(trace: string, maxLength: number): Promise<(Delivery & { id: number })[]> {
    return this.connection.query(READ, trace, maxLength);
  }

  async remove(ids: readonly number[]): Promise<void> {
    await this.connection.query('DELETE FROM inquest.inbox WHERE id = ANY ($1)', ids);
  }

  async size(): Promise<number> {
    const [row] = await this.connection.query<{ count: number }>('SELECT count(DISTINCT trace) FROM inquest.inbox');
    return row?.count ?? 0;
  }
}
