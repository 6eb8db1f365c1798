import './again.css';
import type { ReactNode } from 'react';

/** Null stands for what could not be compared, which is not the same as no change. */
export function ChangeList({ changes }: { changes: string[] | null }): ReactNode {
  if (changes === null) return <span className="muted">Not compared</span>;
  if (changes.length === 0) return 'Same';
  return (
    <ul className="change-list">
      {[...new Set(changes)].map((change) => (
        <li key={change} className="said">
          {change}
        </li>
      ))}
    </ul>
  );
}

export function Changes({ of }: { of: Record<string, string[] | null> }): ReactNode {
  return (
    <dl className="named-facts">
      {Object.entries(of).flatMap(([name, changes]) => [
        <dt key={name}>{name}</dt>,
        <dd key={`${name} changes`}>
          <ChangeList changes={changes} />
        </dd>,
      ])}
    </dl>
  );
}
