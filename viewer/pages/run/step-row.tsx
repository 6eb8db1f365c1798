import type { ReactNode } from 'react';
import type { StepRow } from '../../../src/browse/schema/run-detail.ts';
import { count, dollars, duration } from '../../ui/format.ts';
import type { Axis } from './step-tree.ts';

const MARK_TONES = {
  failed: 'bad',
  unfinished: 'warn',
  injected: 'warn',
  incomplete: 'warn',
  mocked: 'plain',
  retry: 'plain',
  writes: 'plain',
};

export function Kind({ kind }: Pick<StepRow, 'kind'>): ReactNode {
  return <span className={`kind kind-${kind}`}>{kind === 'retrieval' ? 'retrieve' : kind}</span>;
}

export function StepMarks({ marks }: Pick<StepRow, 'marks'>): ReactNode {
  return marks.map((mark) => (
    <span key={mark} className={`step-mark tone-${MARK_TONES[mark]}`}>
      {mark}
    </span>
  ));
}

export function tookOf({ start, end, marks }: StepRow): number | null {
  return start === null || end === null || marks.includes('unfinished') ? null : end - start;
}

/** A step's bar on the run's axis, above its time, tokens and cost. Only what is known is drawn. */
export function Timing({ step, axis }: { step: StepRow; axis: Axis | undefined }): ReactNode {
  const { start, end, tokens, cost, kind } = step;
  const took = tookOf(step);
  const figures = [
    took !== null && duration(took),
    typeof tokens === 'number' && `${count(tokens)} tok`,
    typeof cost === 'number' && dollars(cost),
  ].filter(Boolean);
  if (!axis) return <span className="step-figures">{figures.join(' · ')}</span>;
  const share = (ms: number): string => `${(100 * Math.max(0, ms)) / axis.length}%`;
  const isOpen = step.marks.includes('unfinished');
  return (
    <span className="timing">
      <span className="track">
        {start !== null && (
          <span
            className={`bar kind-${kind}${isOpen ? ' open' : ''}`}
            style={{
              left: share(start - axis.from),
              width: share((end ?? (isOpen ? axis.from + axis.length : start)) - start),
            }}
          />
        )}
      </span>
      <span className="step-figures one-line">{figures.join(' · ')}</span>
    </span>
  );
}
