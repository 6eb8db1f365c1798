import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Capped, ExperimentRow } from '../../../src/browse/schema/experiments.ts';
import { path, report } from '../../api.ts';
import { count, percent } from '../../ui/format.ts';
import { Badge } from '../../ui/status.tsx';

const KINDS = { explore: 'Search', audit: 'Audit', import: 'Not scored', suite: undefined };

export const CRUMBS = [{ to: '/experiments', label: 'Experiments' }];

/** False in a report that does not hold that page. */
export function canOpen(to: string): boolean {
  return !report || Object.hasOwn(report.answers, `/api${to}`);
}

/** A link, or in a report that does not hold its page, the same without one. */
export function LinkIfHeld({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return canOpen(to) ? <Link to={to}>{children}</Link> : <span>{children}</span>;
}

export function RunLink({ run, children }: { run: string; children: ReactNode }): ReactNode {
  return <LinkIfHeld to={path`/runs/${run}`}>{children}</LinkIfHeld>;
}

export function isUnfinished({ finished, planned }: ExperimentRow): boolean {
  return finished < planned;
}

export function VerdictBadge({ row }: { row: ExperimentRow }): ReactNode {
  const { status, origin, awaitsSignOff } = row;
  const open = isUnfinished(row) ? 'Unfinished' : awaitsSignOff ? 'Needs sign-off' : undefined;
  const label = status === 'inconclusive' ? open : status === 'unchecked' && origin ? KINDS[origin] : undefined;
  return <Badge status={status} label={label} />;
}

/** The gate's reasons are written to follow a verdict on one line. */
export function sentence(reason: string): string {
  return reason.replace(
    /^(a|the|only|its?|no|nothing|not|this|category|case|cost|latency|sign-off|imported|what|approved|rejected) /,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
}

export function Reasons({ reasons }: { reasons: string[] }): ReactNode {
  const list = (some: string[]): ReactNode => (
    <ul>
      {[...new Set(some)].map((reason) => (
        <li key={reason}>{sentence(reason)}</li>
      ))}
    </ul>
  );
  if (reasons.length <= 6) return reasons.length > 0 && list(reasons);
  return (
    <>
      {list(reasons.slice(0, 4))}
      <details>
        <summary>{reasons.length - 4} more reasons</summary>
        {list(reasons.slice(4))}
      </details>
    </>
  );
}

export function intervalText([low, high]: [number, number]): string {
  return `${percent(low)} to ${percent(high)}`;
}

/** A rate on a scale from 0 to 1, with its interval if it has one. The figures always stand beside it. */
export function RateBar({ rate, interval }: { rate: number; interval?: [number, number] | null }): ReactNode {
  const [low, high] = interval ?? [0, rate];
  return (
    <span className="rate-bar" aria-hidden="true">
      <span
        className={interval ? 'range' : 'share'}
        style={{ left: `${low * 100}%`, width: `${(high - low) * 100}%` }}
      />
      {interval && <span className="point" style={{ left: `${rate * 100}%` }} />}
    </span>
  );
}

export function LeftOut({ list }: { list: Capped<unknown> }): ReactNode {
  const { items, total } = list;
  return (
    total > items.length && (
      <p className="left-out small muted">
        These are the first {count(items.length)} of {count(total)}.
      </p>
    )
  );
}
