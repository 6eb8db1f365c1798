import { expect, test } from 'vitest';
import type { Run } from '../core/run.ts';
import { compareRuns } from './compare.ts';

function calling(ids: number[]): Run {
  const steps = ids.map((input, id) => ({ id, parent: null, kind: 'tool', name: `tool${input % 7}`, input, after: 0 }));
  return { startedAt: '2026-01-06T10:00:00.000Z', messages: [], steps } as unknown as Run;
}

test('finds the few differences between runs of 60,000 steps', () => {
  const ids = Array.from({ length: 60_000 }, (_, id) => id);
  const changed = ids.flatMap((id) => (id === 40_000 ? [-1, id] : id >= 990 && id < 1020 ? [] : id));
  const differing = compareRuns(calling(ids), calling(changed)).filter(({ status }) => status !== 'same');
  expect(differing.map(({ status, first }) => [status, first])).toEqual([
    ...ids.slice(990, 1020).map((id) => ['only-first', id]),
    ['only-second', null],
  ]);
});
