import { expect, test } from 'vitest';
import { judge, many, tallyOf } from '../../test/support/results.ts';

const verdictOf = (cases, gate) => judge(tallyOf(cases), gate).verdict;

test.each([
  ['ppp', 'pass'],
  ['pps', 'pass'],
  ['ppf', 'fail'],
  ['ppx', 'fail'],
  ['ppe', 'inconclusive'],
  ['ppi', 'inconclusive'],
  ['pif', 'fail'],
  ['pxxxxxxxxx', 'inconclusive'],
])('with no gate, %s is %s', (a, verdict) => {
  expect(verdictOf({ a })).toBe(verdict);
});

test('a floor is met exactly, missed, or left open by unjudged runs', () => {
  const verdicts = ['ppppppppff', 'pppppppfff', 'pppppppffe', 'pppppppffx', 'ppppppppfe'].map((a) =>
    verdictOf({ a }, { passRate: 0.8 }),
  );
  expect(verdicts).toEqual(['pass', 'fail', 'inconclusive', 'fail', 'pass']);
});

test('past the error budget the verdict is inconclusive, unless real failures settle it', () => {
  expect(verdictOf({ a: 'ppppppppxx' }, { passRate: 0.5 })).toBe('inconclusive');
  expect(verdictOf({ a: 'ppppppppxx' }, { passRate: 0.5, maxErrorRate: 0.2 })).toBe('pass');
  expect(verdictOf({ a: 'ppffffffxx' }, { passRate: 0.5 })).toBe('fail');
});

test('pitfall 7: a mean of one score in ten is shown as that, and is never green', () => {
  const summary = judge(
    tallyOf({ ...many(9, 'e'), good: 'p' }, () => ({ score: { value: 1 } })),
    { scores: { c: 0.5 } },
  );
  expect(summary).toMatchObject({ verdict: 'inconclusive', checks: { c: { mean: 1, scored: 1 } } });
  expect(summary.reasons.join()).toContain('only 1 of 10 runs could be scored');
  expect(judge(tallyOf({ a: 'ee' })).checks.c.mean).toBeNull();
});

test('pitfall 10: one dead case or category fails its own floor, despite 95% overall', () => {
  const cases = { ...many(19, 'p'.repeat(10), 'orders_'), fraud_1: 'f'.repeat(10) };
  expect(verdictOf(cases, { passRate: 0.95 })).toBe('pass');
  expect(judge(tallyOf(cases), { passRate: 0.95, casePassRate: 0.8 }).reasons).toEqual([
    'case "fraud_1": 0 of 10 runs passed (0%); the gate needs 80%',
  ]);
  expect(verdictOf(cases, { categoryPassRate: 0.8 })).toBe('fail');
  expect(verdictOf(cases, { categoryPassRate: 0.8, categories: { fraud: 0 } })).toBe('pass');
  expect(verdictOf(cases, { cases: { fraud_1: 0.1 } })).toBe('fail');
});

test('pitfall 10: a score has floors overall, per category and per case', () => {
  const tally = tallyOf({ a_1: 'pp', a_2: 'pp', b_1: 'pp' }, (id) => ({
    score: { value: { a_1: 1, a_2: 0.5, b_1: 0.6 }[id] },
  }));
  const reasons = (c) => judge(tally, { scores: { c } }).reasons;
  expect(reasons(0.7)).toEqual([]);
  expect(reasons(0.71)).toEqual(['c has a mean of 0.7 (6 of 6 scored); the gate needs 0.71']);
  expect(reasons({ categoryMean: 0.7 })).toEqual([expect.stringContaining('category "b"')]);
  expect(reasons({ caseMean: 0.6 })).toEqual([expect.stringContaining('case "a_2"')]);
  expect(judge(tally, { scores: { cc: 0 } })).toMatchObject({
    verdict: 'inconclusive',
    reasons: [expect.stringContaining('Did you mean "c"')],
  });
});

test('pitfalls 11 and 12: the interval counts cases, and is never of zero width', () => {
  expect(judge(tallyOf(many(20, 'p'.repeat(10)))).interval).toEqual(judge(tallyOf(many(20, 'p'))).interval);
  expect(judge(tallyOf({ a: 'ppp' })).interval[0]).toBeCloseTo(0.2065, 4);
});

