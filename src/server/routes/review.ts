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
  view(browsing, { path: '/viewer/review', answer: Review }, () => review(catalog));
  view(
    browsing,
    {
      path: '/viewer/experiments/{id}/decision',
      answer: SignOffChoice,
      listed: false,
    },
    ({ id, caller }) => signOffChoice(store, id, { actor: caller.name, mayApprove: caller.roles.includes('approve') }),
  );
  markRoutes(browsing);
}

function markRoutes(browsing: Browsing): void {
  const { app, store } = browsing;
  const path = '/viewer/runs/{id}/marks';
  view(browsing, { path, answer: z.array(Mark), listed: false }, async ({ id }) =>
    store.marks((await store.findRun(id)).run.id),
  );
  const route = createRoute({
    ...{ method: 'post', path, hide: true },
    middleware: [needs('approve').middleware, smallJson],
    request: { params: IdParam, body: { ...json('The mark', MarkRequest), required: true } },
    responses: { 201: json('It is sealed', Mark), ...REFUSALS },
  });
  app.openapi(route, async (c) => {
    const actor = actorOf(c.get('caller'));
    return c.json(await markScore(store, { ...c.req.valid('json'), run: c.req.valid('param').id, actor }), 201);
  });
}
