import { alertPage } from '../../browse/alert-list.ts';
import { productionOverview, runFilters } from '../../browse/production.ts';
import {
  AlertPage,
  AlertQuery,
  FilterQuery,
  Production,
  ProductionQuery,
  RunFilters,
} from '../../browse/schema/production.ts';
import { type Browsing, view } from '../browsing.ts';

export function productionRoutes(browsing: Browsing): void {
  const { catalog } = browsing;
  view(
    browsing,
    {
      path: '/api/production',
      summary: 'Volume, pass rate and model versions over time',
      query: ProductionQuery,
      answer: Production,
    },
    ({ query }) => productionOverview(catalog, query),
  );
  view(
    browsing,
    {
      path: '/api/alerts',
      summary: 'Alerts a page at a time, with their example runs',
      query: AlertQuery,
      answer: AlertPage,
    },
    ({ query }) => alertPage(catalog, query),
  );
  view(
    browsing,
    { path: '/api/run-filters', summary: 'What runs can be filtered by', query: FilterQuery, answer: RunFilters },
    ({ query }) => runFilters(catalog, query.from),
  );
}
