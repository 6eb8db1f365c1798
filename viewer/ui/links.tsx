import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { path, report } from '../api.ts';
import { shortId } from './format.ts';

/** Whether the page at this address can be shown. A report holds only some. */
export function holds(to: string): boolean {
  return !report || Object.hasOwn(report.answers, `/viewer${to}`);
}

/** A link, or in a report that does not hold its page, the same without one. */
export function LinkIfHeld({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return holds(to) ? <Link to={to}>{children}</Link> : <span>{children}</span>;
}

export function RunLink({ id, children = shortId(id) }: { id: string; children?: ReactNode }): ReactNode {
  return <LinkIfHeld to={path`/runs/${id}`}>{children}</LinkIfHeld>;
}
