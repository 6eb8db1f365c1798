import type { Run } from '../../core/run.ts';
import { AGENT_CHECK, type Score } from '../../core/score.ts';
import { Secrets } from '../../core/secrets.ts';
import { Judging } from '../../models/judging.ts';
import type { ResolvedSuite } from '../../suite/cases.ts';
import type { Pin } from '../../suite/pins/pin.ts';
import type { PinnedData } from '../../suite/pins/pinned-data.ts';
import { pinnedSuite } from '../../suite/pins/pinned-suite.ts';
import { sealedSetup } from '../../suite/plan.ts';
import type { Staging } from '../../suite/staging.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { Trial, type TrialCase } from '../../suite/trial.ts';

export interface Confirmation {
  failed: number;
  runs: number;
  /** A failure where there was one, and otherwise whatever kept the last run from passing. */
  score: Score | undefined;
  /** A tool that was stopped from reaching the world. */
  blockedTool?: string;
  /** The last of the runs. */
  run?: Run;
}

const RUNS = 3;
const RUNS_IF_NOISY = 8;

/** Runs the pin as `inquest run` would, without sealing. `crashed` says that the original did. */
export async function confirm(pin: Pin, suite: ResolvedSuite, crashed: boolean): Promise<Confirmation> {
  const pinned = pinnedSuite(suite, { pins: [pin] });
  const context = {
    suite: pinned,
    experiment: null,
    plan: { seed: 0, code: null, setup: sealedSetup(suite) },
    secrets: Secrets.fromEnvironment(),
    timeoutMs: suite.timeoutMs ?? DEFAULTS.timeoutMs,
    judging: new Judging(suite.judge, undefined, suite.prices),
  };
  const result: Confirmation = { failed: 0, runs: 0, score: undefined };
  // A crash where the original had none is another failure, and may only mean that the pin does not fit the agent.
  const isFailure = ({ check, outcome }: Score): boolean => outcome === 'fail' || (check === AGENT_CHECK && crashed);
  while (result.runs < (result.failed === result.runs ? RUNS : RUNS_IF_NOISY)) {
    const testCase = pinned.cases?.[0] as TrialCase;
    const staging = testCase.staging?.() as Staging;
    const { run, scores } = await new Trial(context, { ...testCase, staging: () => staging }, result.runs++).run();
    result.run = run;
    const { blockedTool } = staging.recorder.handler as PinnedData;
    if (blockedTool !== undefined) return { ...result, score: scores[0], blockedTool };
    const isDown = ['network', 'rejected'].includes(
      run.steps.findLast(({ model, injected }) => model && !injected)?.model?.failure?.code ?? '',
    );
    const failure = isDown ? undefined : scores.find(isFailure);
    const doubt = scores.find(({ outcome }) => outcome === 'inconclusive' || outcome === 'error');
    if (failure) result.failed++;
    if (failure || result.failed === 0) result.score = failure ?? doubt;
    if (doubt && result.failed === 0 && result.runs >= RUNS) break;
  }
  return result;
}
