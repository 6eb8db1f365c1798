import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyLeaf, collections, jsonLeaf, key, objectOf, text, treeOf } from '../../test/support/arbitrary-values.ts';
import { holds } from '../../test/support/property.ts';
import { decode, encode, snapshot } from './codec.ts';

const TYPED = [Int8Array, Uint8ClampedArray, Uint16Array, Int32Array, Float32Array, Float64Array, BigInt64Array];
const someBytes = fc.uint8Array({ minLength: 16, maxLength: 16 }).map(({ buffer }) => buffer);
const leaf = fc.oneof(
  { weight: 8, arbitrary: anyLeaf },
  someBytes,
  fc.tuple(fc.constantFrom(...TYPED), someBytes).map(([Type, buffer]) => new Type(buffer, 8)),
  fc.constantFrom(/a\/b/giu, /(?:)/, new URL('https://example.com/é?a=1#b')),
);
const errors = (value) =>
  fc
    .tuple(fc.constantFrom(Error, TypeError, RangeError), text, objectOf(value), fc.option(value))
    .map(([Type, message, fields, cause]) =>
      Object.defineProperties(
        new Type(message, cause == null ? {} : { cause }),
        Object.getOwnPropertyDescriptors(fields),
      ),
    );
const lookalikes = (value) =>
  fc
    .tuple(fc.constantFrom('bigint', 'set', 'object', 'error', 1), value)
    .map(([$inquest, value]) => ({ $inquest, value }));
const anyValue = treeOf(leaf, (value) => [...collections(value), errors(value), lookalikes(value)]);

/** All that a program can tell about a value, with the order of its keys. Only the sign of zero is given up. */
function observed(value) {
  if (typeof value !== 'object' || value === null) return `${typeof value} ${value}`;
  const type = Object.getPrototypeOf(value).constructor.name;
  if (value instanceof Date) return [type, String(value.getTime())];
  if (value instanceof RegExp || value instanceof URL) return [type, String(value)];
  if (value instanceof ArrayBuffer) return [type, ...new Uint8Array(value)];
  if (ArrayBuffer.isView(value)) return [type, ...new Uint8Array(value.buffer, value.byteOffset, value.byteLength)];
  if (Symbol.iterator in value) return [type, ...Array.from(value, observed)];
  const hidden = value instanceof Error ? [value.name, value.message, observed(value.cause)] : [];
  return [type, ...hidden, ...Object.entries(value).map(observed)];
}

test('any value comes back from storage as it was', () => {
  const property = fc.property(anyValue, (value) => {
    const stored = Buffer.from(JSON.stringify(encode(value))).toString();
    expect(observed(decode(JSON.parse(stored)))).toEqual(observed(value));
    expect(JSON.stringify(snapshot(value))).toBe(stored);
  });
  holds(property, 1500);
});

test('plain JSON stands for itself', () => {
  const untagged = key.filter((name) => name !== '$inquest');
  const json = treeOf(jsonLeaf, () => [], untagged);
  holds(
    fc.property(json, (value) => JSON.stringify(encode(value)) === JSON.stringify(value)),
    300,
  );
});

test('what cannot be kept is refused or marked wherever it is, and never dropped', () => {
  const wrappers = [
    (one) => [1, one],
    (one) => ({ $inquest: one }),
    (one) => new Set([one]),
    (one) => new Map([[one, 1]]),
  ];
  const unkept = fc.constantFrom(() => 1, Symbol('s'), new WeakMap(), Promise.resolve());
  const property = fc.property(unkept, fc.array(fc.constantFrom(...wrappers), { maxLength: 5 }), (inner, around) => {
    const value = around.reduce((one, wrap) => wrap(one), inner);
    expect(() => encode(value)).toThrow('cannot be recorded');
    expect(JSON.stringify(snapshot(value))).toContain('"unrecorded"');
  });
  holds(property);
});
