import { InquestError } from '../core/errors.ts';
import { isAgentWork, type Run, wasCutShort } from '../core/run.ts';
import { isTrialTrace } from '../core/span.ts';
import type { Change } from '../store/feed.ts';

/** Which runs a shadow or a canary looks at. */
export interface Selection {
  /** An experiment's runs, in place of production's. */
  experiment?: string;
  /** Milliseconds since 1970. */
  since?: number;
  name?: string;
}

/** The run that an entry holds, if it is one of those asked for. A run with no time of its own has that of its sealing. */
export function selectedRun(change: Change<'run'>, { experiment, since = 0, name }: Selection): Run | undefined {
  const run = intact(change);
  if (!run || (experiment === undefined ? !isProduction(run) || !isJudgeable(run) : run.experiment !== experiment))
    return undefined;
  return isNamed(run, name) && Date.parse(run.startedAt ?? change.time) >= since ? run : undefined;
}

/** Undefined for what was erased. */
export function intact<T>({ content, fault, seq }: { content?: T; fault?: string; seq: number }): T | undefined {
  if (fault === 'tampered')
    throw new InquestError('tampered', `Entry ${seq} of the store is not what was sealed. Run "inquest verify".`);
  return content;
}

export function isNamed(run: Run, name: string | undefined): boolean {
  return name === undefined || name === run.name || name === run.metadata?.service;
}

export function isProduction({ origin, experiment, forkOf, trace }: Run): boolean {
  const isLive = origin !== 'suite' && origin !== 'log';
  return isLive && experiment === null && forkOf === undefined && !(trace && isTrialTrace(trace.id));
}

/** Judged now, a trace that is under way would pass for an agent that gave no answer. */
export function isJudgeable(run: Run): boolean {
  return !run.trace?.underWay && !isOtherTraffic(run);
}

/**
 * A trace that shows nothing of an agent, such as a health check, or a score whose trace was never sent. One that
 * failed may be an agent that crashed before its first step, and one that could not be read may be anything.
 */
function isOtherTraffic(run: Run): boolean {
  const { trace, messages, output, steps, captured } = run;
  const isUnread = steps.length === 0 && captured.gaps !== undefined;
  const showsAgent = messages.length > 0 || output !== '' || steps.some(isAgentWork);
  return trace !== undefined && !showsAgent && !wasCutShort(run) && !isUnread;
}
