import { expect, test } from 'vitest';
import { simulate } from '../../test/support/simulated-service.ts';
import { REFERENCE, Series, WINDOW } from './series.ts';

const overall = (alerts) =>
  alerts.filter(({ subject }) => subject === null).map(({ kind, state }) => `${kind} ${state}`);

test('a steady noisy service raises nothing', async () => {
  expect(await simulate(1, 10_000, () => ({ passRate: 0.85 }))).toEqual([]);
});

test('where failures come in bursts, a burst is no alert and a drop still is', async () => {
  const alerts = await simulate(1, 9000, (at) => ({ passRate: at > 8000 ? 0.4 : 0.9, burst: 5 }));
  expect(alerts.filter(({ position }) => position > 1500 && position <= 8000)).toEqual([]);
  expect(alerts.at(-1)).toMatchObject({ kind: 'pass-rate', state: 'firing' });
});

test.each([
  ['pass-rate', { passRate: 0.7 }],
  ['cost-rise', { cost: 3 }],
  ['cost-fall', { cost: 0.3 }],
  ['latency-rise', { latency: 3 }],
])('%s fires once while it lasts, resolves, and fires again', async (kind, change) => {
  const alerts = await simulate(1, 4300, (at) => ((at > 1500 && at <= 3500) || at > 4000 ? change : {}));
  expect(overall(alerts)).toEqual([`${kind} firing`, `${kind} resolved`, `${kind} firing`]);
  expect(alerts[0].position).toBeLessThan(1700);
  expect(alerts.find(({ state }) => state === 'resolved').position).toBeGreaterThan(3500);
});

test('a slow decline does not become the reference', async () => {
  const alerts = await simulate(1, 12_000, (at) => ({ passRate: 0.97 - at / 60_000 }));
  expect(overall(alerts)).toEqual(['pass-rate firing']);
});

test('an improvement does, so that losing it is noticed', async () => {
  const alerts = await simulate(1, 4500, (at) => ({ passRate: at > 1000 && at < 4000 ? 0.98 : 0.7 }));
  expect(overall(alerts)).toEqual(['pass-rate firing']);
});

test('a fault in the first runs does not resolve by filling the reference', async () => {
  expect(overall(await simulate(1, 2500, (at) => ({ passRate: at > 40 ? 0.3 : 1 })))).toEqual(['pass-rate firing']);
});

test('a floor needs no reference', async () => {
  const alerts = await simulate(1, 300, () => ({ passRate: 0.6 }), { checks: { check: 0.9 } });
  expect(alerts).toMatchObject([{ subject: 'check', message: expect.stringContaining('below the floor of 90%') }]);
});

test('errors are no drop in the pass rate, but have an alert of their own', async () => {
  for (const from of [0, 300]) {
    const alerts = await simulate(1, 600, (at) => (at > from ? { errorRate: 1 } : {}));
    expect(alerts).toMatchObject([{ kind: 'no-verdict', subject: 'check', state: 'firing' }]);
  }
});

test('a series keeps a bounded number of values, and forgets a replaced run wherever it is', () => {
  const series = new Series(() => false);
  for (let position = 1; position <= 10_000; position++) series.add({ run: `r${position}`, position, value: position });
  expect(JSON.stringify(series).split('"run"').length).toBeLessThan(WINDOW + 2 * REFERENCE);
  series.remove('r1');
  series.remove('r10000');
  expect([series.before(10).sorted[0], series.window.at(-1).value]).toEqual([2, 9999]);
});
