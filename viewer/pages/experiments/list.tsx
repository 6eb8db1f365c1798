import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Capped, ExperimentRow } from '../../../src/browse/schema/experiments.ts';
import { path, useApi, usePages } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { useParam } from '../../ui/filters.ts';
import { count, dateTime, intervalText, percent, shortId, UNKNOWN } from '../../ui/format.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, VirtualTable } from '../../ui/virtual-table.tsx';
import { isUnfinished, RateBar, sentence, VerdictBadge } from './parts.tsx';

const COLUMNS: Column<ExperimentRow>[] = [
  { key: 'verdict', head: 'Verdict', className: 'wide-only', cell: (row) => <VerdictBadge row={row} /> },
  {
    key: 'name',
    head: 'Experiment',
    className: 'fills',
    cell: (row) => (
      <>
        <div className="one-line">
          <span className="narrow-only">
            <VerdictBadge row={row} />{' '}
          </span>
          <Link to={row.origin === 'audit' ? path`/audits/counterfactual/${row.id}` : path`/experiments/${row.id}`}>
            {row.name} <span className="mono muted">{shortId(row.id)}</span>
          </Link>
        </div>
        <div className="one-line small muted">{sentence(row.reason ?? 'nothing stands against it')}</div>
      </>
    ),
  },
  { key: 'rate', head: 'Pass rate', className: 'number', cell: (row) => <PassRate row={row} /> },
  {
    key: 'bar',
    head: 'With its interval',
    className: 'wide-only',
    cell: (row) => hasRate(row) && <RateBar rate={row.passRate} interval={row.interval} />,
  },
  {
    key: 'runs',
    head: 'Runs',
    className: 'number wide-only',
    cell: (row) => `${count(row.finished)}${isUnfinished(row) ? ` of ${count(row.planned)}` : ''}`,
  },
  { key: 'time', head: 'Started', className: 'number wide-only', cell: ({ startedAt }) => dateTime(startedAt) },
];

/** The runs of a search or an audit are picked, so their rate says nothing of the agent. */
function hasRate(row: ExperimentRow): row is ExperimentRow & { passRate: number } {
  return row.passRate !== null && row.status !== 'unchecked' && row.status !== 'tampered';
}

function PassRate({ row }: { row: ExperimentRow }): ReactNode {
  if (!hasRate(row)) return <span className="muted">{row.status === 'inconclusive' ? UNKNOWN : 'none'}</span>;
  return (
    <>
      <div>{percent(row.passRate)}</div>
      <div className="small muted">{row.interval && intervalText(row.interval)}</div>
    </>
  );
}

export function ExperimentList(): ReactNode {
  const [suite, setSuite] = useParam('suite');
  const suites = useApi<Capped<string>>('/viewer/experiments/suites').data?.items ?? [];
  const query = usePages<ExperimentRow>('/viewer/experiments', { suite });
  const filter = (suites.length > 1 || suite) && (
    <select aria-label="Suite" value={suite} onChange={({ target }) => setSuite(target.value)}>
      <option value="">Every suite</option>
      {[...new Set([...suites, suite])].filter(Boolean).map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
  const empty = suite ? <Empty title="No experiment has that name">Choose another suite.</Empty> : <Welcome />;
  return (
    <Page
      title="Experiments"
      about="Each is one run of a suite, or one import, with the gate's verdict."
      actions={<Link to="/runs">All runs</Link>}
    >
      <Card title="Newest first" actions={filter} flush>
        <VirtualTable
          label="List of experiments"
          query={query}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          empty={empty}
        />
      </Card>
    </Page>
  );
}

function Welcome(): ReactNode {
  return (
    <Empty title="No experiments yet">
      <p>Run a suite in another terminal, and it appears here as it goes.</p>
      <ol className="stack welcome">
        <li>
          Write a first suite in your project. It prints the command that runs it.
          <Command words={['init']} />
        </li>
        <li>
          Or run one that you have.
          <Command words={['run', 'SUITE']} />
        </li>
        <li>
          Or bring in conversations or traces that you already have.
          <Command words={['import', 'FILE']} />
        </li>
      </ol>
    </Empty>
  );
}
