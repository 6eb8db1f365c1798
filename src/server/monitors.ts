import { AlertBook, alertText } from '../monitor/alerts.ts';
import { Metrics } from '../monitor/metrics.ts';
import { Monitor } from '../monitor/monitor.ts';
import { Outbox } from '../monitor/outbox.ts';
import { atMost } from '../monitor/pause.ts';
import { keepSchedule, type Schedule } from '../monitor/schedule.ts';
import type { WebhookTarget } from '../monitor/webhook.ts';
import type { Suite } from '../suite/suite.ts';
import type { Part } from './server.ts';

export interface Monitoring {
  suites: readonly Suite[];
  schedules: readonly Schedule[];
  webhook: WebhookTarget | undefined;
  /** What Node needs to start the command, for the schedules. */
  inquest: readonly string[];
}

const GRACE_MS = 5000;

/** Runs monitors and schedules beside the routes. */
export function monitors({ suites, schedules, webhook, inquest }: Monitoring): Part {
  return async (_app, context) => {
    const { store, log } = context;
    const metrics = new Metrics(context.metrics);
    const outbox =
      webhook &&
      new Outbox(webhook, (message) => {
        metrics.webhookFailures.inc();
        log(message);
      });
    if (webhook && !webhook.signed) log('Alerts are posted unsigned. To sign them, set INQUEST_WEBHOOK_SECRET.');
    const book = await AlertBook.open(store, (alert) => {
      const { monitor, kind, state } = alert;
      metrics.alerts.inc({ monitor, kind, state });
      log(alertText(alert));
      outbox?.add(alert);
    });
    const around = { ...context, book, metrics };
    const all = suites.map((suite) => new Monitor(suite, around));
    const following = Promise.all(all.map((monitor) => monitor.follow()));
    const scheduled = Promise.all(schedules.map((schedule) => keepSchedule(schedule, inquest, around)));
    context.onClose(async () => {
      // What a hanging check leaves unscored, and what cannot be saved now, the next start catches up on.
      await Promise.all([atMost(GRACE_MS, following), scheduled]);
      await Promise.allSettled(all.map((monitor) => monitor.save()));
      await outbox?.close();
    });
  };
}
