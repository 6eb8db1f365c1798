import { z } from 'zod';
import { EndpointError, hasStatus } from '../endpoint.ts';
import { validate } from '../entry.ts';
import { identifier } from '../fields.ts';
import type { LangfuseApi } from './api.ts';
import { type Observation, observation, score, type Trace, trace, traceIdOf } from './records.ts';

export interface TraceFilter {
  /** ISO times. `to` is always set, so that traces which arrive meanwhile do not shift the pages. */
  from?: string | undefined;
  to: string;
  name?: string | undefined;
  user?: string | undefined;
  session?: string | undefined;
  tag?: string[] | undefined;
  environment?: string[] | undefined;
}

export interface Listed {
  id: string;
  time: string;
}

/** One of Langfuse's two ways to read traces. */
export interface TraceReader {
  /** Newest first. A trace may come more than once. */
  list(filter: TraceFilter): AsyncIterable<Listed>;
  /** Leaves out those that are no longer there. */
  fetch(ids: string[]): AsyncIterable<Trace>;
}

const FIELDS = 'core,basic,time,io,metadata,model,usage,prompt,trace_context';
const CUT_AT = 200;
const LONGEST_KEY_LIST = 4000;

/** Langfuse 4 has only observations, and a self-hosted Langfuse 3 only traces. */
export async function traceReader(api: LangfuseApi): Promise<TraceReader> {
  for (const [path, query, reader] of [
    ['v2/observations', { fields: 'core', fromStartTime: new Date().toISOString() }, byObservations],
    ['traces', { fromTimestamp: new Date().toISOString() }, byTraces],
  ] as const) {
    try {
      await api.get(path, { ...query, limit: 1 });
      return reader(api);
    } catch (error) {
      if (!hasStatus(error, 404, 405, 501)) throw error;
    }
  }
  throw new EndpointError(404, `${api.host} has no Langfuse API to read traces from (404). Check the address.`);
}

/** The filter of `v2/observations` for these traces. */
export function amongTraces(ids: string[]): string {
  return JSON.stringify([{ type: 'stringOptions', column: 'traceId', operator: 'any of', value: ids }]);
}

function byObservations(api: LangfuseApi): TraceReader {
  const observations = async (traceIds: string[], expandMetadata?: string): Promise<Observation[]> => {
    const found: Observation[] = [];
    const query = { fields: FIELDS, filter: amongTraces(traceIds), expandMetadata, limit: 200 };
    for await (const each of api.list('v2/observations', query, observation)) found.push(each);
    return found;
  };
  return {
    async *list({ from, to, name, user, session, tag, environment }) {
      const conditions = [
        ...(name === undefined ? [] : [{ type: 'string', column: 'traceName', operator: '=', value: name }]),
        ...(tag ? [{ type: 'arrayOptions', column: 'traceTags', operator: 'all of', value: tag }] : []),
      ];
      const query = {
        ...{ fromStartTime: from, toStartTime: to, userId: user, sessionId: session, environment },
        ...{ filter: conditions.length > 0 ? JSON.stringify(conditions) : undefined, fields: 'core', limit: 1000 },
      };
      const row = z.object({ traceId: identifier.nullish(), startTime: z.string() });
      for await (const { traceId, startTime } of api.list('v2/observations', query, row))
        if (traceId) yield { id: traceId, time: startTime };
    },
    async *fetch(ids) {
      let all = await observations(ids);
      // Long values of metadata come whole only when asked for by key, and a framework's own attributes are among them.
      const cut = keysOfLongValues(all);
      if (cut) all = await observations(ids, cut);
      const scores: NonNullable<Trace['scores']> = [];
      const query = { traceId: ids.join(','), fields: 'details,subject', limit: 100 };
      for await (const each of api.list('v3/scores', query, score)) scores.push(each);
      for (const id of ids) {
        const own = all.filter(({ traceId }) => traceId === id);
        if (own.length > 0) yield { id, observations: own, scores: scores.filter((each) => traceIdOf(each) === id) };
      }
    },
  };
}

function keysOfLongValues(observations: Observation[]): string {
  const keys = new Set<string>();
  for (const { metadata } of observations)
    for (const [key, value] of Object.entries(Object(metadata)))
      if (typeof value === 'string' && value.length >= CUT_AT && !key.includes(',')) keys.add(key);
  const list = [...keys].join(',');
  return list.length > LONGEST_KEY_LIST ? list.slice(0, list.lastIndexOf(',', LONGEST_KEY_LIST)) : list;
}

function byTraces(api: LangfuseApi): TraceReader {
  return {
    async *list({ from, to, name, user, session, tag, environment }) {
      // Newest first, a trace that arrives late only pushes others onto the next page, so none is passed over.
      const query = {
        ...{ fromTimestamp: from, toTimestamp: to, name, userId: user, sessionId: session, tags: tag, environment },
        ...{ orderBy: 'timestamp.desc', fields: 'core', limit: 100 },
      };
      const row = z.object({ id: identifier, timestamp: z.string() });
      for await (const { id, timestamp } of api.list('traces', query, row)) yield { id, time: timestamp };
    },
    async *fetch(ids) {
      for (const id of ids) {
        try {
          yield validate(trace, await api.get(`traces/${encodeURIComponent(id)}`));
        } catch (error) {
          if (!hasStatus(error, 404)) throw error;
        }
      }
    },
  };
}
