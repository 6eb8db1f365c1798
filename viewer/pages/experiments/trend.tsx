import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { Area, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import type { ExperimentDetail, ExperimentHistory, ExperimentRow } from '../../../src/browse/schema/experiments.ts';
import { path, useApi } from '../../api.ts';
import { AXIS, Chart, GRID, INTERVAL_BAND, SHARE_AXIS, series, TOOLTIP } from '../../ui/chart.tsx';
import { dateTime, intervalText, percent, plural } from '../../ui/format.ts';
import { holds } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { LOOKS } from '../../ui/status.tsx';

const DAY_MS = 86_400_000;

export function Trend({ detail }: { detail: ExperimentDetail }): ReactNode {
  const query = useApi<ExperimentHistory>(path`/viewer/experiments/${detail.id}/history`);
  return (
    <Card title="Pass rate over time">
      <Loaded query={query}>
        {({ items }) => {
          const rows = items.filter(({ passRate, status }) => passRate !== null && status !== 'tampered');
          if (rows.length > 1) return <TrendChart rows={rows} detail={detail} />;
          return <Empty title="Nothing to compare yet">Run this suite again, and its trend appears here.</Empty>;
        }}
      </Loaded>
    </Card>
  );
}

function TrendChart({ rows, detail }: { rows: ExperimentRow[]; detail: ExperimentDetail }): ReactNode {
  const navigate = useNavigate();
  const [first, last] = [rows[0], rows.at(-1)] as [ExperimentRow, ExperimentRow];
  const startOf = (id: unknown): Date => new Date(rows.find((row) => row.id === id)?.startedAt ?? Number.NaN);
  const isOneDay = Date.parse(last.startedAt) - Date.parse(first.startedAt) < DAY_MS;
  const tick = (id: string): string =>
    startOf(id).toLocaleString('en-GB', isOneDay ? { timeStyle: 'short' } : { day: 'numeric', month: 'short' });
  const open = (id: unknown): void => {
    const to = path`/experiments/${String(id)}`;
    if (id !== undefined && holds(to)) void navigate(to);
  };
  const mark = ({ cx = 0, cy = 0, payload }: { cx?: number; cy?: number; payload?: ExperimentRow }): ReactNode => {
    const { tone, shape } = LOOKS[payload?.status ?? 'unchecked'];
    const isThis = payload?.id === detail.id;
    return (
      <g key={payload?.id} className={`trend-mark tone-${tone}`} transform={`translate(${cx} ${cy})`}>
        <circle r={isThis ? 9 : 6} strokeWidth={isThis ? 2 : 0} />
        <path d={shape} transform="scale(0.6) translate(-8 -8)" />
      </g>
    );
  };
  const caption =
    `From ${percent(first.passRate ?? 0)} to ${percent(last.passRate ?? 0)} over ${plural(rows.length, 'experiment')}. ` +
    `The band is the interval, and this one ${rows.some(({ id }) => id === detail.id) ? 'is ringed' : 'has no rate'}.${detail.floor === null ? '' : ` The dashed line is the gate's ${percent(detail.floor)}.`}`;
  return (
    <Chart caption={caption} height={150}>
      <ComposedChart
        data={rows}
        margin={{ top: 12, right: 12, bottom: 0, left: 0 }}
        onClick={({ activeLabel }) => open(activeLabel)}
      >
        <CartesianGrid {...GRID} />
        <XAxis {...AXIS} dataKey="id" tickFormatter={tick} minTickGap={24} padding={{ left: 16, right: 8 }} />
        <YAxis {...SHARE_AXIS} width={44} />
        <Tooltip
          {...TOOLTIP}
          labelFormatter={(id) => dateTime(startOf(id).getTime())}
          formatter={(value) =>
            Array.isArray(value) ? intervalText(value as [number, number]) : percent(Number(value))
          }
        />
        <Area {...INTERVAL_BAND} name="Interval" />
        {detail.floor !== null && <ReferenceLine y={detail.floor} stroke="var(--muted)" strokeDasharray="4 4" />}
        <Line
          name="Pass rate"
          dataKey="passRate"
          stroke={series(0)}
          dot={mark}
          activeDot={false}
          isAnimationActive={false}
        />
      </ComposedChart>
    </Chart>
  );
}
