import { codeChanges, setupChanges } from '../core/changes.ts';
import { isInquestError } from '../core/errors.ts';
import { SIGN_OFF_NEEDED } from '../gate/sign-off.ts';
import type { Store } from '../store/store.ts';
import { ownSuiteOf } from './again.ts';
import type { Catalog } from './catalog.ts';
import { awaitingSignOff } from './experiments/list.ts';
import type { ExperimentDetail } from './schema/experiments.ts';
import type { AwaitingSignOff, Review } from './schema/review.ts';

const MOST_AWAITING = 20;
const MOST_DECIDED = 20;
const MOST_CHECKS = 100;

export async function review(catalog: Catalog): Promise<Review> {
  const { store } = catalog;
  const { items, total } = await awaitingSignOff(catalog, MOST_AWAITING);
  const nameOf = (id: string): string =>
    catalog.all<{ name: string }>('SELECT name FROM experiments WHERE id = ?', id)[0]?.name ?? '';
  const decisions = await store.feed.newest('decision', MOST_DECIDED);
  return {
    awaiting: await Promise.all(items.map((experiment) => awaiting(store, experiment))),
    moreAwaiting: total - items.length,
    decided: decisions.map((decision) => ({ ...decision, name: nameOf(decision.experiment) })),
    marks: await marksByCheck(catalog),
  };
}

async function awaiting(store: Store, experiment: ExperimentDetail): Promise<AwaitingSignOff> {
  const { id, name, author, startedAt, models, passRate, status, reasons } = experiment;
  const accepted = experiment.signOff?.accepted ?? null;
  // Of the objections, that of the sign-off comes last. What follows it are only remarks.
  const own = reasons.findIndex((reason) => reason.startsWith(SIGN_OFF_NEEDED));
  return {
    ...{ id, name, author, startedAt, models, passRate, accepted },
    why: reasons[own]?.slice(SIGN_OFF_NEEDED.length) ?? 'its model is not known to be the accepted one',
    changes: (accepted && (await unlessGone(changesFrom(store, accepted.experiment, id)))) ?? NOT_COMPARED,
    verdict: own === 0 ? 'pass' : status === 'fail' ? 'fail' : 'inconclusive',
    reasons: own < 0 ? reasons : reasons.slice(0, own),
  };
}

const NOT_COMPARED = { code: null, setup: null };

async function changesFrom(store: Store, earlier: string, id: string): Promise<AwaitingSignOff['changes']> {
  const [before, after] = [(await store.findExperiment(earlier)).plan, (await store.findExperiment(id)).plan];
  if (!before || !after) return NOT_COMPARED;
  const [then, now] = [await store.code(before.code.hash), await store.code(after.code.hash)];
  return { code: then && now ? codeChanges(then, now) : null, setup: setupChanges(before.setup, after.setup) };
}

async function marksByCheck(catalog: Catalog): Promise<Review['marks']> {
  const { store } = catalog;
  // Beside max(), SQLite takes `run` from the row that has the maximum.
  const rows = catalog.all<{ check: string; right: number; wrong: number; run: string }>(
    `SELECT name AS "check", sum(outcome = expected) AS "right", sum(outcome != expected) AS wrong, run, max(time)
     FROM marks GROUP BY name ORDER BY wrong DESC, name LIMIT ?`,
    MOST_CHECKS,
  );
  const suiteOf = async (id: string) => ownSuiteOf(store, (await store.findRun(id)).run);
  const marks: Review['marks'] = [];
  for (const { check, right, wrong, run } of rows)
    marks.push({ check, right, wrong, run, suite: await unlessGone(suiteOf(run)) });
  return marks;
}

/** One record that is erased, altered or in another store must not take the whole queue with it. */
function unlessGone<T>(reading: Promise<T>): Promise<T | null> {
  return reading.catch((error: unknown) => {
    if (isInquestError(error) && ['not-found', 'erased', 'tampered'].includes(error.code)) return null;
    throw error;
  });
}
