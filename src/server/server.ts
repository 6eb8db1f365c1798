import { Registry } from 'prom-client';
import { badInput } from '../core/errors.ts';
import { Secrets } from '../core/secrets.ts';
import { listen } from '../ingest/listen.ts';
import type { Store } from '../store/store.ts';
import { localActor } from '../suite/actor.ts';
import { isLoopback } from './access.ts';
import { createApp, type Guards } from './app.ts';
import { type App, ROLES, type ServerContext } from './context.ts';
import { statusRoutes } from './routes/status.ts';
import { Tokens } from './tokens.ts';

/** Adds routes, or starts work beside them. */
export type Part = (app: App, context: ServerContext) => void | Promise<void>;

export interface ServerOptions {
  host?: string | undefined;
  port: number;
  /** The file of tokens. */
  tokens?: string | undefined;
  allowHosts?: readonly string[] | undefined;
  requestsPerSecond?: number | undefined;
  log(message: string): void;
}

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

const REQUESTS_PER_SECOND = 5000;

/** Checked before a store is made. */
export async function guardsFor(options: ServerOptions): Promise<Guards> {
  const { host = '127.0.0.1', tokens, allowHosts = [], requestsPerSecond = REQUESTS_PER_SECOND } = options;
  const isExposed = !isLoopback(host) || allowHosts.length > 0;
  if (isExposed && tokens === undefined) {
    throw badInput(
      `Others could reach a server ${isLoopback(host) ? 'by --allow-host' : `on ${host}`}, so it needs tokens. ` +
        'Make one with "inquest token NAME --role ingest --tokens FILE", and serve with --tokens FILE.',
    );
  }
  return {
    access: tokens === undefined ? { name: await localActor('.'), roles: ROLES } : new Tokens(tokens, options.log),
    hosts: isLoopback(host) || allowHosts.length > 0 ? allowHosts.map((name) => name.toLowerCase()) : undefined,
    requestsPerSecond,
  };
}

export async function startServer(
  store: Store,
  options: ServerOptions,
  parts: readonly Part[],
): Promise<RunningServer> {
  const secrets = Secrets.fromEnvironment();
  const stopping = new AbortController();
  const log = withoutRepeats((message) => options.log(secrets.redactText(message)));
  const stops: (() => Promise<void>)[] = [];
  const context: ServerContext = {
    ...{ store, secrets, log, metrics: new Registry(), stopping: stopping.signal },
    onClose: (stop) => void stops.push(stop),
  };
  const app = createApp(context, await guardsFor(options));
  const stopParts = async (): Promise<void> => {
    for (const stop of stops) await stop();
  };
  try {
    for (const part of [statusRoutes, ...parts]) await part(app, context);
    const listener = await listen(app.fetch, options.host ?? '127.0.0.1', options.port, log);
    return {
      url: listener.url,
      async close() {
        stopping.abort();
        await listener.close();
        await stopParts();
      },
    };
  } catch (error) {
    stopping.abort();
    await stopParts();
    throw error;
  }
}

/** A fault that strikes every request is logged once a minute. */
function withoutRepeats(log: (message: string) => void): (message: string) => void {
  const recent = new Set<string>();
  return (message) => {
    if (recent.has(message)) return;
    log(message);
    if (recent.size >= 1000) return;
    recent.add(message);
    setTimeout(() => recent.delete(message), 60_000).unref();
  };
}
