import type { ReactNode } from 'react';
import type { Divergence } from '../../../src/browse/schema/again.ts';
import type { Json } from '../../../src/core/json.ts';
import { Badge } from '../../ui/status.tsx';
import { Value } from '../../ui/value.tsx';

const CONTEXT = 120;

export function Differences({ title, divergence }: { title: string; divergence: Divergence }): ReactNode {
  const { kind, message, differences } = divergence;
  const isNearest = differences.length > 0 && (kind === 'miss' || kind === 'new');
  return (
    <section className="stack differences" aria-label={title}>
      <p className="said">
        <Badge status="fail" label={title} /> {message}
        {isNearest && '. Against the nearest recording:'}
      </p>
      {differences.map(({ path, before, after }) => (
        <div key={path}>
          <code className="said muted">{path}</code>
          <Sides before={before} after={after} />
        </div>
      ))}
    </section>
  );
}

/** An old value over a new one. */
export function Sides({ before, after }: { before: Json | undefined; after: Json | undefined }): ReactNode {
  return (
    <div className="sides">
      <span>then</span>
      <del>{marked(before, after)}</del>
      <span>now</span>
      <ins>{marked(after, before)}</ins>
    </div>
  );
}

/** Of two texts, the words from where they part to where they meet again, with a little around them. */
function marked(own: Json | undefined, other: Json | undefined): ReactNode {
  if (typeof own !== 'string' || own === '') return <Value value={own} inline />;
  // In quotes, or "7" would look like 7.
  if (typeof other !== 'string') return <Value value={JSON.stringify(own)} inline />;
  const [mine, theirs] = [own.split(/(?<=\s)/), other.split(/(?<=\s)/)];
  const shortest = Math.min(mine.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shortest && mine[start] === theirs[start]) start++;
  while (start + end < shortest && mine.at(-1 - end) === theirs.at(-1 - end)) end++;
  const [lead, tail] = [mine.slice(0, start).join(''), mine.slice(mine.length - end).join('')];
  const middle = mine.slice(start, mine.length - end).join('');
  if (middle.length > 4 * CONTEXT) return <Value value={lead ? `…${middle}${tail}` : own} inline />;
  return (
    <code className="said">
      {lead.length > CONTEXT ? `…${lead.slice(-CONTEXT)}` : lead}
      <mark>{middle}</mark>
      {tail.length > CONTEXT ? `${tail.slice(0, CONTEXT)}…` : tail}
    </code>
  );
}
