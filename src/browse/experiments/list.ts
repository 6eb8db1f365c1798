import type { Catalog } from '../catalog.ts';
import type { Page } from '../schema/common.ts';
import type {
  Capped,
  ExperimentDetail,
  ExperimentHistory,
  ExperimentQuery,
  ExperimentRow,
} from '../schema/experiments.ts';
import { compareExperiments } from './comparison.ts';
import { experimentDetail, experimentId, experimentRow } from './detail.ts';
import { capped } from './grid.ts';
import { FEW_RUNS, sealedRuns } from './kept.ts';
import { unlessBroken } from './reading.ts';

interface Listed {
  seq: number;
  id: string;
  time: string;
  fault: 'erased' | 'tampered' | null;
}

const MAX_SUITES = 200;
const HISTORY = 30;
const HISTORY_AFTER = 10;

/** Newest first. */
export async function listExperiments(catalog: Catalog, query: ExperimentQuery): Promise<Page<ExperimentRow>> {
  const { cursor = Number.MAX_SAFE_INTEGER, suite = null, limit } = query;
  const listed = catalog.all<Listed>(
    'SELECT seq, id, time, fault FROM experiments WHERE seq < ? AND name = coalesce(?, name) ORDER BY seq DESC LIMIT ?',
    ...[cursor, suite, limit + 1],
  );
  const shown = listed.slice(0, limit);
  return { items: await rowsOf(catalog, shown), next: listed.length > limit ? (shown.at(-1)?.seq ?? null) : null };
}

/** The one that ran last comes first. */
export function suiteNames(catalog: Catalog): Capped<string> {
  const sql = 'SELECT name FROM experiments WHERE fault IS NULL GROUP BY name ORDER BY max(seq) DESC';
  return capped(catalog.all<{ name: string }>(sql), MAX_SUITES, ({ name }) => name);
}

export async function experimentHistory(catalog: Catalog, name: string): Promise<ExperimentHistory> {
  const id = await experimentId(catalog, name);
  const around = (where: string, limit: number): Listed[] =>
    catalog.all<Listed>(
      `SELECT o.seq, o.id, o.time, o.fault FROM experiments e JOIN experiments o USING (name, origin)
       WHERE e.id = ? AND ${where} LIMIT ?`,
      ...[id, limit],
    );
  const later = around('o.seq > e.seq ORDER BY o.seq', HISTORY_AFTER);
  const earlier = around('o.seq <= e.seq ORDER BY o.seq DESC', HISTORY - later.length);
  return { items: await rowsOf(catalog, [...earlier.reverse(), ...later]) };
}

/** The experiments whose gate asks for a sign-off that nobody has given or refused, newest first. */
export async function awaitingSignOff(catalog: Catalog, limit = 50): Promise<Capped<ExperimentDetail>> {
  const candidates = catalog.all<Listed>(
    `SELECT e.seq, e.id, e.time, e.fault FROM experiments e LEFT JOIN kept k ON k.key = e.id
     WHERE e.origin = 'suite' AND (k.key IS NULL OR k.as_of < e.touched OR k.brief ->> 'awaitsSignOff')
     ORDER BY e.seq DESC`,
  );
  const waiting = (await rowsOf(catalog, candidates)).filter(({ awaitsSignOff }) => awaitsSignOff);
  const items = await Promise.all(waiting.slice(0, limit).map(({ id }) => experimentDetail(catalog, id)));
  return { items, total: waiting.length };
}

/** Works out, newest first, what would otherwise keep the first visitor waiting. */
export async function warmExperiments(catalog: Catalog, stopping: AbortSignal): Promise<void> {
  await catalog.catchUp();
  const large: string[] = [];
  for (const { id } of catalog.all<Listed>('SELECT id FROM experiments WHERE fault IS NULL ORDER BY seq DESC')) {
    if (stopping.aborted) return;
    const detail = await unlessBroken(experimentDetail(catalog, id));
    if (detail?.earlier && detail.finished > FEW_RUNS) large.push(id);
  }
  for (const id of large) if (!stopping.aborted) await unlessBroken(compareExperiments(catalog, id));
}

async function rowsOf(catalog: Catalog, listed: Listed[]): Promise<ExperimentRow[]> {
  const rows: ExperimentRow[] = [];
  for (const each of listed) {
    const row = each.fault ? undefined : await unlessBroken(experimentRow(catalog, each.id));
    rows.push(row ?? brokenRow(catalog, each));
  }
  return rows;
}

function brokenRow(catalog: Catalog, { id, time, fault }: Listed): ExperimentRow {
  return {
    ...{ id, name: '', origin: null, startedAt: time, status: fault ?? 'tampered', planned: 0 },
    reason: fault === 'erased' ? 'the experiment was erased' : 'its record was changed after it was sealed',
    finished: sealedRuns(catalog, id),
    counts: { pass: 0, fail: 0, error: 0, skipped: 0, inconclusive: 0 },
    ...{ passRate: null, interval: null, confidence: 0.95, models: [], awaitsSignOff: false },
  };
}
