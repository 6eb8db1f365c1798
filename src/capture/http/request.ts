import { isUtf8 } from 'node:buffer';
import { snapshot, tagged } from '../../core/codec.ts';
import { sha256 } from '../../core/hash.ts';
import { type Json, tryParse } from '../../core/json.ts';
import type { Step } from '../../core/run.ts';
import type { Secrets } from '../../core/secrets.ts';
import { object } from '../wire/fields.ts';
import { mcpServersIn } from '../wire/mcp.ts';
import { learnKeys, withoutKeys } from './address-keys.ts';

export type FetchInput = Parameters<typeof fetch>[0];

/** The input of an HTTP or model step. */
export type RecordedRequest = {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: Json;
};

// These describe the client, not the call.
const NOISE_HEADER = /^(x-stainless-|user-agent$|accept|content-length$)/;
const MAX_KEPT_BYTES = 1024 * 1024;

/** The path that an HTTP or model step asked for. */
export function pathOf({ input }: Step): string {
  return String(object(input).url)
    .replace(/[?#].*/s, '')
    .replace(/^\w+:\/\/[^/]*/, '');
}

export function describeRequest(input: FetchInput, init: RequestInit, secrets: Secrets): RecordedRequest {
  const request = input instanceof Request ? input : undefined;
  const headers = [...new Headers(init.headers ?? request?.headers)]
    .filter(([name]) => !NOISE_HEADER.test(name))
    .map(([name, value]) => [name, secrets.header(name, value)]);
  const url = request?.url ?? String(input);
  learnKeys(url, secrets);
  return {
    method: (init.method ?? request?.method ?? 'GET').toUpperCase(),
    url,
    headers: Object.fromEntries(headers),
  };
}

/**
 * The body to record, and the options to send. Text is at hand at once, so the common call gets its place among
 * parallel ones before any await. A stream can be read only once, so it is replaced by its bytes.
 */
export function readBody(input: FetchInput, init: RequestInit, secrets: Secrets): Body | Promise<Body> {
  const { body } = init;
  const request = input instanceof Request ? input : undefined;
  const type = new Headers(init.headers ?? request?.headers).get('content-type') ?? '';
  const isForm = /^multipart\/form-data/i.test(type);
  if (body instanceof FormData) return fromForm(body).then((fields) => ({ init, body: fields }));
  if (!isForm && (typeof body === 'string' || body instanceof URLSearchParams))
    return { init, body: fromText(String(body), secrets) };

  const source = body === undefined || body === null ? request?.body && request.clone() : new Response(body);
  if (!source) return { init };
  return source.arrayBuffer().then(async (bytes) => {
    // A body that is not the form it claims to be is for the server to refuse.
    const parsing = isForm ? new Response(bytes, { headers: { 'content-type': type } }).formData() : undefined;
    const form = await parsing?.catch(() => undefined);
    return {
      init: Symbol.asyncIterator in Object(body) ? { ...init, body: new Blob([bytes]) } : init,
      body: form ? await fromForm(form) : fromBytes(bytes, secrets),
    };
  });
}

interface Body {
  init: RequestInit;
  body?: Json;
}

function fromText(text: string, secrets: Secrets): Json {
  const body = parseExactly(text);
  hideServerKeys(body, secrets);
  return body;
}

/** A request to a model carries the credentials of the MCP servers that the provider is to call. */
function hideServerKeys(body: Json, secrets: Secrets): void {
  for (const server of mcpServersIn(body)) {
    for (const fields of [server, object(server.headers)]) {
      for (const [name, value] of Object.entries(fields))
        if (typeof value === 'string')
          fields[name] = name.endsWith('url') ? withoutKeys(value, secrets) : secrets.header(name, value);
    }
  }
}

function parseExactly(text: string): Json {
  const json = tryParse(text);
  if (typeof json !== 'object' || json === null) return text;
  if (!/[:,[]\s*-?\d{16}/.test(text)) return snapshot(json);
  // Parsing rounds a long integer, and two ids that differ must not be recorded as one.
  const exact = text.replace(
    /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])(-?\d{16,})(?![\d.eE])/g,
    (match, digits?: string) =>
      digits && !Number.isSafeInteger(Number(digits)) ? JSON.stringify(tagged('bigint', digits)) : match,
  );
  return exact === text ? snapshot(json) : (JSON.parse(exact) as Json);
}

function fromBytes(buffer: ArrayBuffer, secrets: Secrets): Json {
  const bytes = Buffer.from(buffer);
  if (isUtf8(bytes)) return fromText(bytes.toString(), secrets);
  if (bytes.length > MAX_KEPT_BYTES) return { bytes: bytes.length, sha256: sha256(bytes) };
  // Once the bytes are base64, redaction can no longer see a secret in them.
  return snapshot(Buffer.from(secrets.redactText(bytes.toString('latin1')), 'latin1'));
}

/** By field, as the encoded form holds a random boundary. */
async function fromForm(form: FormData): Promise<Json> {
  const fields = [...form].map(async ([name, value]): Promise<Json> => {
    if (typeof value === 'string') return { [name]: value };
    return {
      [name]: { file: value.name, bytes: value.size, sha256: sha256(new Uint8Array(await value.arrayBuffer())) },
    };
  });
  return Promise.all(fields);
}
