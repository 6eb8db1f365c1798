import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { againPages } from '../again/routes.tsx';
import { Evidence } from './evidence.tsx';
import { RunFrame } from './frame.tsx';
import { Overview } from './overview.tsx';

export const runPages: ReactNode = (
  <>
    <Route path="runs/:id" element={<RunFrame>{(run) => <Overview run={run} />}</RunFrame>} />
    <Route path="runs/:id/evidence" element={<RunFrame>{(run) => <Evidence run={run} />}</RunFrame>} />
    {againPages}
  </>
);
