import type { ServerResponse } from 'node:http';
import { outside } from '../../capture/context.ts';
import type { Handler } from '../../capture/handler.ts';
import { withoutKeys } from '../../capture/http/address-keys.ts';
import { recordExchange } from '../../capture/http/live.ts';
import { describeRequest, type RecordedRequest, readBody as recordedBody } from '../../capture/http/request.ts';
import { buildResponse, describeResponse } from '../../capture/http/response.ts';
import { serveExchange } from '../../capture/http/served.ts';
import type { Recorder } from '../../capture/recorder.ts';
import { detectModelRequest, type ModelRequest } from '../../capture/wire/index.ts';
import { mayWrite } from '../../capture/wire/side-calls.ts';
import { snapshot } from '../../core/codec.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import { isJsonObject, type Json, mapValues } from '../../core/json.ts';
import type { Step } from '../../core/run.ts';
import type { Secrets } from '../../core/secrets.ts';
import { Refusal, readBody } from '../../ingest/http-body.ts';
import { networkFault } from '../endpoint.ts';
import { passedOn } from './headers.ts';
import { providerError } from './provider-error.ts';
import { Relay } from './relay.ts';
import type { Upstream } from './upstream.ts';

/** What Node's adapter gives beside a request. */
export interface Bindings {
  outgoing: ServerResponse;
}

/** One request to the proxy, read and not yet sent on. */
export interface Call {
  upstream: Upstream;
  /** Below the upstream's base. */
  path: string;
  query: string;
  init: { method: string; headers: Headers; body: Uint8Array<ArrayBuffer> | undefined };
  /** As it is recorded. */
  body: Json | undefined;
  /** Knows the credentials that were taken out of `body`. */
  secrets: Secrets;
  model: ModelRequest | null;
  /** Aborted when the client leaves. */
  left: AbortSignal;
  hangUp(): void;
}

export interface Forwarded {
  step: Step;
  response: Promise<Response>;
  /** Resolves once the client has had all of the response, or has left. */
  over: Promise<void>;
}

export async function readCall(
  request: Request,
  bindings: Bindings | undefined,
  { upstream, path }: Pick<Call, 'upstream' | 'path'>,
  secrets: Secrets,
): Promise<Call> {
  requireInside(path);
  const { method, signal: left } = request;
  const bytes = await readBody(request);
  const init = { method, headers: passedOn(request.headers), body: bytes.length ? new Uint8Array(bytes) : undefined };
  // A body that is not text is redacted as it is read, so the call's own credentials must be known by then.
  const knowing = secrets.fork();
  describeRequest(path, init, knowing);
  const { body } = await recordedBody(path, init, knowing);
  const model = detectModelRequest(method, new URL(upstream.base + path), body);
  const hangUp = (): void => bindings?.outgoing.socket?.destroySoon();
  return { upstream, path, query: new URL(request.url).search, init, body, secrets: knowing, model, left, hangUp };
}

/** Records the call under `parent`. With a `handler`, it never goes upstream. */
export function forward(call: Call, recorder: Recorder, parent: Step | null, handler?: Handler): Forwarded {
  const { upstream, path, init, body, model } = call;
  const { secrets } = recorder.options;
  secrets.learnFrom(call.secrets);
  const url = (upstream.stored ?? upstream.base) + path + withoutKeys(call.query, secrets);
  const step = recorder.begin(parent, {
    kind: model ? 'model' : 'http',
    name: model ? (model.model ?? model.format) : `${init.method} ${path || '/'}`,
    input: { ...describeRequest(url, init, secrets), ...(body !== undefined && { body }) },
    effect: true,
    writes: !model && mayWrite(init.method, new URL(upstream.base + path).pathname, body),
  });
  Object.assign(step, { async: true, via: 'proxy' } satisfies Partial<Step>);
  let end = (): void => undefined;
  const over = new Promise<void>((resolve) => {
    end = resolve;
  });
  const relay = new Relay();
  const respond = async (): Promise<Response> => {
    const answer = await (handler
      ? fromRecording(call, recorder, step, handler)
      : fromUpstream(call, recorder, step, relay));
    const { status } = answer;
    const headers = passedOn(answer.headers);
    if (status >= 300 && status < 400 && headers.has('location')) {
      // A client that followed it would go round the proxy, and in a replay would go live.
      await answer.body?.cancel();
      end();
      const message = `The upstream answered ${status}, a redirect, which the Inquest proxy does not follow.`;
      return providerError(model?.format, 502, message);
    }
    // This keeps Node's adapter from holding the first chunks back to learn the length.
    if (answer.body) headers.set('transfer-encoding', 'chunked');
    else end();
    return new Response(answer.body && relay.toClient(answer.body, call.hangUp, end), { status, headers });
  };
  const response = outside(respond).catch((error: unknown) => {
    if (step.end === null) recorder.end(step, { error: snapshot(error) });
    end();
    if (codeOf(error) === 'replay-miss') return providerError(model?.format, 400, messageOf(error));
    const message = `The Inquest proxy could not reach the upstream: ${secrets.redactText(networkFault(error))}`;
    return providerError(model?.format, 502, message, true);
  });
  return { step, response, over };
}

function fromRecording(call: Call, recorder: Recorder, step: Step, handler: Handler): Promise<Response> {
  const answer = handler.started(step);
  if (!answer) throw new Error('a replay does not ask it');
  const { model, output } = answer.step;
  // Some clients hang up at a stream's last event. The reply was whole, and another client must not wait for more.
  const isWhole =
    model && !model.failure && isJsonObject(output) && ['cancelled', 'open'].includes(String(output.ending));
  const served = isWhole ? { ...answer.step, output: { ...output, ending: 'complete' } } : answer.step;
  return serveExchange(recorder, step, { ...answer, step: served }, call.left);
}

async function fromUpstream(call: Call, recorder: Recorder, step: Step, relay: Relay): Promise<Response> {
  const { secrets } = recorder.options;
  const { url } = step.input as RecordedRequest;
  // Once the body flows, a client that leaves cancels the body instead, which the recording tells from a failure.
  const stop = new AbortController();
  const abort = (): void => stop.abort(new Error('the client left'));
  if (call.left.aborted) abort();
  call.left.addEventListener('abort', abort);
  const signal = AbortSignal.any([stop.signal, recorder.signal]);
  let headers = new Headers();
  const recorded = await recordExchange(recorder, step, call.model, signal, async () => {
    const address = call.upstream.base + call.path + call.query;
    const answer = await fetch(address, { ...call.init, redirect: 'manual', signal });
    call.left.removeEventListener('abort', abort);
    headers = answer.headers;
    const head = describeResponse(answer);
    const kept = mapValues(head.headers, (value, name) => secrets.header(name, value));
    return relay.fromUpstream(buildResponse(answer.body, { ...head, url, headers: kept }));
  });
  return new Response(recorded.body, { status: Math.min(recorded.status, 599), headers });
}

/** Refuses a path that any server, however it decodes it, could read as leading out of the upstream's base. */
function requireInside(path: string): void {
  let decoded = path;
  for (let round = 0; round < 3; round++)
    decoded = decoded.replace(/%([0-7][0-9a-f])/gi, (_escape, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const leaves = /^[^/]|^[/\\]{2}|[/\\]\.\.\s*([/\\;?#]|$)|%(2e|2f|5c|25)|\p{Cc}/iu;
  if (leaves.test(decoded)) throw new Refusal(400, "This path could lead out of the upstream's base address.");
}
