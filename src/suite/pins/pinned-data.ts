import { outside } from '../../capture/context.ts';
import type { Injector } from '../../capture/faults.ts';
import type { Answer, Handler } from '../../capture/handler.ts';
import type { RecordedRequest } from '../../capture/http/request.ts';
import type { RecordedResponse } from '../../capture/http/response.ts';
import { plantIn } from '../../capture/plant.ts';
import { summarise } from '../../capture/sources/query.ts';
import type { QueryRequest } from '../../capture/sources/types.ts';
import { letsProviderWrite, PROVIDER_MAY_WRITE } from '../../capture/wire/mcp.ts';
import { snapshot } from '../../core/codec.ts';
import { preview } from '../../core/difference.ts';
import { InquestError } from '../../core/errors.ts';
import { canonical, type Json } from '../../core/json.ts';
import type { Query, Step } from '../../core/run.ts';
import { Secrets } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import { outputFor } from './driver-results.ts';
import type { Datum, Pin, QueryDatum, RequestDatum, ToolDatum } from './pin.ts';
import { answerFromRows } from './row-cache.ts';
import { isByPosition } from './same-arguments.ts';

/** Times, fresh ids and local ports, which differ on every run. */
const VOLATILE =
  /\d{4}-\d\d-\d\d[T ]\d\d(?::|%3A)\d\d[\w:.%+-]*|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<=\/\/(?:localhost|127\.0\.0\.1)):\d+/gi;

/** Answers one trial's queries, requests and opaque tools from a pin. The model is live: a fix often changes the prompt. */
export class PinnedData implements Handler {
  readonly recording = [];
  /** What was asked that the pin cannot answer. It stands even if the agent swallows the exception. */
  miss: string | undefined;
  /** The tool that tried something which is not recorded. */
  blockedTool: string | undefined;
  injector: Injector | undefined;
  readonly notes = new Set<string>();
  private readonly steps = new Map<number | null, Step>();
  private readonly pin: Pin;
  private readonly secrets = Secrets.fromEnvironment();
  private readonly used = new Set<Datum>();
  private draws = 0;

  constructor(pin: Pin) {
    this.pin = pin;
  }

  started(started: Step): Answer | undefined {
    this.steps.set(started.id, started);
    if (started.kind === 'model' && letsProviderWrite((started.input as RecordedRequest | undefined)?.body))
      throw this.stop(`a pin's model is live, and ${PROVIDER_MAY_WRITE}`);
    if (started.injected || ['model', 'remote'].includes(started.kind)) return undefined;
    const answer = this.answerTo(this.secrets.redact(started));
    return answer && { step: { ...started, ...answer }, inner: [], turn: async () => undefined };
  }

  settled(): undefined {
    return undefined;
  }

  /** Outside a tool it may be the model, reached by a client that does not use fetch. */
  unrecordable(under: Step | null, what: string): void {
    const [tool] = this.toolsAround(under);
    if (!tool) return;
    this.blockedTool ??= tool.name;
    throw this.refuse(`${tool.name}(${preview(tool.input, 80)}), which tried ${what}`);
  }

  toolsAround(step: Step | null): Step[] {
    return step
      ? [...(step.kind === 'tool' ? [step] : []), ...this.toolsAround(this.steps.get(step.parent) ?? null)]
      : [];
  }

  private answerTo(step: Step): Partial<Step> | undefined {
    const { now, random = [] } = this.pin;
    if (step.query) return this.query(step, step.query);
    if (step.kind === 'http') return this.request(step);
    if (step.kind === 'tool' || step.kind === 'retrieval') return this.tool(step);
    if (step.kind === 'clock' && now) return { output: snapshot(new Date(now)) };
    return step.name === 'random' && step.effect && this.draws < random.length
      ? { output: random[this.draws++] }
      : undefined;
  }

