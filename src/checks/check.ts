import type { Run } from '../core/run.ts';
import type { Outcome, Score } from '../core/score.ts';
import type { Judging } from '../models/judging.ts';

/** The reason says what the check saw, not what it wanted, so that it also explains the check's negation. */
export interface Finding {
  outcome: Outcome;
  reason: string;
  value?: number;
  blame?: { step?: number; message?: number };
  /** @internal */
  judge?: Score['judge'];
  /** @internal */
  decision?: Score['decision'];
  /** @internal */
  counterpart?: Score['counterpart'];
}

export interface CheckContext {
  /** Aborted when the check runs out of time. */
  readonly signal: AbortSignal;
  /** @internal The suite's judge, with its cache and budget. */
  judging: Judging;
  /** @internal In a replay: the score that this check gave the recorded run. */
  recorded?: Score;
  /** @internal What the check's `before` gave. */
  before?: unknown;
  /** @internal The same trial of the case that the check names as its `peer`. */
  peer?: Run;
}

/**
 * Judges a run. Most read only the run, so the same check serves a test, a replay and an imported log. Make your own
 * with `checks.custom`: only Inquest may call `evaluate`.
 */
export interface Check {
  name: string;
  /** @internal Stands for the check's logic in a case's version, where the name does not. */
  source?: string;
  /** @internal It reads the database as the trial left it, so it can run only during that trial. */
  live?: true;
  /** @internal It asks a judge, so a monitor runs it on a sample. */
  judged?: true;
  /** @internal The options of a counterfactual audit, which `inquest run` carries out before the cases. */
  audit?: object;
  /** @internal It demands something of every conversation, whatever the user says, so `explore` never sets it aside. */
  universal?: true;
  /** @internal For a live check: runs ahead of the agent, on the trial's data. */
  before?(): unknown;
  /** @internal The id of another case, whose run the check compares this one with. */
  peer?: string;
  /** @internal The place that makes it pass, where one does. Its negation fails there. */
  passesAt?(run: Run): Score['blame'];
  evaluate(run: Run, context: CheckContext): Finding | Promise<Finding>;
}

export function finding(passed: boolean, reason: string): Finding {
  return { outcome: passed ? 'pass' : 'fail', reason };
}

/** The run does not hold what the check needs. */
export function inconclusive(reason: string): Finding {
  return { outcome: 'inconclusive', reason };
}

export function isCheck(value: unknown): value is Check {
  const { name, evaluate } = Object(value) as Partial<Check>;
  return typeof name === 'string' && typeof evaluate === 'function';
}
