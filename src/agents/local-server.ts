import { outside } from '../capture/context.ts';
import { Refusal, refusalFor } from '../ingest/http-body.ts';
import { type Listener, listen } from '../ingest/listen.ts';
import type { Bindings } from './proxy/call.ts';

const OWN_HOST = /^(localhost|127\.0\.0\.1)(:\d+)?$/i;

/** A server on loopback for an agent's process. It has no pages, so whatever a browser sends is refused. */
export function listenLocally(
  port: number,
  answer: (request: Request, bindings: Bindings | undefined) => Promise<Response>,
): Promise<Listener> {
  const guarded = async (request: Request, bindings?: Bindings): Promise<Response> => {
    try {
      const { headers } = request;
      if (!OWN_HOST.test(headers.get('host') ?? '') || headers.has('origin') || headers.has('sec-fetch-site'))
        throw new Refusal(403, 'Only a program on this machine may use this address.');
      return await answer(request, bindings);
    } catch (error) {
      const refusal = refusalFor(error);
      if (!refusal) throw error;
      return Response.json({ message: refusal.message }, { status: refusal.status });
    }
  };
  return outside(() => listen(guarded, '127.0.0.1', port));
}