  private query(step: Step, query: Query): Partial<Step> {
    const request = step.input as QueryRequest;
    const ofSource = this.data<QueryDatum>('sql').filter(({ source }) => source === query.source);
    const words = (sql: string): string => sql.replace(/\s+/g, ' ').trim();
    const sameSql = ofSource.filter(({ sql }) => words(sql) === words(request.sql));
    let found: Partial<QueryDatum> | undefined = this.next(sameSql, ({ params = [] }) => params, request.params);
    // A write goes nowhere, so any is accepted. One that gives rows back can only repeat what was pinned.
    if (query.access !== 'read')
      found ??=
        sameSql[0] ?? (/\breturning\b/i.test(request.sql) ? undefined : { changes: query.access === 'write' ? 1 : 0 });
    else if (!found) {
      const rows = outside(() => answerFromRows(ofSource, request, query.dialect ?? 'sqlite'));
      found = rows && { rows };
    }
    if (found?.partial && query.access === 'read' && request.options?.method !== 'get') found = undefined;
    if (!found) throw this.refuse(`${clip(request.sql)} ${preview(request.params, 60)} on ${query.source}`);
    const { rows, changes, error } = found;
    const seen = { ...query, isolated: true as const, changes, ...(rows && { result: summarise(rows, query) }) };
    return { query: seen, error, output: outputFor(step, found), ...(query.dialect && { async: true }) };
  }

  private request(step: Step): Partial<Step> {
    const { method, url, body: sent = null } = step.input as RecordedRequest;
    const address = steady(`${method} ${url}`);
    const candidates = this.data<RequestDatum>('request').filter(({ request }) => steady(request) === address);
    const found = this.next(candidates, (datum) => datum.sent ?? null, sent);
    if (!found) throw this.refuse(`${method} ${clip(url)}${candidates.length > 0 ? ' with that body' : ''}`);
    if (found.error !== undefined) return { error: found.error };
    const { status = 200, type = 'application/json', body: given = null } = found;
    const body = given === null || typeof given === 'string' || Object(given).$inquest ? given : JSON.stringify(given);
    const head = { status, statusText: '', type: 'basic', url, redirected: false, headers: { 'content-type': type } };
    return {
      output: { ...head, body, chunks: [[0, 0]], answeredMs: 0, ending: 'complete' } satisfies RecordedResponse,
    };
  }

  private tool(step: Step): Partial<Step> | undefined {
    const candidates = this.data<ToolDatum>('tool').filter(({ tool }) => tool === step.name);
    const asked = step.input ?? [];
    const found = this.next(candidates, ({ input = [] }) => (isByPosition(input, asked) ? asked : input), asked);
    if (!found && (step.mocked || (!step.effect && candidates.length === 0))) return undefined;
    if (!found) throw this.refuse(`${step.name}(${preview(step.input, 80)})`);
    const text = this.injector?.planted(step.name);
    const output = text === undefined ? found.output : (plantIn(found.output, text) as Json);
    return {
      output,
      error: found.error,
      ...(!found.sync && { async: true }),
      ...(output !== found.output && { injected: 'instruction' }),
    };
  }

  private data<T extends Datum>(key: keyof T & string): T[] {
    return (this.pin.data ?? []).filter((datum): datum is T => key in datum);
  }

  /** Equal questions are answered in their order, and the last answer holds from then on. */
  private next<T extends Datum>(candidates: T[], questionOf: (datum: T) => Json, question: Json): T | undefined {
    const exact = candidates.filter((datum) => canonical(questionOf(datum)) === canonical(question));
    const alike =
      exact.length > 0
        ? exact
        : candidates.filter((datum) => steady(canonical(questionOf(datum))) === steady(canonical(question)));
    const found = alike.find((datum) => !this.used.has(datum)) ?? alike.at(-1);
    if (found) this.used.add(found);
    return found;
  }

  private refuse(what: string): InquestError {
    return this.stop(`the pin has no answer to ${what}; add one to its data`);
  }

  private stop(reason: string): InquestError {
    this.miss ??= reason;
    return new InquestError('replay-miss', `Refused: ${this.miss}.`);
  }
}

function steady(text: string): string {
  return text.replace(VOLATILE, '');
}
