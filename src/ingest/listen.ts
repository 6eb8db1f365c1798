import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { badInput, codeOf, messageOf } from '../core/errors.ts';

const DRAIN_MS = 10_000;
const REQUEST_MS = 60_000;
const MAX_CONNECTIONS = 4096;
const NO_GRPC = 'A client spoke gRPC or HTTP/2, which is not taken. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf.';

export interface Listener {
  url: string;
  /** Takes no more connections, and resolves once the requests under way have been answered, or have had their time. */
  close(): Promise<void>;
}

export async function listen(
  fetch: (request: Request) => Response | Promise<Response>,
  host: string,
  port: number,
  warn?: (message: string) => void,
): Promise<Listener> {
  // The adapter's own Request and Response would replace the global ones, under a suite's code too.
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  server.requestTimeout = REQUEST_MS;
  server.maxConnections = MAX_CONNECTIONS;
  // To listen for 'clientError' would take over Node's own answers. It reports a parse error on the socket too.
  server.on('connection', (socket) =>
    socket.on('error', (error) => {
      if (codeOf(error) === 'HPE_PAUSED_H2_UPGRADE') warn?.(NO_GRPC);
    }),
  );
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const remedy = codeOf(error) === 'EADDRINUSE' ? 'Something else is using it; give another port' : messageOf(error);
    throw badInput(`Cannot listen on port ${port} of ${host}. ${remedy}.`);
  });
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    async close() {
      // A kept-alive connection becomes idle only once its answer has gone.
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(idle);
      clearTimeout(deadline);
    },
  };
}
