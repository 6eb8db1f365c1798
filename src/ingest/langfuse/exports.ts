import { isObject } from '../../core/json.ts';
import type { Dialect } from '../dialect.ts';
import { type Entry, itemsOf, problem, validate, within } from '../entry.ts';
import { type LangfuseScore, observation, score, type Trace, trace, traceIdOf } from './records.ts';
import { runOfTrace } from './spans.ts';

type Kind = 'download' | 'list' | 'trace' | 'observation' | 'score';

export const langfuseExports: Dialect = {
  format: 'langfuse',
  description: 'Langfuse traces or observations',
  recognises: (first) => kindOf(first) !== undefined,

  async *read(documents) {
    const traces = new Traces();
    let last: Entry | undefined;
    for await (const document of documents) {
      last = document;
      traces.take(document);
    }
    if (last && traces.holdsOnlyScores)
      throw problem({ file: last.place.file }, 'these are scores alone. Put them in one file with their observations.');
    for (const each of traces.joined()) yield scored(each);
  },
};

function scored(whole: Trace): ReturnType<typeof runOfTrace> {
  const { run, scores } = runOfTrace(whole);
  return { run: { ...run, case: whole.id }, scores };
}

function kindOf(value: unknown): Kind | undefined {
  if (!isObject(value)) return undefined;
  const has = (...keys: string[]): boolean => keys.some((key) => key in value);
  const listed = listKey(value);
  if (listed) return kindOf((value[listed] as unknown[])[0]) && 'list';
  if (Array.isArray(value.observations) && (isObject(value.trace) || !has('id'))) {
    return isObject(value.trace) || kindOf(value.observations[0]) ? 'download' : undefined;
  }
  if (!has('id') || has('messages')) return undefined;
  if (has('traceId', 'trace_id') && has('startTime', 'start_time') && has('type')) return 'observation';
  if (has('dataType', 'data_type') && has('name')) return 'score';
  const isTrace = has('observations') || (has('projectId', 'project_id', 'bookmarked', 'htmlPath') && has('tags'));
  return isTrace && has('timestamp') ? 'trace' : undefined;
}

/** The API lists things under `data`, and a session has `traces`. */
function listKey(value: Record<string, unknown>): string | undefined {
  return ['data', 'traces'].find((key) => Array.isArray(value[key]));
}

/** Batch exports have a row for each trace, observation and score, in any order. */
class Traces {
  private readonly traces = new Map<string, Trace>();
  private readonly scores: LangfuseScore[] = [];

  get holdsOnlyScores(): boolean {
    return this.traces.size === 0 && this.scores.length > 0;
  }

  take(document: Entry): void {
    for (const entry of itemsOf(document)) {
      const value = entry.value as Record<string, unknown>;
      const part = (key: string): Entry => ({ value: value[key], place: within(entry.place, key) });
      const kind = kindOf(value);
      if (kind === 'list') this.take(part(listKey(value) as string));
      else if (kind === 'score') this.scores.push(validate(score, entry));
      else if (kind === 'observation') this.addObservation(entry);
      else if (kind === 'trace') this.addTrace(validate(trace, entry));
      else if (kind === 'download') {
        const observations = itemsOf(part('observations')).map((each) => validate(observation, each));
        const head = value.trace ? validate(trace, part('trace')) : { id: observations[0]?.traceId ?? '' };
        const scores = value.scores ? itemsOf(part('scores')).map((each) => validate(score, each)) : [];
        const own = 'scores' in head ? (head.scores ?? []) : [];
        this.addTrace({ ...head, observations, scores: [...own, ...scores] });
      } else if (!isObject(value) || !listKey(value) || (value[listKey(value) as string] as unknown[]).length > 0)
        throw problem(entry.place, 'this is no trace, observation or score of Langfuse. Correct it, or remove it.');
    }
  }

  joined(): Iterable<Trace> {
    for (const each of this.scores) {
      const owner = this.traces.get(traceIdOf(each) ?? '');
      if (owner) owner.scores = [...(owner.scores ?? []), each];
    }
    return this.traces.values();
  }

  private addTrace(given: Trace): void {
    const earlier = this.traces.get(given.id);
    const observations = [...(earlier?.observations ?? []), ...(given.observations ?? [])];
    this.traces.set(given.id, {
      ...given,
      observations,
      scores: [...(earlier?.scores ?? []), ...(given.scores ?? [])],
    });
  }

  private addObservation(entry: Entry): void {
    const row = validate(observation, entry);
    const id = row.traceId || row.id;
    const owner = this.traces.get(id) ?? { id };
    owner.observations ??= [];
    owner.observations.push(row);
    this.traces.set(id, owner);
  }
}
