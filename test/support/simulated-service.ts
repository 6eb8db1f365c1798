import { quickRandom } from '../../src/core/random.ts';
import { signalsFor } from '../../src/monitor/signals.ts';
import { Watcher } from '../../src/monitor/watcher.ts';

/**
 * The alerts that a monitor raises on a made-up service with one check. `serviceAt(n)` gives its state at run n.
 * Cost and latency are log-normal, and the check gives no verdict on 2% of runs.
 */
export async function simulate(seed, runs, serviceAt, settings = {}) {
  const random = quickRandom(seed);
  const spread = () => Math.exp(0.7 * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
  const alerts = [];
  const book = {
    latest: ({ kind, subject }) =>
      alerts.findLast((alert) => alert.kind === kind && alert.subject === subject) ?? {
        state: 'resolved',
        position: 0,
      },
    raise: async (alert) => void alerts.push(alert),
  };
  const watcher = new Watcher('service', signalsFor(['check'], settings), book);
  let passes;
  for (let at = 1; at <= runs; at++) {
    const { passRate = 0.95, errorRate = 0.02, cost = 1, latency = 1, burst = 1 } = serviceAt(at);
    if ((at - 1) % burst === 0) passes = random() < passRate;
    const outcome = random() < errorRate ? 'error' : passes ? 'pass' : 'fail';
    const run = { id: String(at), durationMs: 2000 * latency * spread(), ending: { by: 'finished' } };
    watcher.count({ run, scores: [{ check: 'check', outcome }], usage: { cost: 0.01 * cost * spread() } }, at);
    await watcher.review();
  }
  return alerts;
}
