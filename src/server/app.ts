import { OpenAPIHono } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { Counter } from 'prom-client';
import manifest from '../../package.json' with { type: 'json' };
import { codeOf, messageOf } from '../core/errors.ts';
import { Refusal, refusalFor } from '../ingest/http-body.ts';
import { refusalResponse } from '../ingest/otlp/http.ts';
import { identify, rateLimit, sameSiteOnly } from './access.ts';
import type { App, Caller, Env, ServerContext } from './context.ts';
import type { Tokens } from './tokens.ts';

export interface Guards {
  access: Tokens | Caller;
  /** The names that it answers to beside loopback's; undefined for any. */
  hosts: readonly string[] | undefined;
  requestsPerSecond: number;
}

/** An application with its guards and no routes yet, other than its own description. */
export function createApp(context: ServerContext, { access, hosts, requestsPerSecond }: Guards): App {
  const app = new OpenAPIHono<Env>({
    defaultHook: (result) => {
      const [issue] = result.success ? [] : result.error.issues;
      if (issue) throw new Refusal(400, `${issue.path.join('.') || 'The request'}: ${issue.message}`);
    },
  });
  app.use(countRequests(context), secureHeaders({ strictTransportSecurity: false }), sameSiteOnly(hosts));
  app.use(identify(access), rateLimit(requestsPerSecond), async (_c, next) => {
    if (context.stopping.aborted) throw new Refusal(503, 'The server is shutting down.', 5);
    await next();
  });
  const refuse = refuser(context);
  app.notFound((c) => refuse(c.req.raw, noSuchRoute(c.req.path)));
  app.onError((error, c) => refuse(c.req.raw, explain(error, context)));

  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  app.doc31('/openapi.json', { openapi: '3.1.0', info: { title: 'Inquest', version: manifest.version } });
  return app;
}

function noSuchRoute(path: string): Refusal {
  const [, signal] = /\/v1\/(logs|metrics)$/.exec(path) ?? [];
  if (!signal) return new Refusal(404, 'There is no such route. Traces go to /v1/traces; /openapi.json lists all.');
  return new Refusal(404, `Only traces are taken, not ${signal}. Set OTEL_${signal.toUpperCase()}_EXPORTER=none.`);
}

/** Most exporters drop a refused batch without a word, so the operator is told: of each status, once a minute. */
function refuser({ log }: ServerContext): (request: Request, refusal: Refusal) => Response {
  const toldAt = new Map<number, number>();
  return (request, refusal) => {
    const { status, message } = refusal;
    if (request.method === 'POST' && performance.now() - (toldAt.get(status) ?? -Infinity) >= 60_000) {
      toldAt.set(status, performance.now());
      log(`A request was refused with ${status}: ${message}`);
    }
    return refusalResponse(request, refusal);
  };
}

function countRequests({ metrics }: ServerContext): MiddlewareHandler<Env> {
  const requests = new Counter({
    name: 'inquest_http_requests_total',
    help: 'Requests answered, by status',
    labelNames: ['status'],
    registers: [metrics],
  });
  return async (c, next) => {
    await next();
    requests.inc({ status: c.res.status });
  };
}

/** What the sender may know of an error. The rest goes to the log. */
function explain(error: unknown, { log }: ServerContext): Refusal {
  if (error instanceof HTTPException) return new Refusal(error.status === 415 ? 415 : 400, error.message);
  if (codeOf(error) === 'store') log(messageOf(error));
  const refusal = refusalFor(error);
  if (!refusal) log(`This is a fault in Inquest; please report it.\n${Object(error).stack ?? error}`);
  return refusal ?? new Refusal(500, "This is a fault in Inquest. The server's log has more.");
}
