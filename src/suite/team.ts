import type { Run } from '../core/run.ts';

/** What a runner shares with those in other processes that work on the same experiment. */
export interface Team {
  /** How much longer a rate limit holds everyone, and the way to make it so. */
  pausedMs(): Promise<number>;
  pause(waitMs: number): Promise<void>;
  /** Adds what the others have spent. */
  catchUp(): Promise<void>;
  /** This runner has counted the cost of a run or attempt, and is about to seal it. */
  sealing(run: Run): void;
}
