import { createRoute, z } from '@hono/zod-openapi';
import { listAlerts } from '../../monitor/alerts.ts';
import { needs } from '../access.ts';
import type { App, ServerContext } from '../context.ts';
import { json, REFUSALS } from '../schema.ts';

const Alert = z
  .object({
    id: z.string(),
    monitor: z.string(),
    kind: z.string(),
    subject: z.string().nullable(),
    state: z.enum(['firing', 'resolved']),
    raisedAt: z.string(),
    message: z.string(),
    runs: z.array(z.string()),
    position: z.number(),
    resolvesAt: z.record(z.string(), z.number()).optional(),
  })
  .openapi('Alert');

export function alertRoutes(app: App, { store }: ServerContext): void {
  const list = createRoute({
    method: 'get',
    path: '/api/alerts',
    summary: 'What monitors have raised, newest first',
    ...needs('read'),
    request: { query: z.strictObject({ firing: z.enum(['true', 'false']).optional() }) },
    responses: { 200: json('With `firing=true`, only those that have not resolved', z.array(Alert)), ...REFUSALS },
  });
  app.openapi(list, async (c) => c.json(await listAlerts(store, c.req.valid('query').firing === 'true'), 200));
}
