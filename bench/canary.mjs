// Simulates rollouts, with a look after every run, and prints the table of docs/rollout.md.
// Usage: node bench/canary.mjs [--rollouts 1000] [--runs 10000]
import { parseArgs } from 'node:util';
import { createJiti } from 'jiti';

const { values } = parseArgs({
  options: { rollouts: { type: 'string', default: '1000' }, runs: { type: 'string', default: '10000' } },
});
const [rollouts, most] = [Number(values.rollouts), Number(values.runs)];
const { simulate } = await createJiti(import.meta.url).import('../test/rollout/simulation.ts');

const tenth = { share: () => 0.1 };
const ramp = { share: (progress) => 0.05 + 0.45 * progress, shift: (progress) => -0.2 * progress };
const SCENARIOS = [
  ['90%, 85% (at the margin)', { control: 0.9, candidate: 0.85 }],
  ['90%, 85%; a tenth of the traffic', { control: 0.9, candidate: 0.85, ...tenth }],
  ['99%, 94%', { control: 0.99, candidate: 0.94 }],
  ['60%, 55%', { control: 0.6, candidate: 0.55 }],
  ['90%, 90% (equal)', { control: 0.9, candidate: 0.9 }],
  ['90%, 90%; a tenth of the traffic', { control: 0.9, candidate: 0.9, ...tenth }],
  ['60%, 60%', { control: 0.6, candidate: 0.6 }],
  [
    'Equal, both falling from 90% to 70% as its traffic grows from 5% to 50%',
    { control: 0.9, candidate: 0.9, ...ramp },
  ],
  ['90%, 95%', { control: 0.9, candidate: 0.95 }],
  ['90%, 70%', { control: 0.9, candidate: 0.7 }],
];

const shareOf = (endings, wanted) =>
  `${((100 * endings.filter(({ decision }) => decision === wanted).length) / rollouts).toFixed(1)}%`;
console.log('| Control, candidate | Promoted | Rolled back | Median runs | z-test: promoted | rolled back |');
console.log('| --- | --- | --- | --- | --- | --- |');
for (const [name, scenario] of SCENARIOS) {
  const results = Array.from({ length: rollouts }, (_, seed) => simulate(scenario, most, `${name} ${seed}`));
  const [ours, naive] = ['sequential', 'naive'].map((method) => results.map((result) => result[method]));
  const median = ours.toSorted((a, b) => a.runs - b.runs)[Math.floor(rollouts / 2)];
  const runs = `${median.decision === 'hold' ? 'over ' : ''}${median.runs.toLocaleString('en')}`;
  const cells = [
    shareOf(ours, 'promote'),
    shareOf(ours, 'roll-back'),
    runs,
    shareOf(naive, 'promote'),
    shareOf(naive, 'roll-back'),
  ];
  console.log(`| ${name} | ${cells.join(' | ')} |`);
}
