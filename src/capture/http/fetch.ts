import { subscribe } from 'node:diagnostics_channel';
import { isThenable } from '../boundary.ts';
import { activeFrame, ambient, outside } from '../context.ts';
import { detectModelRequest } from '../wire/index.ts';
import { mayWrite } from '../wire/side-calls.ts';
import { faultyResponse } from './faulty.ts';
import { recordExchange } from './live.ts';
import { describeRequest, type FetchInput, readBody } from './request.ts';
import { serveExchange } from './served.ts';

const CAPTURING = Symbol.for('agent-inquest.fetch');

/**
 * Puts the effect boundary in front of the global `fetch`. Outside a run, calls pass straight through. Clients keep the
 * `fetch` that they find when they are constructed, so this must come first.
 */
export function captureFetch(): void {
  const real = globalThis.fetch;
  if (CAPTURING in real) return;
  const capturing: typeof fetch = (input, init) =>
    ambient.storage.getStore() ? capture(real, input, init ?? {}) : real(input, init);
  globalThis.fetch = Object.assign(capturing, real, { [CAPTURING]: true });
  watchForBypasses();
}

/** One call in the current frame. `real` makes it, unless a recording or a fault answers. */
export async function capture(real: typeof fetch, input: FetchInput, given: RequestInit): Promise<Response> {
  const frame = activeFrame();
  const address = input instanceof Request ? input.url : String(input);
  // A `data:` URL is no effect, and an invalid one is for fetch itself to refuse.
  if (!frame || !/^https?:/i.test(address) || !URL.canParse(address)) return real(input, given);

  const { recorder } = frame;
  const request = describeRequest(input, given, recorder.options.secrets);
  const reading = readBody(input, given, recorder.options.secrets);
  const { init, body } = isThenable(reading) ? await reading : reading;
  recorder.throwIfCancelled();
  const url = new URL(address);
  const model = detectModelRequest(request.method, url, body);
  const step = recorder.begin(frame.step, {
    kind: model ? 'model' : 'http',
    name: model ? (model.model ?? model.format) : `${request.method} ${url.host}${url.pathname}`,
    input: body === undefined ? request : { ...request, body },
    effect: true,
    writes: !model && mayWrite(request.method, url.pathname, body),
  });
  step.async = true;
  const fault = recorder.options.injector?.take(model ? 'model' : step.name, address);
  if (fault) step.injected = fault.kind;

  const own = init.signal ?? (input instanceof Request ? input.signal : undefined);
  const signal = AbortSignal.any(own ? [own, recorder.signal] : [recorder.signal]);
  // `any` holds its sources weakly, and a time-out signal that is collected never fires.
  if (own) recorder.resource(own, () => own);
  const answer = recorder.options.handler?.started(step);
  if (answer) return serveExchange(recorder, step, answer, signal);
  const send = async (): Promise<Response> => real(input, { ...init, signal });
  const exchange = fault ? () => faultyResponse(fault, signal, send) : send;
  return outside(() => recordExchange(recorder, step, model, signal, exchange));
}

/** A request that reaches the network from inside a run did not come through `capture`. Say so in the run. */
function watchForBypasses(): void {
  if (ambient.watchingNetwork) return;
  ambient.watchingNetwork = true;
  const note = (message: unknown): void => {
    const { recorder, step } = ambient.storage.getStore() ?? {};
    const { origin, host } = (message as { request: { origin?: string; host?: string } }).request;
    if (!recorder?.open) return;
    recorder.gap(
      `A request to ${origin ?? host} was not recorded: its client does not use the global fetch, ` +
        'or was created before agent-inquest was imported.',
      // Outside a tool it may be a model call, or a remote agent, whose tool calls are then unseen.
      { hidesPath: step?.kind !== 'tool' && step?.kind !== 'retrieval' },
    );
  };
  subscribe('undici:request:create', note);
  subscribe('http.client.request.start', note);
}
