import type { ReactNode } from 'react';
import { UNKNOWN } from '../../ui/format.ts';

/** Labelled figures in a line, smaller than `Stats`. One that is false is left out. */
export function Figures({ items }: { items: Record<string, string | false> }): ReactNode {
  const shown = Object.entries(items).filter(([, value]) => value !== false);
  if (shown.length === 0) return null;
  return (
    <dl className="figures">
      {shown.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className={value === UNKNOWN ? 'unknown' : undefined}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
