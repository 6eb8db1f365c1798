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
  const all = '/api/experiments';
  const one = `${all}/{id}`;
  view(
    browsing,
    { path: all, summary: 'Experiments, newest first', query: ExperimentQuery, answer: pageOf(ExperimentRow) },
    ({ query }) => listExperiments(catalog, query),
  );
  view(browsing, { path: `${all}/suites`, summary: 'The names that experiments have', answer: SuiteNames }, () =>
    suiteNames(catalog),
  );
  view(browsing, { path: one, summary: "An experiment's verdict and figures", answer: ExperimentDetail }, ({ id }) =>
    experimentDetail(catalog, id),
  );
  view(
    browsing,
    { path: `${one}/cases`, summary: 'Its cases, the worst first', query: CaseQuery, answer: pageOf(CaseRow) },
    ({ id, query }) => listCases(catalog, id, query),
  );
  view(
    browsing,
    { path: `${one}/history`, summary: "The same suite's experiments around it", answer: ExperimentHistory },
    ({ id }) => experimentHistory(catalog, id),
  );
  view(
    browsing,
    { path: `${one}/compare`, summary: 'It against another', query: ComparisonQuery, answer: ExperimentComparison },
    ({ id, query }) => compareExperiments(catalog, id, query.with),
  );
  warmExperiments(catalog, stopping).catch((error: unknown) => stopping.aborted || log(messageOf(error)));
}
