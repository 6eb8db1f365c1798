import type { Span } from '../../core/span.ts';
import { Refusal } from '../../ingest/http-body.ts';
import { byTrace } from '../../ingest/inbox.ts';
import type { Listener } from '../../ingest/listen.ts';
import { receiveExport } from '../../ingest/otlp/http.ts';
import { listenLocally } from '../local-server.ts';

/** An open port keeps the process alive, so it closes once no trial has wanted it for this long. */
const IDLE_MS = 1000;

interface Receiver {
  listener: Promise<Listener>;
  /** By trace id. Spans of any other trace are dropped. */
  trials: Map<string, (spans: Span[]) => void>;
  idle?: NodeJS.Timeout;
}

const receivers = new Map<number, Receiver>();
let closing: Promise<unknown> = Promise.resolve();

/** Hands over one trace's spans as they reach a port, which all trials share. Call `release` also if `url` fails. */
export function receiveTrace(
  port: number,
  traceId: string,
  take: (spans: Span[]) => void,
): { url: Promise<string>; release(): void } {
  const receiver = receivers.get(port) ?? open(port);
  receivers.set(port, receiver);
  receiver.trials.set(traceId, take);
  clearTimeout(receiver.idle);
  const close = (): void => {
    receivers.delete(port);
    closing = Promise.allSettled([closing, receiver.listener.then((listener) => listener.close())]);
  };
  return {
    url: receiver.listener.then(({ url }) => url),
    release() {
      receiver.trials.delete(traceId);
      if (receiver.trials.size === 0) receiver.idle = setTimeout(close, IDLE_MS);
    },
  };
}

function open(port: number): Receiver {
  const trials: Receiver['trials'] = new Map();
  const answer = async (request: Request): Promise<Response> => {
    if (request.method !== 'POST' || new URL(request.url).pathname !== '/v1/traces')
      throw new Refusal(404, 'This address takes only POST /v1/traces.');
    return receiveExport(request, async (spans) => {
      for (const [traceId, own] of byTrace(spans)) trials.get(traceId)?.(own);
    });
  };
  return { trials, listener: closing.then(() => listenLocally(port, answer)) };
}
