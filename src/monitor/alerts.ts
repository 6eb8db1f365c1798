import type { Alert } from '../core/alert.ts';
import { sha256 } from '../core/hash.ts';
import { alertPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';

/** What an alert is about. Its alerts alternate between firing and resolved. */
export type Topic = Pick<Alert, 'monitor' | 'kind' | 'subject'>;
type Latest = Pick<Alert, 'state' | 'position' | 'resolvesAt'> & { count: number };

/** These tell of something that happened once, so they never resolve. */
const EVENTS = ['new-model'];
const CHUNK = 5000;

export function topicKey({ monitor, kind, subject }: Topic): string {
  return JSON.stringify([monitor, kind, subject]);
}

/** Whether it holds until a later alert of its topic resolves it. */
export function isFiring({ state, kind }: Alert): boolean {
  return state === 'firing' && !EVENTS.includes(kind);
}

/** Newest first. With `firing`, only the conditions that still hold. */
export async function listAlerts(store: Store, firing = false): Promise<Alert[]> {
  const alerts = await store.feed.newest('alert', Number.MAX_SAFE_INTEGER);
  if (!firing) return alerts;
  const latest = new Map(alerts.toReversed().map((alert) => [topicKey(alert), alert]));
  return alerts.filter((alert) => latest.get(topicKey(alert)) === alert && isFiring(alert));
}

/**
 * The state of every topic, as the ledger has it. The nth alert of a topic has the same id in every process, and the
 * ledger takes an id once, so only one of them gets to announce it.
 */
export class AlertBook {
  private readonly store: Store;
  private readonly announce: (alert: Alert) => void;
  private readonly topics = new Map<string, Latest>();
  private position = 0;

  private constructor(store: Store, announce: (alert: Alert) => void) {
    this.store = store;
    this.announce = announce;
  }

  static async open(store: Store, announce: (alert: Alert) => void): Promise<AlertBook> {
    const book = new AlertBook(store, announce);
    book.position = await store.feed.head();
    for (const alert of (await listAlerts(store)).reverse()) book.note(alert);
    return book;
  }

  latest(topic: Topic): Latest {
    return this.topics.get(topicKey(topic)) ?? { state: 'resolved', position: 0, count: 0 };
  }

  /** Takes in what other processes have sealed. */
  async refresh(): Promise<void> {
    for (let more = true; more; ) {
      const page = await this.store.feed.after(this.position, ['alert'], CHUNK);
      for (const { content } of page.changes) if (content) this.note(content);
      ({ position: this.position, more } = page);
    }
  }

  /** Does nothing if the topic is in that state already, or has news from later in the ledger. */
  async raise(news: Omit<Alert, 'id' | 'raisedAt'>): Promise<void> {
    const isNews = (): boolean => this.latest(news).state !== news.state && this.latest(news).position <= news.position;
    if (isNews()) await this.refresh();
    while (isNews()) {
      const last = this.latest(news);
      const alert = { id: idOf(news, last.count + 1), raisedAt: new Date().toISOString(), ...news };
      if (await this.store.append(alertPayload(alert))) {
        this.note(alert);
        return this.announce(alert);
      }
      await this.refresh();
      // The id is taken by an alert that was erased.
      if (this.latest(news).count === last.count) this.topics.set(topicKey(news), { ...last, count: last.count + 1 });
    }
  }

  private note(alert: Alert): void {
    const { state, position, resolvesAt } = alert;
    const count = Number(alert.id.split('-')[1]);
    if (count > this.latest(alert).count) this.topics.set(topicKey(alert), { state, position, resolvesAt, count });
  }
}

function idOf(topic: Topic, count: number): string {
  return `${sha256(topicKey(topic)).slice(0, 16)}-${count}`;
}

export function alertText({ state, monitor, message }: Alert): string {
  return `${state.toUpperCase()} ${monitor}: ${message}`;
}
