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
      path: '/viewer/production',
      query: ProductionQuery,
      answer: Production,
    },
    ({ query }) => productionOverview(catalog, query),
  );
  view(
    browsing,
    {
      path: '/viewer/alerts',
      query: AlertQuery,
      answer: AlertPage,
    },
    ({ query }) => alertPage(catalog, query),
  );
  view(browsing, { path: '/viewer/run-filters', query: FilterQuery, answer: RunFilters }, ({ query }) =>
    runFilters(catalog, query.from),
  );
}
