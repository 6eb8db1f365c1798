import type { Again } from '../../browse/schema/again.ts';
import { messageOf } from '../../core/errors.ts';
import { Refusal } from '../../ingest/http-body.ts';
import type { ServerContext } from '../context.ts';

const AT_ONCE = 2;
const MOST_KEPT = 20;
const SWEEP_MS = 5000;

type Progress = Pick<Again<unknown>, 'runningSince' | 'last'>;

/** The commands that the viewer started, and their newest results. Those are held in memory, and never sealed. */
export class Jobs {
  private readonly context: ServerContext;
  private readonly running = new Map<string, { since: string; done: Promise<void> }>();
  /** Oldest first. `erasure` is the newest one as of the job's start. */
  private readonly kept = new Map<string, { last: Progress['last']; erasure: string | null }>();

  constructor(context: ServerContext) {
    this.context = context;
    // What was erased must leave memory even if nobody asks for it again.
    const timer = setInterval(() => this.sweep().catch(() => this.kept.clear()), SWEEP_MS).unref();
    context.onClose(async () => {
      clearInterval(timer);
      await Promise.all([...this.running.values()].map(({ done }) => done));
    });
  }

  async progress(key: string): Promise<Progress> {
    await this.sweep();
    return { runningSince: this.running.get(key)?.since ?? null, last: this.kept.get(key)?.last ?? null };
  }

  /** Starting what is already under way joins it. `work` must read the store itself, and end at shutdown. */
  async start(key: string, suite: string, work: () => Promise<unknown>): Promise<void> {
    const erasure = await this.context.store.feed.newestErasure();
    if (this.running.has(key)) return;
    if (this.running.size >= AT_ONCE)
      throw new Refusal(429, `${AT_ONCE} commands are running already. Try again when one has ended.`, 5);
    const { secrets } = this.context;
    const done = work()
      .then((result) => ({ result: secrets.redact(result), error: null }))
      .catch((error: unknown) => ({ result: null, error: secrets.redactText(messageOf(error)) }))
      .then((ending) => {
        this.running.delete(key);
        this.kept.delete(key);
        this.kept.set(key, { last: { finishedAt: new Date().toISOString(), suite, ...ending }, erasure });
        for (const old of [...this.kept.keys()].slice(0, -MOST_KEPT)) this.kept.delete(old);
      });
    this.running.set(key, { since: new Date().toISOString(), done });
  }

  /** Any result may quote anyone's rows, so an erasure drops them all. */
  private async sweep(): Promise<void> {
    if (this.kept.size === 0) return;
    const newest = await this.context.store.feed.newestErasure();
    for (const [key, { erasure }] of this.kept) if (erasure !== newest) this.kept.delete(key);
  }
}
