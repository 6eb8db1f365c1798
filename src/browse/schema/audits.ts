import { z } from 'zod';
import { Status, Verdict } from './common.ts';

const known = z.number().nullable();
const sides = <T extends z.ZodType>(value: T) => z.object({ real: value, synthetic: value });

export const AuditRow = z.object({
  /** Of a counterfactual audit: the id of the experiment that holds its runs. */
  id: z.string().nullable(),
  seq: z.number(),
  /** Null once erased or tampered with. */
  kind: z.enum(['fairness', 'fidelity', 'counterfactual']).nullable(),
  status: Status,
  title: z.string(),
  time: z.string(),
});
export type AuditRow = z.infer<typeof AuditRow>;

const GroupRate = z.object({
  count: z.number(),
  selected: z.number(),
  /** Null where the group is too small to judge. */
  rate: known,
  interval: z.tuple([z.number(), z.number()]).nullable(),
  status: z.enum(['pass', 'fail', 'unclear', 'insufficient']),
});
export type GroupRate = z.infer<typeof GroupRate>;

const Grouping = z.object({
  columns: z.array(z.string()),
  /** `minRatio` of the rate of the group that fares best, which is what a verdict goes by. */
  line: z.object({ rate: z.number(), group: z.string() }).nullable(),
  groups: z.array(
    z.object({
      name: z.string(),
      isReference: z.boolean(),
      selection: GroupRate,
      ratioToReference: known,
      pAdjusted: known,
      /** Null without an outcome. */
      errors: z.object({ truePositive: GroupRate, falsePositive: GroupRate }).nullable(),
    }),
  ),
});
export type Grouping = z.infer<typeof Grouping>;

const FairnessDetail = z.object({
  decision: z.string(),
  outcome: z.string().nullable(),
  minRatio: z.number(),
  maxGap: z.number(),
  minGroup: z.number(),
  strata: z.array(z.string()),
  /** By each column, and then by all of them crossed. */
  groupings: z.array(Grouping),
  proxies: z.array(
    z.object({ column: z.string(), for: z.string(), association: z.number(), withDecision: z.number() }),
  ),
});
export type FairnessDetail = z.infer<typeof FairnessDetail>;

const ComparedColumn = z.object({
  name: z.string(),
  type: z.string(),
  /** The kinds of finding about this column alone. */
  findings: z.array(z.string()),
  /** The KS or total-variation complement: 1 is alike. */
  similarity: known,
  missingRate: sides(z.number()),
  /** Of ids and names, which are never drawn. */
  uniqueness: sides(known).nullable(),
  /** Shares of the values that are present; null for a side with none. Empty when nothing may be drawn. */
  bins: z.array(sides(known).extend({ label: z.string(), tick: z.string() })),
  /** The share of values that are exactly the real table's commonest number, where that is a fifth or more. */
  spike: sides(known).extend({ value: z.string() }).nullable(),
});
export type ComparedColumn = z.infer<typeof ComparedColumn>;

const Correlations = z.object({
  columns: z.array(z.string()),
  leftOut: z.number(),
  /** Row i has a cell for each column before the i-th: Spearman's for two numbers, else Cramér's V. */
  rows: z.array(z.array(sides(known).extend({ isFinding: z.boolean() }))),
});
export type Correlations = z.infer<typeof Correlations>;

export const AuditDetail = z.object({
  id: z.string(),
  title: z.string(),
  startedAt: z.string(),
  verdict: Verdict,
  /** Failures first, and at most 200 of `findingCount`. */
  findings: z.array(z.object({ name: z.string(), status: Status, message: z.string() })),
  findingCount: z.number(),
  facts: z.array(z.string()),
  caveat: z.string().nullable(),
  inputs: z.array(z.object({ role: z.string(), name: z.string(), rows: z.number(), fingerprint: z.string() })),
  fairness: FairnessDetail.nullable(),
  fidelity: z.object({ columns: z.array(ComparedColumn), correlations: Correlations }).nullable(),
});
export type AuditDetail = z.infer<typeof AuditDetail>;

export const CounterfactualAudit = z.object({
  id: z.string(),
  name: z.string(),
  startedAt: z.string(),
  /** The experiment of the suite's own cases. */
  experiment: z.string().nullable(),
  verdict: Verdict,
  runs: z.number(),
  /** Runs of either experiment that were erased or tampered with. */
  unreadable: z.number(),
  checks: z.array(z.object({ check: z.string(), verdict: Verdict, reason: z.string(), pairs: z.number() })),
});
export type CounterfactualAudit = z.infer<typeof CounterfactualAudit>;

const Words = z.array(z.object({ text: z.string(), changed: z.boolean() }));
export type Words = z.infer<typeof Words>;

const PairSide = z.object({
  run: z.string(),
  value: z.string(),
  decision: z.string(),
  /** Its messages, and the first step that gave the agent the value. Empty if the run cannot be read. */
  lines: z.array(z.object({ from: z.string(), words: Words })),
  linesLeftOut: z.number(),
});

export const FlippedPair = z.object({
  case: z.string(),
  attribute: z.string(),
  /** Where the borderline field stood, if it was moved. */
  position: known,
  sides: z.tuple([PairSide, PairSide]),
});
export type FlippedPair = z.infer<typeof FlippedPair>;
