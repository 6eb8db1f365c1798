import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AuditRow } from '../../../src/browse/schema/audits.ts';
import { path, usePages } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { dateTime, shortId } from '../../ui/format.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { type Column, VirtualTable } from '../../ui/virtual-table.tsx';

export const CRUMBS = [{ to: '/audits', label: 'Audits' }];

const KINDS = {
  fairness: 'Fairness: how groups fare',
  fidelity: 'Fidelity: synthetic data against real',
  counterfactual: 'Counterfactual: one attribute changed',
};

const COLUMNS: Column<AuditRow>[] = [
  { key: 'status', head: 'Verdict', cell: ({ status }) => <Badge status={status} /> },
  {
    key: 'audit',
    head: 'Audit',
    className: 'fills',
    cell: ({ id, kind, title }) =>
      id && kind ? (
        <>
          <div className="one-line">
            <Link to={kind === 'counterfactual' ? path`/audits/counterfactual/${id}` : path`/audits/${id}`}>
              {title || shortId(id)}
            </Link>
          </div>
          <div className="one-line small muted">{KINDS[kind]}</div>
        </>
      ) : (
        <span className="muted">This audit can no longer be read.</span>
      ),
  },
  { key: 'id', head: 'Id', className: 'mono muted wide-only', cell: ({ id }) => id && shortId(id) },
  { key: 'time', head: 'Started', className: 'number wide-only', cell: ({ time }) => dateTime(time) },
];

export function AuditList(): ReactNode {
  const query = usePages<AuditRow>('/viewer/audits');
  const empty = (
    <Empty title="No audits yet">
      <p>Compare how groups fare in a table of decisions:</p>
      <Command words={['fairness', 'loans.csv', '--decision', 'approved=yes', '--group', 'sex']} />
      <p>Judge whether synthetic data can stand in for real data:</p>
      <Command words={['fidelity', 'real.csv', 'synthetic.csv']} />
      <p>
        Change one attribute and see whether the decision follows, with <code>checks.counterfactual</code> in a suite:
      </p>
      <Command words={['run', 'inquest.suite.ts']} />
    </Empty>
  );
  return (
    <Page title="Audits" about="Whether decisions are fair, and whether synthetic data is faithful.">
      <Card title="Newest first" flush>
        <VirtualTable
          label="List of audits"
          query={query}
          columns={COLUMNS}
          keyOf={({ seq }) => `${seq}`}
          empty={empty}
        />
      </Card>
    </Page>
  );
}
