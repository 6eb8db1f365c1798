import { wilson } from '../stats/wilson.ts';
import type { Catalog } from './catalog.ts';
import { ANY_MODEL, HOUR_MS } from './catalog-totals.ts';
import type { Production, ProductionQuery, RunFilters, Traffic } from './schema/production.ts';

const PERIOD_HOURS = [1, 3, 6, 12, 24, 72, 168];
const MAX_PERIODS = 62;
/** So that the first hour's runs are not one bar as wide as the page. */
const MIN_PERIODS = 12;
const MAX_MODELS = 20;
const MAX_OPTIONS = 100;

interface Cell {
  period: number;
  status: keyof Traffic['counts'];
  runs: number;
}

// A name of null stands for every service.
const OF_SERVICE = 'name = coalesce(:name, name) AND runs > 0';
const IN_WINDOW = `hour BETWEEN :first AND :last AND ${OF_SERVICE}`;

export function productionOverview(catalog: Catalog, query: ProductionQuery, now = Date.now()): Production {
  const [name, model] = [query.name ?? null, query.model ?? ANY_MODEL];
  // One sender with its clock years ahead must not push everything else out of view.
  const newest = seen(catalog, 'max', { model, name, until: now + HOUR_MS }) ?? seen(catalog, 'max', { model, name });
  if (newest === null)
    return { newest, total: trafficOf([]), periodHours: 1, periods: [], models: [], moreModels: false };

  const last = Math.floor(newest / HOUR_MS);
  const window = { name, first: last - query.days * 24 + 1, last };
  const [{ hour: oldest } = { hour: last }] = catalog.all<{ hour: number }>(
    `SELECT hour FROM production_hours WHERE model = :model AND ${IN_WINDOW} ORDER BY hour LIMIT 1`,
    { ...window, model },
  );
  const periodHours = PERIOD_HOURS.find((hours) => (last - oldest) / hours + 2 <= MAX_PERIODS) ?? 168;
  const count = Math.max(MIN_PERIODS, Math.floor(last / periodHours) - Math.floor(oldest / periodHours) + 1);
  const origin = (Math.floor(last / periodHours) - count + 1) * periodHours;
  const cellsOf = (each: string): Cell[] =>
    catalog.all<Cell>(
      `SELECT CAST((hour - :origin) / :periodHours AS INTEGER) AS period, status, sum(runs) AS runs
       FROM production_hours WHERE model = :model AND ${IN_WINDOW} GROUP BY period, status`,
      { ...window, model: each, origin, periodHours },
    );
  const byPeriod = (cells: Cell[]): Traffic[] =>
    Array.from({ length: count }, (_, index) => trafficOf(cells.filter(({ period }) => period === index)));

  const models = catalog.all<{ model: string }>(
    `SELECT model FROM production_hours WHERE model IN (
       SELECT model FROM run_totals WHERE production = 1 AND model <> :any AND :model IN (model, :any)
     ) AND ${IN_WINDOW} GROUP BY model ORDER BY sum(runs) DESC, model LIMIT ${MAX_MODELS + 1}`,
    { ...window, model, any: ANY_MODEL },
  );
  const cells = cellsOf(model);
  return {
    newest: iso(newest),
    total: trafficOf(cells),
    periodHours,
    periods: byPeriod(cells).map((each, index) => ({ ...each, start: iso((origin + index * periodHours) * HOUR_MS) })),
    models: models.slice(0, MAX_MODELS).map((each) => {
      const own = cellsOf(each.model);
      return {
        ...{ ...each, ...trafficOf(own), byPeriod: byPeriod(own).map(({ runs }) => runs) },
        firstSeen: iso(seen(catalog, 'min', { ...each, name }) ?? newest),
        lastSeen: iso(seen(catalog, 'max', { ...each, name }) ?? newest),
      };
    }),
    moreModels: models.length > MAX_MODELS,
  };
}

export function runFilters(catalog: Catalog, from: 'production' | 'all'): RunFilters {
  const commonest = (column: 'name' | 'model'): string[] =>
    catalog
      .all<{ value: string }>(
        `SELECT ${column} AS value FROM run_totals
         WHERE production >= ? AND model ${column === 'name' ? '=' : '<>'} ? AND value <> '' AND runs > 0
         GROUP BY value ORDER BY sum(runs) DESC, value LIMIT ${MAX_OPTIONS}`,
        Number(from === 'production'),
        ANY_MODEL,
      )
      .map(({ value }) => value)
      .sort();
  return { names: commonest('name'), models: commonest('model') };
}

/** The start of the first or last such run: one look in the index for each service. */
function seen(
  catalog: Catalog,
  end: 'min' | 'max',
  of: { model: string; name: string | null; until?: number },
): number | null {
  const [found] = catalog.all<{ time: number | null }>(
    `SELECT ${end}((SELECT ${end}(time) FROM production_times p WHERE p.model = t.model AND p.name = t.name AND time <= :until)) AS time
     FROM run_totals t WHERE production = 1 AND model = :model AND ${OF_SERVICE}`,
    { until: Infinity, ...of },
  );
  return found?.time ?? null;
}

function trafficOf(cells: Cell[]): Traffic {
  const counts = { pass: 0, fail: 0, crashed: 0, error: 0, inconclusive: 0, skipped: 0, unchecked: 0, tampered: 0 };
  for (const { status, runs } of cells) counts[status] += runs;
  const runs = cells.reduce((sum, cell) => sum + cell.runs, 0);
  const of = counts.pass + counts.fail + counts.crashed;
  if (of === 0) return { runs, counts, passRate: null };
  const [low, high] = wilson(counts.pass, of);
  return { runs, counts, passRate: { rate: counts.pass / of, low, high, of } };
}

function iso(time: number): string {
  return new Date(time).toISOString();
}
