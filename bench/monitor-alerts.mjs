// Simulates services, and feeds their runs to the monitor's own signals and alert rules, with the default settings.
// Usage: node bench/monitor-alerts.mjs [--seeds 20] [--runs 20000]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createJiti } from 'jiti';

const { values } = parseArgs({
  options: { seeds: { type: 'string', default: '20' }, runs: { type: 'string', default: '20000' } },
});
const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => index + 1);
const runs = Number(values.runs);
const jiti = createJiti(import.meta.url);
const { simulate } = await jiti.import(resolve(import.meta.dirname, '../test/support/simulated-service.ts'));

console.log(`Steady service | runs | false alerts`);
for (const [name, service] of Object.entries({
  '99% pass': { passRate: 0.99 },
  '90% pass': { passRate: 0.9 },
  '70% pass': { passRate: 0.7 },
  '90% pass, at a floor of 90%': { passRate: 0.9, settings: { passRate: 0.9 } },
  '90% pass, in bursts of 5 alike': { passRate: 0.9, burst: 5 },
})) {
  let fired = 0;
  for (const seed of seeds) {
    const alerts = await simulate([name, seed], runs, () => service, service.settings);
    fired += alerts.filter(({ state }) => state === 'firing').length;
  }
  console.log(`${name} | ${runs * seeds.length} | ${fired}`);
}

const [START, LASTS, AFTER] = [2000, 5000, 1000];
const summary = (numbers) => {
  const sorted = numbers.toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} (${sorted.at(-1)})`;
};
console.log('\nChange | found | runs to fire, median (most) | fired again while it lasted | runs to resolve');
for (const [name, kind, change] of [
  ['95% to 50%', 'pass-rate', () => ({ passRate: 0.5 })],
  ['95% to 80%', 'pass-rate', () => ({ passRate: 0.8 })],
  ['95% to 85%', 'pass-rate', () => ({ passRate: 0.85 })],
  ['95% to 90%', 'pass-rate', () => ({ passRate: 0.9 })],
  ['95% to 75% over 5,000 runs', 'pass-rate', (since) => ({ passRate: 0.95 - (0.2 * since) / LASTS })],
  ['latency doubles', 'latency-rise', () => ({ latency: 2 })],
  ['cost triples', 'cost-rise', () => ({ cost: 3 })],
]) {
  const [delays, recoveries] = [[], []];
  let repeats = 0;
  for (const seed of seeds) {
    const during = (at) => at > START && at <= START + LASTS;
    const all = await simulate([name, seed], START + LASTS + AFTER, (at) => (during(at) ? change(at - START) : {}));
    const alerts = all.filter((alert) => alert.kind === kind && alert.subject === null);
    const fired = alerts.filter(({ state, position }) => state === 'firing' && during(position));
    if (fired.length === 0) continue;
    delays.push(fired[0].position - START);
    repeats += fired.length - 1;
    const last = alerts.at(-1);
    recoveries.push(last.state === 'resolved' ? Math.max(0, last.position - START - LASTS) : Number.POSITIVE_INFINITY);
  }
  console.log(
    `${name} | ${delays.length} of ${seeds.length} | ${summary(delays)} | ${repeats} | ${summary(recoveries)}`,
  );
}
