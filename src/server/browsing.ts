import { createRoute, type z } from '@hono/zod-openapi';
import type { Catalog } from '../browse/catalog.ts';
import { Refusal } from '../ingest/http-body.ts';
import { needs } from './access.ts';
import type { App, Caller, ServerContext } from './context.ts';
import { IdParam, json, REFUSALS } from './schema.ts';

/** What the routes behind the viewer are given. */
export interface Browsing extends ServerContext {
  app: App;
  catalog: Catalog;
  /** The suites whose code the page may run, as real paths. */
  suites: readonly string[];
}

/** A route of the API is described and kept for good. The viewer's own are in no document, and change with it. */
type Place = { path: `/v1/${string}`; summary: string } | { path: `/viewer/${string}`; summary?: never };

type View<Query, Answer> = Place & {
  query?: z.ZodType<Query>;
  answer: z.ZodType<Answer>;
  /** False for a view that reads the store alone, and so need not wait for the catalog. */
  listed?: false;
  /** The answer, if it can be had while the catalog is far behind. */
  early?(query: NoInfer<Query>): Promise<NoInfer<Answer> | undefined>;
};

/** Adds a GET route for the role `read`. Its path may hold `{id}`. */
export function view<Query, Answer>(
  { app, catalog }: Browsing,
  { path, summary = '', query, answer, listed, early }: View<Query, Answer>,
  read: (request: { id: string; query: Query; caller: Caller }) => NoInfer<Answer> | Promise<NoInfer<Answer>>,
): void {
  const route = createRoute({
    ...{ method: 'get', path, summary, hide: !summary, ...needs('read') },
    request: { ...(path.includes('{id}') && { params: IdParam }), ...(query && { query: query as z.ZodObject }) },
    responses: { 200: json(summary, answer as z.ZodType), ...REFUSALS },
  });
  app.openapi(route, async (c) => {
    const request = {
      id: c.req.param('id') ?? '',
      query: c.req.valid('query' as never),
      caller: c.get('caller') as Caller,
    };
    const found = await early?.(request.query);
    if (!found && listed !== false && !(await catalog.isCurrent()))
      throw new Refusal(503, 'The store is still being indexed.', 1);
    return Response.json(found ?? (await read(request)), { headers: { 'cache-control': 'no-store' } }) as never;
  });
}
