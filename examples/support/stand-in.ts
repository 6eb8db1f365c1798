import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ChatMessage } from './chat.ts';
import { decide } from './stand-in-rules.ts';

/** Serves the stand-in behind OpenAI's streaming chat API, on loopback. It does not keep the process alive. */
export async function startStandIn(): Promise<{ url: string; stop(): void }> {
  const server = createServer((request, response) => {
    json(request)
      .then((body) => stream(response, (body as { messages: ChatMessage[] }).messages))
      .catch(() => response.writeHead(400).end());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Its tokens are words. */
const tokensIn = (value: unknown): number => JSON.stringify(value).match(/\w+/g)?.length ?? 0;

function stream(response: ServerResponse, messages: ChatMessage[]): void {
  const turn = decide(messages);
  const send = (delta: object, finish: string | null = null): void => {
    response.write(
      `data: ${JSON.stringify({ model: 'stand-in', choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`,
    );
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if ('text' in turn) for (const content of turn.text.split(/(?= )/)) send({ content });
  for (const [index, [name, args]] of ('calls' in turn ? turn.calls : []).entries()) {
    send({
      tool_calls: [
        { index, id: `call_${name}`, type: 'function', function: { name, arguments: JSON.stringify(args) } },
      ],
    });
  }
  send({}, 'text' in turn ? 'stop' : 'tool_calls');
  const usage = { prompt_tokens: tokensIn(messages), completion_tokens: tokensIn(Object.values(turn)) };
  response.end(`data: ${JSON.stringify({ model: 'stand-in', choices: [], usage })}\n\ndata: [DONE]\n\n`);
}
