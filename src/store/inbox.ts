/** The spans of one trace that one request brought, as the JSON of `packSpans`. */
export interface Delivery {
  trace: string;
  /** Milliseconds since 1970. */
  receivedAt: number;
  spans: string;
}

export interface WaitingTrace {
  trace: string;
  firstAt: number;
  lastAt: number;
}

export interface DueQuery {
  /** A trace is due if nothing came after `quietSince`, or if its first delivery came before `openSince`. */
  quietSince: number;
  openSince: number;
  /** A trial's trace is left to that trial, unless nothing came after this. */
  trialsSince: number;
  /** A delivery from after this came before the clock was moved back, so its trace is due as well. */
  future: number;
  limit: number;
}

/** Where acknowledged spans wait until their trace is sealed. It is durable, and no part of the ledger. */
export interface Inbox {
  /** Resolves once they are durable. */
  add(deliveries: readonly Delivery[]): Promise<void>;
  /** Longest quiet first. */
  due(query: DueQuery): Promise<WaitingTrace[]>;
  /** A trace's oldest deliveries, up to the one that takes their length past `maxLength`. They stay until removed. */
  read(trace: string, maxLength: number): Promise<(Delivery & { id: number })[]>;
  remove(ids: readonly number[]): Promise<void>;
  /** How many traces are waiting. */
  size(): Promise<number>;
}
