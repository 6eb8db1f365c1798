import type { ReactNode } from 'react';
import type { Capped, ExperimentRow } from '../../../src/browse/schema/experiments.ts';
import { count } from '../../ui/format.ts';
import { Badge } from '../../ui/status.tsx';

const KINDS = { explore: 'Search', audit: 'Audit', import: 'Not scored', suite: undefined };

export const CRUMBS = [{ to: '/experiments', label: 'Experiments' }];

/** A bare number would not read as a case's name, nor be much to click on. */
export function caseLabel(name: string): string {
  return /^\d+$/.test(name) ? `Case ${name}` : name;
}

export function isUnfinished({ finished, planned }: ExperimentRow): boolean {
  return finished < planned;
}

export function VerdictBadge({ row }: { row: ExperimentRow }): ReactNode {
  const { status, origin, awaitsSignOff } = row;
  const open = isUnfinished(row) ? 'Unfinished' : awaitsSignOff ? 'Needs sign-off' : undefined;
  const kind = origin ? KINDS[origin] : 'Baseline file';
  const label = status === 'inconclusive' ? open : status === 'unchecked' ? kind : undefined;
  return <Badge status={status} label={label} />;
}

/** A reason may also begin with a check's name, whose case must stay. */
const PLAIN_START =
  /^(an?|the|only|its?|no|not|nothing|this|what|category|case|cost|latency|sign-off|imported|approved|rejected|someone) /;

export function sentence(reason: string): string {
  return PLAIN_START.test(reason) ? reason.charAt(0).toUpperCase() + reason.slice(1) : reason;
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
