import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Capped, ExperimentDetail, GroupRate } from '../../../src/browse/schema/experiments.ts';
import { address, type Query, report } from '../../api.ts';
import { count, percent, UNKNOWN } from '../../ui/format.ts';
import { RunLink } from '../../ui/links.tsx';
import { Card, TableHead } from '../../ui/page.tsx';
import { GRID_ID } from './grid.tsx';
import { caseLabel, LeftOut, RateBar } from './parts.tsx';

export function Breakdowns({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { checks, categories, personas, flaky } = detail;
  return (
    <div className="breakdowns">
      <Rates
        title="Checks"
        head="Check"
        groups={checks}
        filter={({ name, counts }) => counts.fail + counts.error + counts.inconclusive > 0 && { check: name }}
      />
      <Rates title="Categories" head="Category" groups={categories} filter={({ name }) => ({ category: name })} />
      <Rates title="Personas" head="Persona" groups={personas} filter={() => false} />
      {flaky.total > 0 && <Flaky flaky={flaky} />}
    </div>
  );
}

function ToGrid({ filter, children }: { filter: Query | false; children: ReactNode }): ReactNode {
  if (report || !filter) return children;
  return (
    <Link to={{ search: address('', filter) }} replace onClick={() => document.getElementById(GRID_ID)?.focus()}>
      {children}
    </Link>
  );
}

interface RatesProps {
  title: string;
  head: string;
  groups: Capped<GroupRate>;
  /** What narrows the grid to a group, if anything does. */
  filter(group: GroupRate): Query | false;
}

function Rates({ title, head, groups, filter }: RatesProps): ReactNode {
  if (groups.total === 0) return null;
  return (
    <Card title={title} flush>
      <table className="breakdown">
        <TableHead names={[head]} numbers={['Passed', 'Rate']} />
        <tbody>
          {groups.items.map((group) => {
            const { name, passRate, mean, counts } = group;
            const unjudged = counts.error + counts.inconclusive;
            const notes = [
              mean !== null && `mean ${Number(mean.toPrecision(4))}`,
              unjudged > 0 && `${count(unjudged)} not judged`,
            ];
            return (
              <tr key={name}>
                <th scope="row">
                  <ToGrid filter={filter(group)}>{name}</ToGrid>
                  <span className="small muted">{notes.map((note) => note && ` · ${note}`)}</span>
                </th>
                <td className="number">
                  {passRate === null && unjudged === 0
                    ? 'did not apply'
                    : `${count(counts.pass)} of ${count(counts.pass + counts.fail + unjudged)}`}
                </td>
                <td className="number">
                  {passRate === null && unjudged > 0 && UNKNOWN}
                  {passRate !== null && (
                    <>
                      {percent(passRate)}{' '}
                      <span className="wide-only">
                        <RateBar rate={passRate} />
                      </span>
                    </>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <LeftOut list={groups} />
    </Card>
  );
}

function Flaky({ flaky }: Pick<ExperimentDetail, 'flaky'>): ReactNode {
  const all = !report && <ToGrid filter={{ show: 'flaky' }}>Show {count(flaky.total)} in the grid</ToGrid>;
  return (
    <Card title="Flaky cases" actions={all} flush>
      <table className="breakdown">
        <TableHead names={['Passes in some trials and fails in others']} numbers={['Passed']} />
        <tbody>
          {flaky.items.map(({ name, objection, passed, runs }) => (
            <tr key={name}>
              <th scope="row">
                <RunLink id={objection?.run ?? ''}>{caseLabel(name)}</RunLink>
              </th>
              <td className="number">
                {count(passed)} of {count(runs)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <LeftOut list={flaky} />
    </Card>
  );
}
