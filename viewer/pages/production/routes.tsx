import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { Card, Page } from '../../ui/page.tsx';
import { RunTable } from '../../ui/run-table.tsx';
import { Empty } from '../../ui/states.tsx';

export const productionPages: ReactNode = (
  <Route
    path="runs"
    element={
      <Page title="Runs">
        <Card title="Every run" flush>
          <RunTable filters={{}} empty={<Empty title="No runs yet" />} />
        </Card>
      </Page>
    }
  />
);
