import type { Experiment } from '../../core/experiment.ts';
import { newId } from '../../core/hash.ts';
import type { Run } from '../../core/run.ts';
import { Secrets } from '../../core/secrets.ts';
import { experimentPayload, runPayload, scoresPayload } from '../../store/payloads.ts';
import type { Store } from '../../store/store.ts';
import type { LangfuseApi } from './api.ts';
import { type Listed, type TraceFilter, type TraceReader, traceReader } from './find-traces.ts';
import { sourceNote } from './source.ts';
import { runOfTrace } from './spans.ts';

const TRACES_AT_ONCE = 20;

/** Traces are listed before any is fetched, so the experiment knows how many runs it lacks if the pull is cut short. */
export class Pull {
  readonly experiment: Experiment;
  /** More traces match than the limit allows. */
  readonly hasMore: boolean;
  /** Those still to be sealed, newest first. After a whole pull, those that were deleted meanwhile. */
  readonly missing: Map<string, Listed>;
  private readonly api: LangfuseApi;
  private readonly reader: TraceReader;

  private constructor(api: LangfuseApi, reader: TraceReader, listed: Map<string, Listed>, hasMore: boolean) {
    const name = `Langfuse at ${new URL(api.host).host}`;
    this.experiment = {
      id: newId(),
      origin: 'import',
      name,
      startedAt: new Date().toISOString(),
      planned: listed.size,
    };
    this.api = api;
    this.reader = reader;
    this.missing = listed;
    this.hasMore = hasMore;
  }

  static async plan(api: LangfuseApi, filter: TraceFilter, limit: number): Promise<Pull> {
    const reader = await traceReader(api);
    const listed = new Map<string, Listed>();
    for await (const each of reader.list(filter)) {
      if (listed.has(each.id)) continue;
      if (listed.size === limit) return new Pull(api, reader, listed, true);
      listed.set(each.id, each);
    }
    return new Pull(api, reader, listed, false);
  }

  static async planIds(api: LangfuseApi, ids: string[]): Promise<Pull> {
    return new Pull(api, await traceReader(api), new Map(ids.map((id) => [id, { id, time: '' }])), false);
  }

  get sealed(): number {
    return this.experiment.planned - this.missing.size;
  }

  /** Each run is durable before the next is asked for. A pull that gets nothing stores nothing. */
  async sealInto(store: Store): Promise<void> {
    const secrets = Secrets.fromEnvironment();
    const ids = [...this.missing.keys()];
    for (let at = 0; at < ids.length; at += TRACES_AT_ONCE) {
      for await (const trace of this.reader.fetch(ids.slice(at, at + TRACES_AT_ONCE))) {
        const { run: read, scores } = secrets.redact(runOfTrace(trace));
        const place = { experiment: this.experiment.id, case: trace.id, trial: 0 };
        const metadata = { ...read.metadata, ...sourceNote(this.api, trace.id, scores) };
        const run: Run = { id: newId(), name: this.experiment.name, ...read, ...place, metadata };
        if (this.sealed === 0) await store.append(experimentPayload(this.experiment));
        await store.append(runPayload(run), ...(scores.length > 0 ? [scoresPayload(run.id, scores)] : []));
        this.missing.delete(trace.id);
      }
    }
  }
}
