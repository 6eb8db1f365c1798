import type { ReactNode } from 'react';
import { Link, Outlet, useLocation } from 'react-router';
import type { Page as PageOf } from '../../../src/browse/schema/common.ts';
import type { RunRow } from '../../../src/browse/schema/run-list.ts';
import { useApi } from '../../api.ts';
import { Card, Page, Tabs } from '../../ui/page.tsx';
import { RunTable } from '../../ui/run-table.tsx';
import { Loaded } from '../../ui/states.tsx';
import { FiringAlerts } from './alerts.tsx';
import { Choice, ListFilters, NoMatch, SourceFilters, useRunFilters } from './filters.tsx';
import { FirstTrace } from './first-trace.tsx';
import { useOverview } from './overview.ts';
import { Trends } from './trends.tsx';

const DAYS = [
  ['1', '24 hours'],
  ['7', '7 days'],
  ['', '30 days'],
  ['365', 'A year'],
];

function useAnyRun(): ReturnType<typeof useApi<PageOf<RunRow>>> {
  return useApi('/viewer/runs', { from: 'production', limit: 1 });
}

export function ProductionFrame(): ReactNode {
  const { pathname, search } = useLocation();
  const hasFilters = useAnyRun().data?.items[0] && !pathname.includes('/alerts');
  const filters = (
    <>
      <SourceFilters from="production" />
      <Choice param="days" label="Figures over" options={DAYS} />
    </>
  );
  const tabs = [
    { to: `/production${search}`, label: 'Traffic' },
    { to: `/production/models${search}`, label: 'Model versions' },
    { to: `/production/alerts${search}`, label: 'Alert history' },
  ];
  return (
    <Page title="Production">
      <FiringAlerts />
      <div className="production-bar">
        <Tabs label="Views of production" tabs={tabs} />
        {hasFilters && <div className="row">{filters}</div>}
      </div>
      <Outlet />
    </Page>
  );
}

export function Traffic(): ReactNode {
  const overview = useOverview();
  const filters = { ...useRunFilters(), from: 'production' };
  return (
    <Loaded query={useAnyRun()}>
      {({ items }) =>
        items.length === 0 ? (
          <FirstTrace />
        ) : (
          <>
            <Loaded query={overview}>{(data) => data.newest && <Trends overview={data} />}</Loaded>
            <Card title="Runs" actions={<Link to="/runs">With experiments too</Link>} flush>
              <ListFilters />
              <RunTable filters={filters} empty={<NoMatch />} />
            </Card>
          </>
        )
      }
    </Loaded>
  );
}
