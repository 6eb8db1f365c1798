import { InquestError, messageOf } from '../core/errors.ts';
import type { Engine } from './engine.ts';
import type { QueueLocation } from './queue-location.ts';

/** Only this loads BullMQ. */
export async function openEngine({ shown, url }: QueueLocation): Promise<Engine> {
  if (url === undefined) return (await import('./postgres-engine.ts')).postgresEngine(shown);
  return (await import('./redis-engine.ts')).redisEngine(url).catch((error: unknown) => {
    const remedy = 'Check the URL and its password, and that the server is up.';
    throw new InquestError('store', `Cannot use the queue ${shown}: ${messageOf(error).replace(/\.$/, '')}. ${remedy}`);
  });
}
