import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { path } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { useParam } from '../../ui/filters.ts';
import { shortId } from '../../ui/format.ts';
import { Card, Page } from '../../ui/page.tsx';
import { RunTable } from '../../ui/run-table.tsx';
import { Empty } from '../../ui/states.tsx';
import { ListFilters, NoMatch, SourceFilters, useRunFilters } from './filters.tsx';

export function AllRuns(): ReactNode {
  const [experiment, setExperiment] = useParam('experiment');
  const [caseId, setCase] = useParam('case');
  const filters = { ...useRunFilters(), experiment, case: caseId };
  const none = (
    <Empty title="No runs yet">
      <p>
        Run a suite, try the demo, or <Link to="/production">send a trace</Link>.
      </p>
      <Command words={['demo']} />
    </Empty>
  );
  const crumbs = experiment
    ? [{ to: path`/experiments/${experiment}`, label: `Experiment ${shortId(experiment)}` }]
    : [];
  const scopes = [
    experiment && (
      <Scope key="experiment" name={`Experiment ${shortId(experiment)}`} remove={() => setExperiment('')} />
    ),
    caseId && <Scope key="case" name={`Case ${caseId}`} remove={() => setCase('')} />,
  ];
  return (
    <Page title="Runs" crumbs={crumbs}>
      <Card title={experiment || caseId ? 'Some runs' : 'Every run'} actions={scopes} flush>
        <ListFilters>
          <SourceFilters from="all" />
        </ListFilters>
        <RunTable filters={filters} empty={Object.values(filters).some(Boolean) ? <NoMatch /> : none} />
      </Card>
    </Page>
  );
}

function Scope({ name, remove }: { name: string; remove(): void }): ReactNode {
  return (
    <button type="button" className="scope" aria-label={`${name}: remove this filter`} onClick={remove}>
      {name} <span aria-hidden="true">×</span>
    </button>
  );
}
