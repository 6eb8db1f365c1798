import './audits.css';
import type { ReactNode } from 'react';
import { Route } from 'react-router';
import { AuditPage } from './audit.tsx';
import { CounterfactualPage } from './counterfactual.tsx';
import { AuditList } from './list.tsx';

export const auditPages: ReactNode = (
  <Route path="audits">
    <Route index element={<AuditList />} />
    <Route path=":id" element={<AuditPage />} />
    <Route path="counterfactual/:id" element={<CounterfactualPage />} />
  </Route>
);
