import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { outcomeOf } from '../core/score.ts';
import type { Totals } from '../core/usage.ts';
import type { Seen } from './signals.ts';

/** Every label's values come from the suites or from a fixed list, and none from a sender. */
export class Metrics {
  readonly alerts: Counter;
  readonly webhookFailures: Counter;
  readonly scheduledRuns: Counter;
  /** By monitor: how many ledger entries it has yet to read. */
  readonly lags = new Map<string, () => Promise<number>>();
  private readonly runs: Counter;
  private readonly scores: Counter;
  private readonly tokens: Counter;
  private readonly cost: Counter;
  private readonly unpriced: Counter;
  private readonly latency: Histogram;

  constructor(registry: Registry) {
    const registers = [registry];
    const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
      new Counter({ name: `inquest_${name}_total`, help, labelNames, registers });
    this.alerts = counter('alerts', 'Alerts that this server raised', 'monitor', 'kind', 'state');
    this.webhookFailures = counter('webhook_failures', 'Attempts to post an alert that failed');
    this.scheduledRuns = counter('scheduled_runs', 'Runs of scheduled suites', 'monitor', 'verdict');
    this.runs = counter('monitor_runs', 'Runs checked', 'monitor', 'outcome', 'revised');
    this.scores = counter('monitor_scores', 'Their scores', 'monitor', 'check', 'outcome', 'revised');
    this.tokens = counter('monitor_tokens', 'Their tokens, where known', 'monitor', 'direction');
    this.cost = counter('monitor_cost_dollars', 'Their cost, where known', 'monitor');
    this.unpriced = counter('monitor_unpriced_runs', 'Runs whose cost is not wholly known', 'monitor');
    this.latency = new Histogram({
      ...{ name: 'inquest_monitor_latency_seconds', help: 'How long the runs took', labelNames: ['monitor'] },
      ...{ buckets: [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300], registers },
    });
    const { lags } = this;
    new Gauge({
      ...{ name: 'inquest_monitor_lag_entries', help: 'Ledger entries yet to be read', labelNames: ['monitor'] },
      registers,
      async collect() {
        // The other metrics are most wanted when the store is down.
        for (const [monitor, lag] of lags) this.set({ monitor }, await lag().catch(() => Number.NaN));
      },
    });
  }

  /** A counter cannot take back what a trace's earlier revision added, so a later one adds only what is new. */
  count(monitor: string, { run, scores, usage }: Seen, replaced: Totals | undefined): void {
    const revised = String(replaced !== undefined);
    this.runs.inc({ monitor, outcome: outcomeOf(scores), revised });
    for (const { check, outcome } of scores) this.scores.inc({ monitor, check, outcome, revised });
    const added = (figure: 'inputTokens' | 'outputTokens' | 'cost'): number =>
      Math.max(0, (usage[figure] ?? 0) - (replaced?.[figure] ?? 0));
    this.tokens.inc({ monitor, direction: 'input' }, added('inputTokens'));
    this.tokens.inc({ monitor, direction: 'output' }, added('outputTokens'));
    this.cost.inc({ monitor }, added('cost'));
    if (replaced) return;
    if (usage.costPartial) this.unpriced.inc({ monitor });
    if (run.durationMs !== null) this.latency.observe({ monitor }, run.durationMs / 1000);
  }
}
