import type { Catalog } from '../catalog.ts';
import type { Page, Status } from '../schema/common.ts';
import type { Capped, CaseQuery, CaseRow } from '../schema/experiments.ts';
import { CHUNK, type Pause, type Work } from './kept.ts';
import type { SeenRun } from './reading.ts';

export interface RankedCase {
  name: string;
  runs: SeenRun[];
  worst: SeenRun;
  passed: number;
}

const WORST_FIRST: Status[] = ['tampered', 'fail', 'error', 'inconclusive', 'erased', 'pass', 'skipped', 'unchecked'];
const MAX_TRIALS = 20;
const MAX_TRIALS_OF_PERSONA = 5;
const MAX_PERSONAS = 50;

const severity = ({ status }: SeenRun): number => WORST_FIRST.indexOf(status);

export function capped<T, Shown = T>(all: readonly T[], most: number, show?: (item: T) => Shown): Capped<Shown> {
  return {
    items: all.slice(0, most).map((item) => (show ? show(item) : (item as unknown as Shown))),
    total: all.length,
  };
}

export function isTroubled({ worst }: RankedCase): boolean {
  return severity(worst) < WORST_FIRST.indexOf('pass');
}

export function areMixed(runs: SeenRun[]): boolean {
  return (
    runs.some(({ status }) => status === 'pass') && runs.some(({ status, crashed }) => status === 'fail' || crashed)
  );
}

function caseOf({ facts }: SeenRun): string {
  return facts.case ?? facts.id;
}

/** A case with several personas is run as one case for each, named "case/persona". */
function caseBehindPersona(run: SeenRun): string {
  const [name, ending] = [caseOf(run), `/${run.facts.persona}`];
  return run.facts.persona !== undefined && name.endsWith(ending) ? name.slice(0, -ending.length) : name;
}

function groupBy(runs: SeenRun[], nameOf: (run: SeenRun) => string): Map<string, SeenRun[]> {
  const groups = new Map<string, SeenRun[]>();
  for (const run of runs) groups.get(nameOf(run))?.push(run) ?? groups.set(nameOf(run), [run]);
  return groups;
}

/** The worst first, and otherwise in the order in which they ran. */
export async function rankCases(all: SeenRun[], pause: Pause, nameOf = caseOf): Promise<RankedCase[]> {
  await pause();
  const cases: RankedCase[] = [];
  for (const [name, runs] of groupBy(all, nameOf)) {
    const worst = runs.reduce((one, other) => (severity(other) < severity(one) ? other : one));
    const passed = runs.filter(({ status }) => status === 'pass').length;
    if (cases.push({ name, runs, worst, passed }) % (10 * CHUNK) === 0) await pause();
  }
  return cases.sort(
    (a, b) => severity(a.worst) - severity(b.worst) || a.passed / a.runs.length - b.passed / b.runs.length,
  );
}

export function caseRow(ranked: RankedCase, layout: CaseQuery['by'] = 'trials'): CaseRow {
  const { name, runs, worst, passed } = ranked;
  const most = layout === 'trials' ? MAX_TRIALS : MAX_TRIALS_OF_PERSONA;
  const byCase = groupBy(runs, caseOf);
  const groups = [...byCase].slice(0, MAX_PERSONAS).map(([id, own]) => ({
    case: id,
    persona: layout === 'trials' ? null : (own[0]?.facts.persona ?? null),
    cells: {
      items: own
        .toSorted((a, b) => severity(a) - severity(b))
        .slice(0, most)
        .sort((a, b) => (a.trial ?? 0) - (b.trial ?? 0))
        .map(({ facts, status, trial }) => ({ run: facts.id, status, trial })),
      total: own.length,
    },
  }));
  return {
    ...{ name, status: worst.status, passed, runs: runs.length, groups },
    category: runs.find(({ facts }) => facts.category !== null)?.facts.category ?? null,
    // One persona failing where another passes is no flakiness.
    flaky: [...byCase.values()].some(areMixed),
    objection: isTroubled(ranked) ? { run: worst.facts.id, text: worst.objection ?? '' } : null,
  };
}

export async function writeGrid(catalog: Catalog, runs: SeenRun[], cases: RankedCase[], work: Work): Promise<void> {
  const played = runs.filter(({ facts }) => facts.persona !== undefined);
  const layouts = { trials: cases, personas: await rankCases(played, work.pause, caseBehindPersona) };
  for (const layout of ['trials', 'personas'] as const) {
    for (let start = 0; start < layouts[layout].length; start += CHUNK) {
      await work.pause();
      const insert = catalog.statement('INSERT INTO grid VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)');
      catalog.transaction(() => {
        for (const [index, ranked] of layouts[layout].slice(start, start + CHUNK).entries()) {
          const row = caseRow(ranked, layout);
          const checks = JSON.stringify([...new Set(ranked.runs.flatMap((run) => run.checks))]);
          insert.run(
            [work.sheet, layout, start + index + 1, row.name.toLowerCase(), row.category],
            [Number(isTroubled(ranked)), Number(row.flaky), checks, JSON.stringify(row)],
          );
        }
      });
    }
  }
}

export function readGrid(catalog: Catalog, key: string, query: CaseQuery): Page<CaseRow> {
  const filters = Object.entries({
    'layout = ?': query.by,
    'rank > ?': query.cursor,
    'troubled = ?': query.show === 'troubled' ? 1 : undefined,
    'flaky = ?': query.show === 'flaky' ? 1 : undefined,
    'category = ?': query.category,
    'instr(checks, ?)': query.check && JSON.stringify(query.check),
    'instr(name, ?)': query.search?.toLowerCase(),
  }).filter(([, value]) => value !== undefined);
  const rows = catalog.all<{ rank: number; row: string }>(
    `SELECT rank, row FROM grid WHERE sheet = (SELECT sheet FROM kept WHERE key = ?)
       AND ${filters.map(([sql]) => sql).join(' AND ')} ORDER BY rank LIMIT ?`,
    ...[key, ...filters.map(([, value]) => value), query.limit + 1],
  );
  const shown = rows.slice(0, query.limit);
  return {
    items: shown.map(({ row }) => JSON.parse(row) as CaseRow),
    next: rows.length > query.limit ? (shown.at(-1)?.rank ?? null) : null,
  };
}
