import { recordExchange } from '../capture/http/live.ts';
import type { RecordedRequest } from '../capture/http/request.ts';
import { buildResponse, describeResponse } from '../capture/http/response.ts';
import type { ModelRequest } from '../capture/wire/index.ts';
import { snapshot } from '../core/codec.ts';
import { badInput, codeOf, messageOf } from '../core/errors.ts';
import { isObject, type JsonObject, mapValues, tryParse } from '../core/json.ts';
import { MAX_REPLY_BYTES, overLimit } from '../core/limits.ts';
import { must, type Rule, recordOf } from '../core/rules.ts';
import type { Step } from '../core/run.ts';
import { CookieJar } from './cookies.ts';
import { asText, Filler, textTemplate, usesEnvironment } from './template.ts';
import type { Turn } from './turn.ts';

/** Templates, but for `method` and `correlationHeader`. */
export interface RequestTemplate {
  url: string;
  method: string;
  headers?: Record<string, string>;
  correlationHeader?: string;
}

export const flag = must((value) => typeof value === 'boolean', 'true or false');
export const headerName = must((value) => typeof value === 'string' && /^[\w.-]+$/.test(value), 'the name of a header');
export const headerTemplates =
  (roots: readonly string[]): Rule =>
  (value, path) => {
    recordOf(textTemplate(roots))(value, path);
    for (const name of Object.keys(value as object)) headerName(name, `a key of ${path}`);
  };

/** One trial's requests to an agent's address. Each is recorded under its turn, and none is ever sent twice. */
export class Endpoint {
  private readonly template: RequestTemplate;
  private readonly cookies = new CookieJar();

  constructor(template: RequestTemplate) {
    this.template = template;
  }

  /** `body` is a template. Gives a response whose status is a success. `model` makes it a model call. */
  async request(
    turn: Turn,
    body: unknown,
    values: Record<string, unknown>,
    model: ModelRequest | null = null,
  ): Promise<{ response: Response; step: Step }> {
    const { recorder } = turn;
    const { method, correlationHeader } = this.template;
    const added = { ...turn.idHeaders(correlationHeader), ...this.cookies.header() };
    const real = this.fill(new Filler(turn, values), body, added);
    const stored = this.fill(new Filler(turn, values, { forStorage: true }), body, added);
    const input: RecordedRequest = {
      method,
      url: stored.url,
      headers: mapValues(stored.headers, (value, name) => {
        const redacted = recorder.options.secrets.header(name, real.headers[name] ?? '');
        return usesEnvironment(value) ? value : redacted;
      }),
      ...(stored.body !== undefined && { body: snapshot(tryParse(stored.body) ?? stored.body) }),
    };
    const step = turn.begin({
      kind: model ? 'model' : 'http',
      name: model ? (model.model ?? model.format) : `${method} ${new URL(stored.url).pathname}`,
      input: input as JsonObject,
      effect: true,
    });

    const { signal } = recorder;
    const response = await recordExchange(recorder, step, model, signal, async () => {
      // Following a redirect would send the turn again.
      const init = { method, headers: real.headers, body: real.body, redirect: 'manual', signal } as const;
      const answer = await fetch(real.url, init).catch((error: unknown) => {
        throw new Error(`the request to ${this.template.url} failed: ${networkFault(error)}`);
      });
      this.cookies.keep(answer.headers);
      const head = describeResponse(answer);
      const headers = mapValues(head.headers, (value, name) => recorder.options.secrets.header(name, value));
      return buildResponse(answer.body, { ...head, headers, url: stored.url });
    });
    if (response.ok) return { response, step };
    const location = response.headers.get('location');
    const said = await wholeBody(response, turn).catch(() => '');
    const detail = location ? `, a redirect to ${location}, which is not followed` : said && `: ${turn.quote(said)}`;
    throw new Error(`the agent answered ${response.status}${detail}`);
  }

  private fill(filler: Filler, bodyTemplate: unknown, added: Record<string, string>) {
    const headers = { ...added };
    for (const [written, source] of Object.entries(this.template.headers ?? {})) {
      const name = written.toLowerCase();
      const value = filler.value(source);
      if (value === undefined) continue;
      const text = asText(value).trim();
      if (/[^\t -~\xa0-\xff]/.test(text))
        throw badInput(
          `The header ${name} would hold a line break or a character beyond Latin-1. Send it in the body.`,
        );
      headers[name] = name === 'cookie' && added.cookie ? `${text}; ${added.cookie}` : text;
    }
    const value = filler.value(bodyTemplate);
    if (value !== undefined)
      headers['content-type'] ??= typeof value === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
    const body = value === undefined ? undefined : encodeBody(value, headers['content-type'] ?? '');
    return { url: filler.url(this.template.url), headers, body };
  }
}

function encodeBody(value: unknown, type: string): string {
  if (typeof value === 'string') return /json/i.test(type) ? JSON.stringify(value) : value;
  if (!/urlencoded/i.test(type) || !isObject(value)) return asText(value);
  const form = new URLSearchParams();
  for (const [name, field] of Object.entries(value)) if (field !== undefined) form.set(name, asText(field));
  return String(form);
}

/** By its code where it has one: the message names the host, which may have come from the environment. */
export function networkFault(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  return codeOf(cause) || messageOf(cause);
}

/** The body as it arrives, each read with the turn's time. A broken connection is an error, never an end. */
export async function* readsOf(response: Response, turn: Turn): AsyncGenerator<{ text: string; at: number }> {
  const decoder = new TextDecoder();
  let size = 0;
  try {
    for await (const bytes of response.body ?? []) {
      size += bytes.length;
      if (size > MAX_REPLY_BYTES) break;
      yield { text: decoder.decode(bytes, { stream: true }), at: turn.elapsed() };
    }
  } catch (error) {
    throw new Error(`the connection broke before the reply was complete: ${networkFault(error)}`);
  }
  if (size > MAX_REPLY_BYTES) throw new Error(overLimit('the response', MAX_REPLY_BYTES));
}

export async function wholeBody(response: Response, turn: Turn): Promise<string> {
  let body = '';
  for await (const { text } of readsOf(response, turn)) body += text;
  return body;
}
