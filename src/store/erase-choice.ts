import type { Item, Target } from './erase-survey.ts';

/** Something that holds the text or the id, or may hold the person's details, and stays. */
export interface Remnant {
  seq: number;
  kind: string;
  /** Null where the id itself is what holds it. */
  id: string | null;
  why: string;
}

export interface Choice {
  /** In ledger order. */
  doomed: Item[];
  /** The ids of the runs and attempts that are erased, now or earlier. */
  gone: Set<string | null | undefined>;
  /** Runs that stay, of which a score sheet goes. */
  rescored: Item[];
  remaining: Remnant[];
}

/** Follows what matches to all that is derived from it. What other runs rest on stays, and is named. */
export function choose(items: readonly Item[], target: Target, holds: (value: unknown) => boolean): Choice {
  const ofKind = (...kinds: string[]): Item[] => items.filter(({ kind }) => kinds.includes(kind));
  const doomed = new Set<Item>();
  const stays = (item: Item): boolean => !item.blank && !doomed.has(item);
  const doom = (candidates: Item[], test: (item: Item) => unknown): void => {
    for (const item of candidates) if (stays(item) && test(item)) doomed.add(item);
  };
  const trials = ofKind('run', 'attempt');
  const sheets = ofKind('scores');
  const goneIds = (): Choice['gone'] => new Set(trials.filter((item) => !stays(item)).map(({ id }) => id));

  doom(trials, ({ matches }) => matches);
  // What a check saw is part of its run, unless it saw it in a peer that goes anyway.
  const matched = goneIds();
  const telling = sheets.filter((sheet) => sheet.matches || sheet.suspectPeers?.some((peer) => !matched.has(peer)));
  const told = new Set<unknown>(telling.map(({ run }) => run));
  doom(ofKind('run'), ({ id }) => told.has(id));
  // An attempt may have been cut short before it showed whom it was about.
  const places = new Set([...doomed].flatMap(({ kind, place }) => (kind === 'run' && place) || []));
  doom(ofKind('attempt'), ({ place }) => place && places.has(place));

  const ofTraces = ofKind('run', 'spans').filter(({ trace }) => trace !== undefined);
  const traces = new Set(ofTraces.filter((item) => item.matches || doomed.has(item)).map(({ trace }) => trace));
  doom(ofTraces, ({ trace }) => traces.has(trace));

  // A fork or a shadow repeats its original's conversation. It is sealed later, so one pass reaches forks of forks.
  const gone = goneIds();
  doom(ofKind('run'), ({ id, forkOf }) => forkOf !== undefined && gone.has(forkOf) && gone.add(id));
  doom(
    sheets,
    ({ parentId, peers, namesText }) => gone.has(parentId) || namesText || peers?.some((id) => gone.has(id)),
  );
  const unscored = new Set<unknown>(sheets.filter((sheet) => doomed.has(sheet)).map(({ parentId }) => parentId));
  doom(ofKind('judgment'), ({ matches, run }) => matches || gone.has(run) || unscored.has(run));
  const marks = ofKind('mark');
  doom(marks, ({ matches, parentId }) => matches || gone.has(parentId));
  // A mark that was corrected must not count again because its correction goes.
  const lastErased = new Map(marks.filter((mark) => doomed.has(mark)).map(({ place, seq }) => [place, seq]));
  doom(marks, ({ place, seq }) => seq < (lastErased.get(place) ?? 0));

  const touched = new Set(trials.filter((item) => doomed.has(item)).map(({ parentId }) => parentId));
  const inUse = new Set(trials.filter(stays).map(({ parentId }) => parentId));
  const decisions = ofKind('decision');
  if ('before' in target) for (const { matches, id } of decisions.filter(stays)) if (!matches) inUse.add(id);
  // Where only an id is known, a plan that has it may mean something else by it, unless it led to that person's runs.
  const shared = ofKind('experiment', 'decision').filter(
    ({ matches, id }) => matches && (!('subject' in target) || touched.has(id)),
  );
  doom(shared, ({ id }) => !inUse.has(id));
  const closed = new Set(shared.filter((item) => item.kind === 'experiment' && doomed.has(item)).map(({ id }) => id));
  doom(decisions, ({ id }) => closed.has(id));
  // An audit holds the names of its groups, an alert those of checks and models, and nothing rests on either.
  doom(ofKind('audit', 'alert'), ({ matches }) => matches);

  // Runs show and replay without their snapshot.
  if ('text' in target) doom(ofKind('code'), ({ matches }) => matches);
  const code = 'subject' in target ? ofKind('code').filter(stays) : [];
  // A diff may hold the person's case, with a name or address that their id does not lead to.
  const theirCode = new Set<unknown>(trials.filter((item) => doomed.has(item)).map((item) => item.code));

  const name =
    (why: string, named = true) =>
    ({ seq, kind, id }: Item): Remnant => ({ seq, kind, id: named ? id : null, why });
  const withIds = trials.filter((item) => ('subject' in target ? doomed.has(item) : !stays(item)));
  const remaining = [
    ...shared.filter(stays).map(name('holds it, and runs that stay rest on it')),
    ...code.filter(({ matches }) => matches).map(name('holds the id in its uncommitted diff')),
    ...code
      .filter(({ matches, hasDiff, id }) => !matches && hasDiff && theirCode.has(id))
      .map(name('has an uncommitted diff, which may hold their details')),
    ...trials
      .filter((item) => stays(item) && item.mentions)
      .map(name('holds the id, but is not known to be about them')),
    ...withIds.filter(({ id }) => holds(id)).map(name('holds it in its id, which an erased run keeps', false)),
    ...ofKind('erasure')
      .filter(({ matches }) => matches && 'text' in target)
      .map(name('holds it, and cannot be erased')),
  ];
  return {
    doomed: items.filter((item) => doomed.has(item)),
    gone,
    rescored: ofKind('run').filter((item) => stays(item) && unscored.has(item.id)),
    remaining: 'before' in target ? [] : remaining,
  };
}
