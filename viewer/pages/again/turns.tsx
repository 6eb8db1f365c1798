import '../../ui/conversation.css';
import { type ReactNode, useState } from 'react';
import type { ReplayResult, ReplaySide } from '../../../src/browse/schema/again.ts';
import { Message } from '../../ui/message.tsx';
import { Badge } from '../../ui/status.tsx';
import { Differences } from './differences.tsx';
import { Some } from './some.tsx';

type Step = ReplaySide['steps'][number];
const DEEPEST = 6;

/** A row for each message, with the steps that led up to it, so that both sides stay level. */
export function Turns({ recorded, today, divergences }: ReplayResult): ReactNode {
  const [first] = divergences;
  const last = Math.max(
    first?.after ?? 0,
    ...[recorded, today].map(({ messages, steps }) => Math.max(messages.length - 1, steps.at(-1)?.after ?? 0)),
  );
  return (
    <>
      <div className="turn turn-head" aria-hidden="true">
        <span>Recorded</span>
        <span>Today</span>
      </div>
      <Some items={[...Array(last + 1).keys()]} most={30} noun="message" around={first?.after ?? 0}>
        {(position) => {
          const here = first?.after === position ? first : undefined;
          const all = divergences.filter(({ after }) => after === position);
          const common = { position, marksReply: all.some(({ kind }) => kind === 'reply') };
          // A phone shows what came before the first divergence only once.
          const kind = here ? 'diverges' : !first || position < first.after ? 'alike' : '';
          return (
            <div key={position} className={`turn ${kind}`} tabIndex={here && -1}>
              {here && <Differences title="First divergence" divergence={here} />}
              <Side
                {...common}
                name="Recorded"
                side={recorded}
                marked={all.flatMap(({ recorded }) => recorded?.id ?? [])}
              />
              <Side {...common} name="Today" side={today} marked={all.flatMap(({ step }) => step?.id ?? [])} />
            </div>
          );
        }}
      </Some>
    </>
  );
}

interface SideProps {
  name: string;
  side: ReplaySide;
  position: number;
  /** The ids of the steps that differ. */
  marked: number[];
  marksReply: boolean;
}

function Side({ name, side, position, marked, marksReply }: SideProps): ReactNode {
  const [open, setOpen] = useState(false);
  const message = side.messages[position];
  const steps = side.steps.filter(({ after }) => after === position);
  const depthOf = ({ parent }: Step, depth = 0): number => {
    const above = parent === null ? undefined : side.steps[parent];
    return above && depth < DEEPEST ? depthOf(above, depth + 1) : depth;
  };
  return (
    <div className="turn-side">
      <span className="side-name">{name}</span>
      <Some items={steps} most={12} noun="step" around={steps.findIndex(({ id }) => id === marked[0])}>
        {(step) => (
          <div key={step.id} className="light-step small" style={{ marginLeft: 20 + depthOf(step) * 14 }}>
            <span className="muted">{step.kind}</span> <code className="said">{step.name}</code>{' '}
            {marked.includes(step.id) && <Badge status="fail" label="Differs" />}
          </div>
        )}
      </Some>
      {message && (
        <Message
          message={message}
          notes={marksReply ? [{ outcome: 'fail', label: 'Differs' }] : []}
          open={open}
          toggle={() => setOpen(!open)}
        />
      )}
      {!message && position === side.messages.length && <p className="muted small ended">No further message</p>}
    </div>
  );
}
