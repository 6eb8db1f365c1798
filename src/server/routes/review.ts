import { createRoute, z } from '@hono/zod-openapi';
import { review } from '../../browse/review.ts';
import { Mark, MarkRequest, Review, SignOffChoice } from '../../browse/schema/review.ts';
import { signOffChoice } from '../../browse/sign-off-choice.ts';
import { markScore } from '../../gate/mark.ts';
import { actorOf, needs } from '../access.ts';
import { type Browsing, view } from '../browsing.ts';
import { IdParam, json, REFUSALS, smallJson } from '../schema.ts';

export function reviewRoutes(browsing: Browsing): void {
  const { store, catalog } = browsing;
  const summary = 'The sign-offs that are awaited, the latest that were decided, and the marks by check';
  view(browsing, { path: '/api/review', summary, answer: Review }, () => review(catalog));
  view(
    browsing,
    {
      path: '/api/experiments/{id}/decision',
      summary: "An experiment's sign-off, or what the token's holder may decide",
      answer: SignOffChoice,
      listed: false,
    },
    ({ id, caller }) => signOffChoice(store, id, { actor: caller.name, mayApprove: caller.roles.includes('approve') }),
  );
  markRoutes(browsing);
}

function markRoutes(browsing: Browsing): void {
  const { app, store } = browsing;
  const path = '/api/runs/{id}/marks';
  view(
    browsing,
    { path, summary: "The latest mark on each of a run's scores", answer: z.array(Mark), listed: false },
    async ({ id }) => store.marks((await store.findRun(id)).run.id),
  );
  const { middleware, security } = needs('approve');
  const route = createRoute({
    ...{ method: 'post', path, summary: "Mark a score right or wrong, in the name of the token's holder" },
    middleware: [middleware, smallJson],
    security,
    request: { params: IdParam, body: { ...json('The mark', MarkRequest), required: true } },
    responses: { 201: json('It is sealed', Mark), ...REFUSALS },
  });
  app.openapi(route, async (c) => {
    const actor = actorOf(c.get('caller'));
    return c.json(await markScore(store, { ...c.req.valid('json'), run: c.req.valid('param').id, actor }), 201);
  });
}
