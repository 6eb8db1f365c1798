import { InquestError, messageOf } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import type { Captured, Ending, Step, StepKind } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { grouped } from '../core/text.ts';
import type { Injector } from './faults.ts';
import type { Handler } from './handler.ts';
import type { Prices } from './http/prices.ts';
import type { Mocks } from './mocks.ts';

const MAX_STEPS = 100_000;
const TOO_MANY_STEPS = `the run is over the limit of ${grouped(MAX_STEPS)} steps`;

export interface RecorderOptions {
  secrets: Secrets;
  handler?: Handler;
  mocks?: Mocks;
  injector?: Injector;
  prices?: Prices;
  /** The source behind `random()`. */
  random?: () => number;
  /** Which sources are isolated: in a suite those that ask for it, in a fork all, and in a live application none. */
  isolate?: boolean | 'all';
  /** The names of the agent's tools, where it is not this process that made them. */
  tools?: ReadonlySet<string>;
  /** Whether a source has been read outside every run. */
  unseenReads?(): boolean;
}

export interface StepStart {
  kind: StepKind;
  name: string;
  input?: Json;
  effect?: true;
  mocked?: true;
  injected?: Step['injected'];
  code?: string;
  query?: Step['query'];
  writes?: boolean;
}

/** Collects the steps of one run. */
export class Recorder {
  readonly steps: Step[] = [];
  readonly startedAt = Date.now();
  readonly options: RecorderOptions;
  /** How many messages the conversation holds; whoever drives the agent keeps it current. */
  messageCount = 0;
  open = true;
  /** Its isolated data was changed before the agent began, so any read may differ from the real source. */
  hasAlteredData = false;
  /** False once a gap may have hidden a tool call or span. */
  pathIsWhole = true;
  /** Known holes in the evidence. */
  gaps: Set<string> | undefined;
  /** The people whom the run has turned out to be about. */
  subjects: Set<string> | undefined;
  /** Set by an adapter: the agent is outside this process, and this is what it reports of itself. */
  remote: Pick<Captured, 'tools' | 'models'> | undefined;
  /** The isolated source in which this trial and another waited for each other's locks. */
  collision: string | undefined;
  /** Ends the work that this recorder watches, for a failure that reaches the process instead of that work's promise. */
  interrupt: ((ending: Ending) => void) | undefined;

  private origin = performance.now();
  private pausedAt: number | undefined;
  private pausedBefore = 0;
  private cancellation: Error | undefined;
  private controller: AbortController | undefined;
  /** Owns the resources and clean-ups: this recorder, or the one whose run it checks. */
  private readonly owner: Recorder;
  private resources: Map<object, unknown> | undefined;
  private readonly closers: (() => void)[] = [];
  private readonly cleanups: (() => Promise<void>)[] = [];

  constructor(options: RecorderOptions, owner?: Recorder) {
    this.options = options;
    this.owner = owner ?? this;
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.cancellation) this.controller.abort(this.cancellation);
    return this.controller.signal;
  }

  /** Milliseconds since the run started, to the microsecond, less the pauses. */
  elapsed(): number {
    return Math.round(((this.pausedAt ?? performance.now()) - this.origin) * 1000) / 1000;
  }

  /** With the pause that is under way. */
  get pausedMs(): number {
    return this.pausedBefore + (this.pausedAt === undefined ? 0 : performance.now() - this.pausedAt);
  }

  /** Stops the run's clock while the tester or a check works: that time is not the agent's. */
  async pause<T>(work: () => T | Promise<T>): Promise<T> {
    this.pausedAt = performance.now();
    try {
      return await work();
    } finally {
      const took = performance.now() - this.pausedAt;
      this.origin += took;
      this.pausedBefore += took;
      this.pausedAt = undefined;
    }
  }

  begin(parent: Step | null, start: StepStart): Step {
    const step: Step = {
      id: this.steps.length,
      parent: parent?.id ?? null,
      ...start,
      after: this.messageCount,
      start: this.elapsed(),
      end: null,
    };
    if (this.steps.length < MAX_STEPS) this.steps.push(step);
    else this.overflow();
    return step;
  }

  /** A trial ends here. A live application goes on, unrecorded. */
  private overflow(): void {
    this.gap(`Later steps were not kept, as ${TOO_MANY_STEPS}.`, { hidesPath: true });
    this.interrupt?.({ by: 'error', who: 'limit', reason: TOO_MANY_STEPS });
  }

  end(step: Step, result: Pick<Step, 'output' | 'error'>): void {
    if (this.open) Object.assign(step, result, { end: this.elapsed() });
  }

  /** Adds steps that were recorded earlier, as children of `parent`. */
  adopt(parent: Step, steps: readonly Step[]): void {
    const ids = new Map<number | null, number>();
    for (const step of steps) {
      ids.set(step.id, this.steps.length);
      const at = this.elapsed();
      this.steps.push({
        ...step,
        id: this.steps.length,
        parent: ids.get(step.parent) ?? parent.id,
        start: at,
        end: at,
      });
    }
  }

  gap(description: string, { hidesPath = false } = {}): void {
    if (hidesPath) this.pathIsWhole = false;
    this.gaps ??= new Set();
    this.gaps.add(description);
  }

  about(subjects: readonly string[]): void {
    for (const subject of subjects) {
      this.owner.subjects ??= new Set();
      this.owner.subjects.add(subject);
    }
  }

  collide(source: string): void {
    this.owner.collision ??= source;
  }

  /** One value per key and run, such as a source's isolated copy. */
  resource<T>(key: object, create: () => T): T {
    this.owner.resources ??= new Map();
    const { resources } = this.owner;
    if (!resources.has(key)) resources.set(key, create());
    return resources.get(key) as T;
  }

  /** Runs as the run closes, while steps can still be written. */
  onClose(closer: () => void): void {
    this.closers.push(closer);
  }

  /** Runs after the run has closed, latest first. */
  onCleanup(cleanup: () => Promise<void>): void {
    this.owner.cleanups.push(cleanup);
  }

  close(): void {
    if (!this.open) return;
    for (const closer of this.closers) closer();
    for (const step of this.steps) if (step.end === null) step.unfinished = true;
    this.open = false;
  }

  /** Closes the run, aborts what it has in flight, and refuses whatever it tries next. */
  cancel(reason: string): void {
    this.close();
    this.cancellation ??= new InquestError('run-ended', reason);
    this.controller?.abort(this.cancellation);
  }

  throwIfCancelled(): void {
    if (this.cancellation) throw this.cancellation;
  }

  async cleanUp(): Promise<void> {
    for (let cleanup = this.cleanups.pop(); cleanup; cleanup = this.cleanups.pop()) {
      await cleanup().catch((error: unknown) => this.gap(`Cleaning up after the run failed: ${messageOf(error)}`));
    }
  }
}
