import type { Run } from '../core/run.ts';
import { clip, quote } from '../core/text.ts';
import { modelCalls } from '../core/usage.ts';
import type { AlertBook } from './alerts.ts';
import { detect, hasRecovered } from './conditions.ts';
import type { Seen, Signal } from './signals.ts';

type Book = Pick<AlertBook, 'latest' | 'raise'>;

/** Senders choose these names, so there must be an end to them. */
const MOST_MODELS = 200;

/** Turns one monitor's runs, in ledger order, into alerts. */
export class Watcher {
  private readonly monitor: string;
  private readonly signals: readonly Signal[];
  private readonly book: Book;
  private readonly models = new Set<string>();
  private first: number | undefined;
  private position = 0;

  constructor(monitor: string, signals: readonly Signal[], book: Book) {
    this.monitor = monitor;
    this.signals = signals;
    this.book = book;
  }

  /** A run that was counted before is passed over, so a step that the store broke off can be taken again. */
  count(seen: Seen, position: number, replaced?: string): boolean {
    if (position <= this.position) return false;
    this.position = position;
    this.first ??= position;
    for (const { series, valueOf: read } of this.signals) {
      if (replaced !== undefined) series.remove(replaced);
      const value = read(seen);
      if (value !== undefined) series.add({ run: seen.run.id, position, value });
    }
    return true;
  }

  /** The first models of a service are no news, and neither is any in a run that is only `history`. */
  async noteModels(run: Run, history: boolean): Promise<void> {
    const isNews = this.models.size > 0 && !history;
    for (const { answered, requested, failure } of modelCalls(run.steps)) {
      // A call that failed names only the alias that it asked for.
      const subject = clip(answered ?? (failure ? null : requested) ?? '');
      if (subject === '' || this.models.has(subject) || this.models.size >= MOST_MODELS) continue;
      if (isNews) {
        const { monitor, position } = this;
        const message = `The model ${quote(subject)} answered for the first time.`;
        await this.book.raise({
          monitor,
          kind: 'new-model',
          subject,
          state: 'firing',
          message,
          runs: [run.id],
          position,
        });
      }
      this.models.add(subject);
    }
  }

  /** Fires and resolves by what has been counted so far. */
  async review(): Promise<void> {
    const { monitor, position, first } = this;
    if (first === undefined) return;
    for (const { subject, what, series, conditions } of this.signals) {
      for (const [kind, condition] of Object.entries(conditions)) {
        const topic = { monitor, kind, subject };
        const last = this.book.latest(topic);
        if (last.state === 'resolved') {
          const found = detect(series, condition, last.position);
          if (found) await this.book.raise({ ...topic, state: 'firing', ...found, position });
          continue;
        }
        const isReset = last.position < first;
        if (!isReset && !hasRecovered(series, condition, last.position, last.resolvesAt ?? {})) continue;
        const message = `${what} ${isReset ? 'is now measured afresh' : 'is back to normal'}.`;
        await this.book.raise({ ...topic, state: 'resolved', message, runs: [], position });
      }
    }
  }
}
