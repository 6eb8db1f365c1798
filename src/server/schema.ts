import { z } from '@hono/zod-openapi';
import { bodyLimit } from 'hono/body-limit';
import { Refusal } from '../ingest/http-body.ts';

const Problem = z.object({ message: z.string() }).openapi('Problem');

export function json<T extends z.ZodType>(
  description: string,
  schema: T,
): { description: string; content: { 'application/json': { schema: T } } } {
  return { description, content: { 'application/json': { schema } } };
}

/** Any route may answer so. */
export const REFUSALS = {
  '4XX': json('Refused, and why. A 429 has `Retry-After`.', Problem),
  503: json('Overloaded, shutting down, or the store is down. It has `Retry-After`.', Problem),
};

export const IdParam = z.object({
  id: z.string().openapi({ description: 'An id, a unique prefix of one, or `latest`' }),
});

/** For a route whose body the schema validates, as that reads it whole. */
export const smallJson = bodyLimit({
  maxSize: 64 * 1024,
  onError: () => {
    throw new Refusal(413, 'The body is over the limit of 64 KiB.');
  },
});
