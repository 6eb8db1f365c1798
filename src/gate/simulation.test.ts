import { expect, test } from 'vitest';
import { compare } from './comparison.ts';
import { emptyCounts } from './tally.ts';

const ROUNDS = 2000;

/** One experiment of an agent whose case `index` passes with `chance(index)`. */
function draw({ cases, trials, categorySize }, chance, random) {
  const results = Array.from({ length: cases }, (_, index) => {
    const pass = Array.from({ length: trials }, random).filter((drawn) => drawn < chance(index)).length;
    const category = categorySize ? `category ${Math.floor(index / categorySize)}` : null;
    return { ...emptyCounts(), id: String(index), category, pass, fail: trials - pass, cost: null, latencyMs: null };
  });
  return { models: [], cases: results };
}

/** How often the default baseline gate fails, and the drop that it says it can detect. */
function simulate(shape, before, after) {
  let state = 20260106;
  // Lehmer's generator: seeded, and quick enough for millions of draws.
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  let failures = 0;
  let detectable = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const { objections, comparison } = compare(draw(shape, before, random), draw(shape, after, random), {
      gate: {},
      maxErrorRate: 0.1,
      crashesCount: true,
    });
    if (objections.some(({ verdict }) => verdict === 'fail')) failures++;
    detectable += comparison.detectableDrop / ROUNDS;
  }
  if (process.env.PRINT_RATES) console.log(shape, 'failed', failures / ROUNDS, 'detectable', detectable.toFixed(3));
  return { failed: failures / ROUNDS, detectable };
}

test.each([
  ['200 cases at 85%', { cases: 200, trials: 1 }, () => 0.85],
  ['200 cases at 85% in 10 categories', { cases: 200, trials: 1, categorySize: 20 }, () => 0.85],
  ['200 cases at 85% in 50 categories', { cases: 200, trials: 1, categorySize: 4 }, () => 0.85],
  ['100 cases at 50% in 25 categories', { cases: 100, trials: 1, categorySize: 4 }, () => 0.5],
  [
    '100 steady cases but for 3 categories at 50%',
    { cases: 100, trials: 1, categorySize: 4 },
    (index) => (index < 12 ? 0.5 : 1),
  ],
  [
    '20 cases of mixed difficulty with 10 trials',
    { cases: 20, trials: 10, categorySize: 4 },
    (index) => 0.3 + index * 0.035,
  ],
  ['30 cases at 70% with 10 trials', { cases: 30, trials: 10 }, () => 0.7],
  ['60 cases at 80% with 3 trials', { cases: 60, trials: 3, categorySize: 2 }, () => 0.8],
])('pitfall 12: unchanged, %s fail the default gate at most 5% of the time', (_name, shape, chance) => {
  expect(simulate(shape, chance, chance).failed).toBeLessThanOrEqual(0.05);
});

test.each([[undefined], [20], [4]])(
  'a drop from 85% to 70% on 200 cases, in categories of %s, fails at least 90% of the time',
  (categorySize) => {
    expect(
      simulate(
        { cases: 200, trials: 1, categorySize },
        () => 0.85,
        () => 0.7,
      ).failed,
    ).toBeGreaterThanOrEqual(0.9);
  },
);

test.each([
  { cases: 201, trials: 1 },
  { cases: 30, trials: 10 },
])('the drop that it says it can detect in %j is found about four times in five', (shape) => {
  const { detectable } = simulate(
    shape,
    () => 0.7,
    () => 0.7,
  );
  const { failed } = simulate(
    shape,
    () => 0.7,
    () => 0.7 - detectable,
  );
  expect(failed).toBeGreaterThan(0.7);
  expect(failed).toBeLessThan(0.9);
});
