import type { Alert } from '../core/alert.ts';
import { alertText } from './alerts.ts';
import { atMost, pause } from './pause.ts';
import { sendWebhook, type WebhookTarget } from './webhook.ts';

const MOST_WAITING = 1000;
const LONGEST_WAIT_MS = 300_000;
const LONGEST_ASKED_MS = 3_600_000;
const CLOSING_MS = 10_000;

/** Posts alerts in order, each until the receiver has it or refuses it for good. */
export class Outbox {
  private readonly target: WebhookTarget;
  private readonly failed: (message: string) => void;
  private readonly closing = new AbortController();
  private readonly waiting = new Set<Alert>();
  private sending = Promise.resolve();

  constructor(target: WebhookTarget, failed: (message: string) => void) {
    this.target = target;
    this.failed = failed;
  }

  add(alert: Alert): void {
    if (this.waiting.size >= MOST_WAITING) {
      this.failed(`The webhook will not get alert ${alert.id}: ${MOST_WAITING} others are waiting.`);
      return;
    }
    this.waiting.add(alert);
    this.sending = this.sending.then(() => this.deliver(alert)).then(() => void this.waiting.delete(alert));
  }

  /** Gives each one last attempt. */
  async close(): Promise<void> {
    this.closing.abort();
    await atMost(CLOSING_MS, this.sending);
    for (const { id } of this.waiting) this.failed(`The webhook did not get alert ${id} before shutdown.`);
  }

  private async deliver(alert: Alert): Promise<void> {
    const { signal } = this.closing;
    const body = { text: alertText(alert), id: alert.id, type: 'alert', alert };
    for (let tried = 0; ; tried++) {
      const result = await sendWebhook(this.target, body, { retries: 0 });
      if (result.delivered) return;
      const isLast = result.lasting || signal.aborted;
      const wait = Math.max(
        Math.min(1000 * 2 ** tried, LONGEST_WAIT_MS),
        Math.min(result.waitMs ?? 0, LONGEST_ASKED_MS),
      );
      const next = isLast ? '"inquest alerts" still lists it.' : `Trying again in ${Math.ceil(wait / 1000)} s.`;
      this.failed(`The webhook did not take alert ${alert.id}: ${result.reason}. ${next}`);
      if (isLast) return;
      await pause(wait, signal);
    }
  }
}
