import { compareExperiments } from '../../browse/experiments/comparison.ts';
import { experimentDetail, listCases } from '../../browse/experiments/detail.ts';
import { experimentHistory, listExperiments, suiteNames, warmExperiments } from '../../browse/experiments/list.ts';
import { pageOf } from '../../browse/schema/common.ts';
import {
  CaseQuery,
  CaseRow,
  ComparisonQuery,
  ExperimentComparison,
  ExperimentDetail,
  ExperimentHistory,
  ExperimentQuery,
  ExperimentRow,
  SuiteNames,
} from '../../browse/schema/experiments.ts';
import { messageOf } from '../../core/errors.ts';
import { type Browsing, view } from '../browsing.ts';

export function experimentRoutes(browsing: Browsing): void {
  const { catalog, stopping, log } = browsing;
  const all = '/viewer/experiments';
  const one = `${all}/{id}`;
  view(browsing, { path: all, query: ExperimentQuery, answer: pageOf(ExperimentRow) }, ({ query }) =>
    listExperiments(catalog, query),
  );
  view(browsing, { path: `${all}/suites`, answer: SuiteNames }, () => suiteNames(catalog));
  view(browsing, { path: one, answer: ExperimentDetail }, ({ id }) => experimentDetail(catalog, id));
  view(browsing, { path: `${one}/cases`, query: CaseQuery, answer: pageOf(CaseRow) }, ({ id, query }) =>
    listCases(catalog, id, query),
  );
  view(browsing, { path: `${one}/history`, answer: ExperimentHistory }, ({ id }) => experimentHistory(catalog, id));
  view(browsing, { path: `${one}/compare`, query: ComparisonQuery, answer: ExperimentComparison }, ({ id, query }) =>
    compareExperiments(catalog, id, query.with),
  );
  warmExperiments(catalog, stopping).catch((error: unknown) => stopping.aborted || log(messageOf(error)));
}
