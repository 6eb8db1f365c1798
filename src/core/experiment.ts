import type { JsonObject } from './json.ts';
import type { Code } from './run.ts';

/** The planned trials of one suite run, or one import. Comparing it with the stored runs shows which are missing. */
export interface Experiment {
  id: string;
  origin: 'suite' | 'explore' | 'audit' | 'import';
  name: string;
  startedAt: string;
  /** Who ran the suite, by their own word. They may not sign it off. */
  author?: string;
  /** How many runs a complete experiment holds; 0 for a search or an audit, which does not know beforehand. */
  planned: number;
  plan?: Plan;
  /** The imported files. `reason` says why the first of a file's rejected spans was left out. */
  files?: { name: string; format: string; sha256: string; rejectedSpans?: number; reason?: string }[];
}

export interface Plan {
  suite: SuiteLocation;
  code: Code;
  setup: JsonObject;
  seed: number;
  trials: number;
  gate: Gate | null;
  cases: PlannedCase[];
  /** False when a filter left some of the suite's cases out. */
  whole: boolean;
  /** The experiment that `--baseline` named, or that its file was saved from. */
  baseline?: string;
  /** Where the gate asks for sign-off. Sealed, so that erasing history, or moving to another store, changes nothing. */
  heldAgainst?: HeldAgainst;
}

export interface HeldAgainst {
  /** Null for a suite's first experiment, which sets the model. */
  model: AcceptedModel | null;
  /** A baseline's model goes on counting when later experiments leave the baseline out. */
  isBaseline: boolean;
}

/** The models that need no sign-off, and the experiment that makes it so. */
export interface AcceptedModel {
  experiment: string;
  models: string[];
}

export interface SuiteLocation {
  path: string;
  /** Finds the suite again after a project and its store have moved together. */
  fromStore: string;
}

export interface PlannedCase {
  id: string;
  /** A hash of the case's content. */
  version: string;
}

/** Rates and increases are shares: 0.95 is 95%. */
export interface Gate {
  /** The share of all runs that must pass. */
  passRate?: number;
  /** The share that must pass within each category, and within each case: 0.8 is "8 of 10". */
  categoryPassRate?: number;
  casePassRate?: number;
  /** Floors of their own for some categories, and for some cases. */
  categories?: Record<string, number>;
  cases?: Record<string, number>;
  /** By check name: the least mean of its values. A number alone is the overall mean. */
  scores?: Record<string, number | { mean?: number; categoryMean?: number; caseMean?: number }>;
  /** By k: the least chance that all of k trials of a case pass, and that at least one does. */
  passHatK?: Record<number, number>;
  passAtK?: Record<number, number>;
  /** With this, `passRate` must hold for the whole interval at that confidence. */
  confidence?: number;
  /** The share of runs that may be errors or inconclusive before the verdict is. Default 0.1. */
  maxErrorRate?: number;
  /** Against a baseline: how often an unchanged agent may fail. Default 0.05. */
  alpha?: number;
  /** Against a baseline: whether one broken category fails the gate. Default true. */
  categoryGuard?: boolean;
  /** Against a baseline: how far the mean cost, and the mean latency, of a run may rise. */
  maxCostIncrease?: number;
  maxLatencyIncrease?: number;
  /** When someone other than its author must approve an experiment before it can pass. */
  signOff?: 'modelChange';
}
