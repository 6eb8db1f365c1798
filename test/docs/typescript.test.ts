import { expect, test } from 'vitest';
import { asBlock, blocksIn, faultyBlocks, filesUnder, LANGUAGES } from './pages.ts';
import { typeProblems } from './type-check.ts';

const FAULTY = [
  ['checks.contains(7);', "'number' is not assignable"],
  ['gate: { passRat: 1 }', "'passRat' does not exist"],
  ["{ id: 'a', inptu: 'Hi' }", "'inptu' does not exist"],
  ["import { tool } from 'agent-inquest'; checks.isJson();", "Cannot find name 'checks'"],
  ['checks.isJson().peer;', "'peer' does not exist"], // It is in src/, but not in the built types.
  ["JSON.parse('1').run();", 'is any'],
  ['checks.isJson(;', 'expected'],
];

test('the samples and examples type-check strictly against the built package, and faulty ones do not', async () => {
  const samples = blocksIn(LANGUAGES.typed);
  const examples = filesUnder('examples', /\.[cm]?[jt]s$/).map(asBlock);
  const faulty = faultyBlocks('ts', ...FAULTY.map(([code]) => code));
  const problems = await typeProblems([...samples, ...examples, ...faulty]);

  expect(problems.filter((problem) => !problem.startsWith('faulty.md'))).toEqual([]);
  for (const [index, [, message]] of FAULTY.entries())
    expect(problems.filter((problem) => problem.startsWith(`faulty.md:${3 * index + 2}: `)).join()).toContain(message);
  expect(samples.length).toBeGreaterThan(40);
});
