import type { ReactNode } from 'react';
import type { ShownMessage } from '../../src/browse/schema/run-detail.ts';
import type { Outcome } from '../../src/core/score.ts';
import { useApi } from '../api.ts';
import { Badge, LOOKS } from './status.tsx';
import { FoldButton, foldedStart, Value } from './value.tsx';
import { indented } from './value-text.ts';

export const ROLES = { system: 'System', user: 'User', assistant: 'Agent', tool: 'Tool result' };

/** What a check has to say of a message. */
export interface Note {
  outcome: Outcome;
  label: string;
  quotation?: string | undefined;
}

interface Props {
  message: ShownMessage;
  /** Who answers, where that is not the agent. */
  answerer?: string | undefined;
  notes?: Note[] | undefined;
  /** At the end of its heading. */
  action?: ReactNode;
  open: boolean;
  toggle(): void;
  /** Where the whole of it is, if it came cut. */
  wholeAt?: string | undefined;
}

export function Message({ message, answerer, notes = [], action, open, toggle, wholeAt }: Props): ReactNode {
  const { role, length, reasoning, calls = [] } = message;
  const whole = useApi<ShownMessage>(open && length ? wholeAt : undefined);
  const content = whole.data?.content ?? message.content;
  const [first] = notes;
  const isAside = role === 'system' || role === 'tool';
  const folded = isAside ? foldedStart(content, 160, 3) : foldedStart(content, 1900, 40);
  // What a check points at is never hidden.
  const start = first && !length ? undefined : folded;
  const text = start && !open ? start : role === 'tool' && open ? indented(content) : content;
  return (
    <div className={`message from-${role}${first ? ` noted tone-${LOOKS[first.outcome].tone}` : ''}`}>
      <div className="message-head">
        <strong>{(role === 'assistant' && answerer) || ROLES[role]}</strong>
        {notes.map(({ outcome, label }) => (
          <Badge key={label} status={outcome} label={label} />
        ))}
        {action}
      </div>
      {reasoning && (
        <details className="small muted">
          <summary>Reasoning</summary>
          <p className="said">{reasoning}</p>
        </details>
      )}
      {text && <Words text={text} quotation={notes.find((note) => note.quotation)?.quotation} />}
      {!text && calls.length === 0 && <p className="muted small">No text</p>}
      {whole.error && <p className="bad small">Only the start is shown. {whole.error.message}</p>}
      {start && <FoldButton open={open} length={length ?? content.length} toggle={toggle} />}
      {calls.map((call, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a sealed list never changes its order.
        <div key={index} className="call small">
          <span className="muted">Calls</span> <code className="said">{call.name}</code>
          {call.arguments !== undefined && <Value value={call.arguments} />}
        </div>
      ))}
    </div>
  );
}

function Words({ text, quotation = '' }: { text: string; quotation: string | undefined }): ReactNode {
  const at = quotation ? text.indexOf(quotation) : -1;
  if (at < 0) return <p className="said">{text}</p>;
  return (
    <p className="said">
      {text.slice(0, at)}
      <mark>{quotation}</mark>
      {text.slice(at + quotation.length)}
    </p>
  );
}
