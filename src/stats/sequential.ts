// A confidence sequence by betting, after Waudby-Smith and Ramdas (arXiv:2010.09686). A gambler who bets that the mean
// is above its true value cannot expect to gain, so by Ville's inequality his wealth ever reaches 1 / alpha with a
// chance of at most alpha, however often it is looked at.

/** The shares of wealth that are staked. Large ones find a large gap soon, and small ones a small gap at all. */
const STAKES = Array.from({ length: 10 }, (_, index) => 0.9 * 0.6 ** index);
const HALVINGS = 30;

export type Side = 'control' | 'candidate';

/** The difference of two means of values from 0 to 1, candidate less control, with bounds that hold at every look. */
export class SequentialDifference {
  pairs = 0;
  private total = 0;
  private readonly sums = { control: { total: 0, count: 0 }, candidate: { total: 0, count: 0 } };
  /** How many pairs had each difference. */
  private readonly counts = new Map<number, number>();
  private readonly unpaired: Record<Side, number[]> = { control: [], candidate: [] };

  /** A value is paired with the newest free one of the other side, so that what changes over time strikes both alike. */
  add(side: Side, value: number): void {
    this.sums[side].total += value;
    this.sums[side].count++;
    const other = this.unpaired[side === 'control' ? 'candidate' : 'control'].pop();
    if (other === undefined) return void this.unpaired[side].push(value);
    const difference = side === 'candidate' ? value - other : other - value;
    this.counts.set(difference, (this.counts.get(difference) ?? 0) + 1);
    this.total += difference;
    this.pairs++;
  }

  get mean(): number | null {
    return this.pairs === 0 ? null : this.total / this.pairs;
  }

  /** The values that found no partner can only stand in the way, as when one side fails after the other has stopped. */
  isAbove(bound: number, alpha: number): boolean {
    return this.overall > bound && this.wealth(1, bound) >= 1 / alpha;
  }

  isBelow(bound: number, alpha: number): boolean {
    return this.overall < bound && this.wealth(-1, -bound) >= 1 / alpha;
  }

  /** Each end is ever wrong with a chance of at most `alpha`. */
  interval(alpha: number): [number, number] {
    const lowest = (sign: 1 | -1): number => {
      let [low, high] = [-1, 1];
      for (let halved = 0; halved < HALVINGS; halved++) {
        const middle = (low + high) / 2;
        if (this.wealth(sign, middle) >= 1 / alpha) low = middle;
        else high = middle;
      }
      return low;
    };
    return [lowest(1), -lowest(-1)];
  }

  private get overall(): number {
    const { control, candidate } = this.sums;
    return candidate.total / candidate.count - control.total / control.count;
  }

  /** From 1, spread evenly over the stakes, after betting at fair odds that `sign` × the difference is above `bound`. */
  private wealth(sign: 1 | -1, bound: number): number {
    let wealth = 0;
    for (const stake of STAKES) {
      let growth = 0;
      for (const [difference, count] of this.counts)
        growth += count * Math.log1p((stake * (sign * difference - bound)) / (1 + bound));
      wealth += Math.exp(growth);
    }
    return wealth / STAKES.length;
  }
}
