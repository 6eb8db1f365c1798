import { clumping } from './clumping.ts';

/** How many of the newest values are tested, and how many make a reference. */
export const WINDOW = 400;
export const REFERENCE = 1000;

export interface Point {
  run: string;
  /** The run's place in the ledger. */
  position: number;
  value: number;
}

export interface Reference {
  sorted: Float64Array;
  /** How many of its values are worth one independent value. */
  clump: number;
}

/**
 * One figure of a service's runs, in bounded memory. The reference is its first values, and does not slide: one that
 * did would follow a slow decline down.
 */
export class Series {
  /** Oldest first. */
  window: Point[] = [];
  private reference: Point[] = [];
  private candidate: Point[] = [];
  /** The references made so far, by their size. */
  private readonly made = new Map<number, Reference>();
  private readonly isBetter: ((candidate: Point[], reference: Point[]) => boolean) | undefined;

  /** With `isBetter`, a later stretch that satisfies it becomes the reference. */
  constructor(isBetter?: (candidate: Point[], reference: Point[]) => boolean) {
    this.isBetter = isBetter;
  }

  add(point: Point): void {
    if (this.window.push(point) <= WINDOW) return;
    const oldest = this.window.shift() as Point;
    if (this.reference.length < REFERENCE) {
      if (this.reference.push(oldest) === REFERENCE) this.made.clear();
    } else if (this.isBetter && this.candidate.push(oldest) === REFERENCE) {
      if (this.isBetter(this.candidate, this.reference)) this.reference = this.candidate;
      this.made.clear();
      this.candidate = [];
    }
  }

  remove(run: string): void {
    for (const points of [this.window, this.reference, this.candidate]) {
      const index = points.findLastIndex((point) => point.run === run);
      if (index < 0) continue;
      points.splice(index, 1);
      if (this.reference.length < REFERENCE) this.made.clear();
      return;
    }
  }

  /** What the newest `count` values are compared with. While the reference is short, the window fills it. */
  before(count: number): Reference {
    const available = Math.min(REFERENCE, this.reference.length + this.window.length - count);
    // It grows in steps, to save sorting it again for every run.
    const size = available - (available < 100 ? 0 : available % 20);
    const made = this.made.get(size) ?? referenceOf([...this.reference, ...this.window].slice(0, size));
    this.made.set(size, made);
    return made;
  }

  /** How many values of the window came after this place in the ledger. */
  countAfter(position: number): number {
    const first = this.window.findIndex((point) => point.position > position);
    return first < 0 ? 0 : this.window.length - first;
  }
}

export function sortedValues(points: readonly Point[]): Float64Array {
  return new Float64Array(points.map(({ value }) => value)).sort();
}

export function referenceOf(points: readonly Point[]): Reference {
  return { sorted: sortedValues(points), clump: clumping(points.map(({ value }) => value)) };
}
