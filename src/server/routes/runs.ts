import { runDetail, stepOf, wholeMessage } from '../../browse/run-detail.ts';
import { relatedRuns, runEvidence } from '../../browse/run-evidence.ts';
import { earlyRuns, listRuns } from '../../browse/run-list.ts';
import { readRun } from '../../browse/run-reading.ts';
import { stepDetail } from '../../browse/run-steps.ts';
import { pageOf } from '../../browse/schema/common.ts';
import * as schema from '../../browse/schema/run-detail.ts';
import { RunQuery, RunRow } from '../../browse/schema/run-list.ts';
import type { Run } from '../../core/run.ts';
import { type Browsing, view } from '../browsing.ts';

export function runRoutes(browsing: Browsing): void {
  const { store, catalog } = browsing;
  const find = async (id: string): Promise<Run> => (await readRun(store, id)).run;
  const part = (path: string) => ({ path: `/viewer/runs/{id}${path}`, listed: false }) as const;

  view(
    browsing,
    { path: '/viewer/runs', query: RunQuery, answer: pageOf(RunRow), early: (query) => earlyRuns(catalog, query) },
    ({ query }) => listRuns(catalog, query),
  );
  view(browsing, { ...part(''), answer: schema.RunDetail }, ({ id }) => runDetail(store, id));
  view(browsing, { ...part('/step'), query: schema.StepQuery, answer: schema.StepDetail }, async ({ id, query }) =>
    stepDetail(stepOf(await readRun(store, id), query.index, query.check), query.prompt),
  );
  view(
    browsing,
    { ...part('/message'), query: schema.IndexQuery, answer: schema.ShownMessage },
    async ({ id, query }) => wholeMessage(await find(id), query.index),
  );
  view(browsing, { ...part('/evidence'), answer: schema.RunEvidence }, async ({ id }) =>
    runEvidence(store, await find(id)),
  );
  view(browsing, { ...part('/seal'), answer: schema.Seal }, ({ id }) => store.checkSeal(id));
  view(browsing, { path: '/viewer/runs/{id}/related', answer: schema.RelatedRuns }, async ({ id }) =>
    relatedRuns(catalog, await find(id)),
  );
}
