import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasReference, referencePath } from '../../test/support/needs.ts';
import { holds } from '../../test/support/property.ts';
import { fingerprint } from './fingerprint.ts';
import { sha256 } from './hash.ts';

const distinct = (hashes) => expect(new Set(hashes).size).toBe(hashes.length);
const A = { id: 1, name: 'A' };
const B = { id: 2, name: 'B' };

test('pitfall 58: row order counts only when declared, and duplicates always count', () => {
  expect(fingerprint([A, B])).toBe(fingerprint([B, { name: 'A', id: 1 }]));
  expect(fingerprint([A, B], { ordered: true })).not.toBe(fingerprint([B, A], { ordered: true }));
  distinct([[A, A, B], [A, B], [B], [A, B, B], []].map((rows) => fingerprint(rows)));
});

test('pitfall 58: a nested list can be declared unordered', () => {
  const rows = (...tags) => [{ profile: { tags }, path: [1, 2] }];
  const columns = { 'profile.tags': 'set' };
  expect(fingerprint(rows('a', 'b'))).not.toBe(fingerprint(rows('b', 'a')));
  expect(fingerprint(rows('a', 'b'), { columns })).toBe(fingerprint(rows('b', 'a'), { columns }));
  expect(fingerprint(rows('a', 'a', 'b'), { columns })).not.toBe(fingerprint(rows('a', 'b'), { columns }));
});

test('pitfall 59: values that JSON would merge stay distinct, or are refused with their path', () => {
  const values = [
    ...[
      9007199254740993n,
      9007199254740992n,
      9007199254740992,
      '9007199254740993',
      Number.NaN,
      'NaN',
      Infinity,
      null,
      0,
      '',
      false,
      undefined,
    ],
    ...[
      Buffer.from('a'),
      'YQ==',
      [97],
      new Map([['a', 1]]),
      new Map(),
      { a: 1 },
      {},
      new Set(),
      [],
      new Date(0),
      '1970-01-01T00:00:00.000Z',
    ],
    { $inquest: 'bigint', value: '9007199254740993' },
  ];
  distinct([fingerprint([{}]), ...values.map((value) => fingerprint([{ value }]))]);
  expect(() => fingerprint([A, { total: () => 1 }])).toThrow('rows[1].total is a function');
});

test('pitfall 60: spellings of a decimal agree without passing through a float, and as text they differ', () => {
  const decimal = (price) => fingerprint([{ price }], { columns: { price: 'decimal' } });
  expect(new Set(['.50', '0.5', '+00.500', '5e-1', 0.5].map(decimal)).size).toBe(1);
  expect(decimal('1.2e3')).toBe(decimal(1200n));
  expect(decimal('-0.00')).toBe(decimal('0'));
  distinct(['0.1', '0.10000000000000000001', '-0.1', '1', '10', '0.01'].map(decimal));
  expect(fingerprint([{ price: '.50' }])).not.toBe(fingerprint([{ price: '0.5' }]));
  expect(() => decimal('1,5')).toThrow('rows[0].price is declared as decimal');
});

test('pitfall 61: a day is the same in every time zone, and a microsecond is not lost', () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const day = (born) => fingerprint([{ born }], { columns: { born: 'date' } });
  const midnights = ['Asia/Tokyo', 'America/Los_Angeles'].map((zone) => {
    vi.stubEnv('TZ', zone);
    const midnight = new Date(2026, 2, 1);
    expect(day(midnight)).toBe(day('2026-03-01'));
    return midnight.getTime();
  });
  distinct(midnights);

  const time = (at) => fingerprint([{ at }], { columns: { at: 'timestamp' } });
  expect(time('2026-03-01 09:00:00.000001+09')).toBe(time('2026-03-01T00:00:00.0000010Z'));
  distinct(['2026-03-01T00:00:00.000001Z', '2026-03-01T00:00:00.000002Z', '2026-03-01T00:00:00.000001'].map(time));
});

test('pitfall 62: keys are ordered by UTF-16 code unit', () => {
  const row = { é: 1, 9: 2, '\ufb33': 3, '😀': 4, 10: 5, z: 6, Z: 7 };
  expect(fingerprint([row])).toBe(sha256('[{"10":5,"9":2,"Z":7,"z":6,"é":1,"😀":4,"\ufb33":3}]'));
  expect(fingerprint([row], { compat: 'python' })).toBe(
    sha256('[{"10": 5, "9": 2, "Z": 7, "z": 6, "\\u00e9": 1, "\\ufb33": 3, "\\ud83d\\ude00": 4}]'),
  );
});

test('no shuffle of the rows changes it', () => {
  const shuffled = fc
    .array(fc.jsonValue())
    .chain((rows) => fc.tuple(fc.constant(rows), fc.shuffledSubarray(rows, { minLength: rows.length })));
  holds(fc.property(shuffled, ([rows, other]) => fingerprint(rows) === fingerprint(other)));
});

test('many rows hash as one array', () => {
  const rows = Array.from({ length: 2500 }, (_, id) => ({ id }));
  expect(fingerprint(rows, { ordered: true })).toBe(sha256(JSON.stringify(rows)));
});

test('refuses what is not rows', () => {
  for (const rows of [undefined, null, 'rows', new Set()])
    expect(() => fingerprint(rows)).toThrow('takes an array of rows');
  expect(() => fingerprint([{ at: new Date() }], { compat: 'python' })).toThrow('rows[0].at has the type date');
});

describe.runIf(hasReference('oracles/hashing'))('published vectors', () => {
  const read = (path) => readFileSync(referencePath('oracles/hashing', path), 'utf8');

  test('RFC 8785 documents', () => {
    const { cases } = JSON.parse(read('jcs/expected.json'));
    expect(cases).toHaveLength(6);
    for (const { input, output_sha256 } of cases)
      expect(fingerprint(JSON.parse(read(`jcs/${input}`)), { ordered: true })).toBe(output_sha256);
  });

  test('RFC 8785 numbers', () => {
    const lines = read('jcs/es6_numbers_10000.txt').trim().split('\n');
    expect(lines).toHaveLength(10_000);
    for (const [bits, text] of lines.map((line) => line.trim().split(','))) {
      expect(fingerprint([Buffer.from(bits.padStart(16, '0'), 'hex').readDoubleBE()])).toBe(sha256(`[${text}]`));
    }
  });

  test("Python's recipe, for every case that survives JSON.parse", () => {
    const cases = JSON.parse(read('python_recipe/expected.json')).cases.filter((vector) => vector.survives_json_parse);
    expect(cases.length).toBeGreaterThan(20);
    for (const { name, input_json, sha256: expected, jcs_sha256 } of cases) {
      expect(fingerprint(JSON.parse(input_json), { compat: 'python' }), name).toBe(expected);
      if (jcs_sha256) expect(fingerprint(JSON.parse(input_json), { ordered: true }), name).toBe(jcs_sha256);
    }
  });
});
