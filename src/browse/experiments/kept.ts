import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Catalog } from '../catalog.ts';

/** Lets other work in. It throws if the catalog was emptied meanwhile, as what was read may since have been erased. */
export type Pause = () => Promise<void>;

export interface Work {
  pause: Pause;
  /** Under which number to write grid rows. */
  sheet: number;
}

export interface Worked {
  answer: object;
  brief?: object;
  /** The second experiment that it depends on. */
  other: string | undefined;
  /** How many runs were read for it. */
  runs: number;
  /** One of the two that lacks planned runs. */
  running: { id: string; planned: number } | undefined;
}

interface Kept {
  asOf: number;
  isFresh: number;
  sheet: number;
  running: string | null;
  planned: number;
  restsUntil: number;
}

export const CHUNK = 500;
/** Up to this many runs, an answer is always worked out again at once. */
export const FEW_RUNS = 2000;
/** A large running experiment takes at most about a tenth of the server's time. */
const REST = 10;

const EMPTIED = Symbol('emptied');
const working = new WeakMap<Catalog, Map<string, Promise<void>>>();
let sheets = 0;

/**
 * Sees to it that the row `key` of the table `kept` is there and true, and gives what `read` then finds. Only while a
 * large experiment is unfinished, when it cannot pass, may the row be some runs behind.
 */
export async function keep<T>(
  catalog: Catalog,
  { key, experiment }: { key: string; experiment: string },
  build: (work: Work) => Promise<Worked>,
  read: () => T,
): Promise<T> {
  const needed = catalog.position;
  const underWay = working.get(catalog) ?? new Map<string, Promise<void>>();
  working.set(catalog, underWay);
  const renew = (): Promise<void> => {
    const work = underWay.get(key) ?? workOut(catalog, key, experiment, build).finally(() => underWay.delete(key));
    underWay.set(key, work);
    return work;
  };
  for (;;) {
    const [kept] = catalog.all<Kept>(
      `SELECT as_of AS asOf, sheet, running, planned, rests_until AS restsUntil,
         as_of >= (SELECT max(touched) FROM experiments WHERE id IN (k.experiment, k.other)) AS isFresh
       FROM kept k WHERE key = ?`,
      key,
    );
    if (kept && (kept.isFresh || kept.asOf >= needed)) return read();
    if (kept?.running && sealedRuns(catalog, kept.running) < kept.planned) {
      // If it fails, so will the work that is waited for once the experiment has finished.
      if (performance.now() >= kept.restsUntil) renew().catch(() => undefined);
      return read();
    }
    await renew();
  }
}

export function keptAs<T>(catalog: Catalog, column: 'brief' | 'answer', key: string): T {
  return JSON.parse(catalog.statement(`SELECT ${column} FROM kept WHERE key = ?`).pluck().get(key) as string) as T;
}

export function sealedRuns(catalog: Catalog, experiment: string): number {
  return catalog.statement('SELECT count(*) FROM runs WHERE experiment = ?').pluck().get(experiment) as number;
}

async function workOut(
  catalog: Catalog,
  key: string,
  experiment: string,
  build: (work: Work) => Promise<Worked>,
): Promise<void> {
  await catalog.catchUp();
  const { position, restarts } = catalog;
  const began = performance.now();
  const pause = async (): Promise<void> => {
    await nextTurn();
    if (catalog.restarts !== restarts) throw EMPTIED;
  };
  try {
    const sheet = ++sheets;
    const { answer, brief = {}, other, runs, running } = await build({ pause, sheet });
    await pause();
    const [old] = catalog.all<{ sheet: number }>('SELECT sheet FROM kept WHERE key = ?', key);
    const restsUntil = performance.now() + REST * (performance.now() - began);
    const lagging = runs > FEW_RUNS ? running : undefined;
    catalog
      .statement('INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)')
      .run(
        [key, experiment, other, position, sheet, lagging?.id, lagging?.planned, restsUntil],
        [JSON.stringify(brief), JSON.stringify(answer)],
      );
    const remove = `DELETE FROM grid WHERE rowid IN (SELECT rowid FROM grid WHERE sheet = ? LIMIT ${4 * CHUNK})`;
    while (old && catalog.statement(remove).run(old.sheet).changes > 0) await pause();
  } catch (error) {
    if (catalog.restarts === restarts) throw error;
  }
}
