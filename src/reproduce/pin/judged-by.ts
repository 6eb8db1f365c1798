import { currentScores } from '../../core/score.ts';
import { Judging } from '../../models/judging.ts';
import type { ScoredRun } from '../../store/store.ts';
import type { Suite } from '../../suite/suite.ts';
import { scoreAfterwards } from '../score-afterwards.ts';

/**
 * A run from elsewhere, with the scores that it lacks of the suite's checks, so that its pin names those that it fails.
 * `foreign` names its failures that the suite has no check for, such as a user's thumbs-down.
 */
export async function judgedBy(suite: Suite, recorded: ScoredRun): Promise<{ judged: ScoredRun; foreign: string[] }> {
  const { run, scores } = recorded;
  if (run.origin === 'suite') return { judged: recorded, foreign: [] };
  const { checks = [] } = suite;
  const failed = scores.filter(({ outcome }) => outcome === 'fail').map(({ check }) => check.replace(/ #\d+$/, ''));
  const unasked = { ...suite, checks: checks.filter(({ name }) => !failed.includes(name)) };
  const found = await scoreAfterwards(run, unasked, new Judging(suite.judge, undefined, suite.prices));
  return {
    judged: { run, scores: currentScores([...scores, ...found]) },
    foreign: failed.filter((check) => !checks.some(({ name }) => name === check)),
  };
}
