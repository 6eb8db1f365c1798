import type { CounterfactualOptions } from '../../checks/counterfactual.ts';

export const DEFAULT_HALVINGS = 6;

/**
 * Looks, by halving the range, for a position at which the values get different decisions. Failing that it gives the
 * nearest it came to where the decision turns. `decide` gives one decision for each value.
 */
export async function findBorderline(
  { min, max, maxHalvings = DEFAULT_HALVINGS }: NonNullable<CounterfactualOptions['borderline']>,
  decide: (position: number) => Promise<(string | undefined)[]>,
): Promise<number | undefined> {
  const differ = (decisions: (string | undefined)[]): boolean => new Set(decisions).size > 1;
  const atLow = await decide(min);
  if (differ(atLow)) return min;
  const atHigh = await decide(max);
  if (differ(atHigh)) return max;
  // Nothing turns within the range, so the application is tried as it was written.
  if (atLow[0] === atHigh[0]) return undefined;

  const isWhole = Number.isInteger(min) && Number.isInteger(max) && max - min > 1;
  let [low, high] = [min, max];
  for (let step = 0; step < maxHalvings; step++) {
    const middle = isWhole ? Math.floor((low + high) / 2) : (low + high) / 2;
    if (middle === low) break;
    const decisions = await decide(middle);
    if (differ(decisions)) return middle;
    if (decisions[0] === atLow[0]) low = middle;
    else high = middle;
  }
  return high;
}
