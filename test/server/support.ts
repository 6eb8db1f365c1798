import { request } from 'node:http';
import { Secrets } from '../../src/core/secrets.ts';
import { Sealer } from '../../src/ingest/sealer.ts';

export const NEVER_MS = 3_600_000;

export const traceId = (n) => n.toString(16).padStart(32, '0');
export const spanId = (n) => n.toString(16).padStart(16, '0');

/** A span in OTLP/JSON. Number 1 is the root, and the others are its children. */
export function span(trace, n, attributes = {}, fields = {}) {
  return {
    traceId: typeof trace === 'string' ? trace : traceId(trace),
    spanId: spanId(n),
    ...(n > 1 && { parentSpanId: spanId(1) }),
    name: `span ${n}`,
    kind: 1,
    startTimeUnixNano: String(1_800_000_000_000_000_000n + BigInt(n) * 1000n),
    endTimeUnixNano: '1800000001000000000',
    attributes: Object.entries(attributes).map(([key, value]) => ({ key, value: { stringValue: value } })),
    ...fields,
  };
}

export const toolSpan = (trace, n, name) =>
  span(trace, n, { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name });

export const exportOf = (spans) => JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });

export function post(url, body, headers = {}) {
  const sent = Array.isArray(body) ? exportOf(body) : body;
  return fetch(`${url}/v1/traces`, {
    method: 'POST',
    body: sent,
    headers: { 'content-type': 'application/json', ...headers },
  });
}

/** The status of a GET with headers that `fetch` will not send. */
export function statusOf(url, headers) {
  return new Promise((resolve, reject) =>
    request(url, { headers }, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(),
  );
}

export const sealer = (store) => new Sealer(store, Secrets.fromEnvironment());

export async function listed(store) {
  const ids = [];
  for await (const { id } of store.runs()) ids.push(id);
  return ids;
}
