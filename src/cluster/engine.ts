import type { JobsOptions, Processor, Queue, Worker, WorkerOptions } from 'bullmq';
import { messageOf } from '../core/errors.ts';

/** BullMQ on one server. Its queues share their connections, and a call on one fails at once while the server is away. */
export interface Engine {
  queue<Data>(name: string): Queue<Data>;
  worker<Data>(name: string, work: Processor<Data>, options: Omit<WorkerOptions, 'connection'>): Worker<Data>;
  /** In one call, and in order. A job whose id is there already is passed over. */
  addAll<Data>(queue: Queue<Data>, jobs: { name: string; data: Data; opts: JobsOptions }[]): Promise<unknown>;
  close(): Promise<void>;
}

/** The Redis client words a lost connection in terms of its own options. */
export function faultOf(error: unknown): string {
  const message = messageOf(error);
  return /enableOfflineQueue|maxRetriesPerRequest/.test(message) ? 'no connection' : message;
}
