import * as agents from '../../agents/index.ts';
import { exportedFunction } from './modules.ts';
import {
  about,
  choice,
  data,
  either,
  fields,
  flag,
  isMapping,
  listOf,
  mapped,
  object,
  oneKeyOf,
  oneOrMore,
  recordOf,
  type Shape,
  text,
  whole,
} from './shapes.ts';

type Name = keyof typeof agents;
type Options<N extends Name> = Record<keyof Parameters<(typeof agents)[N]>[0], Shape>;

function adapter<N extends Name>(name: N, description: string, options: Options<N>, ...required: string[]): Shape {
  const make = Reflect.get(agents, name) as (given: unknown) => unknown;
  // An adapter's errors start with its own name, as in "http.url must be …".
  return about(
    description,
    mapped(fields(options, { required }), (given, place) => place.run(() => make(given), 'agent.')),
  );
}

const headers = about('Sent with each request. A secret goes in as {{env.NAME}}.', recordOf(text));
const stateful = about('The agent keeps its own history, and is sent only the new message.', flag);
const correlationHeader = about("The header that carries the trial's thread id. Default x-correlation-id.", text);
const traces = about(
  "The spans that the agent emits under the trial's traceparent become steps of the run.",
  either(
    isMapping,
    fields({
      port: about('Receive OTLP on this port. Default: through inquest serve, or for a command any port.', whole(1)),
      waitMs: about("The longest wait for a turn's spans. Default 10,000.", whole(1)),
    }),
    flag,
  ),
);
const marker = either(isMapping, object, text);

const ADAPTERS: Record<Name, Shape> = {
  http: adapter(
    'http',
    'An agent behind an HTTP endpoint.',
    {
      url: about('The address. Like headers and body, it is a template.', text),
      method: about('Default POST.', choice(['POST', 'PUT', 'PATCH', 'GET'])),
      headers,
      body: about("Such as { q: '{{message}}' }. Default: { messages, threadId, vars }.", data),
      reply: about('The path of the reply in the response, or in each event. Default: all of it.', text),
      stream: about(
        'The response is a stream of server-sent events.',
        either(
          isMapping,
          fields({
            done: about("The event that ends a reply. Default '[DONE]'.", marker),
            text: about("The events that carry the reply's text.", marker),
            error: about('The event that reports a failure. Default error.', marker),
          }),
          flag,
        ),
      ),
      stateful,
      session: about('The path of an id that the server issues. Later turns send it as {{session}}.', text),
      toolCalls: about('The path of the tool calls that the agent made.', text),
      correlationHeader,
      traces,
    },
    'url',
  ),
  openai: adapter(
    'openai',
    'An agent behind an OpenAI-compatible chat endpoint.',
    {
      url: about('The base address, such as http://localhost:8000/v1.', text),
      model: about('The model to ask for.', text),
      apiKey: about("Such as '{{env.AGENT_KEY}}'. No key is sent unless it is named here.", text),
      system: about('A system message to put first.', text),
      stream: about('Asks for a streamed reply.', flag),
      stateful,
      headers,
      body: about('More fields for the request, such as temperature.', object),
      correlationHeader,
      traces,
    },
    'url',
    'model',
  ),
  command: adapter(
    'command',
    'An agent in a process that speaks JSON lines.',
    {
      run: about('A program and its arguments, or one line for the shell.', oneOrMore(text)),
      cwd: about("Default: the suite's folder.", text),
      env: about('Added to the environment. The values are templates.', recordOf(text)),
      stateful,
      reportsTools: about('The process reports every tool call, so one that it does not report did not happen.', flag),
      proxy: about(
        "Variables that hold a model's base URL, each with the real one. Calls are recorded.",
        recordOf(text),
      ),
      traces,
    },
    'run',
  ),
  python: adapter(
    'python',
    'A Python function, recorded step by step.',
    {
      function: about('The file and the function in it, such as agent.py:reply.', text),
      python: about('The interpreter. Default python3.', text),
    },
    'function',
  ),
  browser: adapter(
    'browser',
    'An agent behind a chat page, in Chromium. Put quotes around selectors.',
    {
      url: about('The address of the page.', text),
      input: about('Selects where the user types.', text),
      send: about('Selects the button that sends. Default: the Enter key.', text),
      replies: about("Selects each of the agent's messages.", text),
      error: about('Selects an error banner.', text),
      busy: about('Selects what shows while the agent answers. Give this or done.', text),
      done: about('Selects what appears when a reply is complete.', text),
      click: about('Clicked in order once the page has loaded.', listOf(text)),
      frame: about('Selects the iframe that holds the chat.', text),
      ready: about('Awaited before the first message.', text),
      storageState: about('A file of cookies and local storage that Playwright saved.', text),
      timeoutMs: about('The longest wait for one reply. Default 30,000.', whole(1)),
      executable: about("The browser's program.", text),
      correlationHeader,
      traces,
    },
    'url',
    'input',
    'replies',
  ),
};

export const agent = either(
  isMapping,
  oneKeyOf(`one of ${Object.keys(ADAPTERS).join(', ')}`, ADAPTERS),
  exportedFunction,
);
