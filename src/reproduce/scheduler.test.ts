import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../test/support/property.ts';
import { aRun } from '../../test/support/runs.ts';
import { Scheduler } from './scheduler.ts';

const effects = (ends) =>
  aRun({ steps: ends.map((end) => ({ kind: 'query', effect: true, async: true, start: 0, end })) }).steps;

test('parallel calls finish in their recorded order, whatever order they are made in', async () => {
  const order = fc.shuffledSubarray([1, 2, 3, 4, 5, 6], { minLength: 6 });
  const property = fc.asyncProperty(order, order, async (ends, calls) => {
    const steps = effects(ends);
    const scheduler = new Scheduler(steps);
    const finished = [];
    await Promise.all(
      calls.map((call) => scheduler.turn(steps[call - 1], 'answer').then(() => finished.push(ends[call - 1]))),
    );
    expect(finished).toEqual([1, 2, 3, 4, 5, 6]);
  });
  await holds(property);
});

test('a call that is never made does not hold up the rest, and is still answered if it comes late', async () => {
  const steps = effects([1, 2]);
  const scheduler = new Scheduler(steps);
  await expect(scheduler.turn(steps[1], 'answer')).resolves.toBeUndefined();
  await expect(scheduler.turn(steps[0], 'answer')).resolves.toBeUndefined();
});
