import type { ReactNode } from 'react';
import { CartesianGrid, ErrorBar, ReferenceLine, Scatter, ScatterChart, XAxis, YAxis } from 'recharts';
import type { Grouping } from '../../../src/browse/schema/audits.ts';
import { clip } from '../../../src/core/text.ts';
import { AXIS, Chart, GRID } from '../../ui/chart.tsx';
import { percent, plural } from '../../ui/format.ts';

const MOST_GROUPS = 40;
const ROW_HEIGHT = 30;
const MARKS = [
  { isFailure: false, shape: 'circle', colour: 'var(--series-1)' },
  { isFailure: true, shape: 'triangle', colour: 'var(--bad)' },
] as const;

/** Each part of a crossed group keeps its start, or two groups would read alike. */
function shortened(name: string, width: number): string {
  if (name.length <= width) return name;
  const parts = name.split(' / ');
  return clip(parts.map((part) => clip(part, Math.max(3, Math.floor(width / parts.length)))).join('/'), width + 2);
}

export function RateChart({ grouping, minRatio }: { grouping: Grouping; minRatio: number }): ReactNode {
  const { line } = grouping;
  // Lowest first, so that a cap drops no failure. Those without a rate keep a row, which says so.
  const groups = grouping.groups
    .toSorted((a, b) => (a.selection.rate ?? 2) - (b.selection.rate ?? 2))
    .slice(0, MOST_GROUPS);
  const points = groups.flatMap(({ selection: { rate, interval, status } }, row) =>
    rate === null || !interval
      ? []
      : { row, rate, error: [rate - interval[0], interval[1] - rate], isFailure: status === 'fail' },
  );
  if (points.length === 0) return null;
  const highest = Math.max(line?.rate ?? 0, ...groups.map(({ selection }) => selection.interval?.[1] ?? 0));
  const top = [0.01, 0.05, 0.1, 0.25, 0.5].find((end) => end >= highest) ?? 1;
  const names = groups.map(({ name }) => shortened(name, innerWidth < 720 ? 18 : 40));
  const rule = minRatio === 0.8 ? 'Four fifths' : percent(minRatio);
  const caption = [
    'Each mark is a rate with its 95% interval, and a triangle is a failure.',
    line === null
      ? 'There is no line, as no group has a rate to go by.'
      : `The dashed line is at ${percent(line.rate)}: ${rule.toLowerCase()} of the rate of ${line.group}, the group that fares best.`,
    groups.length < grouping.groups.length &&
      `The table has ${plural(grouping.groups.length - groups.length, 'more group')}.`,
  ];
  return (
    <Chart caption={caption.filter(Boolean).join(' ')} height={groups.length * ROW_HEIGHT + 60}>
      <ScatterChart margin={{ top: 22, right: 20 }} accessibilityLayer={false}>
        <CartesianGrid {...GRID} vertical horizontal={false} />
        <XAxis {...AXIS} type="number" dataKey="rate" domain={[0, top]} tickCount={6} tickFormatter={percent} />
        <YAxis
          {...AXIS}
          type="number"
          dataKey="row"
          reversed
          domain={[-0.5, groups.length - 0.5]}
          ticks={[...groups.keys()]}
          interval={0}
          width={Math.max(...names.map(({ length }) => length)) * 7 + 14}
          tickFormatter={(row: number) => names[row]?.replaceAll(' ', '\u00a0') ?? ''}
        />
        {groups.map(
          ({ name, selection }, row) =>
            selection.rate === null && (
              <ReferenceLine
                key={name}
                y={row}
                stroke="none"
                label={{
                  ...AXIS.tick,
                  position: 'insideLeft',
                  value: selection.count > 0 ? 'too few to judge' : 'no rows',
                }}
              />
            ),
        )}
        {line !== null && (
          <ReferenceLine
            x={line.rate}
            stroke="var(--text)"
            strokeDasharray="5 4"
            label={{ ...AXIS.tick, fill: 'var(--text)', position: 'top', value: rule }}
          />
        )}
        {MARKS.map(({ isFailure, shape, colour }) => (
          <Scatter
            key={shape}
            data={points.filter((point) => point.isFailure === isFailure)}
            shape={shape}
            fill={colour}
            isAnimationActive={false}
          >
            <ErrorBar dataKey="error" direction="x" stroke={colour} strokeWidth={1.5} isAnimationActive={false} />
          </Scatter>
        ))}
      </ScatterChart>
    </Chart>
  );
}
