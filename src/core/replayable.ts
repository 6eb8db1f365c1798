import { isRemote, type Run } from './run.ts';

/**
 * How much of the agent can run again against a run's recording. `full`: all of it, offline. `partial`: the same, but
 * the recording has a gap at which a replay may miss. `model-calls`: its model calls can be answered, while its tools
 * are real. `observed`: none; the run can only be read and checked.
 */
export type Replayable = 'observed' | 'model-calls' | 'partial' | 'full';

export function replayable(run: Pick<Run, 'harness' | 'steps' | 'captured'>): Replayable {
  const { harness, steps, captured } = run;
  if (!harness || steps.some(({ query }) => query?.fingerprintOnly)) return 'observed';
  if (steps.some(({ via }) => via === 'proxy')) return 'model-calls';
  if (isRemote(run)) return 'observed';
  return captured.gaps && !captured.pathIsWhole ? 'partial' : 'full';
}
