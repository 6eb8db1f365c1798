import { expect, test } from 'vitest';
import vectors from '../../python/tests/fingerprints.json' with { type: 'json' };
import { fingerprint } from '../../src/core/fingerprint.ts';

// Where Python has a type and JavaScript only text, the column is declared.
const columns = { decimal: 'decimal', timestamp: 'timestamp' };
const MAKERS = {
  float: Number,
  int: (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text)),
  decimal: String,
  date: String,
  instant: (text) => new Date(text),
  timestamp: String,
  bytes: (hex) => Buffer.from(hex, 'hex'),
  units: (hex) => String.fromCharCode(Number.parseInt(hex, 16)),
};

test.each(vectors)('has the fingerprint that Python gives: $name', ({ rows, ordered, unordered }) => {
  const native = JSON.parse(JSON.stringify(rows), (_key, value) => (value?.$ ? MAKERS[value.$](value.of) : value));
  expect(fingerprint(native, { columns })).toBe(unordered);
  expect(fingerprint(native, { columns, ordered: true })).toBe(ordered);
});
