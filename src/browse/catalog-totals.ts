import type { Statement } from 'better-sqlite3';
import type { Alert } from '../core/alert.ts';
import { AGENT_CHECK } from '../core/score.ts';
import { isFiring, topicKey } from '../monitor/alerts.ts';

export const HOUR_MS = 3_600_000;
/** In the place of a model: every run, once, however many models answered in it. */
export const ANY_MODEL = '';

// Running totals, so that no figure on the production page needs a pass over the runs.
export const TOTALS_SCHEMA = `
  CREATE TABLE run_totals (
    production INTEGER, model TEXT, name TEXT, runs INTEGER, PRIMARY KEY (production, model, name)
  ) WITHOUT ROWID;
  CREATE TABLE production_hours (
    model TEXT, hour INTEGER, name TEXT, status TEXT, runs INTEGER, PRIMARY KEY (model, hour, name, status)
  ) WITHOUT ROWID;
  CREATE TABLE production_times (
    model TEXT, name TEXT, time INTEGER, seq INTEGER, PRIMARY KEY (model, name, time, seq)
  ) WITHOUT ROWID;
  CREATE TABLE alerts (seq INTEGER PRIMARY KEY, topic TEXT, firing INTEGER, alert TEXT);
  CREATE INDEX alerts_firing ON alerts (topic) WHERE firing;`;

interface Rows {
  statement(sql: string): Statement;
}

interface Counted {
  seq: number;
  production: number;
  name: string;
  time: string;
  status: string;
  models: string;
}

// The monitor takes a crash for a failure, and any other error for no verdict.
const COUNTED = `
  SELECT seq, production, coalesce(name, '') AS name, time, coalesce(facts -> 'models', '[]') AS models,
    iif(status = 'error' AND instr(scores, '"check":"${AGENT_CHECK}"'), 'crashed', status) AS status
  FROM runs WHERE id = ?`;

/** Adds a run that was just entered to the totals, or with -1 takes out one that is about to be deleted. */
export function countRun(rows: Rows, id: string | null, by: 1 | -1): void {
  const run = rows.statement(COUNTED).get(id) as Counted | undefined;
  if (!run) return;
  const time = Date.parse(run.time);
  const total = rows.statement(
    'INSERT INTO run_totals VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET runs = runs + excluded.runs',
  );
  const sighting = rows.statement(
    by > 0
      ? 'INSERT OR IGNORE INTO production_times VALUES (?, ?, ?, ?)'
      : 'DELETE FROM production_times WHERE model = ? AND name = ? AND time = ? AND seq = ?',
  );
  for (const model of modelsOf(run)) {
    total.run(run.production, model, run.name, by);
    if (run.production && !Number.isNaN(time)) sighting.run(model, run.name, time, run.seq);
  }
  countInHour(rows, run, by);
}

/** The same for its outcome alone: out before new scores are entered, and in again after. */
export function countOutcome(rows: Rows, id: string | null, by: 1 | -1): void {
  const run = rows.statement(`${COUNTED} AND production`).get(id) as Counted | undefined;
  if (run) countInHour(rows, run, by);
}

function countInHour(rows: Rows, run: Counted, by: 1 | -1): void {
  const hour = Math.floor(Date.parse(run.time) / HOUR_MS);
  if (!run.production || Number.isNaN(hour)) return;
  const add = rows.statement(
    'INSERT INTO production_hours VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET runs = runs + excluded.runs',
  );
  for (const model of modelsOf(run)) add.run(model, hour, run.name, run.status, by);
}

function modelsOf({ models }: Counted): string[] {
  return [ANY_MODEL, ...(JSON.parse(models) as string[])];
}

export function enterAlert(rows: Rows, seq: number, alert: Alert): void {
  const topic = topicKey(alert);
  rows.statement('UPDATE alerts SET firing = 0 WHERE topic = ? AND firing').run(topic);
  rows
    .statement('INSERT INTO alerts VALUES (?, ?, ?, ?)')
    .run(seq, topic, Number(isFiring(alert)), JSON.stringify(alert));
}
