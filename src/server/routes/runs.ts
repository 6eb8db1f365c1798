import { listRuns } from '../../browse/run-list.ts';
import { pageOf } from '../../browse/schema/common.ts';
import { RunQuery, RunRow } from '../../browse/schema/run-list.ts';
import { type Browsing, view } from '../browsing.ts';

export function runRoutes(browsing: Browsing): void {
  view(
    browsing,
    { path: '/api/runs', summary: 'Runs, newest first', query: RunQuery, answer: pageOf(RunRow) },
    ({ query }) => listRuns(browsing.catalog, query),
  );
}
