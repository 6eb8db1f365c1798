import './panes.css';
import { type ReactNode, useMemo, useRef } from 'react';
import { useLocation } from 'react-router';
import type { RunDetail, StepRow } from '../../../src/browse/schema/run-detail.ts';
import { address, path } from '../../api.ts';
import { Conversation } from '../../ui/conversation.tsx';
import { plural } from '../../ui/format.ts';
import type { Note } from '../../ui/message.tsx';
import { Empty } from '../../ui/states.tsx';
import { LOOKS } from '../../ui/status.tsx';
import { type Selection, turnAround, turnNumbers, useSelection } from './selection.ts';
import { StepPane } from './step-pane.tsx';
import { Verdict } from './verdict.tsx';
import { Waterfall } from './waterfall.tsx';

export function Overview({ run }: { run: RunDetail }): ReactNode {
  const { id, messages, steps } = run;
  const [selection, select] = useSelection(run);
  const { key } = useLocation();
  const panes = useRef<HTMLDivElement>(null);
  const notes = useMemo(() => ({ step: notesOn(run, 'step'), message: notesOn(run, 'message') }), [run]);
  const numbers = useMemo(() => turnNumbers(messages), [messages]);
  const step = steps[selection.step ?? -1];
  const turn = selection.message === undefined ? undefined : turnAround(messages, selection.message);
  const isLit = ({ after }: StepRow): boolean =>
    turn !== undefined && Math.max(1, after) > turn.from && after <= turn.to;
  const goTo = (place: Selection): void => {
    select(place);
    // On a narrow screen the panes are one under another.
    panes.current?.children[place.step === undefined ? 0 : 1]?.scrollIntoView({ block: 'start' });
  };
  const turnButton = (index: number): ReactNode =>
    messages[index]?.role === 'user' && (
      <button
        type="button"
        className="link"
        aria-pressed={turn?.from === index}
        title="Highlight this turn's steps"
        onClick={() => select(turn?.from === index ? {} : { message: index })}
      >
        Turn {numbers[index]}
      </button>
    );
  return (
    <>
      <Verdict run={run} select={goTo} />
      <div ref={panes} className={`panes${step ? ' with-step' : ''}`}>
        <section className="card pane" aria-label="Conversation">
          <header>
            <h2>
              Conversation <span className="muted small">{plural(numbers.at(-1) ?? 0, 'turn')}</span>
            </h2>
          </header>
          {messages.length === 0 ? (
            <Empty title="No messages were recorded" />
          ) : (
            <Conversation
              messages={messages}
              notes={notes.message}
              reveal={{ index: selection.message ?? (step && Math.max(0, step.after - 1)), key }}
              isSelected={(index) => (turn ? index >= turn.from && index < turn.to : step?.after === index + 1)}
              onPick={(message) => select({ message })}
              action={turnButton}
              wholeAt={(index) => address(path`/viewer/runs/${id}/message`, { index })}
            />
          )}
        </section>
        <Waterfall
          steps={steps}
          selected={step?.id}
          isLit={isLit}
          notes={notes.step}
          revealKey={key}
          select={(chosen) => select({ step: chosen })}
        />
        {step && (
          <StepPane
            run={id}
            step={step}
            notes={notes.step.get(step.id)}
            close={() => {
              select({ message: selection.message });
              panes.current?.querySelector<HTMLElement>('[role=tree]')?.focus();
            }}
          />
        )}
      </div>
    </>
  );
}

function notesOn({ scores }: RunDetail, part: 'step' | 'message'): Map<number, Note[]> {
  const notes = new Map<number, Note[]>();
  for (const { check, outcome, place } of scores) {
    const index = place?.[part];
    const note = { outcome, label: `${LOOKS[outcome].word}: ${check}`, quotation: place?.quotation };
    if (index !== undefined) notes.set(index, [...(notes.get(index) ?? []), note]);
  }
  return notes;
}
