import type { ReactNode } from 'react';
import { Area, Bar, BarChart, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import type { Production, Traffic } from '../../../src/browse/schema/production.ts';
import { AXIS, Chart, GRID, INTERVAL_BAND, SHARE_AXIS, series, TOOLTIP } from '../../ui/chart.tsx';
import { Command } from '../../ui/command.tsx';
import { useParam } from '../../ui/filters.ts';
import { count, dateTime, percent, UNKNOWN } from '../../ui/format.ts';
import { Card, Stats } from '../../ui/page.tsx';
import { periodName, timeAxis } from './overview.ts';

const HEIGHT = 150;
const PERIOD_TOOLTIP = { ...TOOLTIP, labelFormatter: (start: unknown) => `From ${dateTime(String(start))}` };

export function Trends({ overview }: { overview: Production }): ReactNode {
  const { total, newest } = overview;
  const { counts, passRate } = total;
  const rows = overview.periods.map((period) => ({
    start: period.start,
    runs: period.runs,
    rate: period.passRate?.rate,
    interval: period.passRate && [period.passRate.low, period.passRate.high],
  }));
  const days = Number(useParam('days')[0] || 30);
  const span = days === 1 ? '24 hours' : `${days} days`;
  const each = periodName(overview);
  return (
    <div className="columns trends">
      <Card title="Volume">
        <Stats
          items={[
            { label: 'Runs', value: count(total.runs), note: `in the ${span} to ${dateTime(newest ?? '')}` },
            { label: 'No verdict', value: count(total.runs - (passRate?.of ?? 0)), note: withoutVerdict(total) },
          ]}
        />
        <Chart
          height={HEIGHT}
          caption={`Runs started each ${each}, up to the newest. The most is ${count(Math.max(...rows.map(({ runs }) => runs)))}.`}
        >
          <BarChart data={rows} title="Runs over time">
            <CartesianGrid {...GRID} />
            <XAxis {...timeAxis(overview)} />
            <YAxis {...AXIS} width={48} allowDecimals={false} tickFormatter={count} />
            <Tooltip {...PERIOD_TOOLTIP} cursor={{ fill: 'var(--sunken)' }} />
            <Bar name="Runs" dataKey="runs" fill={series(0)} isAnimationActive={false} />
          </BarChart>
        </Chart>
      </Card>
      <Card title="Pass rate">
        <Stats
          items={[
            {
              label: 'Passed',
              value: passRate ? percent(passRate.rate) : UNKNOWN,
              note: `of ${count(passRate?.of ?? 0)} with a verdict`,
            },
            {
              label: 'Failed',
              value: count(counts.fail + counts.crashed),
              note: counts.crashed > 0 && `${count(counts.crashed)} by crashing`,
            },
          ]}
        />
        {passRate ? (
          <Chart
            height={HEIGHT}
            caption={`The share that passed each ${each}, with its 95% interval. A gap has no verdicts.`}
          >
            <ComposedChart data={rows} title="Pass rate over time">
              <CartesianGrid {...GRID} />
              <XAxis {...timeAxis(overview)} />
              <YAxis {...SHARE_AXIS} width={48} />
              <Tooltip
                {...PERIOD_TOOLTIP}
                formatter={(value) => [value].flat().map(Number).map(percent).join(' to ')}
              />
              <Area {...INTERVAL_BAND} name="95% interval" />
              <Line
                name="Passed"
                dataKey="rate"
                stroke={series(0)}
                strokeWidth={2}
                dot={{ r: 2, fill: series(0) }}
                isAnimationActive={false}
              />
            </ComposedChart>
          </Chart>
        ) : (
          <>
            <p className="muted">No check has passed or failed these runs. A monitor checks each one as it arrives:</p>
            <Command words={['serve', '--monitor', 'suite.yaml']} />
          </>
        )}
      </Card>
    </div>
  );
}

function withoutVerdict({ counts }: Traffic): string {
  const { unchecked, error, inconclusive, skipped, tampered } = counts;
  return Object.entries({ tampered, 'with an error': error, inconclusive, skipped, 'not checked': unchecked })
    .flatMap(([words, runs]) => (runs > 0 ? `${count(runs)} ${words}` : []))
    .join(', ');
}
