import { z } from 'zod';
import { Paging, Status, Verdict } from './common.ts';

const figure = z.number().nullable();
const optionalId = z.string().nullable();
const text = z.string().max(500).optional();

/** The first of a list, and how long all of it is. */
export interface Capped<T> {
  items: T[];
  total: number;
}

function cappedOf<T>(item: z.ZodType<T>): z.ZodType<Capped<T>> {
  return z.object({ items: z.array(item), total: z.number() });
}

const Counts = z.object({
  ...{ pass: z.number(), fail: z.number(), error: z.number() },
  ...{ skipped: z.number(), inconclusive: z.number() },
});

export const ExperimentRow = z.object({
  id: z.string(),
  name: z.string(),
  /** Null where its own record was erased or tampered with. */
  origin: z.enum(['suite', 'explore', 'audit', 'import']).nullable(),
  startedAt: z.string(),
  /** The gate's verdict. It is `unchecked` for a search, an audit and an import without scores, which have none. */
  status: Status,
  reason: z.string().nullable(),
  planned: z.number(),
  /** The runs that are sealed. A large experiment that is still running may have more than `counts` covers. */
  finished: z.number(),
  counts: Counts,
  passRate: figure,
  interval: z.tuple([z.number(), z.number()]).nullable(),
  confidence: z.number(),
  models: z.array(z.string()),
  awaitsSignOff: z.boolean(),
});
export type ExperimentRow = z.infer<typeof ExperimentRow>;

export const ExperimentQuery = Paging.extend({ suite: text });
export type ExperimentQuery = z.infer<typeof ExperimentQuery>;

export const SuiteNames = cappedOf(z.string());

export const GroupRate = z.object({ name: z.string(), counts: Counts, passRate: figure, mean: figure });
export type GroupRate = z.infer<typeof GroupRate>;

const Cell = z.object({ run: z.string(), status: Status, trial: figure });
export type Cell = z.infer<typeof Cell>;

export const CaseRow = z.object({
  name: z.string(),
  category: z.string().nullable(),
  /** That of its worst run. */
  status: Status,
  passed: z.number(),
  runs: z.number(),
  flaky: z.boolean(),
  /** Its worst run, if that did not pass, and why. */
  objection: z.object({ run: z.string(), text: z.string() }).nullable(),
  /** By trials there is one, without a persona. Where runs are left out, those that passed go first. */
  groups: z.array(z.object({ case: z.string(), persona: z.string().nullable(), cells: cappedOf(Cell) })),
});
export type CaseRow = z.infer<typeof CaseRow>;

export const CaseQuery = Paging.extend({
  by: z.enum(['trials', 'personas']).default('trials'),
  /** Cases with a run that did not pass, or flaky. */
  show: z.enum(['troubled', 'flaky']).optional(),
  category: text,
  /** Cases that this check objected to. */
  check: text,
  /** Part of a case's id. */
  search: text,
});
export type CaseQuery = z.infer<typeof CaseQuery>;

export const ExperimentDetail = ExperimentRow.extend({
  reasons: z.array(z.string()),
  /** The words after `inquest` that give this verdict; null where none do. */
  command: z.array(z.string()).nullable(),
  author: z.string().nullable(),
  /** The suite's file, as it was where it ran. */
  file: z.string().nullable(),
  commit: z.string().nullable(),
  lastRunAt: z.string().nullable(),
  /** The gate's floor for the overall pass rate. */
  floor: figure,
  baseline: z.object({ id: z.string(), isStored: z.boolean() }).nullable(),
  /** What it is compared with by default: its baseline, else the suite's experiment before it. */
  earlier: optionalId,
  /** The counterfactual audit that was run beside it. */
  audit: optionalId,
  signOff: z
    .object({
      status: z.enum(['not-required', 'pending', 'approved', 'rejected']),
      accepted: z.object({ experiment: z.string(), models: z.array(z.string()) }).nullable(),
      /** It came in a bundle, so it cannot be decided on here. */
      imported: z.boolean(),
    })
    .nullable(),
  cases: z.number(),
  failures: cappedOf(CaseRow),
  flaky: cappedOf(CaseRow),
  /** The chance that all of `k` trials of a case pass, for the largest k that every case has. */
  allPass: z.object({ k: z.number(), chance: z.number() }).nullable(),
  categories: cappedOf(GroupRate),
  personas: cappedOf(GroupRate),
  checks: cappedOf(GroupRate),
  /** The agent's own, in US dollars, over the runs whose cost is known. */
  cost: z.object({ total: figure, known: z.number(), unknown: z.number() }),
  /** Over the runs that did not crash. */
  latencyMs: z.object({ median: figure, p95: figure, known: z.number() }),
});
export type ExperimentDetail = z.infer<typeof ExperimentDetail>;

/** The same suite's experiments around one, oldest first. */
export const ExperimentHistory = z.object({ items: z.array(ExperimentRow) });
export type ExperimentHistory = z.infer<typeof ExperimentHistory>;

const Side = z.object({ run: z.string(), status: Status, passed: z.number(), runs: z.number() });
export const CaseChange = z.object({ name: z.string(), before: Side, after: Side, objection: z.string().nullable() });
export type CaseChange = z.infer<typeof CaseChange>;

const Shift = z.object({ cases: z.number(), before: z.number(), after: z.number(), p: figure }).nullable();
const NamedRun = z.object({ name: z.string(), run: z.string(), status: Status });

export const ExperimentComparison = z.object({
  before: ExperimentRow,
  after: ExperimentRow,
  /** What the comparison alone says, whatever the gate's floors do. */
  verdict: Verdict,
  reasons: z.array(z.string()),
  /** False when the judge or the tester differs. */
  comparable: z.boolean(),
  broke: cappedOf(CaseChange),
  fixed: cappedOf(CaseChange),
  /** Over the cases that both sides judged. `p` is the chance of a drop this large from noise alone. */
  paired: z.object({ cases: z.number(), before: figure, after: figure, p: figure, detectableDrop: figure }),
  cost: Shift,
  latencyMs: Shift,
  added: cappedOf(NamedRun),
  removed: cappedOf(NamedRun),
  edited: cappedOf(NamedRun),
  /** Null where either side does not say. */
  code: cappedOf(z.string()).nullable(),
  setup: cappedOf(z.string()).nullable(),
});
export type ExperimentComparison = z.infer<typeof ExperimentComparison>;

export const ComparisonQuery = z.object({
  /** The earlier experiment. By default the baseline, else the suite's one before. */
  with: text,
});
