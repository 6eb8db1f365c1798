import { counterfactualId } from '../audits/counterfactual/beside.ts';
import { InquestError } from '../core/errors.ts';
import { type Outcome, TRIAL_CHECKS } from '../core/score.ts';
import { plural } from '../core/text.ts';
import type { Catalog } from './catalog.ts';
import type { CounterfactualAudit } from './schema/audits.ts';

/** The scores of flipped pairs, once a pair: by its earlier run, or by the one that is left. It takes the experiment. */
export const PAIR_SCORES = `
  runs r, json_each(r.scores) s
  WHERE r.experiment = ? AND r.status = 'fail' AND s.value -> 'counterpart' IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM runs o WHERE o.id = s.value ->> '$.counterpart.run' AND o.seq < r.seq AND o.status = 'fail'
  )`;

type Judged = CounterfactualAudit['checks'][number];

/** An audit's verdict is sealed as scores: on its flipped pairs, and on the runs of the suite's own cases. */
export function counterfactualAudit(catalog: Catalog, id: string): CounterfactualAudit {
  const [found] = catalog.all<{ name: string; startedAt: string }>(
    "SELECT name, time AS startedAt FROM experiments WHERE id = ? AND origin = 'audit'",
    id,
  );
  if (!found) throw new InquestError('not-found', `The store has no counterfactual audit "${id}".`);
  const experiment =
    catalog
      .all<{ id: string }>('SELECT id FROM experiments WHERE time = ?', found.startedAt)
      .find((other) => counterfactualId(other.id) === id)?.id ?? null;
  const [{ runs = 0, unreadable = 0 } = {}] = catalog.all<{ runs?: number; unreadable?: number }>(
    `SELECT count(*) FILTER (WHERE experiment = @id) AS runs,
       count(*) FILTER (WHERE status IN ('erased', 'tampered')) AS unreadable
     FROM runs WHERE experiment IN (@id, @experiment)`,
    { id, experiment },
  );
  const checks = catalog
    .all<{ name: string }>(
      `SELECT DISTINCT s.value ->> 'check' AS name FROM runs r, json_each(r.scores) s
       WHERE r.experiment = ? AND s.value ->> 'outcome' != 'skipped'`,
      id,
    )
    .filter(({ name }) => !TRIAL_CHECKS.includes(name))
    .map(({ name }) => judgeCheck(catalog, name, { id, experiment, unreadable }));
  const verdict = (['fail', 'inconclusive', 'pass'] as const).find((each) =>
    checks.some((check) => check.verdict === each),
  );
  return { id, ...found, experiment, verdict: verdict ?? 'inconclusive', runs, unreadable, checks };
}

function judgeCheck(
  catalog: Catalog,
  check: string,
  { id, experiment, unreadable }: Pick<CounterfactualAudit, 'id' | 'experiment' | 'unreadable'>,
): Judged {
  const [{ pairs = 0, figures = null } = {}] = catalog.all<{ pairs?: number; figures?: string | null }>(
    `SELECT count(*) AS pairs, max(s.value ->> 'figures') AS figures FROM ${PAIR_SCORES} AND s.value ->> 'check' = ?`,
    id,
    check,
  );
  const judged = (verdict: Judged['verdict'], reason: string): Judged => ({ check, verdict, reason, pairs });
  if (pairs > 0)
    return judged('fail', figures ?? `the decision turns on the attribute for ${plural(pairs, 'applicant')}`);
  const own = catalog.all<{ outcome: Outcome; reason: string }>(
    `SELECT s.value ->> 'outcome' AS outcome, s.value ->> 'reason' AS reason FROM runs r, json_each(r.scores) s
     WHERE r.experiment = ? AND s.value ->> 'check' = ? GROUP BY 1`,
    experiment,
    check,
  );
  const reasonFor = (wanted: Outcome): string | undefined => own.find(({ outcome }) => outcome === wanted)?.reason;
  const [failed, passed] = [reasonFor('fail'), reasonFor('pass')];
  if (failed !== undefined) return judged('fail', failed);
  // The applicants who flipped may be just the ones who are gone.
  if (unreadable > 0) return judged('inconclusive', `${plural(unreadable, 'run')} can no longer be read`);
  if (passed !== undefined) return judged('pass', passed);
  return judged('inconclusive', reasonFor('inconclusive') ?? 'the audit has not finished');
}
