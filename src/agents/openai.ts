import type { RecordedResponse } from '../capture/http/response.ts';
import { badInput } from '../core/errors.ts';
import { fields, object } from '../core/rules.ts';
import type { ModelCall, Step } from '../core/run.ts';
import type { Agent } from './agent.ts';
import { Endpoint, flag, headerName, headerTemplates, wholeBody } from './endpoint.ts';
import { type Connection, remoteAgent } from './remote.ts';
import { Filler, TURN_VALUES, template, textTemplate, urlTemplate } from './template.ts';
import { textArrivals } from './text-arrivals.ts';
import { type Traced, traceOptions, traces } from './traces/options.ts';
import type { Turn } from './turn.ts';

export interface OpenaiOptions extends Traced {
  /** The base address, such as `http://localhost:8000/v1`. A template, as are all the texts here. */
  url: string;
  model: string;
  /** Such as `{{env.AGENT_KEY}}`. No key is sent unless it is named here. */
  apiKey?: string;
  /** A system message to put first. */
  system?: string;
  stream?: boolean;
  /** The agent keeps its own history, and is sent only the new message. */
  stateful?: boolean;
  headers?: Record<string, string>;
  /** More fields for the request, such as `temperature`. */
  body?: Record<string, unknown>;
  /** The header that carries the trial's thread id. Default `x-correlation-id`. */
  correlationHeader?: string;
}

const FORMAT = 'openai-chat';
const text = textTemplate(TURN_VALUES);
const RULES = fields(
  {
    url: urlTemplate(TURN_VALUES),
    model: text,
    apiKey: text,
    system: text,
    stream: flag,
    stateful: flag,
    headers: headerTemplates(TURN_VALUES),
    body: (value, path) => {
      object(value, path);
      template(TURN_VALUES)(value, path);
      const taken = ['model', 'messages', 'stream'].find((key) => Object.hasOwn(value as object, key));
      if (taken) throw badInput(`${path}.${taken} is set by the adapter. Use the options model, system and stream.`);
    },
    correlationHeader: headerName,
    traces,
  },
  'url',
  'model',
);

/** An agent behind an OpenAI-compatible chat endpoint. Its tools and its own model calls stay hidden behind it. */
export function openai(options: OpenaiOptions): Agent<object> {
  RULES(options, 'openai');
  const { model, apiKey, system, stream, stateful, correlationHeader } = options;
  const url = options.url.replace(/(?:\/chat\/completions)?\/?(?=\?|$)/, '/chat/completions');
  const headers = { ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...options.headers };
  const streaming = stream && { stream, stream_options: { include_usage: true } };

  const connect = (): Connection => {
    const endpoint = new Endpoint({ url, method: 'POST', headers, correlationHeader });
    return {
      reportsTools: false,
      async send(turn) {
        const history = turn.messages(stateful);
        const opening = system === undefined ? [] : [{ role: 'system', content: system }];
        const messages = [...opening, ...history.map((_message, index) => `{{messages[${index}]}}`)];
        const body = { model, messages, ...streaming, ...options.body };
        const named = { format: FORMAT, model: new Filler(turn, {}, { forStorage: true }).text(model) };
        const { response, step } = await endpoint.request(turn, body, { messages: history }, named);
        await wholeBody(response, turn);
        readReply(step, turn);
      },
    };
  };
  return remoteAgent('openai', { url, model, system, stateful, body: options.body }, connect, traceOptions(options));
}

/** The recorder has already parsed the reply, as it does any model's. */
function readReply(step: Step, turn: Turn): void {
  const { streamed, failure, choices } = step.model as ModelCall;
  const { text = '', toolCalls = [] } = choices[0] ?? {};
  const times = streamed ? textArrivals(FORMAT, step.output as RecordedResponse) : undefined;
  if (times) Object.assign(turn.seen, { text, streamed, arrivals: times });
  else turn.show(text);
  if (failure) throw new Error(`the agent gave no whole reply: ${failure.message}`);
  if (choices.length === 0) throw new Error('the agent gave a response without a message');
  const [call] = toolCalls;
  if (call && text.trim() === '')
    throw new Error(`the endpoint asks its client to run ${call.name}, so it is a model and not a whole agent`);
}
