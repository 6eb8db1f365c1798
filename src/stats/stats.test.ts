import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasReference, referencePath } from '../../test/support/needs.ts';
import { holds } from '../../test/support/property.ts';
import { passAtK, passHatK } from './pass-k.ts';
import { fisherGreater, mcNemar, pairedT, signFlip, sum } from './significance.ts';
import { normalQuantile, normalUpperTail } from './special.ts';
import { wilson } from './wilson.ts';

test('the permutation test equals a count of every way to flip the signs', () => {
  const property = fc.property(fc.array(fc.integer({ min: -4, max: 4 }), { maxLength: 10 }), (quarters) => {
    const sums = quarters.reduce((totals, step) => totals.flatMap((total) => [total + step, total - step]), [0]);
    const exact = sums.filter((total) => total >= sum(quarters)).length / sums.length;
    expect(signFlip(quarters.map((step) => step / 4))).toBeCloseTo(exact, 12);
  });
  holds(property, 300);
});

test('its approximation for many pairs continues the exact test', () => {
  const differences = (count) =>
    Array.from({ length: count }, (_, index) => [0.2, -0.2, 0.4, -0.3, 0.1, -0.1][index % 6]);
  expect(Math.abs(signFlip(differences(300)) - signFlip(differences(306)))).toBeLessThan(0.01);
});

test('pitfall 13: k cannot exceed the trials', () => {
  expect(() => passHatK(3, 3, 4)).toThrow('needs at least 4 trials');
});

describe.runIf(hasReference('oracles/stats.json'))('against SciPy and statsmodels', () => {
  const cases = (name) => {
    const found = JSON.parse(readFileSync(referencePath('oracles/stats.json'), 'utf8'))[name].cases;
    expect(found.length).toBeGreaterThan(3);
    return found;
  };
  // The tolerances that the file states.
  const close = (actual, expected, size = 0) => {
    const tolerance = expected === 0 || expected === 1 ? 1e-12 : Math.abs(expected) * (size > 100_000 ? 1e-6 : 1e-9);
    expect(Math.abs(actual - expected), `${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
  };

  test('Wilson', () => {
    for (const { k, n, alpha, low, high } of cases('wilson')) {
      const interval = wilson(k, n, 1 - alpha);
      close(interval[0], k === 0 ? Math.round(low) : low, n);
      close(interval[1], high, n);
    }
  });

  test('McNemar', () => {
    for (const { b, c, p_one_sided_b_greater } of cases('mcnemar_exact'))
      close(mcNemar(b, c), p_one_sided_b_greater, b + c);
  });

  test('Fisher', () => {
    for (const { table, p_greater } of cases('fisher_exact'))
      close(fisherGreater(...table.flat()), p_greater, sum(table.flat()));
  });

  test('paired t', () => {
    for (const { x, y, p_less } of cases('paired_t')) {
      const p = pairedT(y.map((value, index) => value - x[index]));
      if (p_less === 'NaN') expect(p).toBeNull();
      else close(p, p_less);
    }
  });

  test('pass@k and pass^k', () => {
    for (const { n, c, k, pass_at_k, pass_hat_k } of cases('pass_k')) {
      close(passAtK(c, n, k), pass_at_k);
      close(passHatK(c, n, k), pass_hat_k);
    }
  });

  test('the normal distribution', () => {
    for (const { dist, fn, x, value } of cases('distributions')) {
      if (dist === 'norm' && fn === 'sf') close(normalUpperTail(x), value);
      if (dist === 'norm' && fn === 'ppf') close(normalQuantile(x), Number(value));
    }
  });
});
