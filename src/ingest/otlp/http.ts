import type { Span } from '../../core/span.ts';
import { quote } from '../../core/text.ts';
import { mediaType, Refusal, readBody, readJson, refusalFor } from '../http-body.ts';
import { decodeJson, decodeProtobuf } from './decode.ts';
import { exportResponse, statusMessage } from './proto.ts';

const PROTOBUF = 'application/x-protobuf';

function isProtobuf(request: Request): boolean {
  return [PROTOBUF, 'application/protobuf'].includes(mediaType(request));
}

export type Accept = (spans: Span[], rejected: { count: number; reason: string | undefined }) => Promise<void>;

/** Answers an OTLP/HTTP export, in the request's own encoding, once `accept` has resolved. A refusal is thrown. */
export async function acknowledgeExport(request: Request, accept: Accept): Promise<Response> {
  const binary = isProtobuf(request);
  if (!binary && mediaType(request) !== 'application/json')
    throw new Refusal(415, `The Content-Type is ${quote(mediaType(request))}. Send ${PROTOBUF} or application/json.`);
  const { spans, rejected, reason } = binary
    ? decodeProtobuf(await readBody(request))
    : decodeJson(await readJson(request));
  await accept(spans, { count: rejected, reason });
  if (binary) return new Response(exportResponse(rejected, reason), { headers: { 'content-type': PROTOBUF } });
  return Response.json(rejected > 0 ? { partialSuccess: { rejectedSpans: rejected, errorMessage: reason } } : {});
}

/** The same where no application answers for what is thrown. */
export function receiveExport(request: Request, accept: Accept): Promise<Response> {
  return acknowledgeExport(request, accept).catch((error: unknown) => {
    const refusal = refusalFor(error);
    if (!refusal) throw error;
    return refusalResponse(request, refusal);
  });
}

/** `{ message }` is also the JSON of the `Status` that OTLP asks for. */
export function refusalResponse(request: Request, { status, message, retryAfter }: Refusal): Response {
  const headers = new Headers();
  if (retryAfter !== undefined) headers.set('retry-after', String(retryAfter));
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  if (!isProtobuf(request)) return Response.json({ message }, { status, headers });
  headers.set('content-type', PROTOBUF);
  return new Response(statusMessage(message), { status, headers });
}
