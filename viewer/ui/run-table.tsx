import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunQuery, RunRow } from '../../src/browse/schema/run-list.ts';
import { path } from '../api.ts';
import { count, dateTime, dollars, duration, shortId } from './format.ts';
import { LiveTable } from './live-table.tsx';
import { Badge } from './status.tsx';
import type { Column } from './virtual-table.tsx';

const figure = (key: string, cell: (run: RunRow) => string): Column<RunRow> => ({
  key,
  head: key,
  cell,
  className: 'number wide-only',
});

const COLUMNS: Column<RunRow>[] = [
  { key: 'status', head: 'Outcome', cell: ({ status }) => <Badge status={status} /> },
  {
    key: 'run',
    head: 'Conversation',
    className: 'fills',
    cell: ({ id, input, output, objection }) => (
      <>
        <div className="one-line">
          <Link to={path`/runs/${id}`}>{input || `Run ${shortId(id)}`}</Link>
        </div>
        <div className="one-line small muted">{objection ?? output}</div>
      </>
    ),
  },
  {
    key: 'source',
    head: 'From',
    className: 'wide-only',
    cell: (run) => (
      <div className="source">
        <div className="one-line">{run.case === null ? run.name : `Case ${run.case}`}</div>
        <div className="one-line small muted">{run.models.join(', ')}</div>
      </div>
    ),
  },
  figure('Tokens', ({ tokens }) => count(tokens)),
  figure('Cost', ({ cost }) => dollars(cost)),
  figure('Took', ({ durationMs }) => duration(durationMs)),
  figure('Started', ({ time }) => dateTime(time)),
];

export function RunTable({
  filters,
  empty,
}: {
  filters: { [Name in keyof RunQuery]?: string };
  empty: ReactNode;
}): ReactNode {
  return <LiveTable label="List of runs" to="/viewer/runs" filters={filters} columns={COLUMNS} empty={empty} />;
}
