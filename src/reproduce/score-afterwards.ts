import { Recorder } from '../capture/recorder.ts';
import type { Check } from '../checks/check.ts';
import type { Run } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import type { Judging } from '../models/judging.ts';
import { Scorer } from '../suite/scoring.ts';
import { DEFAULTS, type Suite } from '../suite/suite.ts';

export function needsOnlyTheRun({ live, peer }: Check): boolean {
  return !live && peer === undefined;
}

/** What a suite's top-level checks say of a run that it did not make. Nothing is sealed. */
export async function scoreAfterwards(run: Run, suite: Suite, judging: Judging): Promise<Score[]> {
  const { checks = [], prices, timeoutMs = DEFAULTS.timeoutMs } = suite;
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment(), prices, isolate: 'all' });
  const scores = await new Scorer(checks.filter(needsOnlyTheRun), { recorder, timeoutMs, judging }).score(run);
  await recorder.cleanUp();
  return scores;
}
