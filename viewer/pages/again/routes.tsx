import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { RunFrame } from '../run/frame.tsx';
import { DriftView } from './drift.tsx';
import { ExplainView } from './explain.tsx';
import { ReplayView } from './replay.tsx';
import { AgainTab } from './tab.tsx';

export const againPages: ReactNode = (
  <>
    <Route
      path="runs/:id/drift"
      element={<RunFrame>{({ id }) => <AgainTab key="drift" run={id} command="drift" View={DriftView} />}</RunFrame>}
    />
    <Route
      path="runs/:id/replay"
      element={<RunFrame>{({ id }) => <AgainTab key="replay" run={id} command="replay" View={ReplayView} />}</RunFrame>}
    />
    <Route
      path="runs/:id/explain"
      element={
        <RunFrame>{({ id }) => <AgainTab key="explain" run={id} command="explain" View={ExplainView} />}</RunFrame>
      }
    />
  </>
);
