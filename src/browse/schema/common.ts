import { z } from 'zod';
import type { Json } from '../../core/json.ts';

// These schemas describe what the server answers to the viewer, whose types are theirs.

/** A value in the encoding of `core/codec.ts`. */
export const Value = z.unknown() as z.ZodType<Json>;
export const Fields = z.record(z.string(), Value);

export const Outcome = z.enum(['pass', 'fail', 'error', 'skipped', 'inconclusive']).meta({ id: 'Outcome' });
export const Verdict = z.enum(['pass', 'fail', 'inconclusive']).meta({ id: 'Verdict' });

/** What a list shows for a run: its outcome, or why it has none. */
export const Status = z.enum([...Outcome.options, 'unchecked', 'erased', 'tampered']);
export type Status = z.infer<typeof Status>;

export const Paging = z.object({
  cursor: z.coerce.number().int().min(0).optional().meta({ description: 'The `next` of the page before' }),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type Paging = z.infer<typeof Paging>;

export interface Page<T> {
  items: T[];
  next: number | null;
}

export function pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), next: z.number().nullable() });
}

export const Session = z.object({
  version: z.string(),
  /** The holder of the token, or without tokens whoever started the server. */
  actor: z.string().nullable(),
  roles: z.array(z.enum(['ingest', 'read', 'approve'])),
  /** The ledger's newest entry, and how far the lists have been brought up to it. */
  head: z.number(),
  indexed: z.number(),
  /** The newest erasure's id. When it changes, a reader must drop what it holds. */
  erasure: z.string().nullable(),
  /** What to add to a command to aim it at this store; empty for the default. */
  storeFlag: z.string(),
});
export type Session = z.infer<typeof Session>;
