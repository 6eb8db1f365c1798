import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { CaseRow, ExperimentDetail } from '../../../src/browse/schema/experiments.ts';
import { address, path, report, usePages } from '../../api.ts';
import { useParam, useTypedParam } from '../../ui/filters.ts';
import { count, plural } from '../../ui/format.ts';
import { RunLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge, LOOKS } from '../../ui/status.tsx';
import { type Column, VirtualTable } from '../../ui/virtual-table.tsx';

export const GRID_ID = 'cases';
/** More columns of runs than this leave no room for a reason. */
const MOST_BESIDE_WHY = 4;
const FILTERS = ['show', 'category', 'check', 'search'];

const CASE: Column<CaseRow> = {
  key: 'case',
  head: 'Case',
  cell: ({ name, category, flaky, objection }) => (
    <div className="one-line case-name" title={name}>
      {objection ? <RunLink id={objection.run}>{name}</RunLink> : name}
      <span className="small muted">{[category, flaky && 'flaky'].map((word) => word && ` · ${word}`)}</span>
    </div>
  ),
};
const WHY: Column<CaseRow> = {
  key: 'why',
  head: 'What went wrong',
  className: 'fills wide-only',
  cell: ({ objection }) => (
    <div className="one-line small muted" title={objection?.text}>
      {objection?.text}
    </div>
  ),
};
const PASSED: Column<CaseRow> = {
  key: 'passed',
  head: 'Passed',
  className: 'number wide-only',
  cell: ({ passed, runs, status }) => (status === 'unchecked' ? 'not checked' : `${count(passed)} of ${count(runs)}`),
};

export function CaseGrid({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { id, personas, categories, cases } = detail;
  const [params, setParams] = useSearchParams();
  const [layout, setLayout] = useParam('by');
  const by = layout === 'personas' && personas.total > 0 ? 'personas' : 'trials';
  const filters = Object.fromEntries(report ? [] : FILTERS.map((name) => [name, params.get(name)]));
  const query = usePages<CaseRow>(path`/viewer/experiments/${id}/cases`, { by, ...filters });
  const runsOf = (key: string, persona: string | null): Column<CaseRow> => ({
    key: `runs ${key}`,
    head: key,
    cell: ({ groups }) =>
      groups
        .filter((each) => each.persona === persona)
        .map((group) => <Cells key={group.case} experiment={id} group={group} />),
  });
  const runs = by === 'trials' ? [runsOf('Trials', null)] : personas.items.map(({ name }) => runsOf(name, name));
  const isFiltered = Object.values(filters).some(Boolean);
  const clear = isFiltered && (
    <button type="button" className="quiet" onClick={() => setParams(layout ? { by: layout } : {}, { replace: true })}>
      Clear filters
    </button>
  );
  const actions = (
    <>
      {filters.check && <span className="small">Objected to by {filters.check}</span>}
      {clear}
      {!report && (
        <>
          <Search />
          <Choice
            name="show"
            label="Show"
            all="Every case"
            options={[
              ['troubled', 'Did not pass'],
              ['flaky', 'Flaky'],
            ]}
          />
          {categories.total > 0 && (
            <Choice
              name="category"
              label="Category"
              all="Every category"
              options={categories.items.map(({ name }) => [name, name])}
            />
          )}
        </>
      )}
      {personas.total > 0 && (
        <select aria-label="Columns" value={by} onChange={({ target }) => setLayout(target.value)}>
          <option value="trials">By trials</option>
          <option value="personas">By personas</option>
        </select>
      )}
    </>
  );
  const held = query.data?.length ?? cases;
  return (
    <div id={GRID_ID} className="case-grid" tabIndex={-1}>
      <Card title="Cases, the worst first" actions={actions} flush>
        <VirtualTable
          label="Grid of cases"
          query={query}
          columns={[CASE, ...runs, PASSED, ...(runs.length <= MOST_BESIDE_WHY ? [WHY] : [])]}
          keyOf={({ name }) => name}
          empty={<Empty title={isFiltered ? 'No case matches these filters' : 'No run has finished yet'} />}
        />
        {report && by === 'trials' && held < cases && (
          <p className="left-out small muted">
            This report holds {count(held)} of {plural(cases, 'case')}.
          </p>
        )}
      </Card>
    </div>
  );
}

function Cells({ experiment, group }: { experiment: string; group: CaseRow['groups'][number] }): ReactNode {
  const { items, total } = group.cells;
  const more = `+${count(total - items.length)}`;
  return (
    <div className="cells">
      {items.map(({ run, status, trial }) => (
        <RunLink key={run} id={run}>
          <Badge
            status={status}
            label={`${LOOKS[status].word}: ${group.case}${trial === null ? '' : `, trial ${trial}`}`}
            bare
          />
        </RunLink>
      ))}
      {total > items.length &&
        (report ? more : <Link to={address('/runs', { experiment, case: group.case })}>{more}</Link>)}
    </div>
  );
}

function Choice({
  name,
  label,
  all,
  options,
}: {
  name: string;
  label: string;
  all: string;
  options: [string, string][];
}): ReactNode {
  const [value, setValue] = useParam(name);
  return (
    <select aria-label={label} value={value} onChange={({ target }) => setValue(target.value)}>
      {[['', all], ...options].map(([key, text]) => (
        <option key={key} value={key}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Search(): ReactNode {
  const [search, setSearch] = useTypedParam('search');
  return (
    <input
      type="search"
      aria-label="Find a case"
      placeholder="Find a case"
      maxLength={500}
      value={search}
      onChange={({ target }) => setSearch(target.value)}
    />
  );
}
