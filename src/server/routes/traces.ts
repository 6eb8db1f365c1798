import { setTimeout as sleep } from 'node:timers/promises';
import { z } from '@hono/zod-openapi';
import { Counter, Gauge } from 'prom-client';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { Refusal } from '../../ingest/http-body.ts';
import { Intake } from '../../ingest/inbox.ts';
import { type Accept, acknowledgeExport } from '../../ingest/otlp/http.ts';
import { MAX_OVERDUE, Sealer, type Sweep } from '../../ingest/sealer.ts';
import { needs } from '../access.ts';
import type { ServerContext } from '../context.ts';
import { json, REFUSALS } from '../schema.ts';
import type { Part } from '../server.ts';

/** The second is where Langfuse's clients send. */
const PATHS = ['/v1/traces', '/api/public/otel/v1/traces'];
const LAST_SWEEP_MS = 10_000;

const Binary = { schema: z.string().openapi({ format: 'binary' }) };
const Export = z.looseObject({ resourceSpans: z.array(z.looseObject({})).optional() });
const Acknowledgement = z.object({
  partialSuccess: z.object({ rejectedSpans: z.int(), errorMessage: z.string() }).optional(),
});

/** Receives OTLP, and seals each trace once it has been quiet for `quietMs`. */
export function traceRoutes(quietMs: number): Part {
  return (app, context) => {
    const intake = new Intake(context.store.inbox, context.secrets);
    const sealer = new Sealer(context.store, context.secrets);
    const metrics = metricsFor(context);
    const accept: Accept = async (spans, rejected) => {
      await intake.accept(spans);
      metrics.spans.inc({ result: 'stored' }, spans.length);
      metrics.spans.inc({ result: 'rejected' }, rejected.count);
      if (rejected.count > 0) context.log(`Some spans were rejected: ${rejected.reason}`);
    };

    const { middleware, security } = needs('ingest');
    for (const path of PATHS) {
      // The body is decoded under our own limits, so the route is described here and validated by nothing else.
      const stored = json('The spans are on disk, but for any that were rejected', Acknowledgement);
      app.openAPIRegistry.registerPath({
        ...{ method: 'post', path, security, summary: 'Receive spans by OTLP/HTTP, plain or gzipped' },
        request: { body: { content: { 'application/x-protobuf': Binary, 'application/json': { schema: Export } } } },
        responses: {
          200: { ...stored, content: { ...stored.content, 'application/x-protobuf': Binary } },
          ...REFUSALS,
        },
      });
      app.post(path, middleware, (c) => {
        if (sealer.overdue > MAX_OVERDUE / 2)
          throw new Refusal(503, 'Spans are coming faster than they are sealed.', 2);
        return acknowledgeExport(c.req.raw, accept);
      });
    }

    const sweep = (sweeping: Promise<Sweep>): Promise<void> =>
      sweeping.then(
        ({ sealed, revised }) => {
          metrics.traces.inc({ revision: 'first' }, sealed - revised);
          metrics.traces.inc({ revision: 'later' }, revised);
        },
        (error: unknown) =>
          context.log(`Traces are waiting in the inbox, and will be tried again. ${messageOf(error)}`),
      );
    const { stopping: signal } = context;
    const sweeping = (async () => {
      // Silence while the server was down says nothing about a trace, so the first wait is a whole one.
      for (let wait = quietMs; await sleep(wait, true, { signal }).catch(() => false); ) {
        await sweep(sealer.sealQuiet(quietMs, signal));
        wait = Math.min(1000, Math.max(25, quietMs / 4));
      }
    })();
    context.onClose(async () => {
      await sweeping;
      await sweep(sealer.sealFinished(AbortSignal.timeout(LAST_SWEEP_MS)));
      const left = await context.store.inbox.size().catch(() => 0);
      if (left > 0) context.log(`Left in the inbox, to be sealed after the next start: ${plural(left, 'trace')}.`);
    });
  };
}

function metricsFor({ metrics, store }: ServerContext): { spans: Counter; traces: Counter } {
  const registers = [metrics];
  new Gauge({
    ...{ name: 'inquest_inbox_traces', help: 'Traces that are stored and not yet sealed', registers },
    async collect() {
      this.set(await store.inbox.size());
    },
  });
  return {
    spans: new Counter({ name: 'inquest_spans_total', help: 'Spans received', labelNames: ['result'], registers }),
    traces: new Counter({ name: 'inquest_traces_total', help: 'Traces sealed', labelNames: ['revision'], registers }),
  };
}
