/** How many of the newest values are tested, and how many make a reference. */
export const WINDOW = 400;
export const REFERENCE = 1000;

export interface Point {
  run: string;
  /** The run's place in the ledger. */
  position: number;
  value: number;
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
  /** The first values in order of size, by how many they are. */
  private readonly sorted = new Map<number, Float64Array>();
  private readonly isBetter: ((candidate: Point[], reference: Point[]) => boolean) | undefined;

  /** With `isBetter`, a later stretch that satisfies it becomes the reference. */
  constructor(isBetter?: (candidate: Point[], reference: Point[]) => boolean) {
    this.isBetter = isBetter;
  }

  add(point: Point): void {
    if (this.window.push(point) <= WINDOW) return;
    const oldest = this.window.shift() as Point;
    if (this.reference.length < REFERENCE) {
      if (this.reference.push(oldest) === REFERENCE) this.sorted.clear();
    } else if (this.isBetter && this.candidate.push(oldest) === REFERENCE) {
      if (this.isBetter(this.candidate, this.reference)) this.reference = this.candidate;
      this.sorted.clear();
      this.candidate = [];
    }
  }

  remove(run: string): void {
    for (const points of [this.window, this.reference, this.candidate]) {
      const index = points.findLastIndex((point) => point.run === run);
      if (index < 0) continue;
      points.splice(index, 1);
      if (this.reference.length < REFERENCE) this.sorted.clear();
      return;
    }
  }

  /** What the newest `count` values are compared with, sorted. While the reference is short, the window fills it. */
  before(count: number): Float64Array {
    const available = Math.min(REFERENCE, this.reference.length + this.window.length - count);
    // It grows in steps, to save sorting it again for every run.
    const size = available - (available < 100 ? 0 : available % 20);
    const sorted = this.sorted.get(size) ?? sortedValues([...this.reference, ...this.window].slice(0, size));
    this.sorted.set(size, sorted);
    return sorted;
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
