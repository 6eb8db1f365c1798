import type { JsonObject } from './json.ts';

/** One span of a trace, as its sender gave it, before any dialect has read it. */
export interface Span {
  /** 32 lower-case hex digits where the sender speaks OTLP. */
  traceId: string;
  id: string;
  parentId: string | null;
  name: string;
  /** Nanoseconds since 1970, as digits, which a number would round. Null where the sender gave none. */
  start: string | null;
  end: string | null;
  /** In the encoding of `codec.ts`. */
  attributes: JsonObject;
  /** How many attributes and events the sender says it left out. */
  dropped?: number;
  events?: SpanEvent[];
  /** Present when its status is an error: the message, which may be empty. */
  error?: string;
  /** The attributes of the service that sent it. */
  resource: JsonObject;
  /** The name of the library that made it. */
  scope: string;
}

export interface SpanEvent {
  name: string;
  time: string | null;
  attributes: JsonObject;
}

/** The trace ids that a trial hands to a remote agent start with this, so a server can tell them from production. */
export const TRIAL_TRACE_PREFIX = '1a9e57ed';

export function isTrialTrace(traceId: string): boolean {
  return traceId.startsWith(TRIAL_TRACE_PREFIX);
}

export function revisionId(traceId: string, revision: number): string {
  return `${traceId}-${revision}`;
}

/** The run ids, keeping of each trace only its newest revision. */
export function newestRevisions(ids: readonly string[]): string[] {
  const newest = new Map<string, { id: string; revision: number }>();
  for (const id of ids) {
    const [, trace = id, digits] = /^([0-9a-f]{32})-(\d+)$/.exec(id) ?? [];
    const revision = Number(digits ?? 0);
    if (revision >= (newest.get(trace)?.revision ?? 0)) newest.set(trace, { id, revision });
  }
  return [...newest.values()].map(({ id }) => id);
}
