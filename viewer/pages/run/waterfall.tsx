import './waterfall.css';
import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { StepRow } from '../../../src/browse/schema/run-detail.ts';
import { count, duration } from '../../ui/format.ts';
import type { Note } from '../../ui/message.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { stepInAddress } from './selection.ts';
import { Kind, StepMarks, Timing } from './step-row.tsx';
import { axisOf, parentOf, treeRows } from './step-tree.ts';

const ROW_HEIGHT = 42;
const DEEPEST_INDENT = 6;

interface Props {
  steps: readonly StepRow[];
  selected: number | undefined;
  /** The steps of the selected turn. */
  isLit(step: StepRow): boolean;
  notes: ReadonlyMap<number, Note[]>;
  /** What is selected is brought into view again whenever this changes. */
  revealKey: string;
  select(step: number | undefined): void;
}

export function Waterfall({ steps, selected, isLit, notes, revealKey, select }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [closedByUser, setClosed] = useState<ReadonlySet<number>>(new Set());
  const closed = useMemo(() => withoutAncestors(closedByUser, steps, selected), [closedByUser, steps, selected]);
  const rows = useMemo(() => treeRows(steps, closed), [steps, closed]);
  const axis = useMemo(() => axisOf(steps), [steps]);
  const at = rows.findIndex(({ step }) => step.id === selected);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    // A screen reader needs the selected row even when it is scrolled away.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), ...(at < 0 ? [] : [at])])].sort((a, b) => a - b),
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new selection scrolls.
  useEffect(() => {
    const first = at >= 0 ? at : rows.findIndex(({ step }) => isLit(step));
    const last = at >= 0 ? at : rows.findLastIndex(({ step }) => isLit(step));
    if (first >= 0 && scroller.current) bringIntoView(scroller.current, first * ROW_HEIGHT, (last + 1) * ROW_HEIGHT);
  }, [revealKey]);

  const toggle = (id: number): void =>
    setClosed(new Set(closed.has(id) ? [...closed].filter((each) => each !== id) : [...closed, id]));
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const current = stepInAddress() ?? selected;
    const at = rows.findIndex(({ step }) => step.id === current);
    const row = rows[at];
    const go = (index: number): void => select(rows[Math.max(0, Math.min(rows.length - 1, index))]?.step.id);
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => go(row ? at + 1 : rows.findIndex(({ step }) => isLit(step))),
      ArrowUp: () => go(row ? at - 1 : rows.findLastIndex(({ step }) => isLit(step))),
      PageDown: () => go(at + 10),
      PageUp: () => go(at - 10),
      Home: () => go(0),
      End: () => go(rows.length),
      ArrowRight: () => row?.hasChildren && (closed.has(row.step.id) ? toggle(row.step.id) : go(at + 1)),
      ArrowLeft: () =>
        row &&
        (row.hasChildren && !closed.has(row.step.id) ? toggle(row.step.id) : select(parentOf(row.step) ?? current)),
      Escape: () => select(undefined),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  };

  return (
    <section className="card pane waterfall" aria-label="Steps">
      <header>
        <h2>
          Steps <span className="muted small">{count(steps.length)}</span>
        </h2>
        {axis ? (
          <span className="axis" aria-hidden="true">
            <span>{duration(axis.from)}</span>
            <span>{duration(axis.from + axis.length)}</span>
          </span>
        ) : (
          steps.length > 0 && <span className="muted small">In order. No times were recorded.</span>
        )}
      </header>
      {steps.length === 0 ? (
        <Empty title="No steps were recorded">The Evidence tab says what this record can speak for.</Empty>
      ) : (
        <div
          ref={scroller}
          className="pane-body"
          role="tree"
          aria-label="Steps"
          tabIndex={0}
          aria-activedescendant={at < 0 ? undefined : `step-${selected}`}
          onKeyDown={onKeyDown}
        >
          <div style={{ height: virtual.getTotalSize() }}>
            {virtual.getVirtualItems().map(({ index, start }) => {
              const row = rows[index];
              if (!row) return null;
              const { step, depth, hasChildren } = row;
              return (
                // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the focus and the keys.
                <div
                  key={step.id}
                  id={`step-${step.id}`}
                  role="treeitem"
                  aria-level={depth + 1}
                  aria-posinset={row.position}
                  aria-setsize={row.siblings}
                  aria-selected={step.id === selected}
                  aria-expanded={hasChildren ? !closed.has(step.id) : undefined}
                  className={`step${isLit(step) ? ' lit' : ''}`}
                  style={{ top: start, height: ROW_HEIGHT, paddingLeft: 4 + 12 * Math.min(depth, DEEPEST_INDENT) }}
                  onClick={({ target }) => {
                    if (hasChildren && (target as Element).closest('.twist')) toggle(step.id);
                    select(step.id);
                  }}
                >
                  {!axis && <span className="step-number">{step.id}</span>}
                  <span className="twist" aria-hidden="true" />
                  <span className="step-words">
                    <span className="step-title">
                      <Kind kind={step.kind} />
                      <bdi className="one-line">{step.name}</bdi>
                      {notes
                        .get(step.id)
                        ?.slice(0, 1)
                        .map(({ outcome, label }) => (
                          <Badge key={label} bare status={outcome} label={label} />
                        ))}
                      <StepMarks marks={step.marks} />
                    </span>
                    <bdi className="one-line step-summary">{step.summary}</bdi>
                    {isLit(step) && <span className="unseen">in the selected turn</span>}
                  </span>
                  <Timing step={step} axis={axis} />
                </div>
              );
            })}
          </div>
        </div>
      )}
    </section>
  );
}

/** A selected step is never hidden inside a closed one. */
function withoutAncestors(closed: ReadonlySet<number>, steps: readonly StepRow[], id = -1): ReadonlySet<number> {
  if (closed.size === 0) return closed;
  const left = new Set(closed);
  for (let step = steps[id]; step; step = steps[parentOf(step) ?? -1]) left.delete(parentOf(step) ?? -1);
  return left;
}

/** What is near is scrolled to by the least amount, and what is far is put in the middle. */
function bringIntoView(scroller: HTMLElement, top: number, bottom: number): void {
  const { scrollTop, clientHeight } = scroller;
  const least = Math.min(top, Math.max(scrollTop, bottom - clientHeight));
  const isNear = Math.abs(least - scrollTop) <= 2 * ROW_HEIGHT;
  scroller.scrollTop = isNear ? least : Math.min(top, (top + bottom - clientHeight) / 2);
}
