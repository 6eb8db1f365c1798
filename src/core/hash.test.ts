import { expect, test } from 'vitest';
import { newId } from './hash.ts';

test('the first ids are scattered, and those of a long series share a lead and stay distinct', () => {
  const ids = Array.from({ length: 3700 }, newId);
  const changes = (some) => some.filter((id, at) => at > 0 && id.slice(0, 2) !== some[at - 1].slice(0, 2)).length;
  expect(ids.filter((id) => !/^[0-9a-f]{16}$/.test(id))).toEqual([]);
  expect(new Set(ids).size).toBe(ids.length);
  expect(changes(ids.slice(0, 500))).toBeGreaterThan(450);
  expect(changes(ids.slice(500))).toBeLessThanOrEqual(100);
  expect(changes(ids.slice(500))).toBeGreaterThan(50);
});
