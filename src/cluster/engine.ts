import type { JobsOptions, Processor, Queue, Worker, WorkerOptions } from 'bullmq';

/** BullMQ on one server. Its queues share their connections, and a call on one fails at once while the server is away. */
export interface Engine {
  queue<Data>(name: string): Queue<Data>;
  worker<Data>(name: string, work: Processor<Data>, options: Omit<WorkerOptions, 'connection'>): Worker<Data>;
  /** In one call, and in order. A job whose id is there already is passed over. */
  addAll<Data>(queue: Queue<Data>, jobs: { name: string; data: Data; opts: JobsOptions }[]): Promise<unknown>;
  close(): Promise<void>;
}
