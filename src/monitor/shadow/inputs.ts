import type { Feed } from '../../store/feed.ts';
import { type Selection, selectedRun } from '../selection.ts';
import { lastTurn } from './last-turn.ts';

export interface Inputs {
  /** Oldest first. */
  ids: string[];
  /** The SQLite files that they read. */
  databases: string[];
  names: string[];
  /** Runs that were passed over, as they hold no user message to answer. */
  unusable: number;
}

const PAGE = 200;

/** The newest `limit` runs that can be played. The ledger is read backwards, so its length does not matter. */
export async function findInputs(feed: Feed, selection: Selection, limit: number): Promise<Inputs> {
  const ids: string[] = [];
  const [databases, names, replaced] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let unusable = 0;
  for (let end = await feed.head(); end > 0 && ids.length < limit; end -= PAGE) {
    const { changes } = await feed.after(Math.max(0, end - PAGE), ['run'], Math.min(end, PAGE));
    for (const change of changes.reverse()) {
      const earlier = change.content?.trace?.replaces;
      if (earlier !== undefined) replaced.add(earlier);
      const run = ids.length < limit ? selectedRun(change, selection) : undefined;
      if (!run || replaced.has(run.id)) continue;
      if (!lastTurn(run)) {
        unusable++;
        continue;
      }
      ids.push(run.id);
      names.add(run.name);
      for (const { query } of run.steps) if (query?.file) databases.add(query.file);
    }
  }
  return { ids: ids.reverse(), databases: [...databases], names: [...names], unusable };
}
