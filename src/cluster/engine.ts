import type { Processor, Queue, Worker, WorkerOptions } from 'bullmq';

/** BullMQ on one server. Its queues share their connections, and a call on one fails at once while the server is away. */
export interface Engine {
  queue<Data>(name: string): Queue<Data>;
  worker<Data>(name: string, work: Processor<Data>, options: Omit<WorkerOptions, 'connection'>): Worker<Data>;
  close(): Promise<void>;
}
