import { expect, test } from 'vitest';
import { decode, encode, snapshot } from './codec.ts';

const throughStorage = (value) => decode(JSON.parse(JSON.stringify(encode(value))));

test('keeps what JSON loses', () => {
  const value = {
    id: 9007199254740993n,
    ratio: Number.NaN,
    limit: -Infinity,
    at: new Date('2026-01-06T10:00:00.123Z'),
    bytes: Buffer.from([0, 255]),
    vector: new Float32Array([0.5, 2]),
    index: new Map([[1n, new Set(['a'])]]),
    missing: undefined,
    pattern: /a+/gi,
  };
  expect(throughStorage(value)).toStrictEqual(value);
});

test('keeps key order, which a prompt built from a row depends on', () => {
  expect(JSON.stringify(throughStorage({ b: 1, a: { z: 1, y: 2 } }))).toBe('{"b":1,"a":{"z":1,"y":2}}');
});

test('keeps an error with its class, code and cause', () => {
  const error = throughStorage(
    new TypeError('fetch failed', { cause: Object.assign(new Error('refused'), { code: 'ECONNREFUSED' }) }),
  );
  expect(error).toBeInstanceOf(TypeError);
  expect(error).toMatchObject({ message: 'fetch failed', cause: { code: 'ECONNREFUSED' } });
});

test('data that looks like the encoding stays data', () => {
  const value = JSON.parse('{"$inquest":"bigint","value":"1","__proto__":{"admin":true}}');
  const back = throughStorage(value);
  expect(JSON.stringify(back)).toBe(JSON.stringify(value));
  expect(back.admin).toBeUndefined();
});

test('refuses what it cannot keep, with the path', () => {
  const loop = { items: [] };
  loop.items.push(loop);
  expect(() => encode({ a: [{ run: () => 1 }] }, 'rows')).toThrow('rows.a[0].run is a function');
  expect(() => encode(loop)).toThrow('value.items[0] is a circular reference');
  expect(() => encode([new WeakMap()])).toThrow('value[0] is a WeakMap');
});

test('a snapshot marks such places instead, and is a copy', () => {
  const value = { list: [1], run: () => 1 };
  const kept = snapshot(value);
  value.list.push(2);
  expect(kept).toEqual({ list: [1], run: { $inquest: 'unrecorded', value: 'a function' } });
});
