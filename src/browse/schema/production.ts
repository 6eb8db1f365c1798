import { z } from 'zod';
import { Paging, pageOf } from './common.ts';
import { RunQuery } from './run-list.ts';

export const ProductionQuery = RunQuery.pick({ name: true, model: true }).extend({
  /** How far back from the newest run. */
  days: z.coerce.number().int().min(1).max(365).default(30),
});
export type ProductionQuery = z.infer<typeof ProductionQuery>;

const runs = z.number();

const Traffic = z.object({
  runs,
  /** Each run is in one of these. `error` leaves out the runs in which the agent itself `crashed`. */
  counts: z.object({
    ...{ pass: runs, fail: runs, crashed: runs, error: runs },
    ...{ inconclusive: runs, skipped: runs, unchecked: runs, tampered: runs },
  }),
  /** Of the runs that passed, failed or crashed, with Wilson's 95% interval. Null where there are none. */
  passRate: z.object({ rate: z.number(), low: z.number(), high: z.number(), of: runs }).nullable(),
});
export type Traffic = z.infer<typeof Traffic>;

export const Production = z.object({
  /** When the newest run started; null where no run fits the filters. */
  newest: z.string().nullable(),
  total: Traffic,
  periodHours: z.number(),
  /** Oldest first, and without gaps. */
  periods: z.array(Traffic.extend({ start: z.string() })),
  /** Those that answered in these periods, the most used first. First and last seen are of all time. */
  models: z.array(
    Traffic.extend({ model: z.string(), firstSeen: z.string(), lastSeen: z.string(), byPeriod: z.array(runs) }),
  ),
  moreModels: z.boolean(),
});
export type Production = z.infer<typeof Production>;

export const FilterQuery = RunQuery.pick({ from: true });

/** The commonest names and models among the runs. */
export const RunFilters = z.object({ names: z.array(z.string()), models: z.array(z.string()) });
export type RunFilters = z.infer<typeof RunFilters>;

export const AlertQuery = Paging.extend({ firing: z.literal('true').optional() });
export type AlertQuery = z.infer<typeof AlertQuery>;

const AlertRow = z.object({
  id: z.string(),
  monitor: z.string(),
  kind: z.string(),
  /** `ended` fired, and has resolved since. `noted` tells of something that happened once. */
  state: z.enum(['firing', 'ended', 'resolved', 'noted']),
  raisedAt: z.string(),
  message: z.string(),
  /** Runs that show it, each with the start of its first user message. */
  examples: z.array(z.object({ id: z.string(), input: z.string() })),
});
export type AlertRow = z.infer<typeof AlertRow>;
export const AlertPage = pageOf(AlertRow);
