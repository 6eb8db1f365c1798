import { codeOf } from '../core/errors.ts';
import type { Backend, Group } from './backend.ts';

interface Waiting {
  group: Group;
  resolve(stored: boolean): void;
  reject(error: unknown): void;
}

/** Writes one batch at a time, in order. What comes in one turn, or during a write, shares a transaction and a sync. */
export class Appender {
  private readonly backend: Backend;
  private waiting: Waiting[] = [];
  private writing: Waiting[] = [];
  private drained: Promise<void> | undefined;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  append(group: Group): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ group, resolve, reject });
      this.drained ??= this.drain();
    });
  }

  /** For a process whose event loop will never turn again. It throws if they could not be stored. */
  appendAllNow(): void {
    this.backend.appendNow([...this.writing, ...this.waiting].map(({ group }) => group));
  }

  async idle(): Promise<void> {
    await this.drained;
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      await new Promise((resolve) => setImmediate(resolve));
      const batch = this.waiting;
      [this.writing, this.waiting] = [batch, []];
      await this.write(batch);
      this.writing = [];
    }
    this.drained = undefined;
  }

  private async write(batch: Waiting[]): Promise<void> {
    try {
      const stored = await this.backend.append(batch.map(({ group }) => group));
      for (const [index, waiting] of batch.entries()) waiting.resolve(stored[index] === true);
    } catch (error) {
      // A missing or erased parent is one group's fault, and must not lose those that only shared its transaction.
      const isOneGroups = batch.length > 1 && ['not-found', 'erased'].includes(codeOf(error));
      for (const waiting of batch) {
        if (isOneGroups) await this.write([waiting]);
        else waiting.reject(error);
      }
    }
  }
}
