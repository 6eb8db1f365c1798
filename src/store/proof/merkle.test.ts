import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasReference, referencePath } from '../../../test/support/needs.ts';
import { holds } from '../../../test/support/property.ts';
import { leafHash, RunningRoot, Tree, verifyConsistency, verifyInclusion } from './merkle.ts';

const bytes = (text) => Buffer.from(text, 'hex');
const hex = (hashes) => hashes.map((hash) => hash.toString('hex'));
const treeOf = (data) => new Tree(Buffer.concat(data.map(leafHash)));
function runningRoot(data) {
  const running = new RunningRoot();
  for (const leaf of data) running.add(leafHash(leaf));
  return running.root();
}

// MTH, PATH and SUBPROOF as the RFC defines them: by recursion, sharing nothing with the code under test.
const sha = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest();
function split(data) {
  let k = 1;
  while (k * 2 < data.length) k *= 2;
  return [data.slice(0, k), data.slice(k), k];
}
function mth(data) {
  if (data.length <= 1) return data.length === 0 ? sha() : sha(Buffer.of(0), data[0]);
  const [left, right] = split(data);
  return sha(Buffer.of(1), mth(left), mth(right));
}
function path(m, data) {
  if (data.length === 1) return [];
  const [left, right, k] = split(data);
  return m < k ? [...path(m, left), mth(right)] : [...path(m - k, right), mth(left)];
}
function subproof(m, data, isWhole) {
  if (m === data.length) return isWhole ? [] : [mth(data)];
  const [left, right, k] = split(data);
  return m <= k ? [...subproof(m, left, isWhole), mth(right)] : [...subproof(m - k, right, false), mth(left)];
}

const cases = fc
  .tuple(fc.array(fc.uint8Array({ maxLength: 5 }), { minLength: 1, maxLength: 140, size: 'max' }), fc.nat())
  .map(([arrays, at]) => ({ data: arrays.map((array) => Buffer.from(array)), index: at % arrays.length }));

test('roots and proofs equal those of a naive implementation, and verify', () => {
  expect(hex([treeOf([]).root, runningRoot([])])).toEqual(hex([mth([]), mth([])]));
  holds(
    fc.property(cases, ({ data, index }) => {
      const tree = treeOf(data);
      expect(hex([tree.root, runningRoot(data)])).toEqual(hex([mth(data), mth(data)]));
      expect(hex(tree.inclusionProof(index))).toEqual(hex(path(index, data)));
      expect(hex(tree.consistencyProof(index + 1))).toEqual(hex(subproof(index + 1, data, true)));
      expect(verifyInclusion(leafHash(data[index]), index, path(index, data), tree)).toBe(true);
      const earlier = { size: index + 1, root: mth(data.slice(0, index + 1)) };
      expect(verifyConsistency(earlier, tree, subproof(index + 1, data, true))).toBe(true);
    }),
    200,
  );
});

test('a proof with a hash changed, dropped or added is refused, and so is one for other data', () => {
  const other = sha(Buffer.from('other'));
  const spoilt = (proof) => [
    [...proof, other],
    [other, ...proof],
    ...proof.flatMap((_, at) => [proof.with(at, other), proof.toSpliced(at, 1)]),
  ];
  holds(
    fc.property(cases, ({ data, index }) => {
      const tree = treeOf(data);
      const earlier = treeOf(data.slice(0, index + 1));
      const [inclusion, consistency] = [tree.inclusionProof(index), tree.consistencyProof(index + 1)];
      expect([
        ...spoilt(inclusion).map((proof) => verifyInclusion(leafHash(data[index]), index, proof, tree)),
        ...spoilt(consistency).map((proof) => verifyConsistency(earlier, tree, proof)),
        verifyInclusion(other, index, inclusion, tree),
        verifyConsistency({ size: earlier.size, root: other }, tree, consistency),
        verifyConsistency(earlier, { size: tree.size, root: other }, consistency),
      ]).not.toContain(true);
    }),
  );
});

test('a leaf beyond the reach of 32-bit arithmetic verifies', () => {
  const [left, leaf] = [sha(Buffer.from('left')), leafHash(Buffer.from('last'))];
  const head = { size: 2 ** 40 + 1, root: sha(Buffer.of(1), left, leaf) };
  expect(verifyInclusion(leaf, 2 ** 40, [left], head)).toBe(true);
  expect(verifyConsistency({ size: 2 ** 40, root: left }, head, [leaf])).toBe(true);
  for (const index of [0, -1, 0.5, Number.NaN]) expect(verifyInclusion(leaf, index, [left], head)).toBe(false);
});

describe.runIf(hasReference('oracles/hashing/merkle'))('the reference cases', () => {
  const read = (name) => JSON.parse(readFileSync(referencePath('oracles/hashing/merkle', name), 'utf8'));

  test('every root and proof', () => {
    const { leaves_hex, leaf_hashes, roots_by_size, inclusion, consistency, large } = read('expected.json');
    const first = (size) => leaves_hex.slice(0, size).map(bytes);
    expect(hex(first(8).map(leafHash))).toEqual(leaf_hashes);
    const rootsOf = (data) => hex([treeOf(data).root, runningRoot(data)]);
    for (const [size, root] of roots_by_size.entries()) expect(rootsOf(first(size))).toEqual([root, root]);
    for (const { index, size, proof } of inclusion)
      expect(hex(treeOf(first(size)).inclusionProof(index))).toEqual(proof);
    for (const { size1, size2, proof } of consistency)
      expect(hex(treeOf(first(size2)).consistencyProof(size1))).toEqual(proof);
    for (const [size, root] of Object.entries(large.roots))
      expect(rootsOf(Array.from({ length: Number(size) }, (_, n) => Buffer.from(`leaf-${n}`)))).toEqual([root, root]);
  });

  test('all 196 verdicts', () => {
    const { inclusion, consistency } = read('verify_cases.json');
    const head = (size, root) => ({ size: Number(size), root: bytes(root) });
    const verdicts = [
      ...inclusion.map((c) =>
        verifyInclusion(bytes(c.leaf_hash), Number(c.index), c.proof.map(bytes), head(c.size, c.root)),
      ),
      ...consistency.map((c) => verifyConsistency(head(c.size1, c.root1), head(c.size2, c.root2), c.proof.map(bytes))),
    ];
    expect(verdicts).toHaveLength(196);
    expect([...inclusion, ...consistency].filter(({ valid }, at) => valid !== verdicts[at])).toEqual([]);
  });
});
