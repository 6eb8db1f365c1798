import type { ReactNode } from 'react';
import type { Correlations } from '../../../src/browse/schema/audits.ts';
import { series } from '../../ui/chart.tsx';
import { plural } from '../../ui/format.ts';
import { Card, Scrolls } from '../../ui/page.tsx';

type Cell = Correlations['rows'][number][number];

const MAPS: Record<string, (cell: Cell) => number | null> = {
  Real: ({ real }) => real,
  Synthetic: ({ synthetic }) => synthetic,
  'Difference: synthetic minus real': ({ real, synthetic }) =>
    real === null || synthetic === null ? null : synthetic - real,
};

/** The deepest shades on which a cell's figure can still be read. Small values are lifted, so that they show. */
function shadeOf(value: number): string {
  const mix = (deepest: number): string =>
    `color-mix(in srgb, ${series(value < 0 ? 1 : 0)} ${Math.min(1, Math.abs(value)) ** 0.8 * deepest}%, var(--surface))`;
  return `light-dark(${mix(68)}, ${mix(45)})`;
}

export function HeatMaps({ correlations }: { correlations: Correlations }): ReactNode {
  const { columns, leftOut } = correlations;
  if (columns.length < 2) return null;
  return (
    <Card title="How columns go together">
      <p className="muted">
        Rank correlation for two numbers, from −1 to 1; otherwise Cramér’s V, from 0 to 1. A boxed pair has a finding.
        “n/a” is undefined, as when a column is constant.
        {leftOut > 0 &&
          ` These are the ${columns.length} columns whose pairs differ most, leaving out ${plural(leftOut, 'column')}.`}
      </p>
      <div className="audit-maps">
        {Object.entries(MAPS).map(([title, figureOf]) => (
          <Scrolls key={title} label={`Heat map: ${title}`}>
            <table className="audit-map">
              <caption>{title}</caption>
              <tbody>
                {correlations.rows.slice(1).map((cells, row) => (
                  <tr key={columns[row + 1]}>
                    <Name scope="row" name={columns[row + 1]} />
                    {cells.map((cell, at) => (
                      <Figure
                        key={columns[at]}
                        pair={`${columns[at]} and ${columns[row + 1]}`}
                        value={figureOf(cell)}
                        isFinding={cell.isFinding}
                      />
                    ))}
                  </tr>
                ))}
              </tbody>
              <tfoot>
                <tr>
                  <td />
                  {columns.slice(0, -1).map((name) => (
                    <Name key={name} scope="col" name={name} />
                  ))}
                </tr>
              </tfoot>
            </table>
          </Scrolls>
        ))}
      </div>
    </Card>
  );
}

function Name({ scope, name }: { scope: 'row' | 'col'; name: string | undefined }): ReactNode {
  return (
    <th scope={scope} title={name}>
      <div className="one-line">{name}</div>
    </th>
  );
}

function Figure({ pair, value, isFinding }: { pair: string; value: number | null; isFinding: boolean }): ReactNode {
  const text = value
    ?.toFixed(2)
    .replace(/^-(?=0\.00)/, '')
    .replace('0.', '.')
    .replace('-', '−');
  return (
    <td
      title={`${pair}: ${value?.toFixed(3) ?? 'undefined'}`}
      className={`${value === null ? 'undefined' : ''} ${isFinding ? 'finding' : ''}`}
      style={{ backgroundColor: shadeOf(value ?? 0) }}
    >
      {text ?? 'n/a'}
      {isFinding && <span className="unseen"> (finding)</span>}
    </td>
  );
}
