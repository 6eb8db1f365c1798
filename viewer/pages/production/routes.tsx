import './production.css';
import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { AlertHistory } from './alerts.tsx';
import { AllRuns } from './all-runs.tsx';
import { Models } from './models.tsx';
import { ProductionFrame, Traffic } from './production.tsx';

export const productionPages: ReactNode = (
  <>
    <Route path="runs" element={<AllRuns />} />
    <Route path="production" element={<ProductionFrame />}>
      <Route index element={<Traffic />} />
      <Route path="models" element={<Models />} />
      <Route path="alerts" element={<AlertHistory />} />
    </Route>
  </>
);
