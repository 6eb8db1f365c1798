import { z } from 'zod';
import { Outcome, Verdict } from './common.ts';

export const Decision = z
  .object({
    experiment: z.string(),
    verdict: z.enum(['approved', 'rejected']),
    actor: z.string(),
    reason: z.string(),
    decidedAt: z.string(),
  })
  .meta({ id: 'Decision' });
export type Decision = z.infer<typeof Decision>;

export const SignOffChoice = z.object({
  experiment: z.string(),
  decision: Decision.nullable(),
  /** The verdicts that whoever asks may give. */
  allowed: z.array(Decision.shape.verdict),
  /** Why not the others. */
  obstacle: z.string().nullable(),
});
export type SignOffChoice = z.infer<typeof SignOffChoice>;

export const Mark = z.object({
  id: z.string(),
  run: z.string(),
  check: z.string(),
  /** What the check said when it was marked, and what it should have said. The same, for a score that is right. */
  outcome: Outcome,
  expected: Outcome,
  note: z.string(),
  actor: z.string(),
  markedAt: z.string(),
});
export type Mark = z.infer<typeof Mark>;

export const MarkRequest = z.strictObject({
  check: z.string(),
  /** The outcome that was seen. If the score has another by now, it is refused. */
  outcome: Outcome,
  /** `outcome` for a score that is right; else `pass` or `fail`. */
  expected: Outcome,
  note: z.string().max(10_000).optional(),
});
export type MarkRequest = z.infer<typeof MarkRequest>;

export const AwaitingSignOff = z.object({
  id: z.string(),
  name: z.string(),
  author: z.string().nullable(),
  startedAt: z.string(),
  why: z.string(),
  models: z.array(z.string()),
  /** The models that need no sign-off, and the experiment that makes it so. */
  accepted: z.object({ experiment: z.string(), models: z.array(z.string()) }).nullable(),
  /** What differs from that experiment. Null where it cannot be compared. */
  changes: z.object({ code: z.array(z.string()).nullable(), setup: z.array(z.string()).nullable() }),
  /** What the gate says, sign-off aside. */
  verdict: Verdict,
  reasons: z.array(z.string()),
  passRate: z.number().nullable(),
});
export type AwaitingSignOff = z.infer<typeof AwaitingSignOff>;

export const Review = z.object({
  /** Each list holds the newest, up to a limit. */
  awaiting: z.array(AwaitingSignOff),
  moreAwaiting: z.number(),
  decided: z.array(Decision.extend({ name: z.string() })),
  marks: z.array(
    z.object({
      check: z.string(),
      right: z.number(),
      wrong: z.number(),
      /** The run that was marked last, and its suite's file, where it has one. */
      run: z.string(),
      suite: z.string().nullable(),
    }),
  ),
});
export type Review = z.infer<typeof Review>;
