import type { RunFacts } from '../gate/tally.ts';
import type { Catalog } from './catalog.ts';
import type { Page } from './schema/common.ts';
import type { RunQuery, RunRow } from './schema/run-list.ts';

const COLUMNS = `
  r.seq, r.id, r.status, coalesce(r.name, '') AS name, r.experiment, r.case_id AS "case", r.trial, r.time,
  coalesce(r.input, '') AS input, coalesce(r.output, '') AS output, r.objection, r.duration_ms AS durationMs,
  r.tokens, r.cost, r.facts`;

/**
 * The page that `listRuns` will give once the catalog has caught up, where the newest entries fill it. A page that
 * they do not fill might lack older runs.
 */
export async function earlyRuns(catalog: Catalog, query: RunQuery): Promise<Page<RunRow> | undefined> {
  const page = await catalog.amongRecent((recent) => listRuns(recent, query));
  return page?.next === null ? undefined : page;
}

/** Newest first. */
export function listRuns(catalog: Catalog, query: RunQuery): Page<RunRow> {
  const words = query.search?.match(/[\p{L}\p{N}]+/gu)?.map((word) => `"${word}"*`);
  const filters = Object.entries({
    'r.seq < ?': query.cursor,
    'r.experiment = ?': query.experiment,
    'r.case_id = ?': query.case,
    'r.status = ?': query.status,
    'r.name = ?': query.name,
    'EXISTS (SELECT 1 FROM run_models m WHERE m.model = ? AND m.seq = r.seq)': query.model,
    'run_words MATCH ?': words?.join(' '),
  }).filter(([, value]) => value !== undefined);
  const conditions = [query.from === 'production' ? 'r.production' : 'true', ...filters.map(([sql]) => sql)];
  const [tables, order] = words ? ['run_words w CROSS JOIN runs r ON r.seq = w.rowid', 'w.rowid'] : ['runs r', 'r.seq'];
  const rows = catalog.all<Omit<RunRow, 'models'> & { seq: number; facts: string | null }>(
    `SELECT ${COLUMNS} FROM ${tables} WHERE ${conditions.join(' AND ')} ORDER BY ${order} DESC LIMIT ?`,
    ...filters.map(([, value]) => value),
    query.limit + 1,
  );
  const shown = rows.slice(0, query.limit);
  return {
    items: shown.map(({ seq: _seq, facts, ...row }) => ({
      ...row,
      models: facts ? (JSON.parse(facts) as RunFacts).models : [],
    })),
    next: rows.length > query.limit ? (shown.at(-1)?.seq ?? null) : null,
  };
}
