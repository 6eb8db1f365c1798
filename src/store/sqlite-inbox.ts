import type { Database, Statement } from 'better-sqlite3';
import { TRIAL_TRACE_PREFIX } from '../core/span.ts';
import type { Delivery, DueQuery, Inbox, WaitingTrace } from './inbox.ts';
import { patiently } from './sqlite-file.ts';

const DUE = `
  SELECT trace, min(received) AS firstAt, max(received) AS lastAt FROM inbox GROUP BY trace
  HAVING lastAt > :future OR iif(trace LIKE '${TRIAL_TRACE_PREFIX}%', lastAt <= :trialsSince, lastAt <= :quietSince OR firstAt <= :openSince)
  ORDER BY lastAt LIMIT :limit`;

export class SqliteInbox implements Inbox {
  private readonly database: Database;
  private readonly folder: string;
  private readonly statement: (sql: string) => Statement;

  constructor(database: Database, folder: string, statement: (sql: string) => Statement) {
    this.database = database;
    this.folder = folder;
    this.statement = statement;
  }

  add(deliveries: readonly Delivery[]): Promise<void> {
    return this.write(() => {
      const insert = this.statement('INSERT INTO inbox (trace, received, spans) VALUES (?, ?, ?)');
      for (const { trace, receivedAt, spans } of deliveries) insert.run(trace, receivedAt, spans);
    });
  }

  due(query: DueQuery): Promise<WaitingTrace[]> {
    return patiently(this.folder, () => this.statement(DUE).all(query) as WaitingTrace[]);
  }

  read(trace: string, maxLength: number): Promise<(Delivery & { id: number })[]> {
    return patiently(this.folder, () => {
      const sql = 'SELECT id, trace, received AS receivedAt, spans FROM inbox WHERE trace = ? ORDER BY received, id';
      const found: (Delivery & { id: number })[] = [];
      let length = 0;
      for (const row of this.statement(sql).iterate(trace) as Iterable<Delivery & { id: number }>) {
        found.push(row);
        length += row.spans.length;
        if (length > maxLength) break;
      }
      return found;
    });
  }

  remove(ids: readonly number[]): Promise<void> {
    return this.write(() => {
      for (const id of ids) this.statement('DELETE FROM inbox WHERE id = ?').run(id);
    });
  }

  size(): Promise<number> {
    const sql = 'SELECT count(DISTINCT trace) FROM inbox';
    return patiently(this.folder, () => this.statement(sql).pluck().get() as number);
  }

  private write(work: () => void): Promise<void> {
    return patiently(this.folder, this.database.transaction(work).immediate);
  }
}
