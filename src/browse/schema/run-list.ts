import { z } from 'zod';
import { Paging, Status } from './common.ts';

export const RunRow = z.object({
  id: z.string(),
  status: Status,
  name: z.string(),
  experiment: z.string().nullable(),
  case: z.string().nullable(),
  trial: z.number().nullable(),
  /** When it started, or where that is not known, when it was sealed. */
  time: z.string(),
  /** The start of the first user message, and of the last reply. */
  input: z.string(),
  output: z.string(),
  /** The first check that decided against it, with its reason. */
  objection: z.string().nullable(),
  models: z.array(z.string()),
  durationMs: z.number().nullable(),
  /** Null when any of it is unknown. */
  tokens: z.number().nullable(),
  cost: z.number().nullable(),
});
export type RunRow = z.infer<typeof RunRow>;

const text = z.string().max(500).optional();

export const RunQuery = Paging.extend({
  from: z.enum(['production', 'all']).default('all'),
  experiment: text,
  case: text,
  status: Status.optional(),
  name: text,
  model: text,
  /** Words, or their starts, in messages, ids and the names of steps. */
  search: text,
});
export type RunQuery = z.infer<typeof RunQuery>;
