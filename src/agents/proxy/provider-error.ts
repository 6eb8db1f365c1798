/** An error as that format's provider would give it, so that its client shows the message. */
export function providerError(format: string | undefined, status: 400 | 502, message: string, retry = false): Response {
  const type = status === 400 ? 'invalid_request_error' : 'api_error';
  const bodies: Record<string, object> = {
    'anthropic-messages': { type: 'error', error: { type, message } },
    gemini: { error: { code: status, message, status: status === 400 ? 'INVALID_ARGUMENT' : 'UNAVAILABLE' } },
  };
  const body = bodies[format ?? ''] ?? { error: { message, type, param: null, code: null } };
  return Response.json(body, { status, headers: { 'x-should-retry': String(retry) } });
}
