import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Registry } from 'prom-client';
import type { Secrets } from '../core/secrets.ts';
import type { Store } from '../store/store.ts';

export const ROLES = ['ingest', 'read', 'approve'] as const;
export type Role = (typeof ROLES)[number];

/** Who sent a request: the holder of a token, or on a server without tokens, whoever started it. */
export interface Caller {
  name: string | undefined;
  roles: readonly Role[];
}

export type Env = { Variables: { caller: Caller | undefined } };
export type App = OpenAPIHono<Env>;

/** What every group of routes is given. */
export interface ServerContext {
  store: Store;
  secrets: Secrets;
  metrics: Registry;
  /** One line for the operator. */
  log(message: string): void;
  /** Aborted when the server starts to shut down. */
  stopping: AbortSignal;
  /** Runs at shutdown, in the order given, once the last request has been answered. */
  onClose(stop: () => Promise<void>): void;
}
