import { Fragment, type ReactNode } from 'react';
import type { Capped, ExperimentComparison, ExperimentRow } from '../../../src/browse/schema/experiments.ts';
import { pValue } from '../../../src/gate/objection.ts';
import { path } from '../../api.ts';
import { count, dollars, duration, percent, plural, shortId, UNKNOWN } from '../../ui/format.ts';
import { LinkIfHeld, RunLink } from '../../ui/links.tsx';
import { Card, Scrolls, TableHead } from '../../ui/page.tsx';
import { VerdictBadge } from './parts.tsx';

interface Props {
  comparison: ExperimentComparison;
}

export function PairedTest({ comparison }: Props): ReactNode {
  const { before, after, paired, cost, latencyMs, comparable } = comparison;
  const measures = [
    { label: 'Pass rate', shift: paired, text: percent },
    { label: 'Cost of a run', shift: cost, text: dollars },
    { label: 'Latency of a run', shift: latencyMs, text: duration },
  ];
  const side = (row: ExperimentRow): ReactNode => (
    <td className="number">
      <LinkIfHeld to={path`/experiments/${row.id}`}>{shortId(row.id)}</LinkIfHeld>
      <div>
        <VerdictBadge row={row} />
      </div>
    </td>
  );
  return (
    <Card title="The paired test" flush>
      <Scrolls label="Before and after">
        <table className="paired">
          <TableHead
            names={[`Over ${plural(paired.cases, 'shared case')}`]}
            numbers={['Before', 'After', 'By chance?']}
          />
          <tbody>
            {measures.map(({ label, shift, text }) => (
              <tr key={label}>
                <th scope="row">
                  {label}
                  {shift && shift.cases < paired.cases && (
                    <div className="small muted">known for {count(shift.cases)}</div>
                  )}
                </th>
                {(['before', 'after'] as const).map((when) => {
                  const value = shift?.[when] ?? null;
                  return (
                    <td key={when} className="number">
                      {value === null ? UNKNOWN : text(value)}
                    </td>
                  );
                })}
                <td className="number">{comparable ? chanceOf(shift, shift === paired ? -1 : 1) : 'not comparable'}</td>
              </tr>
            ))}
            <tr>
              <th scope="row">The gate's verdict</th>
              {side(before)}
              {side(after)}
              <td />
            </tr>
          </tbody>
        </table>
      </Scrolls>
      <p className="left-out small muted">
        Where it got worse, p is how often noise alone would do that.{' '}
        {paired.detectableDrop === null
          ? 'These are too few cases to find a drop reliably.'
          : `These cases would find a drop of about ${Math.round(paired.detectableDrop * 100)} points.`}
      </p>
    </Card>
  );
}

/** `worse` is the direction in which the figure is bad news. */
function chanceOf(shift: Pick<ExperimentComparison['paired'], 'before' | 'after' | 'p'> | null, worse: 1 | -1): string {
  const { before = null, after = null, p = null } = shift ?? {};
  if (before === null || after === null) return UNKNOWN;
  if (Math.sign(after - before) !== worse) return 'not worse';
  return p === null ? UNKNOWN : pValue(p);
}

export function Differences({ comparison }: Props): ReactNode {
  const { before, after, code, setup, added, removed, edited } = comparison;
  const [then, now] = [before, after].map(({ models }) => models.join(', '));
  const model = then === now ? then && `The same: ${now}` : `${then || UNKNOWN} → ${now || UNKNOWN}`;
  const cases = Object.entries({ Added: added, Removed: removed, Edited: edited }).filter(([, { total }]) => total > 0);
  const rows: [string, ReactNode][] = [
    ['Code', <Lines key="code" lines={code} />],
    ['Setup', <Lines key="setup" lines={setup} />],
    ['Model', model || <span className="muted">{UNKNOWN}</span>],
    ...cases.map(([how, list]): [string, ReactNode] => [`${how} cases`, <Cases key={how} list={list} />]),
  ];
  if (cases.length === 0) rows.push(['Cases', 'Same']);
  return (
    <Card title="What differs">
      <dl className="what-differs">
        {rows.map(([label, value]) => (
          <Fragment key={label}>
            <dt className="muted">{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </Card>
  );
}

function more({ items, total }: Capped<unknown>): ReactNode {
  return total > items.length && <span className="muted">and {count(total - items.length)} more</span>;
}

function Lines({ lines }: { lines: Capped<string> | null }): ReactNode {
  if (!lines) return <span className="muted">{UNKNOWN}</span>;
  if (lines.total === 0) return 'Same';
  return (
    <>
      {lines.items.map((line) => (
        <div key={line} className="mono">
          {line}
        </div>
      ))}
      {more(lines)}
    </>
  );
}

function Cases({ list }: { list: ExperimentComparison['added'] }): ReactNode {
  return (
    <div className="row">
      {list.items.map(({ name, run, status }) => (
        <span key={name}>
          <RunLink id={run}>
            {name}
            {status !== 'pass' && ` (${status})`}
          </RunLink>
        </span>
      ))}
      {more(list)}
    </div>
  );
}
