import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Bar, BarChart, Tooltip, XAxis, YAxis } from 'recharts';
import type { Production } from '../../../src/browse/schema/production.ts';
import { address } from '../../api.ts';
import { AXIS, Chart, series, TOOLTIP } from '../../ui/chart.tsx';
import { useParam } from '../../ui/filters.ts';
import { count, dateTime, intervalText, percent, UNKNOWN } from '../../ui/format.ts';
import { Card, Scrolls, TableHead } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { periodName, timeAxis, useOverview } from './overview.ts';

const MOST_CHARTED = 6;

export function Models(): ReactNode {
  return (
    <Loaded query={useOverview()}>
      {(overview) =>
        overview.models.length === 0 ? (
          <Empty title="No model versions">
            They show once a production run that fits the filters says which model answered, as gen_ai.response.model
            does.
          </Empty>
        ) : (
          <>
            <Versions overview={overview} />
            <Timeline overview={overview} />
          </>
        )
      }
    </Loaded>
  );
}

function Versions({ overview: { models, moreModels } }: { overview: Production }): ReactNode {
  const [service] = useParam('service');
  const [days] = useParam('days');
  return (
    <Card
      title="Versions that answered"
      actions={moreModels && <span className="muted">The {models.length} most used</span>}
      flush
    >
      <Scrolls label="Table of versions">
        <table className="versions">
          <TableHead names={['Model']} numbers={['Runs', 'Passed', 'First seen', 'Last seen']} />
          <tbody>
            {models.toSorted(newestFirst).map(({ model, runs, passRate, firstSeen, lastSeen }) => (
              <tr key={model}>
                <th scope="row">
                  <Link to={address('/production', { service, model, days })}>{model}</Link>
                </th>
                <td className="number">{count(runs)}</td>
                <td className="number">
                  {passRate ? percent(passRate.rate) : UNKNOWN}{' '}
                  {passRate && (
                    <span className="small muted wide-only">({intervalText([passRate.low, passRate.high])})</span>
                  )}
                </td>
                <td className="number">{dateTime(firstSeen)}</td>
                <td className="number">{dateTime(lastSeen)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolls>
    </Card>
  );
}

/** A strip for each version, on one scale, so that none is told from another by its colour. */
function Timeline({ overview }: { overview: Production }): ReactNode {
  const { models, periods } = overview;
  const charted = models.slice(0, MOST_CHARTED).toSorted(newestFirst);
  const most = Math.max(...charted.flatMap(({ byPeriod }) => byPeriod));
  const note = models.length > charted.length && <span className="muted">The {charted.length} most used</span>;
  return (
    <Card title={`Runs each ${periodName(overview)}`} actions={note}>
      {charted.map(({ model, byPeriod }) => (
        <div key={model} className="strip">
          <Chart height={96} caption={model}>
            <BarChart
              data={periods.map(({ start }, index) => ({ start, runs: byPeriod[index] }))}
              title={`Runs answered by ${model}`}
            >
              <XAxis {...timeAxis(overview)} />
              <YAxis {...AXIS} width={48} domain={[0, most]} ticks={[0, most]} tickFormatter={count} />
              <Tooltip
                {...TOOLTIP}
                cursor={{ fill: 'var(--sunken)' }}
                labelFormatter={(start) => `From ${dateTime(String(start))}`}
              />
              <Bar name="Runs" dataKey="runs" fill={series(0)} isAnimationActive={false} />
            </BarChart>
          </Chart>
        </div>
      ))}
    </Card>
  );
}

function newestFirst(one: { firstSeen: string }, other: { firstSeen: string }): number {
  return other.firstSeen.localeCompare(one.firstSeen);
}
