import { z } from '@hono/zod-openapi';

export const Problem = z.object({ message: z.string() }).openapi('Problem');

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
