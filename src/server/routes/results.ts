import { z } from 'zod';
import { experimentDetail, experimentId } from '../../browse/experiments/detail.ts';
import { listRuns } from '../../browse/run-list.ts';
import { Outcome, Paging, pageOf, Verdict } from '../../browse/schema/common.ts';
import { runDocument } from '../../report/run-view.ts';
import { type Browsing, view } from '../browsing.ts';

// Each answer is parsed by its schema, which drops whatever the API does not promise.

const text = z.string().nullable();
const figure = z.number().nullable();

const Experiment = z.object({
  experiment: z.string(),
  name: z.string(),
  verdict: Verdict.nullable().meta({ description: 'Null where none can be given; `reasons` says why' }),
  counts: z.record(Outcome, z.number()),
  passRate: figure,
  reasons: z.array(z.string()),
});

const RunQuery = Paging.extend({ experiment: z.string().max(500).optional(), case: z.string().max(500).optional() });
const RunPlace = z.object({ id: z.string(), experiment: text, case: text, trial: figure });
const RunPage = pageOf(RunPlace.extend({ outcome: z.enum([...Outcome.options, 'erased', 'tampered']) }));

const Run = RunPlace.extend({
  outcome: Outcome,
  startedAt: text,
  durationMs: figure,
  code: z.object({ hash: z.string(), commit: z.string(), version: z.string() }).partial().nullable(),
  setup: z.record(z.string(), z.unknown()),
  data: z.array(z.object({ source: z.string(), query: z.string(), fingerprint: z.string() })),
  messages: z.array(z.object({ role: z.string(), content: z.string() })),
  steps: z.array(
    z.object({
      ...{ id: z.number(), parent: figure, kind: z.string(), name: z.string() },
      ...{ input: z.unknown().optional(), output: z.unknown().optional(), error: z.unknown().optional() },
    }),
  ),
  usage: z.object({ modelCalls: figure, inputTokens: figure, outputTokens: figure, cost: figure }),
  scores: z.array(z.object({ check: z.string(), outcome: Outcome, reason: z.string(), value: z.number().optional() })),
});

/** What users' programs may read. Fields are named as in the commands' `--json`. */
export function resultRoutes(browsing: Browsing): void {
  const { store, catalog } = browsing;
  view(
    browsing,
    { path: '/v1/experiments/{id}', summary: "An experiment's verdict", answer: Experiment },
    async ({ id }) => {
      const detail = await experimentDetail(catalog, id);
      return Experiment.parse({
        ...detail,
        experiment: detail.id,
        verdict: Verdict.safeParse(detail.status).data ?? null,
      });
    },
  );
  view(
    browsing,
    { path: '/v1/runs', summary: 'Runs, newest first', query: RunQuery, answer: RunPage },
    async ({ query }) => {
      const experiment = query.experiment === undefined ? undefined : await experimentId(catalog, query.experiment);
      const { items, next } = listRuns(catalog, { ...query, experiment, from: 'all' });
      const runs = items.map((run) => ({ ...run, outcome: run.status === 'unchecked' ? 'skipped' : run.status }));
      return RunPage.parse({ items: runs, next });
    },
  );
  view(
    browsing,
    { path: '/v1/runs/{id}', summary: 'A run and its scores', answer: Run, listed: false },
    async ({ id }) => Run.parse(runDocument({ ...(await store.findRun(id)), code: undefined, attempts: [] })),
  );
}
