import type { Run } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import type { Judging } from '../models/judging.ts';

/** The reason says what the check saw, not what it wanted, so that it also explains the check's negation. */
export type Finding = Pick<Score, 'outcome' | 'reason' | 'value' | 'blame' | 'judge' | 'decision' | 'counterpart'>;

export interface CheckContext {
  /** Aborted when the check runs out of time. */
  readonly signal: AbortSignal;
  /** The suite's judge, with its cache and budget. */
  judging: Judging;
  /** In a replay: the score that this check gave the recorded run. */
  recorded?: Score;
  /** What the check's `before` gave. */
  before?: unknown;
  /** The same trial of the case that the check names as its `peer`. */
  peer?: Run;
}

/** Judges a run. Most read only the run, so the same check serves a test, a replay and an imported log. */
export interface Check {
  name: string;
  /** Stands for the check's logic in a case's version, where the name does not. */
  source?: string;
  /** It reads the database as the trial left it, so it can run only during that trial. */
  live?: true;
  /** It asks a judge, so a monitor runs it on a sample. */
  judged?: true;
  /** The options of a counterfactual audit, which `inquest run` carries out before the cases. */
  audit?: object;
  /** It demands something of every conversation, whatever the user says, so `explore` never sets it aside. */
  universal?: true;
  /** For a live check: runs ahead of the agent, on the trial's data. */
  before?(): unknown;
  /** The id of another case, whose run the check compares this one with. */
  peer?: string;
  /** The place that makes it pass, where one does. Its negation fails there. */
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
