import { boundOf, sqlFacts } from '../../capture/sources/sql.ts';
import type { QueryRequest } from '../../capture/sources/types.ts';
import type { Query, Step } from '../../core/run.ts';
import { atStep, type Place } from '../blame.ts';

/** A statement that changed rows, or may have. */
export interface Write {
  /** Its step's. */
  id: number;
  source: string;
  sql: string;
  /** In lower case. Unknown for a procedure. */
  table: string | undefined;
  /** Unknown where the driver does not say, as for several statements in one query. */
  rows: number | undefined;
  /** `open` is in a transaction that never ended. */
  fate: 'committed' | 'rolled back' | 'open';
}

const CHANGES_NO_ROWS =
  /^(create|alter|drop|pragma|vacuum|analyze|reindex|lock|unlock|grant|revoke|comment|listen|notify)\b/;
const TARGET = /\b(into|(?<!\b(?:for|do|key) )update|delete from|truncate)\b.*/;
const SAVEPOINT = /^(savepoint|release|rollback\b.*?\bto)(?: savepoint)? "?([^"]+?)"?$/;

/** Follows each connection's transactions through the query steps, to learn what became of every write. */
export function traceWrites(steps: readonly Step[]): Write[] {
  const connections = new Map<string, Connection>();
  const writes: Write[] = [];
  for (const step of steps) {
    const { query } = step;
    if (!query) continue;
    const key = `${query.connection} ${query.source}`;
    const connection = connections.get(key) ?? new Connection(query.dialect);
    connections.set(key, connection);
    const sql = (step.input as QueryRequest | undefined)?.sql ?? '';
    const { statements } = sqlFacts(sql, query.dialect ?? 'sqlite');
    const failed = step.error !== undefined;
    const isLone = statements.length === 1;
    if (failed && isLone) {
      connection.fail(statements[0]);
      continue;
    }
    for (const statement of statements) {
      // Of several statements that failed together, nobody knows how many ran.
      if (!failed && connection.control(statement)) continue;
      const isWrite = isLone ? query.access === 'write' : sqlFacts(statement, 'sqlite').access === 'write';
      if (!isWrite || CHANGES_NO_ROWS.test(statement)) continue;
      const table = sqlFacts(TARGET.exec(statement)?.[0] ?? '', 'sqlite').tables[0];
      // Where the write is inside a WITH clause, the count is that of the SELECT after it.
      const isCounted = isLone && table !== undefined && !/\( ?(insert|update|delete) /.test(statement);
      const rows = isCounted ? (query.changes ?? query.result?.count) : undefined;
      if (rows !== 0)
        writes.push(connection.add({ id: step.id, source: query.source, sql, table, rows, fate: 'open' }));
    }
    if (failed) connection.fail();
  }
  return writes;
}

/** What must have made a change to this table: its only write that may have lasted. Of several, any may have. */
export function atOnlyWrite(steps: readonly Step[], source: string, table: string): Place | undefined {
  const name = table.toLowerCase().split('.').at(-1);
  const writes = traceWrites(steps).filter(
    (write) => write.source === source && write.fate !== 'rolled back' && (write.table ?? name) === name,
  );
  return writes.length === 1 && writes[0]?.table === name ? atStep(writes[0]) : undefined;
}

class Connection {
  private readonly dialect: Query['dialect'];
  /** The transaction, then its savepoints, each with how many writes were pending when it began. */
  private levels: { name?: string; from: number }[] = [];
  private pending: Write[] = [];
  private spoiled = false;
  private autocommit = true;

  constructor(dialect: Query['dialect']) {
    this.dialect = dialect;
  }

  add(write: Write): Write {
    this.pending.push(write);
    if (this.levels.length === 0 && this.autocommit) this.keep(0);
    return write;
  }

  /** On a server a failed COMMIT ends the transaction, and in PostgreSQL any failure spoils it. */
  fail(statement?: string): void {
    if (this.dialect && boundOf(statement) === 'COMMIT') this.undo(0, 0);
    else this.spoiled = this.dialect === 'postgres' && this.levels.length > 0;
  }

  /** Applies a statement that steers the transaction, and says whether it was one. */
  control(statement: string): boolean {
    const bound = boundOf(statement);
    const [, verb, name] = SAVEPOINT.exec(statement) ?? [];
    const [, autocommit] = /^set\b.*\bautocommit ?= ?(\w+)/.exec(statement) ?? [];
    // better-sqlite3's transaction() nests, and its steps say BEGIN and COMMIT at every depth.
    const innermost = this.dialect
      ? 0
      : Math.max(
          0,
          this.levels.findLastIndex((level) => level.name === undefined),
        );
    const named = this.levels.findLastIndex((level) => level.name === name);
    if (bound === 'BEGIN') this.begin();
    else if (bound === 'COMMIT' && !this.spoiled) this.keep(innermost);
    else if (bound) this.undo(innermost, innermost);
    else if (verb === 'savepoint') this.levels.push({ name, from: this.pending.length });
    else if (verb === 'release' && named >= 0) this.keep(named);
    else if (verb && named >= 0) this.undo(named, named + 1);
    else if (autocommit) this.setAutocommit(/^(1|on|true)$/.test(autocommit));
    else return false;
    return true;
  }

  private begin(): void {
    // PostgreSQL ignores a second BEGIN. MySQL commits and starts again.
    if (this.dialect === 'postgres' && this.levels.length > 0) return;
    if (this.dialect === 'mysql') this.keep(0);
    this.levels.push({ from: this.pending.length });
  }

  private setAutocommit(on: boolean): void {
    if (on && !this.autocommit) this.keep(0);
    if (!on && this.levels.length === 0) this.levels.push({ from: 0 });
    this.autocommit = on;
  }

  private keep(level: number): void {
    this.levels = this.levels.slice(0, level);
    if (level === 0) for (const write of this.pending.splice(0)) write.fate = 'committed';
  }

  private undo(level: number, levelsLeft: number): void {
    for (const write of this.pending.splice(this.levels[level]?.from ?? 0)) write.fate = 'rolled back';
    this.levels = this.levels.slice(0, levelsLeft);
    this.spoiled = false;
  }
}
