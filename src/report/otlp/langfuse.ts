import { z } from 'zod';
import { badInput } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { type JsonObject, tryParse } from '../../core/json.ts';
import type { Score } from '../../core/score.ts';
import type { Span } from '../../core/span.ts';
import { present } from '../../ingest/dialect.ts';
import { hasStatus } from '../../ingest/endpoint.ts';
import type { LangfuseApi } from '../../ingest/langfuse/api.ts';
import { amongTraces } from '../../ingest/langfuse/find-traces.ts';
import { sourceOf } from '../../ingest/langfuse/source.ts';
import { LANGFUSE_ATTRIBUTES } from './langfuse-attributes.ts';
import { PROTOBUF, Receipt, type Receiver, SpanBatches } from './send.ts';
import { type Outgoing, spansOf, traceIdFor } from './spans.ts';

/** Their ids go in one URL. */
const BATCH_TRACES = 50;
const BATCH_SCORES = 100;
const LONGEST_COMMENT = 5000;

const partly = z.object({ rejected: z.number(), errors: z.array(z.object({ message: z.string() })) });

/** Spans go to Langfuse's OTLP route, and scores to its API. */
export class LangfuseReceiver implements Receiver {
  readonly address: string;
  readonly receipt = new Receipt();
  private readonly api: LangfuseApi;
  private readonly spans: SpanBatches;
  private readonly scores: JsonObject[] = [];
  private readonly traces = new Map<string, Span[]>();
  private takesLists = true;
  private listsObservations = true;

  constructor(api: LangfuseApi) {
    this.api = api;
    this.address = api.host;
    this.spans = new SpanBatches((body) => api.post('otel/v1/traces', PROTOBUF, body), this.receipt);
  }

  async add(outgoing: Outgoing): Promise<void> {
    const { run, startedAt } = outgoing;
    // A trace that was pulled from here is here already. It lacks only what has been made of it since.
    const source = sourceOf(run, this.api);
    if (!source) this.traces.set(traceIdFor(run), spansOf({ ...outgoing, scores: [] }, LANGFUSE_ATTRIBUTES));
    for (const score of outgoing.scores)
      if (!source?.holds(score)) this.scores.push(scoreBody(score, source?.traceId ?? traceIdFor(run), startedAt));
    if (this.scores.length >= BATCH_SCORES || this.traces.size >= BATCH_TRACES) await this.flush();
  }

  async flush(): Promise<void> {
    const held = await this.held([...this.traces.keys()]);
    const spans = [...this.traces.values()].flat();
    this.traces.clear();
    const lacking = spans.filter(({ id }) => !held.has(id));
    this.receipt.count('spans', spans.length - lacking.length, 0);
    await this.spans.add(lacking);
    await this.spans.flush();
    while (this.scores.length > 0) await this.post(this.scores.splice(0, BATCH_SCORES));
  }

  /** Langfuse 4 keeps a span that comes again as a second one, and adds up the cost of both. */
  private async held(traceIds: string[]): Promise<Set<string>> {
    const ids = new Set<string>();
    if (!this.listsObservations || traceIds.length === 0) return ids;
    const query = { fields: 'core', filter: amongTraces(traceIds), limit: 1000 };
    try {
      for await (const { id } of this.api.list('v2/observations', query, z.object({ id: z.string() }))) ids.add(id);
    } catch (error) {
      // Langfuse 3 and `inquest serve` have no such list, and know a span again by its id.
      if (!hasStatus(error, 401, 403, 404, 405, 501)) throw error;
      this.listsObservations = false;
    }
    return ids;
  }

  private async post(scores: JsonObject[]): Promise<void> {
    if (this.takesLists) {
      try {
        const { status, body } = await this.api.post('scores', 'application/json', JSON.stringify(scores));
        const told = status === 207 ? partly.safeParse(tryParse(body.toString())).data : { rejected: 0, errors: [] };
        if (!told) throw badInput(`${this.address} took only some of the scores, and does not say how many.`);
        const reasons = told.errors.map(({ message }) => message);
        return this.receipt.count('scores', scores.length, told.rejected, reasons);
      } catch (error) {
        // Older servers take one score a request.
        if (!hasStatus(error, 400)) throw error;
        this.takesLists = false;
      }
    }
    for (const score of scores) {
      try {
        await this.api.post('scores', 'application/json', JSON.stringify(score));
        this.receipt.count('scores', 1, 0);
      } catch (error) {
        if (!hasStatus(error, 400)) throw error;
        this.receipt.count('scores', 1, 1, [error.message]);
      }
    }
  }
}

/** Only a pass or a fail is a true or a false, so that an error never counts as a zero in Langfuse's averages. */
function scoreBody({ check, outcome, reason, value }: Score, traceId: string, timestamp: string): JsonObject {
  const isVerdict = outcome === 'pass' || outcome === 'fail';
  return {
    // The same id and time replace a score.
    ...{ id: sha256(`${check} of ${traceId}`).slice(0, 32), timestamp, traceId, name: check },
    dataType: isVerdict ? 'BOOLEAN' : 'CATEGORICAL',
    value: isVerdict ? Number(outcome === 'pass') : outcome,
    comment: reason.slice(0, LONGEST_COMMENT).toWellFormed(),
    metadata: { inquest: present({ outcome, value }) },
  };
}
