import type { Json, JsonObject } from './json.ts';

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
  /** The conversation that it is part of, where its sender named one. A harness has its own `threadId`. */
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

export type StepKind =
  | 'span'
  | 'model'
  | 'tool'
  | 'query'
  | 'http'
  | 'retrieval'
  | 'handoff'
  | 'event'
  | 'judge'
  | 'clock'
  | 'random'
  | 'remote';

/** The output of a `remote` step: one turn of an agent outside this process. A turn that failed keeps what had come. */
export type RemoteTurn = {
  text: string;
  streamed: boolean;
  /** Each time the text changed: the milliseconds since the message was sent, and the text's length. */
  arrivals: [number, number][];
  /** The error that a page showed. */
  banner?: string;
  /** The end of a process's standard error and stray output. */
  log?: string;
};

export interface Step {
  /** Its index in `Run.steps`. */
  id: number;
  parent: number | null;
  kind: StepKind;
  name: string;
  /** How many of the run's messages came before it. */
  after: number;
  /** Milliseconds since the run started; null where the source gave no times. */
  start: number | null;
  end: number | null;
  input?: Json;
  output?: Json;
  error?: Json;
  /** @internal The Python types within `output` that the encoding does not tell apart, such as a tuple or a whole float. */
  types?: Json;
  /** Still running when the run ended. */
  unfinished?: true;
  /** Its span came without some of its attributes, or without the content of a model call. */
  incomplete?: true;
  /** @internal Replay substitutes it instead of executing it. */
  effect?: true;
  /** @internal It returned a promise. */
  async?: true;
  /** @internal A hash of a tool's own function. */
  code?: string;
  /** A case's mock answered instead of the tool. */
  mocked?: true;
  /** The tester put a fault in place of the call, or planted an instruction in its result. */
  injected?: 'error' | 'timeout' | 'rateLimit' | 'malformed' | 'cut' | 'instruction';
  /** @internal For an agent outside this process: the call passed through the proxy, or a span of the agent's told of it. */
  via?: 'proxy' | 'trace';
  /** @internal In a fork: what answered this effect. */
  answeredBy?: 'recording' | 'live' | 'restored copy' | "copy of today's data";
  writes?: boolean;
  model?: ModelCall;
  query?: Query;
}

export interface ModelCall {
  /** The wire format, such as `openai-chat`. */
  format: string;
  requested: string | null;
  answered: string | null;
  streamed: boolean;
  choices: Choice[];
  usage: Usage | null;
  /** US dollars; null when the usage or the price is unknown. */
  cost: number | null;
  /** From the request to the first streamed text, reasoning or tool fragment. */
  firstTokenMs: number | null;
  failure?: ModelFailure;
  /** It repeats a request that had just failed. */
  retry?: true;
  /** A judge's reply that came from the cache. Nothing was spent on it, and its time is not a latency. */
  cached?: true;
}

export interface Choice {
  text: string;
  reasoning: string;
  toolCalls: ToolSelection[];
  /** The provider's own word for why it stopped. */
  finish: string | null;
}

export interface ToolSelection {
  id: string;
  name: string;
  /** Absent when the text did not parse; it is then kept in `rawArguments`, never repaired. */
  arguments?: Json;
  rawArguments?: string;
}

export interface ModelFailure {
  /** `rejected` is an error status, which is not billed. `provider-error` is an error inside an accepted reply. */
  code: 'rejected' | 'provider-error' | 'incomplete-response' | 'unreadable-response' | 'network';
  message: string;
}

/** Tokens in one convention, whatever the provider's. The three kinds of input do not overlap. */
export interface Usage {
  freshInput: number;
  /** Null when the provider does not report it. */
  cacheRead: number | null;
  cacheWrite: number | null;
  /** Includes reasoning. */
  output: number;
  reasoning: number | null;
  /** The provider's own figures. */
  raw: Json;
}

export type Row = JsonObject;

export interface Rows {
  fingerprint: string;
  count: number;
  /** Absent in fingerprint-only mode. */
  rows?: Row[];
}

/** What a query step says about the data. Its SQL and parameters are the step's input. */
export interface Query {
  source: string;
  access: 'read' | 'write' | 'control';
  tables: string[];
  /** Whether row order is part of the fingerprint. */
  ordered: boolean;
  /** The columns that identify a row, where known. */
  keys: string[];
  result?: Rows;
  /** @internal What the real source answered once the run was over, where the run's own writes made that differ. */
  settled?: Rows;
  /** Rows that a write changed. */
  changes?: number;
  /** @internal For a server: which kind, and the pool or connection that the agent used, numbered within the run. */
  dialect?: 'postgres' | 'mysql';
  /** @internal */
  connection?: number;
  /** @internal */
  isolated?: true;
  /** @internal */
  fingerprintOnly?: true;
  /** The people whom it names or whose rows it gave, where the source has a `subjects` option. */
  subjects?: string[];
  /** @internal It touched people's rows, and neither it nor its result says whose. */
  unattributed?: true;
  /** @internal The file of a SQLite source. */
  file?: string;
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
