import type { Agent, Fields } from '../agents/agent.ts';
import type { Fault } from '../capture/faults.ts';
import type { Prices } from '../capture/http/prices.ts';
import type { Mock } from '../capture/mocks.ts';
import type { Check } from '../checks/check.ts';
import type { Gate } from '../core/experiment.ts';
import type { JudgeSettings } from '../models/judging.ts';
import type { TesterSettings } from '../testers/model/model-tester.ts';
import type { Persona } from '../testers/persona.ts';
import type { Probe } from '../testers/probes/probe.ts';
import type { Turn } from '../testers/scenario.ts';

export type { Agent, AgentInput } from '../agents/agent.ts';

export interface Case {
  /** Stable across runs: experiments are compared by it. */
  id: string;
  category?: string;
  /** One user message. */
  input?: string;
  /** Messages, each sent after the reply to the one before, with simulated turns, probes and checks between them. */
  turns?: Turn[];
  /** A simulated person. A list makes one case of each, named `id/persona`. */
  user?: Persona | Persona[];
  /** Failures of the agent's tools, sources, model or HTTP calls. */
  faults?: Fault[];
  vars?: Fields;
  /** The id of the person whom it is about, or several, by which `inquest erase` finds its runs. */
  subject?: string | number | (string | number)[];
  /** Replies that stand in for tools, by name. */
  mocks?: Record<string, Mock>;
  /** Run after the suite's own checks. */
  checks?: Check[];
  /** The id of a case whose category, vars, mocks and checks this one borrows. */
  like?: string;
  /** The names of checks that do not apply to this case. */
  skip?: string[];
}

export interface Suite<Setup = Fields> {
  name: string;
  /** What the agent is configured with, such as its model. It is sealed with each run and given back on replay. */
  setup?: Setup;
  agent?: Agent<Setup>;
  /** Cases, and paths of files that hold more. */
  cases?: string | (Case | string)[];
  checks?: Check[];
  /** Runs of each case. Default 1. */
  trials?: number;
  /** Trials at a time. Default 4. */
  concurrency?: number;
  /** Drives `random()`. Default: a new one, which is printed and sealed. */
  seed?: number;
  /** The time limit for one trial's conversation, and for each check. Default 120,000. */
  timeoutMs?: number;
  /** How often a trial that a rate limit broke is started again. Default 2. */
  retries?: number;
  /** US dollars. No trial starts once this much is spent. */
  maxCost?: number;
  /** The default model of judge checks, their cache and their budget. */
  judge?: JudgeSettings;
  /** The model that plays personas. */
  tester?: TesterSettings;
  /** What `inquest explore` may add to a conversation, and the checks that it leaves out. */
  explore?: { turns?: (string | Probe)[]; faults?: Fault[]; skip?: string[] };
  /** For models that the built-in price list lacks. */
  prices?: Prices;
  /** What differs on every run and must not stop a replay: patterns in text, and names of fields. */
  volatile?: (RegExp | string)[];
  /** Without a gate, every run must pass. */
  gate?: Gate;
  /** How `inquest serve --monitor` runs the top-level checks on incoming runs, and when it alerts. */
  monitor?: MonitorSettings;
}

export interface MonitorSettings {
  /** Only the runs of this service, or with this name in `record()`. Default: all. */
  service?: string;
  /** A date. Runs sealed before it are passed over, so that what came after is the new normal. */
  since?: string;
  /** The names of the checks that run on a sample. Default: the judged ones. */
  costly?: string[];
  /** The share of runs in that sample. Default 0.1. */
  sampleRate?: number;
  /** A floor for the pass rate of runs. */
  passRate?: number;
  /** Floors for single checks, by name. */
  checks?: Record<string, number>;
  /** The least fall of a rate that is worth an alert. Default 0.05, which is five points. */
  minDrop?: number;
  /** The least factor by which cost or latency must rise or fall. Default 1.5. */
  minShift?: number;
}

export const DEFAULTS = { trials: 1, concurrency: 4, timeoutMs: 120_000, retries: 2 } as const;

/** Gives a suite its types. It is validated when a command loads it, where the file can be named. */
export function defineSuite<Setup extends object = Fields>(suite: Suite<Setup>): Suite<Setup> {
  return suite;
}
