import { createRoute, z } from '@hono/zod-openapi';
import { decode, verbatim } from '../../core/codec.ts';
import { InquestError } from '../../core/errors.ts';
import { mapValues } from '../../core/json.ts';
import { Refusal, readJson } from '../../ingest/http-body.ts';
import { log, onlyRead } from '../../live/log.ts';
import { sealReported } from '../../live/reported.ts';
import { needs } from '../access.ts';
import type { App, ServerContext } from '../context.ts';
import { json, REFUSALS } from '../schema.ts';
import { Comparison, Interaction, RecordedRun } from './recorder-schema.ts';

/** What the Python recorder sends from a live application. */
export function recorderRoutes(app: App, { store, secrets }: ServerContext): void {
  /** The framework's own validator would read the body with no limit, so the schema is applied here. */
  function post<Body extends z.ZodType, Answer extends z.ZodType>(
    path: string,
    summary: string,
    [body, answer]: [Body, Answer],
    handle: (given: z.output<Body>) => Promise<z.output<Answer> & object>,
  ): void {
    const { middleware, ...route } = createRoute({
      ...{ method: 'post', path, summary, ...needs('ingest') },
      request: { body: json('See docs/python-protocol.md', body) },
      responses: { 200: json('Done', answer), ...REFUSALS },
    });
    app.openAPIRegistry.registerPath(route);
    app.post(path, middleware, async (c) => {
      const parsed = body.safeParse(withoutBigInts(await readJson(c.req.raw)));
      if (parsed.success) return c.json(await handle(parsed.data));
      const [issue] = parsed.error.issues;
      throw new Refusal(400, `${issue?.path.join('.') || 'The request'}: ${issue?.message}`);
    });
  }

  const sealed = z.object({ id: z.string() });
  post('/v1/recorder/runs', 'Seal a run of record()', [RecordedRun, sealed], async (run) => {
    await sealReported(store, secrets, run);
    return { id: run.id };
  });

  const logged = z.object({ dataHash: z.string() });
  post('/v1/recorder/interactions', 'Seal an interaction and its rows', [Interaction, logged], async (given) => {
    const interaction = {
      ...given,
      setup: decode(given.setup),
      rows: given.rows.map(verbatim),
      subject: given.subjects,
    };
    return { dataHash: (await log('logInteraction', interaction, [], { ...given, store })).dataHash };
  });

  const compared = z.object({ same: z.boolean() });
  post('/v1/recorder/comparisons', "Compare a fingerprint with a run's", [Comparison, compared], async (given) => {
    const found = await store.run(given.id);
    if (!found)
      throw new InquestError('not-found', `Nothing was logged as "${given.id}". Check the id and the server.`);
    const { ordered, result } = onlyRead(found);
    return { same: result?.fingerprint === (ordered ? given.ordered : given.unordered) };
  });
}

/** The encoding has a tag for a long integer, so bare digits stand for a float. */
function withoutBigInts(value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) ? value.map(withoutBigInts) : mapValues(value as Record<string, unknown>, withoutBigInts);
}
