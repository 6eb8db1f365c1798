import { sum } from '../stats/significance.ts';

const BLOCK = 20;
const FEWEST_BLOCKS = 10;
/** One incident makes two great steps, which say nothing of the usual. Without them, this much of the sum is left. */
const [TRIMMED, KEPT_SHARE] = [2, 0.8];
/** Independent values give up to this by chance. */
const NOTICEABLE = 1.5;

/**
 * How many of these values, in the order they came, are worth one independent value: the design effect. The turns of
 * one conversation tend to fail together. It compares the steps between blocks with those that chance would give.
 */
export function clumping(values: readonly number[]): number {
  const median = values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
  const below = values.some((value) => value < median);
  const blocks = Array.from({ length: Math.floor(values.length / BLOCK) }, (_, index) => {
    const block = values.slice(index * BLOCK, (index + 1) * BLOCK);
    return block.filter((value) => (below ? value < median : value > median)).length;
  });
  const steps = blocks.slice(1).map((count, index) => (count - (blocks[index] ?? 0)) ** 2);
  if (steps.filter((step) => step > 0).length < FEWEST_BLOCKS) return 1;
  const share = sum(blocks) / (blocks.length * BLOCK);
  const variance = sum(steps.sort((a, b) => b - a).slice(TRIMMED)) / KEPT_SHARE / steps.length / 2;
  const effect = variance / (BLOCK * share * (1 - share));
  return effect > NOTICEABLE ? effect : 1;
}
