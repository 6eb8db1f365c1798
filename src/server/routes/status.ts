import { createRoute, z } from '@hono/zod-openapi';
import { needs } from '../access.ts';
import type { App, ServerContext } from '../context.ts';
import { json, REFUSALS } from '../schema.ts';

export function statusRoutes(app: App, { store, metrics }: ServerContext): void {
  const health = createRoute({
    method: 'get',
    path: '/healthz',
    summary: 'Whether the server is up and can read its store',
    responses: { 200: json('It can', z.object({ ok: z.literal(true) })), ...REFUSALS },
  });
  app.openapi(health, async (c) => {
    await store.feed.head();
    return c.json({ ok: true as const }, 200);
  });

  const prometheus = createRoute({
    method: 'get',
    path: '/metrics',
    summary: 'Prometheus metrics',
    ...needs('read'),
    responses: {
      200: { description: 'The text format', content: { 'text/plain': { schema: z.string() } } },
      ...REFUSALS,
    },
  });
  app.openapi(prometheus, async (c) => c.text(await metrics.metrics(), 200, { 'content-type': metrics.contentType }));
}
