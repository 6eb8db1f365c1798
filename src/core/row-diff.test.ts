import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../test/support/property.ts';
import { fingerprintEncoded } from './fingerprint.ts';
import { diffRows } from './row-diff.ts';

const NONE = { added: [], removed: [], changed: [] };

test('pairs rows by a composite key, and gives only the columns that changed', () => {
  const other = { a: 1, b: 2, n: 5, same: true };
  const diff = diffRows([{ ...other, b: 1 }, other], [other, { ...other, b: 1, n: 6 }], ['a', 'b']);
  expect(diff).toEqual({
    ...NONE,
    changed: [{ key: { a: 1, b: 1 }, columns: ['n'], before: { n: 5 }, after: { n: 6 } }],
  });
});

test('a row with another key is another row', () => {
  expect(diffRows([{ id: 1 }], [{ id: 2 }], ['id'])).toEqual({ ...NONE, removed: [{ id: 1 }], added: [{ id: 2 }] });
});

test('falls back on a column that looks like an id where the key repeats', () => {
  const rows = (item) => [10, 11].map((order_id) => ({ id: 1, order_id, item: order_id === 10 ? item : 'desk' }));
  expect(diffRows(rows('lamp'), rows('rug'), ['id']).changed).toMatchObject([{ key: { order_id: 10 } }]);
});

test('a lone row with no key pairs with a lone row', () => {
  expect(diffRows([{ n: 1 }], [{ n: 2 }], []).changed).toMatchObject([{ key: {}, columns: ['n'] }]);
});

test('duplicates count', () => {
  const [a, b] = [{ n: 'a' }, { n: 'b' }];
  expect(diffRows([a, a, b], [b, a, b], [])).toEqual({ ...NONE, removed: [a], added: [b] });
});

test('null, zero and a missing column all differ', () => {
  expect(diffRows([{ id: 1, a: null, b: null }], [{ id: 1, a: 0, c: null }], ['id']).changed[0].columns).toEqual([
    'a',
    'b',
    'c',
  ]);
});

test('applying the difference to the old rows gives the new ones', () => {
  const rows = fc.array(fc.record({ id: fc.nat(4), n: fc.option(fc.nat(2)) }, { noNullPrototype: true }), {
    maxLength: 5,
  });
  const matches = (row, part) => Object.entries(part).every(([column, value]) => row[column] === value);
  holds(
    fc.property(rows, rows, fc.subarray(['id', 'n']), (before, after, keys) => {
      const { added, removed, changed } = diffRows(before, after, keys);
      const result = before.map((row) => ({ ...row, ...changed.find(({ key }) => matches(row, key))?.after }));
      for (const gone of removed)
        result.splice(
          result.findIndex((row) => matches(row, gone)),
          1,
        );
      expect(fingerprintEncoded([...result, ...added], false)).toBe(fingerprintEncoded(after, false));
    }),
  );
});
