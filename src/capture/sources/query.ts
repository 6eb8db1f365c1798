import { snapshot } from '../../core/codec.ts';
import { badInput } from '../../core/errors.ts';
import { fingerprintEncoded } from '../../core/fingerprint.ts';
import type { Query, Row, Rows } from '../../core/run.ts';
import { runEffect } from '../boundary.ts';
import { type Frame, noteStray } from '../context.ts';
import { faultError } from '../faults.ts';
import type { StepStart } from '../recorder.ts';
import { opensAnotherFile, sqlFacts } from './sql.ts';
import { attribute } from './subjects.ts';
import type { QueryRequest, Source, SourceOptions } from './types.ts';

/** A result with exact values, whatever the driver turned them into for the agent. */
export interface Table {
  columns: string[];
  values: unknown[][];
  /** The positions of the columns that make up a primary key. */
  primary: number[];
}

export interface Executed<T> {
  result: T;
  table?: Table;
  changes?: number;
  /** Where the database itself says so. */
  writes?: boolean;
}

/** Records one query. `execute` reports what it saw before it returns, or resolves, with the driver's own result. */
export function recordQuery<T>(
  frame: Frame,
  source: Source,
  request: QueryRequest,
  execute: (report: <R>(executed: Executed<R>) => R) => T,
  origin?: Pick<Query, 'dialect' | 'connection'>,
): T {
  const { recorder } = frame;
  const { access, tables, ordered } = sqlFacts(request.sql, source.dialect);
  const query: Query = { source: source.name, access, tables, ordered, keys: [], ...origin };
  if (isIsolated(frame, source)) query.isolated = true;
  if (source.file) query.file = source.file;
  if (source.options.keepRows === false) query.fingerprintOnly = true;

  if (source.options.subjects) attribute(recorder, source, request, query);
  const fault = access === 'control' ? undefined : recorder.options.injector?.take(source.name);
  const start: StepStart = { kind: 'query', name: source.name, input: request, writes: access === 'write', query };
  return runEffect(frame, fault ? { ...start, injected: fault.kind } : start, (step) => {
    if (fault) throw faultError(fault.kind);
    if (query.isolated && opensAnotherFile(request.sql, source.dialect)) refuseAnotherFile(frame, source);
    return execute(({ result, table, changes, writes }) => {
      if (!recorder.open) return result;
      if (writes) {
        step.writes = true;
        query.access = 'write';
      }
      if (changes !== undefined && query.access === 'write') query.changes = changes;
      if (table) {
        query.keys = keysOf(table, tables, source.options);
        query.result = summarise(rowsOf(table), query);
      }
      if (source.options.subjects) attribute(recorder, source, request, query, table && rowsOf(table));
      return result;
    });
  });
}

export function isIsolated(frame: Frame | null | undefined, source: Source): boolean {
  const isolate = frame?.recorder.options.isolate;
  return isolate === 'all' || Boolean(isolate && source.options.isolate);
}

/** Every query is answered from a recording, so no database may be touched. */
export function isOffline(frame: Frame | undefined): boolean {
  return Boolean(frame?.recorder.options.handler && !frame.recorder.options.isolate);
}

/** Call before a query that no run is watching. It throws where that is refused. Unknown SQL may do anything. */
export function noteUnwatched(source: Source, sql: string | undefined): void {
  const { access = 'write', tables = [], statements = [] } = sql === undefined ? {} : sqlFacts(sql, source.dialect);
  const writes = access === 'write';
  if (tables.length > 0 || (writes && !/^(pragma|(un)?listen)\b/.test(statements[0] ?? '')))
    noteStray({ what: `a query on ${source.name}`, writes, source });
}

/** Call before using a part of the driver that cannot be recorded. A replay refuses it, and a run notes the gap. */
export function noteUnrecordable(frame: Frame, source: Source, what: string): void {
  frame.recorder.options.handler?.unrecordable(frame.step, `${what} on ${source.name}`);
  frame.recorder.gap(`What went through ${what} on ${source.name} was not recorded.`);
}

/** An isolated SQLite database is a copy in memory, but another file would really be written. */
export function refuseAnotherFile(frame: Frame, { name }: Source): never {
  frame.recorder.options.handler?.unrecordable(frame.step, `opening another file through ${name}`);
  throw badInput(`${name} is isolated, so it cannot open another file. Give that file a source() of its own.`);
}

export function summarise(rows: Row[], { ordered, fingerprintOnly }: Query): Rows {
  return { fingerprint: fingerprintEncoded(rows, ordered), count: rows.length, ...(fingerprintOnly ? {} : { rows }) };
}

export function rowsOf({ columns, values }: Table): Row[] {
  const names = uniqueNames(columns);
  return values.map((row) => snapshot(Object.fromEntries(names.map((name, index) => [name, row[index]]))) as Row);
}

/** An integer as a number where that is exact, so that every driver gives it the same fingerprint. */
export function exactInteger(value: bigint | string): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
}

/** A join can give two columns one name, and neither may be dropped. The second `id` becomes `id#2`. */
function uniqueNames(columns: string[]): string[] {
  const seen = new Map<string, number>();
  return columns.map((name) => {
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return count === 1 ? name : `${name}#${count}`;
  });
}

function keysOf(table: Table, tables: string[], { keys = {} }: SourceOptions): string[] {
  const names = uniqueNames(table.columns);
  const declared = Object.entries(keys).flatMap(([name, columns]) =>
    tables.includes(name.toLowerCase()) ? columns : [],
  );
  const present = declared.filter((column) => names.includes(column));
  return present.length > 0 ? present : names.filter((_name, index) => table.primary.includes(index));
}
