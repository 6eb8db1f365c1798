import { type ReactNode, useState } from 'react';
import type { ShownScore, StepRow } from '../../../src/browse/schema/run-detail.ts';
import { count, plural } from '../../ui/format.ts';
import { StepBody } from './step-pane.tsx';
import { Kind, StepMarks } from './step-row.tsx';

/** The calls and queries that a check made itself, such as a judge's. They are not the agent's, nor in its cost. */
export function CheckSteps({ run, score: { check, steps } }: { run: string; score: ShownScore }): ReactNode {
  if (!steps) return null;
  return (
    <details className="check-steps small">
      <summary>What the check did: {plural(steps.total, 'step')}</summary>
      {[...steps.items.entries()].map(([index, step]) => (
        <CheckStep key={index} {...{ run, check, index, step }} />
      ))}
      {steps.total > steps.items.length && <p className="muted">These are the first {count(steps.items.length)}.</p>}
    </details>
  );
}

function CheckStep({
  run,
  check,
  index,
  step,
}: {
  run: string;
  check: string;
  index: number;
  step: StepRow;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="step-pane" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="one-line">
        <Kind kind={step.kind} /> {step.name} <StepMarks marks={step.marks} />{' '}
        <span className="muted">{step.summary}</span>
      </summary>
      {isOpen && (
        <div className="pane-body stack">
          <StepBody run={run} step={step} which={{ check, index }} />
        </div>
      )}
    </details>
  );
}
