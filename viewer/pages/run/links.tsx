import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { path, report } from '../../api.ts';
import { shortId } from '../../ui/format.ts';

/** Whether the page at this address can be shown. A report holds only some. */
export function holds(to: string): boolean {
  return !report || Object.hasOwn(report.answers, `/api${to}`);
}

export function RunLink({ id, children = shortId(id) }: { id: string; children?: ReactNode }): ReactNode {
  const to = path`/runs/${id}`;
  return holds(to) ? <Link to={to}>{children}</Link> : children;
}
