import { createRoute, type z } from '@hono/zod-openapi';
import { againChoice, driftResult, explainResult, replayResult } from '../../browse/again.ts';
import {
  type AgainCommand,
  AgainRequest,
  againOf,
  DriftResult,
  ExplainResult,
  ReplayResult,
} from '../../browse/schema/again.ts';
import { packageFile } from '../../cli/package-files.ts';
import { Refusal } from '../../ingest/http-body.ts';
import type { ScoredRun } from '../../store/store.ts';
import { needs } from '../access.ts';
import { runChild } from '../again/child.ts';
import { Jobs } from '../again/jobs.ts';
import { type Browsing, view } from '../browsing.ts';
import type { Role } from '../context.ts';
import { IdParam, json, REFUSALS, smallJson } from '../schema.ts';

interface Startable {
  command: AgainCommand;
  role: Role;
  minutes: number;
  schema: z.ZodType;
  read(printed: unknown, recorded: ScoredRun): unknown;
}

const STARTABLE: Startable[] = [
  { command: 'drift', role: 'read', minutes: 10, schema: DriftResult, read: driftResult },
  { command: 'replay', role: 'read', minutes: 10, schema: ReplayResult, read: replayResult },
  // It can call a paid model.
  { command: 'explain', role: 'approve', minutes: 30, schema: ExplainResult, read: explainResult },
];

export function reproduceRoutes(browsing: Browsing): void {
  const jobs = new Jobs(browsing);
  for (const startable of STARTABLE) addRoutes(browsing, jobs, startable);
}

function addRoutes(browsing: Browsing, jobs: Jobs, { command, role, minutes, schema, read }: Startable): void {
  const { app, store, suites, stopping } = browsing;
  const path = `/viewer/runs/{id}/${command}` as const;
  const answer = againOf(schema);
  const choiceFor = async (id: string) => againChoice(store, (await store.findRun(id)).run, command, suites);
  const keyOf = (run: string): string => `${command} ${run}`;

  view(browsing, { path, answer, listed: false }, async ({ id }) => {
    const choice = await choiceFor(id);
    return { ...choice, ...(await jobs.progress(keyOf(choice.run))) };
  });

  const route = createRoute({
    ...{ method: 'post', path, hide: true },
    middleware: [needs(role).middleware, smallJson],
    request: { params: IdParam, body: { ...json('Mostly empty', AgainRequest), required: true } },
    responses: { 202: json('It is under way', answer), ...REFUSALS },
  });
  app.openapi(route, async (c) => {
    const choice = await choiceFor(c.req.valid('param').id);
    const { run, unfit, ownSuite } = choice;
    if (unfit) throw new Refusal(400, unfit);
    if (choice.suites.length === 0)
      throw new Refusal(403, `This server may not run that suite. Start it with --suite ${ownSuite ?? 'FILE'}.`);
    const suite = choice.suites[c.req.valid('json').suite ?? (choice.suites.length === 1 ? 0 : -1)];
    if (suite === undefined) throw new Refusal(400, `suite: give a position from 0 to ${choice.suites.length - 1}.`);

    const child = { program: packageFile('dist', 'cli.js'), command, run, suite, store: store.location };
    await jobs.start(keyOf(run), suite, async () =>
      read(await runChild({ ...child, limitMs: minutes * 60_000 }, stopping), await store.findRun(run)),
    );
    return c.json({ ...choice, ...(await jobs.progress(keyOf(run))) }, 202);
  });
}
