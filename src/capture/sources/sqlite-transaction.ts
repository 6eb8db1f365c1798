import type { Database } from 'better-sqlite3';
import type { Step } from '../../core/run.ts';
import { activeFrame } from '../context.ts';
import { isOffline, recordQuery } from './query.ts';
import { boundOf, sqlFacts } from './sql.ts';
import type { SqliteSource } from './sqlite-statement.ts';
import type { QueryRequest } from './types.ts';

export type Work = (...args: unknown[]) => unknown;

const MODES = ['default', 'deferred', 'immediate', 'exclusive'] as const;

/** What `database.transaction(work)` gives: a function for each mode, each of which holds all of them. */
export function transactionOf(source: SqliteSource, database: Database, work: Work): Work {
  const modes = Object.fromEntries(MODES.map((mode) => [mode, inMode(source, work, mode)]));
  for (const run of Object.values(modes)) Object.assign(run, modes, { database });
  return modes.default as Work;
}

/** The driver issues the real statements. The steps only show where they came, and whether they failed. */
function inMode(source: SqliteSource, work: Work, mode: (typeof MODES)[number]): Work {
  const mark = (sql: string, failure?: unknown): void => {
    const frame = activeFrame();
    if (!frame) return;
    recordQuery(frame, source, { sql, params: [] }, () => {
      if (failure) throw failure;
    });
  };
  return function (this: unknown, ...args: unknown[]) {
    let isOpen = false;
    /** The statement that the driver runs next, which an error must then have come from. */
    let due: string | undefined = 'BEGIN';
    const marked = (): unknown => {
      due = undefined;
      mark('BEGIN');
      isOpen = true;
      const result = work.apply(this, args);
      due = 'COMMIT';
      return result;
    };
    try {
      const result = isOffline(activeFrame()) ? marked() : source.connection().transaction(marked)[mode]();
      due = undefined;
      // In a replay, this is what throws the error of a commit that failed.
      mark('COMMIT');
      isOpen = false;
      return result;
    } catch (error) {
      if (due) mark(due, error);
      throw error;
    } finally {
      if (isOpen) mark('ROLLBACK');
    }
  };
}

/** For a replay, where no database is there to say whether a transaction is open. */
export function isInTransaction(steps: readonly Step[], source: string): boolean {
  let depth = 0;
  for (const { query, input, error } of steps) {
    if (query?.source !== source || error !== undefined) continue;
    for (const bound of sqlFacts((input as QueryRequest).sql, 'sqlite').statements.map(boundOf))
      if (bound) depth = Math.max(0, depth + (bound === 'BEGIN' ? 1 : -1));
  }
  return depth > 0;
}
