import type { ReactElement, ReactNode } from 'react';
import { ResponsiveContainer } from 'recharts';
import { percent } from './format.ts';

/** Props to spread on Recharts' parts, so that every chart follows the theme. */
export const AXIS = { stroke: 'var(--line-strong)', tick: { fill: 'var(--muted)', fontSize: 12 }, tickLine: false };
export const GRID = { stroke: 'var(--line)', vertical: false };
export const TOOLTIP = {
  contentStyle: { background: 'var(--surface)', border: '1px solid var(--line)', borderRadius: 6, fontSize: 12.5 },
  itemStyle: { color: 'var(--text)' },
  isAnimationActive: false,
};

/** An axis of shares, and the band of a rate's `interval`. */
export const SHARE_AXIS = { ...AXIS, domain: [0, 1], ticks: [0, 0.5, 1], tickFormatter: percent };
export const INTERVAL_BAND = {
  dataKey: 'interval',
  stroke: 'none',
  fill: series(0),
  fillOpacity: 0.15,
  activeDot: false,
  isAnimationActive: false,
};

export function series(index: number): string {
  return `var(--series-${(index % 5) + 1})`;
}

/** `caption` says in words what the chart shows, for those who cannot see it too. */
export function Chart({
  caption,
  height = 200,
  children,
}: {
  caption: string;
  height?: number;
  children: ReactElement;
}): ReactNode {
  return (
    <figure>
      <ResponsiveContainer height={height}>{children}</ResponsiveContainer>
      <figcaption className="small muted">{caption}</figcaption>
    </figure>
  );
}
