import { expect, test } from 'vitest';
import { SequentialDifference } from '../../src/stats/sequential.ts';
import { ALPHA, simulate } from './simulation.ts';

const ROLLOUTS = 200;

function shares(scenario, decision, most = 2000) {
  const results = Array.from({ length: ROLLOUTS }, (_, seed) => simulate(scenario, most, `test ${seed}`));
  const share = (method) => results.filter((result) => result[method].decision === decision).length / ROLLOUTS;
  return { sequential: share('sequential'), naive: share('naive') };
}

test.each([
  ['promotions at the margin', { control: 0.9, candidate: 0.85 }, 'promote'],
  ['roll-backs of an equal variant', { control: 0.7, candidate: 0.7 }, 'roll-back'],
  [
    'roll-backs of an equal variant with little traffic',
    { control: 0.7, candidate: 0.7, share: () => 0.1 },
    'roll-back',
  ],
])('with a look after every run, wrong %s stay under alpha, where a z-test does not', (_name, scenario, wrong) => {
  const { sequential, naive } = shares(scenario, wrong);
  expect(sequential).toBeLessThanOrEqual(ALPHA);
  expect(naive).toBeGreaterThan(2 * ALPHA);
});

test('a clear difference is found within 1,000 runs', () => {
  expect(shares({ control: 0.9, candidate: 0.7 }, 'roll-back', 1000).sequential).toBeGreaterThan(0.95);
  expect(shares({ control: 0.85, candidate: 0.95 }, 'promote', 1000).sequential).toBeGreaterThan(0.95);
});

test('the interval is everything with no pairs, keeps its width when all pass, and agrees with the tests', () => {
  const difference = new SequentialDifference();
  for (let count = 0; count < 100; count++) difference.add('control', 1);
  expect([difference.mean, difference.interval(0.05)]).toEqual([null, [-1, 1]]);
  for (let count = 0; count < 100; count++) difference.add('candidate', 1);
  const [low, high] = difference.interval(0.05);
  // No valid bound can be nearer than this: a candidate that fails 2.9% passes 100 in a row one time in twenty.
  expect(low).toBeLessThan(-0.029);
  expect(high).toBe(-low);
  expect([difference.isAbove(low - 0.001, 0.05), difference.isAbove(low + 0.001, 0.05)]).toEqual([true, false]);
});
