import { isRemote, type Run } from './run.ts';

/**
 * How much of the agent can run again against a run's recording. `full`: all of it, offline. `model-calls`: its model
 * calls can be answered, while its tools are real. `observed`: none; the run can only be read and checked.
 */
export type Replayable = 'observed' | 'model-calls' | 'full';

export function replayable(run: Pick<Run, 'harness' | 'steps'>): Replayable {
  const { harness, steps } = run;
  if (!harness || steps.some(({ query }) => query?.fingerprintOnly)) return 'observed';
  if (steps.some(({ via }) => via === 'proxy')) return 'model-calls';
  return isRemote(run) ? 'observed' : 'full';
}
