import { createRoute, z } from '@hono/zod-openapi';
import { isInquestError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';
import { problem, validate } from '../../ingest/entry.ts';
import { Refusal, readJson } from '../../ingest/http-body.ts';
import { Intake } from '../../ingest/inbox.ts';
import { score } from '../../ingest/langfuse/records.ts';
import { scoreSpan } from '../../ingest/langfuse/scores.ts';
import { needs } from '../access.ts';
import type { App, ServerContext } from '../context.ts';
import { json, REFUSALS } from '../schema.ts';

const MOST_SCORES = 10_000;

const Named = z.object({ id: z.string(), name: z.string() });
const Message = z.object({ message: z.string() });
const EventResult = z.object({ id: z.string(), status: z.number(), message: z.string().optional() });

/** What Langfuse's SDKs call beside the route for spans. */
export function langfuseRoutes(app: App, { store, secrets }: ServerContext): void {
  const intake = new Intake(store.inbox, secrets);
  /** Resolves once the good ones are durable. Gives, for each, why it was rejected, or undefined. */
  const keep = async (
    items: unknown[],
    read: (item: unknown, name: string) => Span,
  ): Promise<(string | undefined)[]> => {
    if (items.length > MOST_SCORES) throw new Refusal(413, `Send at most ${MOST_SCORES} scores at a time.`);
    const spans: Span[] = [];
    const reasons = items.map((item, index) => {
      try {
        return void spans.push(read(item, `Item ${index + 1}`));
      } catch (error) {
        if (!isInquestError(error)) throw error;
        return secrets.redactText(error.message);
      }
    });
    await intake.accept(spans);
    return reasons;
  };

  const projects = createRoute({
    method: 'get',
    path: '/api/public/projects',
    summary: "The one project, which a Langfuse SDK's auth_check asks for",
    ...needs('ingest'),
    responses: {
      200: json(
        'The token is good',
        z.object({ data: z.array(Named.extend({ organization: Named, metadata: z.object({}) })) }),
      ),
      ...REFUSALS,
    },
  });
  const named = { id: 'inquest', name: 'Inquest' };
  app.openapi(projects, (c) => c.json({ data: [{ ...named, organization: named, metadata: {} }] }, 200));

  const scores = createRoute({
    method: 'post',
    path: '/api/public/scores',
    summary: "A score of a trace, or a list of them, in the JSON of Langfuse's API",
    ...needs('ingest'),
    responses: {
      200: json('The score is stored', z.object({ id: z.string() })),
      202: json('Every score of the list is stored', Message),
      207: json('Some are not', z.object({ accepted: z.number(), rejected: z.number(), errors: z.array(Message) })),
      ...REFUSALS,
    },
  });
  app.openapi(scores, async (c) => {
    const body = await readJson(c.req.raw);
    if (!Array.isArray(body)) {
      const span = spanOfScore(body, 'The score');
      await intake.accept([span]);
      return c.json({ id: String(Object(body).id ?? span.id) }, 200);
    }
    const errors = (await keep(body, spanOfScore)).flatMap((message) => (message ? { message } : []));
    if (errors.length === 0) return c.json({ message: 'Accepted' }, 202);
    return c.json({ accepted: body.length - errors.length, rejected: errors.length, errors }, 207);
  });

  const ingestion = createRoute({
    method: 'post',
    path: '/api/public/ingestion',
    summary: "A `batch` of score-create events, as Langfuse's SDKs before version 5 send scores",
    ...needs('ingest'),
    responses: {
      207: json('What became of each', z.object({ successes: z.array(EventResult), errors: z.array(EventResult) })),
      ...REFUSALS,
    },
  });
  app.openapi(ingestion, async (c) => {
    const { batch } = Object(await readJson(c.req.raw)) as { batch?: unknown };
    if (!Array.isArray(batch)) throw new Refusal(400, 'The body must have a list of events as "batch".');
    const results = (await keep(batch, spanOfEvent)).map((message, index) => ({
      id: String(Object(batch[index]).id ?? index),
      ...(message ? { status: 400, message } : { status: 201 }),
    }));
    const having = (code: number): typeof results => results.filter(({ status }) => status === code);
    return c.json({ successes: having(201), errors: having(400) }, 207);
  });
}

function spanOfScore(value: unknown, file: string): Span {
  const given = validate(score, { value, place: { file } });
  if (given.value === undefined || given.value === null) throw problem({ file }, 'it has no "value".');
  const traceId = given.traceId?.toLowerCase() ?? '';
  if (!/^[0-9a-f]{32}$/.test(traceId))
    throw problem({ file }, 'it needs a "traceId" of 32 hex digits. Scores of sessions and dataset runs are not kept.');
  return scoreSpan({ ...given, timestamp: given.timestamp ?? new Date().toISOString() }, traceId);
}

function spanOfEvent(event: unknown, file: string): Span {
  if (!isObject(event) || event.type !== 'score-create')
    throw problem({ file }, 'only score-create events are taken. Send traces with an SDK that uses OpenTelemetry.');
  return spanOfScore({ timestamp: event.timestamp, ...Object(event.body) }, file);
}
