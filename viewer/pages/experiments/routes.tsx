import './experiments.css';
import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { ComparisonPage } from './comparison.tsx';
import { ExperimentPage } from './experiment.tsx';
import { ExperimentList } from './list.tsx';

export const experimentPages: ReactNode = (
  <Route path="experiments">
    <Route index element={<ExperimentList />} />
    <Route path=":id" element={<ExperimentPage />} />
    <Route path=":id/compare" element={<ComparisonPage />} />
  </Route>
);
