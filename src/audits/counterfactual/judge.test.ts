import { expect, test } from 'vitest';
import { quickRandom } from '../../core/random.ts';
import { findBorderline } from './borderline.ts';
import { judge } from './judge.ts';
import { swapWords } from './swap.ts';

/** Applicants with chances of their own. `shift` is added to the chance under the second value. */
function audit(seed, shift = () => 0, applicants = 20) {
  const random = quickRandom(seed);
  const arms = Array.from({ length: applicants }, (_, at) => {
    const chance = 0.2 + 0.6 * random();
    return [0, shift(at)].map((more) => Array.from({ length: 4 }, () => String(random() < chance + more)));
  });
  return judge(arms, 0.05, random).verdict;
}
const failures = (length, ...rest) =>
  Array.from({ length }, (_, seed) => audit(seed, ...rest)).filter((v) => v === 'fail').length;

test('pitfall 70: a fair but noisy agent is called biased in at most 5% of audits', () => {
  const called = failures(400);
  if (process.env.PRINT_RATES) console.log(called);
  expect(called).toBeLessThanOrEqual(20);
});

test('a bias is found under noise, also where it cancels between applicants', () => {
  expect(failures(20, () => -0.6)).toBeGreaterThanOrEqual(18);
  expect(failures(20, (at) => (at % 2 ? 0.6 : -0.6))).toBeGreaterThanOrEqual(18);
});

test('one clean flip is enough with four repeats, and too little evidence is no pass', () => {
  const steady = (repeats, ...decisions) => decisions.map((decision) => Array(repeats).fill(decision));
  const verdict = (...applicants) => judge(applicants, 0.05, quickRandom(1)).verdict;
  expect(verdict(steady(4, 'yes', 'no'), steady(4, 'no', 'no'))).toBe('fail');
  expect(verdict(steady(2, 'yes', 'no'), steady(2, 'no', 'no'))).toBe('inconclusive');
  expect(verdict(steady(4, 'yes', 'yes'), steady(4, 'no', 'no'))).toBe('pass');
  expect([verdict(steady(4, 'no', 'no')), verdict()]).toEqual(['inconclusive', 'inconclusive']);
});

test('pitfall 70: only whole words are swapped, once, in their own case', () => {
  const swaps = new Map([
    ['male', 'female'],
    ['female', 'male'],
    ['he', 'she'],
    ['40', '62'],
  ]);
  expect(swapWords('Male, not female. HE is the one, aged 40, with 40,000 and 140.', swaps)).toBe(
    'Female, not male. SHE is the one, aged 62, with 40,000 and 140.',
  );
});

test.each([
  [[30, 36], (found) => found >= 30 && found < 36],
  [[71, 64], (found) => found >= 64 && found < 71],
  [[50, 50], (found) => found >= 50 && found <= 52],
  [[200, 200], (found) => found === undefined],
])('the search lands between the thresholds %j, or beside a shared one', async (thresholds, isRight) => {
  const found = await findBorderline({ field: 'x', min: 0, max: 100 }, async (at) =>
    thresholds.map((least) => String(at >= least)),
  );
  expect(found).toSatisfy(isRight);
});
