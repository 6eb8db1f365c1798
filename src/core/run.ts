import type { Json, JsonObject } from './json.ts';
import type { Step } from './step.ts';

export type * from './step.ts';

/** One conversation or decision. Values that came from user code are in the encoding of `codec.ts`. */
export interface Run {
  id: string;
  origin: 'suite' | 'record' | 'log' | 'import';
  /** @internal For an application that a counterfactual audit altered: its case, and where the borderline field stood. */
  variant?: { of: string; attribute: string; value: string; position?: number };
  /** The run that this one is a fork of. */
  forkOf?: string;
  /** For a run made from a trace. A span that comes late seals a new revision, which replaces the one before. */
  trace?: {
    id: string;
    revision: number;
    replaces?: string;
    /** It was quiet, as during a slow model call, and plainly not over. A later revision should replace it. */
    underWay?: true;
  };
  /** The conversation that it is part of, where its sender named one. */
  conversation?: string;
  /** The suite's name, or the name given to `record()`. */
  name: string;
  experiment: string | null;
  case: string | null;
  category: string | null;
  /** Counted from 0. */
  trial: number | null;
  /** How many workers were lost while they held this trial. What they did, writes included, is not recorded. */
  redelivered?: number;
  startedAt: string | null;
  durationMs: number | null;
  code: Code | null;
  setup: JsonObject;
  vars: JsonObject;
  /** The people whom it is about: those whom its case or `record()` named, and those whose rows it touched. */
  subjects?: string[];
  /** @internal Present when Inquest itself watched the agent, which is what makes a run replayable. */
  harness?: Harness;
  /** @internal Present when the user's side was more than a list of messages. */
  tester?: TesterLog;
  messages: Message[];
  /** The agent's last reply. */
  output: string;
  /** Flat, in start order. */
  steps: Step[];
  captured: Captured;
  ending: Ending;
  /** What an imported file said about the run, beyond the fields above. */
  metadata?: JsonObject;
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  /** The whole message, where an application's had more than a role and text. */
  original?: Json;
}

/** Names the code that ran. The diff and file list are sealed once, as a `CodeSnapshot` with the same hash. */
export interface Code {
  hash?: string;
  commit?: string;
  /** Whether there were uncommitted changes. */
  dirty?: boolean;
  lockfileHash?: string;
  /** A version that the caller stated. */
  version?: string;
}

export interface CodeSnapshot extends Code {
  hash: string;
  diff?: string;
  /** The hash of each of the suite's own files, by its path from the suite. */
  files: Record<string, string>;
}

export interface Harness {
  threadId: string;
  /** How many messages the agent received on its first call. */
  given: number;
  /** When the process started: a prompt built at load time holds a time from then. */
  loadedAt: string;
  /** Inquest's own part of the setup: the seed, and the tester's and judges' settings. */
  settings: JsonObject;
  /** The version of the rules that match calls on replay. */
  matching: number;
}

/** How the user's side of a conversation came about. */
export interface TesterLog {
  /** The persona as its case gave it. */
  persona?: JsonObject & { name: string };
  /** Whether the persona, going by the replies alone, got what it came for. Null where it did not get to judge. */
  goalReached?: boolean | null;
  /** The case's turns without its checks, and what seeded the persona in place of the case's id and trial. */
  script: Json[];
  wording?: Json;
  /** For each user message, the index in `script` that gave it. */
  parts: number[];
  /** Each probe's options and canary, and as `at` how many messages came before it. */
  probes?: JsonObject[];
  faults?: JsonObject[];
  /** The case that this one borrows from, and the checks that it leaves out. */
  like?: string;
  skip?: string[];
  /** Messages of the tester's model that were kept from the agent. */
  rejected?: { text: string; why: string }[];
  /** The time that the tester and the checks between turns took, which the run's duration leaves out. */
  tookMs?: number;
  /** The calls to the tester's model. */
  steps?: Step[];
}

/** What the evidence can speak for. Where a flag is false, the absence of a step proves nothing. */
export interface Captured {
  tools: boolean;
  models: boolean;
  data: boolean;
  /** Tools that a model selected and that are not wrapped in `tool()`, so that no step shows whether they ran. */
  unwrappedTools?: string[];
  /** Known holes in the evidence, in plain words. */
  gaps?: string[];
  /** @internal None of those gaps can hide a tool call or span: they are only in what steps hold. */
  pathIsWhole?: true;
  /** Text that a trace does not hold, or not all of. A check that reads it is inconclusive. */
  lost?: ('messages' | 'output')[];
}

export interface Ending {
  by: 'finished' | 'error' | 'timeout' | 'interrupted' | 'tester-fault' | 'unknown';
  /** Who ended it. `limit` is the time limit or the most turns allowed; `operator` is Ctrl-C. */
  who?: 'script' | 'tester' | 'agent' | 'limit' | 'operator';
  reason?: string;
  stack?: string;
}

export function wasCutShort({ ending }: Run): boolean {
  return ending.by !== 'finished' && ending.by !== 'unknown';
}

/** A step that only an agent takes, as against the requests and queries of any service. */
export function isAgentWork({ kind }: Step): boolean {
  return kind === 'model' || kind === 'tool' || kind === 'retrieval' || kind === 'handoff';
}

/** The agent was reached through an adapter or the proxy, so the run holds only what it chose to report. */
export function isRemote({ steps }: Pick<Run, 'steps'>): boolean {
  return steps.some(({ kind, via }) => kind === 'remote' || via === 'proxy');
}

/** The suite's own setup, with Inquest's settings under `inquest`. */
export function fullSetup(run: Run): JsonObject {
  return run.harness ? { ...run.setup, inquest: run.harness.settings } : run.setup;
}
