import { badInput } from '../core/errors.ts';
import type { Selection } from '../monitor/selection.ts';
import type { Store } from '../store/store.ts';

export interface SelectionOptions {
  experiment?: string;
  since?: string;
  name?: string;
}

const MINUTES = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

export async function selectionOf(store: Store, { experiment, since, name }: SelectionOptions): Promise<Selection> {
  return {
    since: since === undefined ? undefined : instantOf(since),
    experiment: experiment === undefined ? undefined : (await store.findExperiment(experiment)).id,
    name,
  };
}

function instantOf(since: string): number {
  const [, count, unit] = /^(\d{1,5})([mhdw])$/.exec(since) ?? [];
  if (unit) return Date.now() - Number(count) * MINUTES[unit as 'd'] * 60_000;
  if (/^\d{4}-\d\d-\d\d(T|$)/.test(since) && Number.isFinite(Date.parse(since))) return Date.parse(since);
  throw badInput(`--since ${since} is not an age or a time. Write it as in 30m, 12h, 7d, 2w or 2026-01-06T10:00Z.`);
}
