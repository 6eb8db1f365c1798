import { badInput } from '../core/errors.ts';
import { isObject, type Json } from '../core/json.ts';
import { fields, must } from '../core/rules.ts';
import type { Agent } from './agent.ts';
import { Endpoint, flag, headerName, headerTemplates, wholeBody } from './endpoint.ts';
import { eventsOf, isMarked, marker, type StreamOptions } from './event-stream.ts';
import { jsonPath, parseReport, valueAt } from './json-path.ts';
import { type Connection, remoteAgent } from './remote.ts';
import { asText, TURN_VALUES, template, urlTemplate } from './template.ts';
import { type Traced, traceOptions, traces } from './traces/options.ts';
import type { Turn } from './turn.ts';

const METHODS = ['POST', 'PUT', 'PATCH', 'GET'] as const;

export interface HttpOptions extends Traced {
  /** A template, as are the values in `headers` and `body`. */
  url: string;
  /** Default POST. */
  method?: (typeof METHODS)[number];
  headers?: Record<string, string>;
  /** Default: `{ messages, threadId, vars }`, with `message` in place of `messages` for a stateful agent. */
  body?: unknown;
  /** The path of the reply in the response, or of a piece of it in each event. Default: all of it, as text. */
  reply?: string;
  /** The response is a stream of server-sent events. */
  stream?: boolean | StreamOptions;
  /** The agent keeps its own history, and is sent only the new message. */
  stateful?: boolean;
  /** The path of an id that the server issues. Later turns send it back as `{{session}}`. */
  session?: string;
  /** The path of the tool calls that the agent made. */
  toolCalls?: string;
  /** The header that carries the trial's thread id. Default `x-correlation-id`. */
  correlationHeader?: string;
}

/** An agent behind an HTTP endpoint. */
export function http(options: HttpOptions): Agent<object> {
  validate(options);
  const { url, method = 'POST', stateful, session, reply } = options;
  const usual = {
    ...(stateful ? { message: '{{message}}' } : { messages: '{{messages}}' }),
    threadId: '{{threadId}}',
    vars: '{{vars}}',
    ...(session && { session: '{{session}}' }),
  };
  const body = options.body ?? (method === 'GET' ? undefined : usual);
  if (!/\{\{\s*message/.test(JSON.stringify([url, options.headers, body])))
    throw badInput('http never sends what the user says. Put {{message}} or {{messages}} in its body or url.');
  return remoteAgent(
    'http',
    { method, url, body, stateful, reply },
    () => new HttpConnection(new Endpoint({ ...options, method }), { ...options, body }),
    traceOptions(options),
  );
}

function validate(options: HttpOptions): void {
  const roots = options?.session === undefined ? TURN_VALUES : [...TURN_VALUES, 'session'];
  const markers = fields({ done: marker, text: marker, error: marker });
  const rules = fields(
    {
      url: urlTemplate(roots),
      method: must((value) => METHODS.includes(value as 'GET'), `one of ${METHODS.join(', ')}`),
      headers: headerTemplates(roots),
      body: template(roots),
      reply: jsonPath,
      stream: (value, path) => (isObject(value) ? markers : flag)(value, path),
      stateful: flag,
      session: jsonPath,
      toolCalls: jsonPath,
      correlationHeader: headerName,
      traces,
    },
    'url',
  );
  rules(options, 'http');
  if (options.method === 'GET' && options.body !== undefined)
    throw badInput('http.body cannot be sent with GET. Put {{message}} in the url.');
  if (typeof options.body === 'string' && /^\s*(\{\s*"|\[\s*[{"]|\w+=)/.test(options.body))
    throw badInput("http.body must be an object, not encoded text, so that values are escaped: { q: '{{message}}' }.");
}

class HttpConnection implements Connection {
  /** Only once the path has been seen: a mistyped one must not pass for an agent that called nothing. */
  reportsTools = false;
  private readonly endpoint: Endpoint;
  private readonly options: HttpOptions;
  private session: Json | undefined;

  constructor(endpoint: Endpoint, options: HttpOptions) {
    this.endpoint = endpoint;
    this.options = options;
  }

  async send(turn: Turn): Promise<void> {
    const { stream, stateful, session, body } = this.options;
    const values = { messages: turn.messages(stateful), session: this.session };
    const { response } = await this.endpoint.request(turn, body, values);
    if (stream) await this.readStream(response, turn, stream === true ? {} : stream);
    else await this.readWhole(response, turn);
    // Without it, every turn would silently begin a new conversation.
    if (session && this.session === undefined) throw new Error(`the response has no session id at ${session}`);
  }

  private async readWhole(response: Response, turn: Turn): Promise<void> {
    if (response.headers.get('content-type')?.includes('text/event-stream'))
      throw badInput('The agent answered with server-sent events. Set the option stream.');
    const body = await wholeBody(response, turn);
    const json = parseReport(body);
    this.readFacts(json, turn);
    const { reply: path } = this.options;
    const reply = path === undefined ? body : valueAt(json, path);
    if (reply === undefined || reply === null)
      throw new Error(`the response ${json === undefined ? 'is not JSON' : `has no ${path}`}: ${turn.quote(body)}`);
    turn.show(asText(reply));
  }

  private async readStream(response: Response, turn: Turn, markers: StreamOptions): Promise<void> {
    const { reply: path } = this.options;
    const { text, done = '[DONE]' } = markers;
    let sample: string | undefined;
    for await (const event of eventsOf(response, turn, markers)) {
      this.readFacts(event.json, turn);
      sample ??= event.data;
      if (path !== undefined && event.json === undefined && /^\s*\{/.test(event.data))
        throw new Error(`an event is not whole JSON: ${turn.quote(event.data)}`);
      const piece = path === undefined ? event.data : valueAt(event.json, path);
      // A closing event often repeats the whole reply, but one that is marked by a field may hold its last piece.
      const closes = typeof done === 'string' && isMarked(event, done);
      if (typeof piece === 'string' && !closes && (!text || isMarked(event, text))) turn.append(piece, event.at);
    }
    if (!turn.seen.streamed)
      throw new Error(`no event has text${path ? ` at ${path}` : ''}; the first was ${turn.quote(sample ?? '')}`);
  }

  private readFacts(json: Json | undefined, turn: Turn): void {
    const { session, toolCalls } = this.options;
    if (session) this.session = valueAt(json, session) ?? this.session;
    const calls = toolCalls && valueAt(json, toolCalls);
    if (calls === undefined) return;
    this.reportsTools = true;
    for (const call of Array.isArray(calls) ? calls : [calls]) if (call !== null) turn.reportTool(call);
  }
}
