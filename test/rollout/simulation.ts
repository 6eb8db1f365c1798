// Shared by the tests and by bench/canary.mjs.
import { quickRandom } from '../../src/stats/sampling.ts';
import { SequentialDifference, type Side } from '../../src/stats/sequential.ts';
import { normalQuantile } from '../../src/stats/special.ts';

export interface Scenario extends Record<Side, number> {
  /** The candidate's share of the users, at a given part of the way through. */
  share?(progress: number): number;
  /** What is added to both pass rates there. */
  shift?(progress: number): number;
}

export interface Ending {
  decision: 'promote' | 'roll-back' | 'hold';
  runs: number;
}

export const MARGIN = 0.05;
export const ALPHA = 0.05;
/** The usual advice for a z-test. */
const FEWEST = 30;

/** One rollout, looked at after every run: by the confidence sequence, and by a z-test with the same rules. */
export function simulate(scenario: Scenario, most: number, seed: string): Record<'sequential' | 'naive', Ending> {
  const random = quickRandom(seed);
  const difference = new SequentialDifference();
  const seen = { control: { runs: 0, passed: 0 }, candidate: { runs: 0, passed: 0 } };
  let sequential: Ending | undefined;
  let naive: Ending | undefined;
  for (let runs = 1; runs <= most && !(sequential && naive); runs++) {
    const side = random() < (scenario.share?.(runs / most) ?? 0.5) ? 'candidate' : 'control';
    const passed = Number(random() < scenario[side] + (scenario.shift?.(runs / most) ?? 0));
    difference.add(side, passed);
    seen[side].runs++;
    seen[side].passed += passed;
    sequential ??= endingOf(difference.isAbove(-MARGIN, ALPHA), difference.isBelow(0, ALPHA), runs);
    if (naive || Math.min(seen.control.runs, seen.candidate.runs) < FEWEST) continue;
    const [before, after] = [seen.control.passed / seen.control.runs, seen.candidate.passed / seen.candidate.runs];
    const variance = (before * (1 - before)) / seen.control.runs + (after * (1 - after)) / seen.candidate.runs;
    const width = normalQuantile(1 - ALPHA) * Math.sqrt(variance);
    naive = endingOf(after - before - width > -MARGIN, after - before + width < 0, runs);
  }
  const held: Ending = { decision: 'hold', runs: most };
  return { sequential: sequential ?? held, naive: naive ?? held };
}

function endingOf(promotes: boolean, rollsBack: boolean, runs: number): Ending | undefined {
  return promotes || rollsBack ? { decision: promotes ? 'promote' : 'roll-back', runs } : undefined;
}
