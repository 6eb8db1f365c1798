import { AsyncLocalStorage } from 'node:async_hooks';
import type { Step } from '../core/run.ts';
import type { Recorder } from './recorder.ts';
import type { Source } from './sources/types.ts';

/** Where code is running: in which run, and under which step. */
export interface Frame {
  recorder: Recorder;
  step: Step | null;
}

/** Work done outside every run, as by a queue or timer that the suite started as it loaded. */
export interface Stray {
  what: string;
  writes: boolean;
  tool?: string;
  source?: Source;
  /** How to bring it into the run, where it is not JavaScript's work. */
  advice?: string;
}

/** The only state that is not passed in. */
interface Ambient {
  /** Null during Inquest's own I/O; undefined in code that no run started. */
  storage: AsyncLocalStorage<Frame | null>;
  /** Each source by name, so that drift can find it once the suite has loaded. */
  sources: Map<string, Source>;
  /** The names given to `tool()` and `retrieval()`. */
  tools: Set<string>;
  /** Why the suite was loaded. Unless it is to run it, what it writes while loading must not reach real data. */
  purpose: 'run' | 'inspect' | 'replay';
  /** Told of work that no run is watching, while a suite loads, runs or replays. Throwing refuses it. */
  onStray?: (stray: Stray) => void;
  /** True while a suite's file is being evaluated. */
  loading?: boolean;
  /** Agents that are starting in another process. Their tools and sources are known once they have. */
  starting?: Promise<unknown>[];
  /** SQLite files that must not be touched while a suite is loaded without being run, even if they are gone. */
  databases?: readonly string[];
  /** Those of them that changed during the load all the same. */
  changedWhileLoading?: readonly string[];
  watchingNetwork: boolean;
}

// Kept on the global object, so that two copies of the package share one context.
const KEY = Symbol.for('agent-inquest.context.v1');
const shared = globalThis as { [KEY]?: Ambient };
shared[KEY] ??= {
  storage: new AsyncLocalStorage(),
  sources: new Map(),
  tools: new Set(),
  purpose: 'run',
  watchingNetwork: false,
};
export const ambient: Ambient = shared[KEY];

/** The frame of the run in progress, if any. Throws in a run that was cancelled, so its code can do nothing more. */
export function activeFrame(): Frame | undefined {
  const frame = ambient.storage.getStore();
  frame?.recorder.throwIfCancelled();
  return frame?.recorder.open ? frame : undefined;
}

export function within<T>(frame: Frame, work: () => T): T {
  return ambient.storage.run(frame, work);
}

/** For real I/O. A pooled socket opened inside a frame would carry that frame into other runs. */
export function outside<T>(work: () => T): T {
  return ambient.storage.run(null, work);
}

export async function agentsStarted(): Promise<void> {
  const waited = [...(ambient.starting ?? [])];
  await Promise.all(waited).finally(() => {
    ambient.starting = ambient.starting?.filter((start) => !waited.includes(start));
  });
}

export function noteStray(stray: Stray): void {
  if (ambient.storage.getStore() !== null) ambient.onStray?.(stray);
}
