import fc from 'fast-check';

// What escapes, what sorts differently by byte, unit and code point, and both halves of a surrogate pair alone.
const UNITS = [...'ab1 !"\\/,:{}[]\n\t\b\f\0\x1f\x7f\x80é߿\u2028\ue000～\uffff😀\u{10ffff}', '\ud83d', '\ude00'];
// Keys that objects list out of order, inherit or treat specially, and those of the encoding itself.
const KEYS = ['a', 'b', 'a b', 'A', '', '0', '9', '10', '01', '-1', '4294967295', '😀', '～', '\ud83d'];
const SPECIAL_KEYS = ['__proto__', 'constructor', 'toJSON', 'toString', 'then', 'length', '$inquest', 'value'];
const EDGES = [0.1, 1e-4, 9.9e-5, 1e-6, 1e-7, 1e-10, 2 ** 31, 2 ** 53, 1e16, 1e20, 1e21, 5e-324, Number.MAX_VALUE];

export const text = fc.oneof(
  fc.string({ maxLength: 6 }),
  fc.string({ unit: fc.constantFrom(...UNITS), maxLength: 5 }),
  fc.constantFrom('set', 'bigint', 'object', 'pooled', '"$inquest":"set"'),
);
export const key = fc.oneof(fc.constantFrom(...KEYS), fc.constantFrom(...KEYS, ...SPECIAL_KEYS), text);
export const finite = fc.oneof(
  fc.integer({ min: -20, max: 20 }),
  fc.integer().map((cents) => cents / 100),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.tuple(fc.constantFrom(...EDGES), fc.constantFrom(1, -1)).map(([edge, sign]) => edge * sign),
);
export const jsonLeaf = fc.oneof(text, finite, fc.constantFrom(null, true, false));
export const beyondJson = fc.oneof(fc.bigInt(), fc.constantFrom(0n, Number.NaN, Infinity, -Infinity));
export const anyLeaf = fc.oneof(
  { weight: 6, arbitrary: jsonLeaf },
  beyondJson,
  fc.constantFrom(undefined, -0),
  fc.date(),
  fc.uint8Array({ maxLength: 5 }).map((bytes) => Buffer.from(bytes)),
);

export function objectOf(value, keys = key) {
  return fc.array(fc.tuple(keys, value), { maxLength: 4 }).map(Object.fromEntries);
}

/** Lists and objects of `leaf`. `more` gives other containers for the arbitrary that it is passed. */
export function treeOf(leaf, more = () => [], keys = key) {
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      { weight: 5, arbitrary: leaf },
      fc.array(tie('value'), { maxLength: 3 }),
      objectOf(tie('value'), keys),
      ...more(tie('value')),
    ),
  })).value;
}

export const collections = (value) => [
  fc.array(value, { maxLength: 3 }).map((items) => new Set(items)),
  fc.array(fc.tuple(value, value), { maxLength: 3 }).map((entries) => new Map(entries)),
];

/** Rows that mostly share their columns, as a query's do, with some that lack one, add one, reorder them or repeat. */
export function rowsOf(value) {
  return fc.uniqueArray(key, { maxLength: 5 }).chain((columns) => {
    const regular = fc.tuple(...columns.map((name) => fc.tuple(fc.constant(name), value)));
    const row = fc.oneof(
      { weight: 5, arbitrary: regular.map(Object.fromEntries) },
      regular.chain((cells) => fc.shuffledSubarray(cells)).map(Object.fromEntries),
      fc.tuple(regular, key, value).map(([cells, ...cell]) => Object.fromEntries([...cells, cell])),
      fc.tuple(regular, key, value).map(([cells, ...cell]) => Object.fromEntries([...cells.slice(0, -1), cell])),
      regular.map((cells) => Object.setPrototypeOf(Object.fromEntries(cells), null)),
      value,
    );
    return fc.tuple(fc.array(row, { maxLength: 8 }), fc.nat(2)).map(([rows, n]) => [...rows, ...rows.slice(0, n)]);
  });
}
