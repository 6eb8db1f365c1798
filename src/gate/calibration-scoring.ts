import { setImmediate as nextTurn } from 'node:timers/promises';
import { Recorder } from '../capture/recorder.ts';
import { type Check, inconclusive } from '../checks/check.ts';
import type { Run } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import { Judging, type JudgmentCache } from '../models/judging.ts';
import { Scorer, type Scoring } from '../suite/scoring.ts';
import { Spend, type Spent } from '../suite/spend.ts';
import { DEFAULTS, type Suite } from '../suite/suite.ts';

/** A run and the checks to ask about it. A stored one also has its earlier scores and its peers. */
export interface Question extends Pick<Scoring, 'earlier' | 'peer'> {
  run: Run;
  checks: readonly Check[];
}

/** Asks all the checks about each run. */
export function scoreLabelled(
  suite: Suite,
  checks: readonly Check[],
  runs: readonly Run[],
  cache?: JudgmentCache,
): Promise<{ scores: Score[][]; spent: Spent }> {
  return scoreQuestions(suite, runs.length, (index) => ({ run: runs[index] as Run, checks }), cache);
}

/** Each run's scores, in the order of its checks, under the suite's concurrency, time limit and spending cap. */
export async function scoreQuestions(
  suite: Suite,
  count: number,
  questionAt: (index: number) => Question | Promise<Question>,
  cache?: JudgmentCache,
): Promise<{ scores: Score[][]; spent: Spent }> {
  const { prices, timeoutMs = DEFAULTS.timeoutMs, concurrency = DEFAULTS.concurrency } = suite;
  const judging = new Judging(suite.judge, cache, prices);
  const secrets = Secrets.fromEnvironment();
  const spend = new Spend();
  const scores: Score[][] = [];
  const pending = Array(count).keys();
  const work = async (): Promise<void> => {
    for (const index of pending) {
      await nextTurn();
      const { run, checks, earlier = [], peer } = await questionAt(index);
      const objection = spend.objection(suite.maxCost);
      const asked = objection ? checks.map(({ name }) => ({ name, evaluate: () => inconclusive(objection) })) : checks;
      const recorder = new Recorder({ secrets, prices, isolate: true });
      // A check that needs the trial's database keeps its earlier score, and without one is inconclusive.
      const found = await new Scorer(asked, { recorder, timeoutMs, judging, earlier, peer }).score(run);
      recorder.close();
      await recorder.cleanUp();
      for (const { steps = [] } of found) spend.add('judge', steps);
      scores[index] = found.map(({ steps: _steps, ...score }) => score);
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, count) }, work));
  return { scores, spent: spend.total };
}
