import type { StepRow } from '../../../src/browse/schema/run-detail.ts';

export interface TreeRow {
  step: StepRow;
  depth: number;
  hasChildren: boolean;
  /** Among its siblings, counted from 1. */
  position: number;
  siblings: number;
}

/** Each step under its parent, without those inside a closed one. */
export function treeRows(steps: readonly StepRow[], closed: ReadonlySet<number>): TreeRow[] {
  const children = new Map<number | null, StepRow[]>();
  for (const step of steps) {
    const parent = parentOf(step);
    children.get(parent)?.push(step) ?? children.set(parent, [step]);
  }
  const under = (parent: number | null, depth: number): TreeRow[] =>
    (children.get(parent) ?? [])
      .map((step, index, { length }) => ({
        step,
        depth,
        hasChildren: children.has(step.id),
        position: index + 1,
        siblings: length,
      }))
      .reverse();
  const rows: TreeRow[] = [];
  const waiting = under(null, 0);
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    rows.push(row);
    if (!closed.has(row.step.id)) for (const child of under(row.step.id, row.depth + 1)) waiting.push(child);
  }
  return rows;
}

/** Steps are in start order, so a parent that comes later is none. That also rules out a circle. */
export function parentOf({ id, parent }: StepRow): number | null {
  return parent !== null && parent < id ? parent : null;
}

export interface Axis {
  from: number;
  length: number;
}

/** Undefined for a run without times. */
export function axisOf(steps: readonly StepRow[]): Axis | undefined {
  let from = 0;
  let to = 0;
  for (const { start, end } of steps) {
    if (start === null) continue;
    from = Math.min(from, start);
    to = Math.max(to, end ?? start);
  }
  return to > from ? { from, length: to - from } : undefined;
}