test('pitfall 12: a confidence that the sample cannot support is inconclusive', () => {
  const gate = { passRate: 0.9, confidence: 0.95 };
  expect(
    [many(3, 'p'), many(40, 'p'), { ...many(8, 'p'), ...many(2, 'f', 'bad') }, many(5, 'f')].map((cases) =>
      verdictOf(cases, gate),
    ),
  ).toEqual(['inconclusive', 'pass', 'inconclusive', 'fail']);
});

test('pitfall 13: pass^k draws without replacement, stops at the number of trials, and can be a floor', () => {
  const tally = tallyOf({ a: 'ppppppppff' });
  const { passHatK, passAtK, flaky } = judge(tally);
  expect(passHatK[3]).toBeCloseTo(56 / 120, 12);
  expect(passAtK[2]).toBeCloseTo(44 / 45, 12);
  expect(Object.keys(passHatK)).toHaveLength(10);
  expect(flaky).toEqual([{ case: 'a', passed: 8, trials: 10 }]);
  const gates = [{ passHatK: { 3: 0.5 } }, { passHatK: { 3: 0.45 } }, { passAtK: { 3: 1 } }, { passHatK: { 11: 0 } }];
  expect(gates.map((gate) => judge(tally, gate).verdict)).toEqual(['fail', 'pass', 'pass', 'inconclusive']);
});

test('pitfall 14: nothing checked, or runs missing, is never green', () => {
  expect(verdictOf({ a: 'sss' }, { passRate: 0 })).toBe('inconclusive');
  expect(verdictOf({ a: 'p' }, { categoryPassRate: 1 })).toBe('inconclusive');
  expect(judge(tallyOf({ a: 'ppp' }), null, undefined, 1)).toMatchObject({
    verdict: 'inconclusive',
    reasons: ['only 3 of 4 planned runs finished'],
  });
});

test('pitfall 14: a floor for something that was not checked is inconclusive', () => {
  expect(verdictOf({ fraud_1: 'p' }, { categories: { Fraud: 1 } })).toBe('inconclusive');
  expect(verdictOf({ fraud_1: 's', orders_1: 'p' }, { categories: { fraud: 1 } })).toBe('inconclusive');
});

test('a floor for one score or category does not excuse the others', () => {
  const tally = tallyOf({ a: 'pf', b: 'f' }, (id) => ({ score: { check: id === 'a' ? 'c' : 'safety' } }));
  expect(judge(tally, { scores: { c: 0.5 } }).reasons).toEqual(['safety has no floor, and failed 1 run']);
  expect(judge(tally, { scores: { c: 0.5 }, passRate: 0.3 }).verdict).toBe('pass');
  expect(verdictOf({ hard_1: 'pf', easy_1: 'pf' }, { categories: { hard: 0.5 } })).toBe('fail');
  expect(verdictOf({ hard_1: 'pf', easy_1: 'pp' }, { categories: { hard: 0.5 } })).toBe('pass');
});

test('erasing a failure cannot turn a gate green', () => {
  const erased = (_id, letter) => (letter === 'i' ? { score: { check: 'erased' } } : {});
  const tally = tallyOf({ ...many(19, 'p', 'a_'), gone: 'i' }, erased);
  const gates = [null, { passRate: 0.96 }, { passRate: 0.95 }, { categoryPassRate: 1 }, { scores: { c: 1 } }];
  expect(gates.filter((gate) => judge(tally, gate).verdict !== 'inconclusive')).toEqual([{ passRate: 0.95 }]);
  expect(judge(tally, { passRate: 0.95 })).toMatchObject({ verdict: 'pass', erased: 1 });
  expect(judge(tally, null, tallyOf({ ...many(19, 'p', 'a_'), gone: 'p' })).verdict).toBe('inconclusive');
});

test('where no run passed or failed, every rate is unknown and not zero', () => {
  expect(judge(tallyOf({ a: 'xxe', b: 'iii' }))).toMatchObject({
    ...{ verdict: 'inconclusive', passRate: null, interval: null, detectableDrop: null },
    passHatK: expect.not.objectContaining({ 1: 0 }),
  });
  expect(judge(tallyOf({ a: 'xxf' })).passRate).toBe(0);
});
