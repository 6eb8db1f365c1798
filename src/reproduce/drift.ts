import { existsSync } from 'node:fs';
import { ambient } from '../capture/context.ts';
import { summarise } from '../capture/sources/query.ts';
import { ownWrites, unsettled } from '../capture/sources/settle.ts';
import { readSqlite } from '../capture/sources/sqlite-read.ts';
import type { QueryRequest } from '../capture/sources/types.ts';
import { TAG } from '../core/codec.ts';
import { messageOf } from '../core/errors.ts';
import { canonical, type Json } from '../core/json.ts';
import { diffRows, type RowDiff } from '../core/row-diff.ts';
import type { Query, Row, Rows, Run, Step } from '../core/run.ts';
import { REDACTION_MARK, Secrets } from '../core/secrets.ts';

export interface ReadDrift extends RowDiff {
  step: number;
  source: string;
  query: string;
  params: Json;
  /** `unknown` when the read could not be repeated. */
  status: 'same' | 'drifted' | 'unknown';
  /** What the lists of rows cannot say. */
  note?: string;
  /** Present when the run's own writes account for all of the change, or part of it. */
  ownWrite?: { extent: 'all' | 'part'; queries: string[] };
}

export interface Drift {
  /** Null when nothing was seen to drift, but not everything could be compared. */
  drifted: boolean | null;
  reads: ReadDrift[];
}

/** Repeats a run's reads on today's data, read-only. The sources are those that the loaded suite has made. */
export async function drift(run: Run, locate: (file: string) => string): Promise<Drift> {
  const secrets = Secrets.fromEnvironment();
  const seen = new Set<string>();
  const reads: ReadDrift[] = [];
  for (const step of run.steps) {
    const { query } = step;
    // A read of no table, such as `SELECT now()`, is not data.
    if (
      query?.access !== 'read' ||
      !(query.tables.length > 0 || run.origin === 'log' || /\bfrom\b/i.test((step.input as QueryRequest).sql))
    )
      continue;
    // Nor is a read that failed, or that was never answered.
    if (!query.result && step.output === undefined) continue;
    const key = canonical([query.source, step.input ?? null, baseline(query)?.fingerprint ?? null]);
    if (!seen.has(key))
      reads.push(await compare(run, step, { ...query, file: query.file && locate(query.file) }, secrets));
    seen.add(key);
  }
  const complete = run.captured.data && reads.every(({ status }) => status !== 'unknown');
  return { drifted: reads.some(({ status }) => status === 'drifted') ? true : complete ? false : null, reads };
}

/** An isolated trial's writes never reached the real source, so they are no part of what it then held. */
function baseline(query: Query): Rows | undefined {
  return (query.isolated && query.settled) || query.result;
}

async function compare(run: Run, step: Step, query: Query, secrets: Secrets): Promise<ReadDrift> {
  const request = step.input as QueryRequest;
  const read = {
    step: step.id,
    source: query.source,
    query: request.sql,
    params: request.params,
    added: [],
    removed: [],
    changed: [],
  };
  const then = baseline(query);
  if (!then)
    return {
      ...read,
      status: 'unknown',
      note: 'the query did not give one table of rows; send each statement by itself',
    };
  let rows: Row[];
  try {
    rows = await readToday(run, query, request);
  } catch (error) {
    return { ...read, status: 'unknown', note: secrets.redactText(messageOf(error)) };
  }
  const now = summarise(rows, query);
  if (now.fingerprint === then.fingerprint) {
    if (!query.file || !ambient.changedWhileLoading?.includes(query.file)) return { ...read, status: 'same' };
    const note = `${query.file} changed while the suite loaded, which may have undone the drift; keep other programs from writing to it then`;
    return { ...read, status: 'unknown', note };
  }
  if (query.isolated && !query.settled && ownWrites(run.steps, step).length > 0) {
    const gap = run.captured.gaps?.find((text) => text.startsWith(`${unsettled(query.source)}:`));
    if (gap) return { ...read, status: 'unknown', note: gap };
  }

  const drifted: ReadDrift = {
    ...read,
    status: 'drifted',
    ...(then.rows ? diffRows(then.rows, secrets.redact(rows), query.keys) : {}),
  };
  if (!then.rows) drifted.note = `only a fingerprint was kept; rows then ${then.count}, now ${now.count}`;
  else if (drifted.added.length + drifted.removed.length + drifted.changed.length === 0) {
    const reordered = canonical(then.rows) !== canonical(secrets.redact(rows));
    drifted.note = reordered ? 'the same rows come in another order' : 'a redacted value changed';
  }
  if (query.settled && !query.isolated) {
    const queries = ownWrites(run.steps, step).map(({ input }) => (input as QueryRequest).sql);
    const extent = query.settled.fingerprint === now.fingerprint ? 'all' : 'part';
    if (extent === 'all' || stillShows(query, secrets.redact(rows)))
      drifted.ownWrite = { extent, queries: [...new Set(queries)] };
  }
  return drifted;
}

/** Whether any of what the run did to these rows can still be seen in today's. */
function stillShows({ result, settled, keys }: Query, today: Row[]): boolean {
  if (!result?.rows || !settled?.rows) return false;
  const effects = ({ added, removed, changed }: RowDiff): string[] => [
    ...added.map((row) => canonical(['added', row])),
    ...removed.map((row) => canonical(['removed', row])),
    ...changed.flatMap(({ key, after }) => Object.entries(after).map((cell) => canonical([key, cell]))),
  ];
  const own = new Set(effects(diffRows(result.rows, settled.rows, keys)));
  return effects(diffRows(result.rows, today, keys)).some((effect) => own.has(effect));
}

async function readToday(run: Run, query: Query, request: QueryRequest): Promise<Row[]> {
  if (run.origin === 'log')
    throw new Error('the rows were logged without a source; compare them with verifyReproducibility()');
  if (JSON.stringify(request).search(REDACTION_MARK) >= 0)
    throw new Error('the query held a secret, which was not kept');
  if (JSON.stringify(request).includes(`"${TAG}":"unrecorded"`))
    throw new Error('the query had a parameter that could not be kept');
  const source = ambient.sources.get(query.source);
  const remedy = `name a file that calls source('${query.source}', …) with --suite`;
  if (source?.isRemote) return source.read(request);
  // The loaded suite holds only a scratch copy of a SQLite file, so the real one is opened here.
  const file = source ? source.file : query.file;
  if (!file) {
    if (source) return source.read(request);
    throw new Error(`nothing opened the source; ${remedy}`);
  }
  if (!existsSync(file)) throw new Error(`${file} is gone; restore it, or ${remedy}`);
  const { default: Sqlite } = await import('better-sqlite3');
  const database = new Sqlite(file, { readonly: true });
  try {
    return readSqlite(database, request);
  } catch (error) {
    // Only the suite's own connection has its functions, extensions and attached databases.
    if (source && /no such (function|module|collation)|no such table: \w+\./.test(messageOf(error)))
      return source.read(request);
    throw error;
  } finally {
    database.close();
  }
}
