import { basename } from 'node:path';
import type { Statement } from 'better-sqlite3';
import type { Run } from '../core/run.ts';
import { currentScores, outcomeOf, type Score } from '../core/score.ts';
import { isTrialTrace } from '../core/span.ts';
import { clip } from '../core/text.ts';
import { totalUsage } from '../core/usage.ts';
import { factsOf } from '../gate/tally.ts';
import type { Change } from '../store/feed.ts';
import { countOutcome, countRun, enterAlert, TOTALS_SCHEMA } from './catalog-totals.ts';

export const CATALOG_KINDS = ['experiment', 'run', 'scores', 'decision', 'mark', 'audit', 'alert', 'erasure'] as const;

// `touched` is the last entry that could change an experiment's verdict. A `production` run is in no experiment, and
// is neither a fork nor a trial's trace. `scores` are the current ones, with short reasons and no steps.
export const CATALOG_SCHEMA = `
  CREATE TABLE experiments (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE, name TEXT, origin TEXT, time TEXT, fault TEXT, touched INTEGER
  );
  CREATE TABLE audits (seq INTEGER PRIMARY KEY, id TEXT, kind TEXT, verdict TEXT, title TEXT, time TEXT, fault TEXT);
  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE, status TEXT, production INTEGER, name TEXT, experiment TEXT, case_id TEXT,
    trial INTEGER, time TEXT, duration_ms REAL, tokens INTEGER, cost REAL, objection TEXT, input TEXT, output TEXT,
    facts TEXT, scores TEXT
  );
  CREATE INDEX runs_of_experiment ON runs (experiment, case_id) WHERE experiment IS NOT NULL;
  CREATE INDEX runs_of_production ON runs (seq, status, name, time) WHERE production;
  CREATE TABLE run_models (model TEXT, seq INTEGER, PRIMARY KEY (model, seq)) WITHOUT ROWID;
  CREATE TABLE marks (run TEXT, name TEXT, outcome TEXT, expected TEXT, time TEXT, PRIMARY KEY (run, name));
  CREATE TABLE run_links (link TEXT, target TEXT, seq INTEGER, PRIMARY KEY (link, target, seq)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE run_words USING fts5(text, content = '', columnsize = 0, detail = none);
  ${TOTALS_SCHEMA}`;

const PREVIEW = 200;
/** How much of a conversation can be searched, in characters. */
const SEARCHED = 20_000;

interface Rows {
  statement(sql: string): Statement;
}

export function enter(rows: Rows, change: Change<(typeof CATALOG_KINDS)[number]>): void {
  const { seq, id, time, parentId } = change;
  const fault = change.fault && (change.fault === 'blank' ? 'erased' : 'tampered');
  const run = (sql: string, ...values: unknown[]): unknown => rows.statement(sql).run(...values);
  const touch = (experiment: unknown): unknown =>
    experiment && run('UPDATE experiments SET touched = ? WHERE id = ?', seq, experiment);

  if (change.kind === 'experiment') {
    const { name = '', origin = null, startedAt = time } = change.content ?? {};
    run('INSERT OR IGNORE INTO experiments VALUES (?, ?, ?, ?, ?, ?, ?)', seq, id, name, origin, startedAt, fault, seq);
  } else if (change.kind === 'audit') {
    const { kind, verdict, inputs = [], startedAt = time } = change.content ?? {};
    const title = inputs.map(({ name }) => basename(name)).join(', ');
    run('INSERT INTO audits VALUES (?, ?, ?, ?, ?, ?, ?)', seq, id, kind, verdict, title, startedAt, fault);
  } else if (change.kind === 'decision') {
    touch(parentId);
  } else if (change.kind === 'mark' && change.content) {
    const { check, outcome, expected, markedAt } = change.content;
    run('DELETE FROM marks WHERE run = ? AND name = ? AND time <= ?', parentId, check, markedAt);
    run('INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?)', parentId, check, outcome, expected, markedAt);
  } else if (change.kind === 'alert' && change.content) {
    enterAlert(rows, seq, change.content);
  } else if (change.kind === 'run') {
    if (change.content) enterRun(rows, seq, time, change.content);
    else {
      const sql =
        'INSERT OR IGNORE INTO runs (seq, id, status, production, experiment, time) VALUES (?, ?, ?, ?, ?, ?)';
      run(sql, seq, id, fault, Number(parentId === null && fault === 'tampered'), parentId, time);
    }
    countRun(rows, id, 1);
    touch(parentId);
  } else if (change.kind === 'scores' && fault !== 'erased') {
    touch(enterScores(rows, parentId, change.content?.scores));
  }
}

function enterRun(rows: Rows, seq: number, sealedAt: string, run: Run): void {
  const { id, name, experiment, messages, trace } = run;
  if (trace?.replaces) {
    countRun(rows, trace.replaces, -1);
    rows.statement('DELETE FROM runs WHERE id = ?').run(trace.replaces);
  }
  const production = experiment === null && run.forkOf === undefined && !(trace && isTrialTrace(trace.id));
  const facts = factsOf(run);
  const usage = totalUsage(run);
  const tokens = usage.partial ? null : (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
  const input = messages.find(({ role }) => role === 'user')?.content ?? '';
  rows
    .statement("INSERT OR IGNORE INTO runs VALUES (?, ?, 'unchecked', ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, '[]')")
    .run(
      [seq, id, Number(production), name, experiment, run.case, run.trial, run.startedAt ?? sealedAt, run.durationMs],
      [tokens, facts.cost, clip(input, PREVIEW), clip(run.output, PREVIEW), JSON.stringify(facts)],
    );
  for (const model of facts.models) rows.statement('INSERT OR IGNORE INTO run_models VALUES (?, ?)').run(model, seq);
  for (const link of ['forkOf', 'conversation'] as const)
    if (run[link]) rows.statement('INSERT OR IGNORE INTO run_links VALUES (?, ?, ?)').run(link, run[link], seq);

  const names = new Set(run.steps.map((step) => step.name));
  const said = messages.flatMap(({ role, content }) => (role === 'system' ? [] : content)).join(' ');
  const words = [id, run.case, run.conversation, ...(run.subjects ?? []), ...names, said.slice(0, SEARCHED)];
  rows.statement('INSERT INTO run_words (rowid, text) VALUES (?, ?)').run(seq, words.join(' '));
}

/** Gives the run's experiment. `added` is missing where the sheet was tampered with. */
function enterScores(rows: Rows, run: string | null, added: Score[] | undefined): string | null | undefined {
  const row = rows.statement('SELECT seq, experiment, status, scores FROM runs WHERE id = ?').get(run) as
    | { seq: number; experiment: string | null; status: string; scores: string | null }
    | undefined;
  if (!row?.scores || row.status === 'tampered') return undefined;
  const brief = (added ?? []).map(({ steps: _steps, ...score }) => ({ ...score, reason: clip(score.reason, PREVIEW) }));
  const scores = currentScores([...(JSON.parse(row.scores) as Score[]), ...brief]);
  const status = added ? outcomeOf(scores) : 'tampered';
  const decisive =
    status === 'pass' || status === 'skipped' ? undefined : scores.find(({ outcome }) => outcome === status);
  if (row.experiment === null) countOutcome(rows, run, -1);
  rows
    .statement('UPDATE runs SET status = ?, objection = ?, scores = ? WHERE seq = ?')
    .run(status, decisive && `${decisive.check}: ${decisive.reason}`, JSON.stringify(scores), row.seq);
  if (row.experiment === null) countOutcome(rows, run, 1);
  return row.experiment;
}
