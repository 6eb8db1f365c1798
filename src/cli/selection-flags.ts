import type { Selection } from '../monitor/selection.ts';
import type { Store } from '../store/store.ts';
import { instantOf } from './instant.ts';

export interface SelectionOptions {
  experiment?: string;
  since?: string;
  name?: string;
}

export async function selectionOf(store: Store, { experiment, since, name }: SelectionOptions): Promise<Selection> {
  return {
    since: since === undefined ? undefined : instantOf(since, '--since'),
    experiment: experiment === undefined ? undefined : (await store.findExperiment(experiment)).id,
    name,
  };
}
