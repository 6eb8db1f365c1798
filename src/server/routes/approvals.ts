import { createRoute, z } from '@hono/zod-openapi';
import { Decision } from '../../browse/schema/review.ts';
import { decide } from '../../gate/decide.ts';
import { decisionText } from '../../gate/sign-off.ts';
import { actorOf, needs } from '../access.ts';
import type { App, ServerContext } from '../context.ts';
import { IdParam, json, REFUSALS, smallJson } from '../schema.ts';

export function approvalRoutes(app: App, { store }: ServerContext): void {
  const { middleware, security } = needs('approve');
  const body = z.strictObject({ verdict: Decision.shape.verdict, reason: z.string().max(10_000).optional() });
  const route = createRoute({
    method: 'post',
    path: '/v1/experiments/{id}/decision',
    summary: "Sign an experiment off, in the name of the token's holder",
    middleware: [middleware, smallJson],
    security,
    request: { params: IdParam, body: { ...json('A rejection needs a reason', body), required: true } },
    responses: {
      201: json('It is sealed', Decision),
      409: json('Someone decided first', z.object({ message: z.string(), decision: Decision })),
      ...REFUSALS,
    },
  });
  app.openapi(route, async (c) => {
    const actor = actorOf(c.get('caller'));
    const request = { ...c.req.valid('json'), experiment: c.req.valid('param').id, actor };
    const { recorded, decision } = await decide(store, request);
    if (recorded) return c.json(decision, 201);
    return c.json({ message: `It was already ${decisionText(decision)}`, decision }, 409);
  });
}
