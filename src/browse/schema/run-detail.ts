import { z } from 'zod';
import { Fields, Outcome, Status, Value } from './common.ts';

const figure = z.number().nullable();
const text = z.string().nullable();

export const Seal = z.object({
  id: z.string(),
  ok: z.boolean(),
  entries: z.array(
    z.object({
      seq: z.number(),
      kind: z.enum(['run', 'attempt', 'scores']),
      time: text,
      hash: text,
      erased: z.boolean(),
      problems: z.array(z.string()),
    }),
  ),
});
export type Seal = z.infer<typeof Seal>;

export const ShownMessage = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  /** The whole length, where `content` is only the start. */
  length: z.number().optional(),
  reasoning: z.string().optional(),
  calls: z.array(z.object({ name: z.string(), arguments: Value.optional() })).optional(),
});
export type ShownMessage = z.infer<typeof ShownMessage>;

export const Place = z.object({
  /** What says so: the check, where it stood between turns, the error that ended the run, or words that it quotes. */
  by: z.enum(['check', 'position', 'ending', 'quotation']),
  step: z.number().optional(),
  message: z.number().optional(),
  /** Words of that message which the reason quotes. */
  quotation: z.string().optional(),
});
export type Place = z.infer<typeof Place>;

export const StepRow = z.object({
  id: z.number(),
  parent: figure,
  kind: z.enum([
    ...(['span', 'model', 'tool', 'query', 'http', 'retrieval'] as const),
    ...(['handoff', 'event', 'judge', 'clock', 'random', 'remote'] as const),
  ]),
  name: z.string(),
  /** How many messages came before it. */
  after: z.number(),
  /** Milliseconds since the run started. */
  start: figure,
  end: figure,
  summary: z.string(),
  marks: z.array(z.enum(['failed', 'unfinished', 'injected', 'mocked', 'incomplete', 'retry', 'writes'])),
  /** A model call has both, as null where unknown. */
  tokens: figure.optional(),
  cost: figure.optional(),
});
export type StepRow = z.infer<typeof StepRow>;

export const ShownScore = z.object({
  check: z.string(),
  outcome: Outcome,
  reason: z.string(),
  value: z.number().optional(),
  judge: Fields.optional(),
  /** The run that this one was compared with. */
  peer: z.string().optional(),
  /** The counterfactual audit that failed it. */
  audit: z.string().optional(),
  place: Place.optional(),
  /** The first of the calls and queries that the check itself made, and how many there are. */
  steps: z.object({ items: z.array(StepRow), total: z.number() }).optional(),
});
export type ShownScore = z.infer<typeof ShownScore>;

export const RunDetail = z.object({
  id: z.string(),
  status: Status,
  name: z.string(),
  origin: z.enum(['suite', 'record', 'log', 'import']),
  experiment: text,
  case: text,
  trial: figure,
  forkOf: text,
  /** The newest revision of its trace, where that is a later one. */
  replacedBy: text,
  startedAt: text,
  durationMs: figure,
  usage: z.object({
    ...{ modelCalls: figure, inputTokens: figure, cachedTokens: figure, outputTokens: figure },
    ...{ reasoningTokens: figure, cost: figure, partial: z.boolean(), costPartial: z.boolean() },
  }),
  ending: z.object({
    by: z.string(),
    who: z.string().optional(),
    reason: z.string().optional(),
    stack: z.string().optional(),
    /** The step that it crashed or hung in, where only one can be. */
    step: z.number().optional(),
  }),
  replayable: z.enum(['observed', 'model-calls', 'partial', 'full']),
  seal: Seal,
  /** Those that decide most come first. */
  scores: z.array(ShownScore),
  messages: z.array(ShownMessage),
  steps: z.array(StepRow),
});
export type RunDetail = z.infer<typeof RunDetail>;

export const IndexQuery = z.object({ index: z.coerce.number().int().min(0) });
export const StepQuery = IndexQuery.extend({
  prompt: z.enum(['short', 'whole']).default('short'),
  /** For one of this check's own steps. */
  check: z.string().optional(),
});

export const StepDetail = z.object({
  name: z.string(),
  /** A model call's is without its prompt. */
  input: Value.optional(),
  output: Value.optional(),
  error: z.string().optional(),
  injected: z.string().optional(),
  /** In a fork: what answered it. */
  answeredBy: z.string().optional(),
  model: z
    .object({
      ...{ requested: text, answered: text, finish: text, firstTokenMs: figure },
      ...{ inputTokens: figure, cachedTokens: figure, outputTokens: figure, reasoningTokens: figure },
      prompt: z.array(ShownMessage),
      /** How many messages after the first are left out of `prompt`. */
      omitted: z.number(),
      replies: z.array(ShownMessage),
    })
    .optional(),
  query: z
    .object({
      ...{ sql: text, params: Value, fingerprint: text, count: figure, changes: figure },
      /** The first of them. Null where none were kept. */
      rows: z.array(Fields).nullable(),
    })
    .optional(),
});
export type StepDetail = z.infer<typeof StepDetail>;

export const RunEvidence = z.object({
  code: z
    .object({
      ...{ hash: z.string(), commit: z.string(), dirty: z.boolean(), version: z.string() },
      ...{ lockfileHash: z.string(), diff: z.string(), files: z.record(z.string(), z.string()) },
    })
    .partial()
    .nullable(),
  setup: z.object({ value: Fields, fingerprint: z.string() }),
  vars: z.object({ value: Fields, fingerprint: z.string() }),
  /** The first of the data reads, and how many there are. */
  reads: z.array(
    z.object({ step: z.number(), source: z.string(), sql: z.string(), count: z.number(), fingerprint: z.string() }),
  ),
  readCount: z.number(),
  persona: Fields.nullable(),
  goalReached: z.boolean().nullable(),
  metadata: Fields.nullable(),
  gaps: z.array(z.string()),
  attempts: z.array(z.object({ id: z.string(), reason: z.string() })),
  trace: z.object({ id: z.string(), revision: z.number(), revisions: z.number() }).nullable(),
  conversation: text,
});
export type RunEvidence = z.infer<typeof RunEvidence>;

const relatives = z.array(z.object({ id: z.string(), status: Status, time: z.string(), input: z.string() }));

export const RelatedRuns = z.object({ forks: relatives, conversation: relatives });
export type RelatedRuns = z.infer<typeof RelatedRuns>;
