import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { type Sides, share } from '../../../src/audits/fidelity/result.ts';
import type { ComparedColumn } from '../../../src/browse/schema/audits.ts';
import { clip } from '../../../src/core/text.ts';
import { AXIS, Chart, GRID, series, TOOLTIP } from '../../ui/chart.tsx';
import { useParam } from '../../ui/filters.ts';
import { UNKNOWN } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Badge } from '../../ui/status.tsx';

const AT_A_TIME = 15;

export function Distributions({ columns }: { columns: ComparedColumn[] }): ReactNode {
  const [param, setPage] = useParam('columns');
  const starts = [...columns.keys()].filter((at) => at % AT_A_TIME === 0);
  const start = starts.find((at) => String(at + 1) === param) ?? 0;
  const actions = (
    <>
      <span className="audit-key real">Real (filled)</span>
      <span className="audit-key synthetic">Synthetic (outlined)</span>
      {starts.length > 1 && (
        <select aria-label="Columns shown" value={start + 1} onChange={({ target }) => setPage(target.value)}>
          {starts.map((at) => (
            <option key={at} value={at + 1}>
              Columns {at + 1} to {Math.min(at + AT_A_TIME, columns.length)} of {columns.length}
            </option>
          ))}
        </select>
      )}
    </>
  );
  return (
    <Card title="Distributions, findings first" actions={actions}>
      <div className="audit-distributions">
        {columns.slice(start, start + AT_A_TIME).map((column) => (
          <div key={column.name}>
            <div className="row">
              <h3>{column.name}</h3>
              {column.findings.map((kind) => (
                <Badge key={kind} status="fail" label={kind} />
              ))}
            </div>
            {column.bins.length > 0 ? <Overlay column={column} /> : <Undrawn column={column} />}
          </div>
        ))}
      </div>
    </Card>
  );
}

function shareText(value: number | null): string {
  return value === null ? UNKNOWN : share(value);
}

function missingText({ missingRate: { real, synthetic } }: ComparedColumn): string {
  return real + synthetic > 0 ? ` Missing in ${share(real)} of real rows, ${share(synthetic)} of synthetic.` : '';
}

function Undrawn({ column }: { column: ComparedColumn }): ReactNode {
  const { uniqueness, type } = column;
  return (
    <p className="small muted">
      {uniqueness
        ? `Not drawn, as it may identify people (${type}). Distinct values: ${shareText(uniqueness.real)} real, ${shareText(uniqueness.synthetic)} synthetic.`
        : 'Not drawn: the audit holds no distribution of it, as when too few real rows share its values.'}
      {missingText(column)}
    </p>
  );
}

function Overlay({ column }: { column: ComparedColumn }): ReactNode {
  const { bins, type, similarity, spike } = column;
  const isLabels = type === 'text' || type === 'boolean';
  const gap = ({ real, synthetic }: Sides<number | null>): number => Math.abs((real ?? 0) - (synthetic ?? 0));
  const widest = bins.reduce((most, bin) => (gap(bin) > gap(most) ? bin : most));
  const [place, sides] =
    spike && gap(spike) >= gap(widest) ? [`exactly ${spike.value}`, spike] : [widest.label, widest];
  const caption =
    similarity === null
      ? 'The synthetic table has no values.'
      : `Similarity ${similarity.toFixed(3)}. Widest gap at ${place}: ${shareText(sides.real)} real, ${shareText(sides.synthetic)} synthetic.`;
  const shares = { ...AXIS, type: 'number', tickFormatter: share } as const;
  const tickOf = (label: string): string =>
    clip(bins.find((bin) => bin.label === label)?.tick ?? '', 17).replaceAll(' ', '\u00a0');
  const places = { ...AXIS, type: 'category', dataKey: 'label', tickFormatter: tickOf } as const;
  return (
    <Chart caption={caption + missingText(column)} height={isLabels ? Math.max(170, bins.length * 17 + 36) : 170}>
      <BarChart
        data={bins}
        maxBarSize={36}
        layout={isLabels ? 'vertical' : 'horizontal'}
        margin={{ top: 8, right: 18 }}
        title={`Real and synthetic ${column.name}`}
      >
        <CartesianGrid {...GRID} vertical={isLabels} horizontal={!isLabels} />
        {isLabels ? <XAxis {...shares} /> : <XAxis {...places} minTickGap={14} />}
        {isLabels ? <YAxis {...places} width={128} interval={0} /> : <YAxis {...shares} width={46} />}
        {/* On a second, hidden axis the bars lie over the first ones, and not beside them. */}
        {isLabels ? <YAxis {...places} yAxisId="over" hide /> : <XAxis {...places} xAxisId="over" hide />}
        <Tooltip {...TOOLTIP} cursor={{ fill: 'var(--sunken)' }} formatter={(value) => share(Number(value))} />
        <Bar dataKey="real" name="Real" fill={series(0)} fillOpacity={0.4} isAnimationActive={false} />
        <Bar
          {...(isLabels ? { yAxisId: 'over' } : { xAxisId: 'over' })}
          dataKey="synthetic"
          name="Synthetic"
          fill="none"
          stroke={series(1)}
          strokeWidth={1.75}
          isAnimationActive={false}
        />
      </BarChart>
    </Chart>
  );
}
