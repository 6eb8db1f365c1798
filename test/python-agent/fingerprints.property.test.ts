import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../src/core/fingerprint.ts';
import { finite, jsonLeaf, objectOf, rowsOf, text, treeOf } from '../support/arbitrary-values.ts';
import { ROOT } from '../support/project.ts';
import { cases } from '../support/property.ts';
import { hasPython, PYTHON } from '../support/python.ts';

/** The same value as Python source. Every set and dict is filled in reverse, which must not count. */
function source(value, isHashed = false) {
  const dict = (entries) => `{${entries.map(([name, item]) => `${source(name, true)}: ${source(item)}`).reverse()}}`;
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return String(value);
  if (typeof value === 'number') return `float("${value}")`;
  if (value instanceof Date) return `datetime.fromisoformat("${value.toISOString().replace('Z', '+00:00')}")`;
  if (value instanceof Buffer) return `bytes.fromhex("${value.toString('hex')}")`;
  if (value instanceof Set) return `frozenset([${[...value].map((item) => source(item, true)).reverse()}])`;
  if (value instanceof Map) return dict([...value]);
  if (!Array.isArray(value)) return dict(Object.entries(value));
  return `${isHashed ? 'tuple' : 'list'}([${value.map((item) => source(item, isHashed))}])`;
}

/** Evaluates `expression` for each line, in one Python process. */
function inPython(expression, lines) {
  const script = [
    'import hashlib, json, sys',
    'from datetime import datetime',
    'from inquest import fingerprint',
    `for line in sys.stdin.buffer: print(${expression})`,
  ].join('\n');
  const env = { ...process.env, PYTHONPATH: join(ROOT, 'python/src') };
  const options = { env, input: lines.join('\n'), encoding: 'utf8', maxBuffer: 2 ** 30 };
  return execFileSync(PYTHON, ['-c', script], options).trim().split(/\r?\n/);
}

// Members that differ in JavaScript must differ in Python too, where True is 1.
const scalar = fc.oneof(
  text,
  finite.map((number) => number + 0),
  fc.constant(null),
);
const distinct = (item) => fc.uniqueArray(item, { maxLength: 4, selector: (value) => source(value, true) });
const member = fc.oneof(
  scalar,
  fc.array(scalar, { maxLength: 2 }),
  text.map((one) => new Set([one, 10, 9])),
);
const leaf = fc.oneof(
  { weight: 6, arbitrary: jsonLeaf },
  fc.bigInt().filter((integer) => !Number.isSafeInteger(Number(integer))),
  fc.constantFrom(Number.NaN, Infinity, -Infinity),
  fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true }),
  fc.uint8Array({ maxLength: 5 }).map((bytes) => Buffer.from(bytes)),
  distinct(member).map((members) => new Set(members)),
);
// A dict whose keys are all text is an object, so each Map has a number among them.
const maps = (value) => [
  fc.array(fc.tuple(scalar, value), { maxLength: 3 }).map((entries) => new Map([...entries, [7, null]])),
];

describe.runIf(hasPython())('Python agrees', () => {
  test('on the fingerprint of any rows that both languages can hold', () => {
    const tables = cases(fc.oneof(rowsOf(treeOf(leaf, maps)), objectOf(treeOf(leaf, maps))), 300);
    const lines = tables.map((rows) => source(rows));
    const theirs = inPython('fingerprint(eval(line)), fingerprint(eval(line), ordered=True)', lines);
    for (const [index, rows] of tables.entries())
      expect(`${fingerprint(rows)} ${fingerprint(rows, { ordered: true })}`, lines[index]).toBe(theirs[index]);
  });

  test('on the hash of json.dumps for any JSON rows', () => {
    const tables = cases(rowsOf(treeOf(jsonLeaf)), 300);
    const lines = tables.map((rows) => JSON.stringify(rows));
    const theirs = inPython('hashlib.sha256(json.dumps(json.loads(line), sort_keys=True).encode()).hexdigest()', lines);
    for (const [index, rows] of tables.entries())
      expect(fingerprint(rows, { compat: 'python' }), lines[index]).toBe(theirs[index]);
  });
});
