import { realpathSync } from 'node:fs';
import { isInquestError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { outcomeOf } from '../core/score.ts';
import type { Drift } from '../reproduce/drift.ts';
import { suiteFileOf } from '../reproduce/origin.ts';
import type { Replay } from '../reproduce/replay.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { type Again, type AgainCommand, DriftResult, ExplainResult, ReplayResult } from './schema/again.ts';

/** For each of a read's lists of rows. */
const MOST_ROWS = 100;

/** The real path of the suite that made a run; null if it had none, or that is no longer there. */
export async function ownSuiteOf(store: Store, run: Run): Promise<string | null> {
  try {
    const file = await suiteFileOf(store, run);
    return file === undefined ? null : realpathSync(file);
  } catch (error) {
    if (isInquestError(error) && error.code === 'bad-input') return null;
    throw error;
  }
}

/** Which of the `named` suites a command may be started with. */
export async function againChoice(
  store: Store,
  run: Run,
  command: AgainCommand,
  named: readonly string[],
): Promise<Pick<Again<never>, 'run' | 'unfit' | 'ownSuite' | 'suites'>> {
  const ownSuite = await ownSuiteOf(store, run);
  const suites = named.filter((suite) => ownSuite === null || suite === ownSuite);
  return { run: run.id, unfit: await whyUnfit(run, command), ownSuite, suites };
}

async function whyUnfit(run: Run, command: AgainCommand): Promise<string | null> {
  if (command === 'drift') {
    const isBlind = !run.captured.data && !run.steps.some(({ query }) => query);
    return isBlind
      ? 'The run does not say what data it read. Drift needs record() around the agent, and source() around its database.'
      : null;
  }
  const objection = (await import('../reproduce/replay.ts')).whyNotReplayable(run);
  return objection ? `This run cannot be replayed${command === 'explain' ? ' or explained' : ''}: ${objection}.` : null;
}

/** From what `drift --json` printed. */
export function driftResult(printed: unknown): DriftResult {
  const drift = printed as Drift;
  const reads = drift.reads.map(({ removed, added, changed, ...read }) => ({
    ...read,
    removed: removed.slice(0, MOST_ROWS),
    added: added.slice(0, MOST_ROWS),
    changed: changed.slice(0, MOST_ROWS),
    moreRows: [removed, added, changed].reduce((more, rows) => more + Math.max(0, rows.length - MOST_ROWS), 0),
  }));
  return DriftResult.parse({ ...drift, reads });
}

/** From what `replay --json` printed. Of an agent that blocked the event loop, that is little more than the outcome. */
export function replayResult(printed: unknown, { run, scores }: ScoredRun): ReplayResult {
  const replay = printed as Partial<Replay>;
  const lacking = { messages: [], steps: [], scores: [], notes: [], code: null, setup: null };
  return ReplayResult.parse({
    ...lacking,
    ...replay,
    divergences: replay.divergences ?? (replay.divergence ? [replay.divergence] : []),
    recorded: { ...run, scores, outcome: outcomeOf(scores) },
    today: { ...lacking, ...replay },
  });
}

/** From what `explain --json` printed. */
export function explainResult(printed: unknown): ExplainResult {
  return ExplainResult.parse(printed);
}
