import { z } from 'zod';
import { Fields, Outcome, Value } from './common.ts';

const AGAIN_COMMANDS = ['drift', 'replay', 'explain'] as const;
export type AgainCommand = (typeof AGAIN_COMMANDS)[number];

/** Null where it could not be compared. */
const Changes = z.array(z.string()).nullable();

export const ReadDrift = z.object({
  step: z.number(),
  source: z.string(),
  query: z.string(),
  params: Value,
  status: z.enum(['same', 'drifted', 'unknown']),
  note: z.string().optional(),
  ownWrite: z.object({ extent: z.enum(['all', 'part']), queries: z.array(z.string()) }).optional(),
  removed: z.array(Fields),
  added: z.array(Fields),
  changed: z.array(z.object({ key: Fields, columns: z.array(z.string()), before: Fields, after: Fields })),
  /** The rows that those lists leave out. */
  moreRows: z.number(),
});
export type ReadDrift = z.infer<typeof ReadDrift>;

export const DriftResult = z.object({
  drifted: z.boolean().nullable(),
  reads: z.array(ReadDrift),
  code: Changes,
  setup: Changes,
});
export type DriftResult = z.infer<typeof DriftResult>;

const StepName = z.object({ id: z.number(), kind: z.string(), name: z.string() });

export const Divergence = z.object({
  kind: z.enum(['miss', 'new', 'result', 'unused', 'reply', 'ending']),
  message: z.string(),
  /** How many messages came before it. */
  after: z.number(),
  /** Today's step, and the recorded or nearest one. */
  step: StepName.nullable(),
  recorded: StepName.nullable(),
  differences: z.array(z.object({ path: z.string(), before: Value.optional(), after: Value.optional() })),
});
export type Divergence = z.infer<typeof Divergence>;

export const ReplaySide = z.object({
  outcome: Outcome,
  messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant', 'tool']), content: z.string() })),
  steps: z.array(StepName.extend({ parent: z.number().nullable(), after: z.number() })),
  scores: z.array(z.object({ check: z.string(), outcome: Outcome, reason: z.string() })),
});
export type ReplaySide = z.infer<typeof ReplaySide>;

export const ReplayResult = z.object({
  reproduced: z.boolean(),
  recorded: ReplaySide,
  today: ReplaySide,
  /** In order. */
  divergences: z.array(Divergence),
  notes: z.array(z.string()),
  code: Changes,
  setup: Changes,
});
export type ReplayResult = z.infer<typeof ReplayResult>;

const Factor = z.enum(['code', 'setup', 'model', 'data']);

export const ExplainResult = z.object({
  cause: z.enum(['code', 'setup', 'data', 'several', 'noise', 'none', 'unknown']),
  reason: z.string(),
  factors: z.array(Factor).optional(),
  rows: z.array(z.string()).optional(),
  recordedOutcome: Outcome,
  differences: z.record(Factor, Changes),
  /** Today with those factors as they were, or those changes undone: `same` of `runs` ended as the run did. */
  swaps: z.array(
    z.object({
      restored: z.array(Factor),
      undone: z.array(z.string()),
      same: z.number(),
      runs: z.number(),
      obstacle: z.string().optional(),
    }),
  ),
  notes: z.array(z.string()),
  spend: z.object({ runs: z.number(), modelCalls: z.number(), cost: z.number().nullable() }),
});
export type ExplainResult = z.infer<typeof ExplainResult>;

export const AgainRequest = z.strictObject({
  /** For a run with no suite: a position in `suites`. */
  suite: z.number().int().min(0).optional(),
});

/** What can be started for a run, and what came of the last start. */
export interface Again<Result> {
  run: string;
  /** Why the command is of no use for this run, whatever the suite. */
  unfit: string | null;
  /** The file of the run's own suite; null if it has none, or that is gone. */
  ownSuite: string | null;
  /** What `serve --suite` allows for it: its own suite or nothing, or for a run without one, every suite named. */
  suites: string[];
  /** When the one that is under way started. */
  runningSince: string | null;
  /** It has a result or an error. */
  last: { finishedAt: string; suite: string; result: Result | null; error: string | null } | null;
}

export function againOf<Result>(result: z.ZodType<Result>): z.ZodType<Again<Result>> {
  const text = z.string().nullable();
  return z.object({
    ...{ run: z.string(), unfit: text, ownSuite: text, suites: z.array(z.string()), runningSince: text },
    last: z.object({ finishedAt: z.string(), suite: z.string(), result: result.nullable(), error: text }).nullable(),
  });
}
