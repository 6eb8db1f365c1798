// A local server stands in for the provider. The AI SDK's clients are real.
import { afterEach, expect, test, vi } from 'vitest';
import { rubric } from '../src/checks/index.ts';
import { similarities } from '../src/models/embedder.ts';
import { Judging } from '../src/models/judging.ts';
import { runCase } from '../src/suite/run-case.ts';
import { hurried } from '../src/testers/personas.ts';
import { exchange, memory, PASS, scoreOf } from './support/judges.ts';
import { completion, serve } from './support/server.ts';

afterEach(() => vi.unstubAllEnvs());

async function provider(handle) {
  const server = await serve(handle);
  for (const name of ['OPENAI_BASE_URL', 'OPENAI_COMPATIBLE_BASE_URL']) vi.stubEnv(name, server.url);
  vi.stubEnv('OPENAI_API_KEY', 'none');
  return server;
}

const refuse = (response, status, message) => response.writeHead(status).end(JSON.stringify({ error: { message } }));
const judge = (model, cache = undefined) => scoreOf(rubric('It is polite.'), exchange(), new Judging({ model }, cache));

test.each(['openai:prod', 'openai-compatible:gpt-5'])('%s, a reasoning model, gets what it accepts', async (model) => {
  const { requests } = await provider(({ body }, response) => {
    if ('max_tokens' in body)
      return refuse(response, 400, "'max_tokens' is not supported. Use 'max_completion_tokens'.");
    if ('temperature' in body) return refuse(response, 400, "'temperature' is not supported with this model.");
    return completion(JSON.stringify(PASS));
  });
  const cache = memory();
  expect((await judge(model, cache)).outcome).toBe('pass');
  expect(requests.at(-1).body).toMatchObject({ max_completion_tokens: 4096, response_format: { type: 'json_schema' } });
  expect((await judge(model, cache)).outcome).toBe('pass');
  expect(requests).toHaveLength(3);
});

test('so does one that plays a persona, which is refused only at its first message', async () => {
  const { requests } = await provider(({ body }, response) => {
    if ('max_tokens' in body)
      return refuse(response, 400, "'max_tokens' is not supported. Use 'max_completion_tokens'.");
    if ('temperature' in body) return refuse(response, 400, "'temperature' is not supported with this model.");
    return completion(requests.length === 3 ? 'Please cancel my order.' : 'The one from Monday.');
  });
  const { messages } = await runCase(() => 'Which order?', {
    user: hurried({ goal: 'cancel my order', maxTurns: 2 }),
    tester: { model: 'openai-compatible:prod', temperature: 0.5 },
  });
  expect(messages[2].content).toBe('The one from Monday.');
  expect(requests.filter(({ body }) => 'temperature' in body)).toHaveLength(2);
});

test('a request that no wait can help is sent once', async () => {
  const { requests } = await provider((_request, response) => refuse(response, 429, 'Request too large for gpt-4o'));
  expect((await judge('openai:gpt-4o')).outcome).toBe('error');
  expect(requests).toHaveLength(1);
});

test('a reply over the limit is an error, and is not asked for again', async () => {
  const { requests } = await provider((_request, response) => response.end(Buffer.alloc(33 * 2 ** 20, ' ')));
  expect((await judge('openai:gpt-4o')).reason).toContain('the reply is over the limit of 32 MiB');
  expect(requests).toHaveLength(1);
});

test('an embedder waits out a rate limit', async () => {
  const { requests } = await provider(({ body }, response) =>
    requests.length === 1
      ? refuse(response, 429, 'Please try again in 1ms.')
      : { data: body.input.map(() => ({ embedding: [1] })) },
  );
  const context = { signal: new AbortController().signal, judging: new Judging() };
  expect(await similarities('openai:text-embedding-3-small', 'a', ['b'], context)).toEqual([1]);
});
