import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  anyLeaf,
  beyondJson,
  collections,
  jsonLeaf,
  objectOf,
  rowsOf,
  treeOf,
} from '../../test/support/arbitrary-values.ts';
import { holds } from '../../test/support/property.ts';
import { encode } from './codec.ts';
import { fingerprint, fingerprintEncoded } from './fingerprint.ts';

// The reference: the format written out as plainly as possible, sharing no code with the product.
const hash = (text) => createHash('sha256').update(text).digest('hex');
const list = (texts) => `[${texts.join(',')}]`;
const tag = (type, text) => `{"$inquest":"${type}","value":${text}}`;
const members = (texts) => list(texts.sort());
const pairs = (entries) => members(entries.map((entry) => list(entry.map(written))));

function written(value) {
  if (value === undefined) return tag('undefined', 'null');
  if (typeof value === 'bigint') return tag('bigint', `"${value}"`);
  if (typeof value === 'number' && !Number.isFinite(value)) return tag('number', `"${value}"`);
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return list(value.map(written));
  if (value instanceof Date) return tag('date', JSON.stringify(value));
  if (value instanceof Uint8Array) return tag('bytes', `"${Buffer.from(value).toString('base64')}"`);
  if (value instanceof Set) return tag('set', members([...value].map(written)));
  if (value instanceof Map) return tag('map', pairs([...value]));
  if (Object.hasOwn(value, '$inquest')) return tag('object', pairs(Object.entries(value)));
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${written(name)}:${written(value[name])}`).join(',')}}`;
}

const points = (text) => [...text].map((character) => character.codePointAt(0).toString(16).padStart(6, '0')).join('');
const SHORT = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t', '\b': '\\b', '\f': '\\f' };

function dumps(value) {
  if (typeof value === 'string') {
    const escaped = (unit) => SHORT[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return `"${value.replace(/["\\]|[^ -~]/g, escaped)}"`;
  }
  if (typeof value === 'number' && value !== 0 && Math.abs(value) < 1e-4) {
    const [digits, exponent] = value.toExponential().split('e-');
    return `${digits}e-${exponent.padStart(2, '0')}`;
  }
  if (value === null || typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `[${value.map(dumps).join(', ')}]`;
  const names = Object.keys(value).sort((a, b) => (points(a) < points(b) ? -1 : 1));
  return `{${names.map((name) => `${dumps(name)}: ${dumps(value[name])}`).join(', ')}}`;
}

const anyValue = treeOf(anyLeaf, collections);
const anyRows = fc.oneof(rowsOf(jsonLeaf), rowsOf(anyLeaf), rowsOf(anyValue));
const dumpable = fc.oneof({ weight: 8, arbitrary: jsonLeaf }, beyondJson);
const pythonRows = fc.oneof(rowsOf(dumpable), rowsOf(treeOf(dumpable)));

function agrees(rows) {
  const texts = rows.map(written);
  const ordered = hash(list(texts));
  const unordered = hash(list(texts.sort()));
  expect(fingerprint(rows, { ordered: true })).toBe(ordered);
  expect(fingerprint(rows)).toBe(unordered);
  expect(fingerprintEncoded(encode(rows), true)).toBe(ordered);
  expect(fingerprintEncoded(encode(rows), false)).toBe(unordered);
}

const agreesWithPython = (rows) => void expect(fingerprint(rows, { compat: 'python' })).toBe(hash(dumps(rows)));

test('any rows hash as the reference says, ordered and unordered', () => {
  holds(fc.property(anyRows, agrees), 600);
});

test('any rows hash as the reference of json.dumps says', () => {
  holds(fc.property(pythonRows, agreesWithPython), 400);
});

test('one object hashes as the references say', () => {
  holds(fc.property(objectOf(anyValue), (row) => fingerprint(row) === hash(written(row))));
  holds(fc.property(objectOf(dumpable), agreesWithPython));
});

test('so do thousands of rows, with long shared beginnings and some very long cells', () => {
  const many = fc.tuple(pythonRows, fc.integer({ min: 900, max: 4200 }), fc.nat(100_000)).map(([rows, count, long]) =>
    Array.from({ length: count }, (_, index) => {
      const row = rows[index % (rows.length + 1)] ?? { a: 'the same for a while', id: (index * 7919) % 1009 };
      return index % 1000 === 1 ? { a: 'é😀\n'.repeat(long / 2) } : row;
    }),
  );
  holds(
    fc.property(many, (rows) => {
      agrees(rows);
      agreesWithPython(rows);
    }),
    3,
  );
});
