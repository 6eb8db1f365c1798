import type { Json, JsonObject } from './json.ts';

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
  /** For an agent outside this process: the call passed through the proxy, or a span of the agent's told of it. */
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
