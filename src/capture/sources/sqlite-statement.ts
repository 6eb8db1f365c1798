import type { ColumnDefinition, Database, Statement } from 'better-sqlite3';
import { decode, snapshot } from '../../core/codec.ts';
import { activeFrame, ambient, outside } from '../context.ts';
import { type Executed, isOffline, recordQuery } from './query.ts';
import { sqlFacts } from './sql.ts';
import { rawRows, tableOf } from './sqlite-read.ts';
import type { QueryRequest, Source } from './types.ts';

type Method = 'run' | 'get' | 'all';
type Shape = 'object' | 'pluck' | 'raw' | 'expand';

export interface SqliteSource extends Source {
  /** The database that the calling code should reach: the real one, or its trial's copy. */
  connection(): Database;
  skips(sql: string): boolean;
  safeIntegers: boolean;
}

/**
 * A prepared statement that picks its database each time it runs. Statements are often prepared once, at load, and
 * then used by trials that each have their own copy, or by a replay in which the table is gone.
 */
export class RecordedStatement {
  readonly source: string;
  readonly database: Database;
  private readonly owner: SqliteSource;
  private readonly prepared = new WeakMap<Database, Statement>();
  private shape: Shape = 'object';
  private safe: boolean;
  private bound: unknown[] | undefined;

  constructor(owner: SqliteSource, database: Database, sql: string) {
    this.owner = owner;
    this.database = database;
    this.source = sql;
    this.safe = owner.safeIntegers;
    // A mistake in the SQL is reported here, as usual. Inside a run it waits for execution, where it is recorded.
    if (ambient.purpose === 'run' && !ambient.storage.getStore()) this.native();
  }

  get reader(): boolean {
    const recording = activeFrame()?.recorder.options.handler?.recording ?? [];
    const recorded = recording.find(({ input, query }) => query && (input as QueryRequest).sql === this.source);
    if (recorded) return (recorded.input as QueryRequest).options?.method !== 'run';
    const { access, statements } = sqlFacts(this.source, 'sqlite');
    return this.ask((statement) => statement.reader) ?? (access === 'read' || /\breturning\b/.test(statements.join()));
  }

  get readonly(): boolean {
    return this.ask((statement) => statement.readonly) ?? sqlFacts(this.source, 'sqlite').access !== 'write';
  }

  get busy(): boolean {
    return this.ask((statement) => statement.busy) ?? false;
  }

  columns(): ColumnDefinition[] {
    return outside(() => this.native().columns());
  }

  run(...params: unknown[]): unknown {
    return this.execute('run', params);
  }

  get(...params: unknown[]): unknown {
    return this.execute('get', params);
  }

  all(...params: unknown[]): unknown[] {
    return this.execute('all', params) as unknown[];
  }

  /** Inside a run the whole result is read first, as it is recorded whole. */
  iterate(...params: unknown[]): IterableIterator<unknown> {
    if (!activeFrame() && !this.owner.skips(this.source)) return this.shaped().iterate(...this.withBound(params));
    return Object.assign(each(this.all(...params)), { statement: this });
  }

  bind(...params: unknown[]): this {
    if (this.bound) throw new TypeError('The bind() method can only be invoked once per statement object');
    // The driver copies the values now, so what the caller does to them later changes nothing.
    this.bound = decode(snapshot(params)) as unknown[];
    return this;
  }

  pluck(on = true): this {
    return this.toggle('pluck', on);
  }

  raw(on = true): this {
    return this.toggle('raw', on);
  }

  expand(on = true): this {
    return this.toggle('expand', on);
  }

  safeIntegers(on = true): this {
    this.safe = on;
    return this;
  }

  private withBound(given: unknown[]): unknown[] {
    if (this.bound && given.length > 0) throw new TypeError('This statement already has bound parameters');
    return this.bound ?? given;
  }

  private toggle(shape: Shape, on: boolean): this {
    if (on) this.shape = shape;
    else if (this.shape === shape) this.shape = 'object';
    return this;
  }

  private execute(method: Method, given: unknown[]): unknown {
    const params = this.withBound(given);
    const frame = activeFrame();
    if (!frame) {
      if (!this.owner.skips(this.source)) return this.shaped()[method](...params);
      return { run: { changes: 0, lastInsertRowid: 0 }, get: undefined, all: [] }[method];
    }
    const options = {
      method,
      ...(this.shape === 'object' ? {} : { shape: this.shape }),
      ...(this.safe && { safeIntegers: true }),
    };
    const request = { sql: this.source, params: snapshot(params), options };
    const database = isOffline(frame) ? undefined : this.owner.connection();
    return recordQuery(frame, this.owner, request, (report) =>
      report(this.observe(database as Database, method, params)),
    );
  }

  private observe(database: Database, method: Method, params: unknown[]): Executed<unknown> {
    const statement = this.native(database);
    const writes = !statement.readonly && sqlFacts(this.source, 'sqlite').access === 'read';
    if (method === 'run' || !statement.reader) {
      const result = statement.safeIntegers(this.safe)[method](...params) as { changes: number };
      return { result, changes: result.changes, writes };
    }
    const raw = rawRows(statement, params, method === 'get');
    // A write goes through whole, though `get` gives only its first row.
    const isCut = method === 'get' && !statement.readonly;
    const changes = isCut ? Number(database.prepare('SELECT changes()').pluck().get()) : raw.length;
    const columns = statement.columns();
    const rows = raw.map((row) => this.shapeRow(row, columns));
    return {
      result: method === 'get' ? rows[0] : rows,
      table: tableOf(database, statement, raw),
      changes,
      writes,
    };
  }

  /** An exact row as the driver would have given it. */
  private shapeRow(exact: unknown[], columns: ColumnDefinition[]): unknown {
    const row = exact.map((value) => (typeof value === 'bigint' && !this.safe ? Number(value) : value));
    if (this.shape === 'raw') return row;
    if (this.shape === 'pluck') return row[0];
    if (this.shape === 'object') return Object.fromEntries(columns.map(({ name }, index) => [name, row[index]]));
    const tables: Record<string, object> = {};
    for (const [index, { name, table }] of columns.entries())
      tables[table ?? '$'] = { ...tables[table ?? '$'], [name]: row[index] };
    return tables;
  }

  private shaped(): Statement {
    const statement = this.native().safeIntegers(this.safe);
    if (!statement.reader) return statement;
    return this.shape === 'object' ? statement.raw(true).raw(false) : statement[this.shape](true);
  }

  private native(database = this.owner.connection()): Statement {
    const statement = this.prepared.get(database) ?? database.prepare(this.source);
    this.prepared.set(database, statement);
    return statement;
  }

  /** Undefined where the database cannot say: in a replay, or for SQL that does not compile. */
  private ask<T>(question: (statement: Statement) => T): T | undefined {
    if (isOffline(activeFrame())) return undefined;
    try {
      return question(this.native());
    } catch {
      return undefined;
    }
  }
}

/** Unlike an array's iterator, it can be ended early with `return()`. */
function* each(rows: unknown[]): IterableIterator<unknown> {
  yield* rows;
}
