import { isIP } from 'node:net';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { Engine } from './engine.ts';

const prefix = 'inquest';
const retryStrategy = (): number => 500;

export async function redisEngine(url: string): Promise<Engine> {
  const { protocol, hostname } = new URL(url);
  // The client leaves the host's name out of the handshake, and a shared front end routes by it.
  const isNamed = protocol === 'rediss:' && !isIP(hostname.replace(/^\[|\]$/g, ''));
  const shared = { retryStrategy, ...(isNamed && { tls: { servername: hostname } }) };
  const connection = new Redis(url, {
    ...shared,
    lazyConnect: true,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    commandTimeout: 30_000,
  });
  // A failed connect says only that it closed. The cause comes as an event.
  let cause: unknown;
  connection.on('error', (error) => {
    cause ??= error;
  });
  await connection.connect().catch((error: unknown) => {
    cause ??= error;
  });
  if (cause) {
    connection.disconnect();
    throw cause;
  }
  connection.setMaxListeners(0);
  return {
    queue: <Data>(name: string) =>
      new Queue<Data>(name, { connection, prefix, skipMetasUpdate: true, skipVersionCheck: true }).on(
        'error',
        () => undefined,
      ),
    worker: (name, work, options) => new Worker(name, work, { ...options, connection: { url, ...shared }, prefix }),
    addAll: (queue, jobs) => queue.addBulk(jobs as never),
    close: async () => connection.disconnect(),
  };
}
