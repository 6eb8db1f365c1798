import type { Handler } from '../capture/handler.ts';
import type { RecorderOptions } from '../capture/recorder.ts';
import type { Captured, Run } from '../core/run.ts';
import type { Inbox } from '../store/inbox.ts';

/** The kinds of a remote agent's calls that are all seen, so that the absence of one proves something. */
export type Coverage = Pick<Captured, 'tools' | 'models'>;

export interface TrialOptions extends RecorderOptions {
  /** Where an `inquest serve` on the trial's store leaves the spans that it receives. */
  inbox?: Inbox | undefined;
  /** Answers the calls to the trial's proxy. A pin's handler does not: its agent asks the model for real. */
  proxyHandler?: Handler | undefined;
}

/** A tool that a remote agent reported or traced has steps of its own, so a model's selection of it is no second call. */
export function countingToolsOnce(run: Run): Run {
  const { unwrappedTools, ...captured } = run.captured;
  if (!unwrappedTools || !run.steps.some(({ kind }) => kind === 'remote')) return run;
  const seen = new Set(run.steps.flatMap(({ kind, name }) => (kind === 'tool' ? name : [])));
  const unseen = unwrappedTools.filter((name) => !seen.has(name));
  return { ...run, captured: unseen.length > 0 ? { ...captured, unwrappedTools: unseen } : captured };
}
