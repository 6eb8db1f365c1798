import type { JsonObject } from './json.ts';
import type { Step } from './run.ts';

export type Outcome = 'pass' | 'fail' | 'error' | 'skipped' | 'inconclusive';

export interface Score {
  check: string;
  outcome: Outcome;
  reason: string;
  value?: number;
  /** In a counterfactual audit: what the agent decided, and the run of a flipped pair that got another decision. */
  decision?: string;
  counterpart?: { run: string; value: string; decision: string };
  /** Also on a flipped pair: what the whole audit measured, in words. */
  figures?: string;
  /** Where the fault lies, if the check can say: a step's id, a position in the run's messages, or both. */
  blame?: { step?: number; message?: number };
  /** For a check placed between turns: how many messages it saw. */
  at?: number;
  /** The model and instructions behind a judged score. Scores whose judges differ cannot be compared. */
  judge?: JsonObject;
  /** The run that this one was compared with, which the reason and steps may quote. */
  peer?: string;
  /** The suite whose monitor gave it. */
  monitor?: string;
  /** The queries and calls that the check itself made, so that it can be costed apart and replayed. */
  steps?: Step[];
}

/** The check name under which a crash or time-out of the agent is scored. */
export const AGENT_CHECK = 'agent';
/** The same for a mock that names no tool or runs out of replies, and for a model that was never reached. */
export const MOCKS_CHECK = 'mocks';
export const MODEL_CHECK = 'model';
/** And for a trial that deadlocked with another, a tester that broke role, and a fault that never struck. */
export const ISOLATION_CHECK = 'isolation';
export const TESTER_CHECK = 'tester';
export const FAULTS_CHECK = 'faults';
/** And for a fork or pinned case that asked for something which its recording lacks. */
export const RECORDING_CHECK = 'recording';
/** The one score of a run that was erased. */
export const ERASED_CHECK = 'erased';
/** These say that the trial itself went wrong, so they stand whichever checks are asked for. */
export const TRIAL_CHECKS: readonly string[] = [
  AGENT_CHECK,
  MOCKS_CHECK,
  MODEL_CHECK,
  ISOLATION_CHECK,
  TESTER_CHECK,
  FAULTS_CHECK,
  RECORDING_CHECK,
  ERASED_CHECK,
];

/** Whether a check's score counts when only `checks` are asked for. */
export function isAmong(check: string, checks: readonly string[]): boolean {
  return TRIAL_CHECKS.includes(check) || checks.includes(check) || checks.includes(check.replace(/ #\d+$/, ''));
}

/** From the outcome that decides a run to the one that decides least. */
export const OUTCOMES: readonly Outcome[] = ['fail', 'error', 'inconclusive', 'pass', 'skipped'];

/** A run that nothing checked is skipped, never passed. */
export function outcomeOf(scores: readonly Score[]): Outcome {
  return OUTCOMES.find((outcome) => scores.some((score) => score.outcome === outcome)) ?? 'skipped';
}

/** Scores are only ever appended, so a later one stands in for an earlier one of the same check. */
export function currentScores(scores: readonly Score[]): Score[] {
  return [...new Map(scores.map((score) => [score.check, score])).values()];
}
