import fc from 'fast-check';
import { expect } from 'vitest';

function setting(name) {
  const value = Number(process.env[name] || 1);
  if (!(value > 0 && Number.isFinite(value))) throw new Error(`${name} must be a number above 0.`);
  return value;
}

const seed = setting('INQUEST_PROPERTY_SEED');
const scale = setting('INQUEST_PROPERTY_SCALE');

function parameters(runs) {
  const numRuns = Math.ceil(runs * scale);
  if (scale !== 1) process.stdout.write(`${numRuns} cases: ${expect.getState().currentTestName}\n`);
  return { seed, numRuns };
}

/**
 * Checks a fast-check property on `runs` cases, the same ones every time. INQUEST_PROPERTY_SEED draws others, and
 * INQUEST_PROPERTY_SCALE multiplies their number. Await it if the property is asynchronous.
 */
export function holds(property, runs = 100) {
  return fc.assert(property, parameters(runs));
}

/** The cases themselves, for an oracle in another process that is too slow to start once for each. */
export function cases(arbitrary, runs = 100) {
  return fc.sample(arbitrary, parameters(runs));
}

/** `items` in any order. */
export function shuffled(items) {
  return fc.shuffledSubarray(items, { minLength: items.length });
}
