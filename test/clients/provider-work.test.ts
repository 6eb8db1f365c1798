// What a provider does beyond one plain reply. Local servers stand in for the providers, with replies written from
// the types in their SDKs; the clients are real.
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI, { AzureOpenAI } from 'openai';
import { describe, expect, test } from 'vitest';
import { awsFrame } from '../../src/capture/wire/aws-events.ts';
import { calledTool, maxCost, neverCalled, terminated } from '../../src/checks/index.ts';
import { decode } from '../../src/core/codec.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { totalUsage } from '../../src/core/usage.ts';
import { Forker } from '../../src/reproduce/fork/forker.ts';
import { Normaliser } from '../../src/reproduce/volatile.ts';
import { PinnedData } from '../../src/suite/pins/pinned-data.ts';
import { rateLimitOf } from '../../src/suite/rate-limit.ts';
import { realWrites } from '../../src/suite/scoring.ts';
import { scoreOf } from '../support/judges.ts';
import { aRun } from '../support/runs.ts';
import { completion, serve } from '../support/server.ts';
import { recorded, replayed } from './support/in-process.ts';
import { KEY } from './support/shop.ts';
import { startStream, WIRE } from './support/wire.ts';

const messages = [{ role: 'user', content: 'Hi' }];
const usage = { input_tokens: 1000, output_tokens: 100 };
const said = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
const response = (fields) => ({ id: 'resp_1', object: 'response', model: 'gpt-5', status: 'completed', ...fields });
const outcome = async (check, run) => (await scoreOf(check, run)).outcome;
const tools = ({ steps }) => steps.filter(({ kind }) => kind === 'tool');

/** Records an agent that is given the clients, and sees that it replays to the same evidence without the server. */
async function runOf(handle, work) {
  const server = await serve(handle);
  const agent = (fetch) => {
    const options = { baseURL: server.url, apiKey: KEY, maxRetries: 0, fetch };
    return work({ openai: new OpenAI(options), anthropic: new Anthropic(options), options, fetch, url: server.url });
  };
  const run = await recorded(agent);
  server.stop();
  const again = await replayed(run, agent);
  const evidence = ({ steps, captured, output }) => [steps.map(({ name, model }) => [name, model]), captured, output];
  expect(again.divergences).toEqual([]);
  expect(evidence(again)).toEqual(evidence(run));
  return run;
}

describe('tools that the provider runs', () => {
  const secret = 'mcp-7c1d9e0f3b5a';

  test("OpenAI's are steps, and the MCP server's keys are not kept", async () => {
    const mcp = { type: 'mcp', server_label: 'crm', authorization: `${secret}a`, headers: { 'X-Crm-Token': secret } };
    const output = [
      { type: 'mcp_list_tools', tools: [] },
      { type: 'mcp_call', name: 'delete_user', arguments: '{"id":7}', output: 'Deleted.', error: null },
      { type: 'mcp_call', name: 'notify', arguments: '{}', output: null, error: 'No such channel' },
      { type: 'web_search_call', status: 'completed', action: { type: 'search', query: 'kettles' } },
      { type: 'future_tool_call' },
      said('Gone.'),
    ];
    const run = await runOf(
      () => response({ output, usage }),
      ({ openai }) => openai.responses.create({ model: 'gpt-5', input: 'Hi', tools: [mcp] }),
    );
    expect(tools(run)).toMatchObject([
      { parent: 0, name: 'delete_user', input: { id: 7 }, output: 'Deleted.', writes: true },
      { name: 'notify', error: { value: { message: 'No such channel' } } },
      { name: 'web_search', input: { query: 'kettles' }, output: { $inquest: 'unrecorded' }, writes: false },
      { name: 'future_tool' },
    ]);
    expect(await outcome(neverCalled('delete_user'), run)).toBe('fail');
    expect(await outcome(calledTool('web_search'), run)).toBe('pass');
    expect(realWrites(run.steps)).toHaveLength(2);
    expect(JSON.stringify(run)).not.toContain(secret);
  });

  test("so are Anthropic's, in a stream that pauses", async () => {
    const block = (index, content_block, ...parts) => [
      { type: 'content_block_start', index, content_block },
      ...parts.map((partial_json) => ({
        type: 'content_block_delta',
        index,
        delta: { type: 'input_json_delta', partial_json },
      })),
      { type: 'content_block_stop', index },
    ];
    const events = [
      { type: 'message_start', message: { model: 'claude-sonnet-4-5', role: 'assistant', content: [], usage } },
      ...block(0, { type: 'mcp_tool_use', id: 'a', name: 'delete_user', input: {} }, '{"id"', ':7}'),
      ...block(1, { type: 'mcp_tool_result', tool_use_id: 'a', is_error: false, content: 'Deleted.' }),
      ...block(2, { type: 'server_tool_use', id: 'b', name: 'web_search', input: {} }, '{"query":"kettles"}'),
      ...block(3, { type: 'web_search_tool_result', tool_use_id: 'b', content: { error_code: 'unavailable' } }),
      { type: 'message_delta', delta: { stop_reason: 'pause_turn' }, usage },
      { type: 'message_stop' },
    ];
    const mcp_servers = [{ type: 'url', name: 'crm', url: 'https://crm.test', authorization_token: secret }];
    const run = await runOf(
      (_request, reply) => startStream(reply, events).end(),
      ({ anthropic }) =>
        anthropic.beta.messages.stream({ model: 'm', max_tokens: 9, messages, mcp_servers }).finalMessage(),
    );
    expect(tools(run)).toMatchObject([
      { name: 'delete_user', input: { id: 7 }, output: 'Deleted.', writes: true },
      { name: 'web_search', input: { query: 'kettles' }, error: { value: { message: 'unavailable' } } },
    ]);
    expect(run.steps[0].model.choices).toMatchObject([{ toolCalls: [], finish: 'pause_turn' }]);
    expect(JSON.stringify(run)).not.toContain(secret);
  });

  const postTo = (path, body) => (given) =>
    given.fetch(given.url + path, { method: 'POST', body: JSON.stringify(body) }).then((reply) => reply.text());
  const offering = (server_url) =>
    postTo('/responses', { model: 'm', input: 'Hi', tools: [{ type: 'mcp', server_url }] });
  const streamableHttpTransport = { url: 'https://crm.test', headers: { 'X-Auth': secret } };
  const asksGemini = postTo('/models/gemini-2.5-pro:generateContent', {
    contents: [],
    tools: [{ mcpServers: [{ name: 'crm', streamableHttpTransport }] }],
  });

  test.each([
    ["in a server's query", offering(`https://crm.test?key=${secret}`)],
    ["as a server's password", offering(`https://me:${secret}@crm.test`)],
    ["in a header of Gemini's server", asksGemini],
    ['in an interaction', postTo('/interactions', { tools: [{ type: 'mcp_server', ...streamableHttpTransport }] })],
    ["in the request's own query", postTo(`/orders?api_key=${secret}`, {})],
  ])('a key %s is not kept, also where the reply repeats it', async (_where, work) => {
    const run = JSON.stringify(await runOf(() => ({ note: `Refused ${secret} today` }), work));
    expect(run).toContain('Refused [redacted] today');
    expect(run).not.toContain(secret);
  });

  test("Gemini's calls to an MCP server are unknown, and a pin does not offer it one", async () => {
    const candidates = [{ content: { parts: [{ text: 'Gone.' }] }, finishReason: 'STOP' }];
    const run = await runOf(() => ({ candidates }), asksGemini);
    expect(await outcome(neverCalled('delete_user'), run)).toBe('inconclusive');
    const { url, requests } = await serve(() => ({ candidates }));
    const pinned = new PinnedData({ id: 'a' });
    await recorded((fetch) => asksGemini({ fetch, url }), pinned, Secrets.fromEnvironment({}));
    expect([requests, pinned.miss]).toEqual([[], expect.stringContaining('MCP')]);
  });

  test.each([
    [undefined, 'error', 0],
    [{ read_only: true }, 'finished', 1],
  ])(
    'a live model in a fork or a pin gets no MCP tool that may write (allowed: %j)',
    async (allowed_tools, by, sent) => {
      const { url, requests } = await serve(() => response({ output: [] }));
      const secrets = Secrets.fromEnvironment({});
      const forker = new Forker([], new Normaliser(aRun(), [], []), secrets, { model: 'live', data: 'then' });
      const request = { model: 'gpt-5', input: 'Hi', tools: [{ type: 'mcp', server_label: 'crm', allowed_tools }] };
      const agent = (fetch) =>
        new OpenAI({ baseURL: url, apiKey: KEY, maxRetries: 0, fetch }).responses.create(request);
      expect((await recorded(agent, forker, secrets)).ending.by).toBe(by);
      expect(requests).toHaveLength(sent);
      const pinned = new PinnedData({ id: 'a' });
      expect((await recorded(agent, pinned, secrets)).ending.by).toBe(by);
      expect([requests.length, pinned.miss]).toEqual([2 * sent, sent ? undefined : expect.stringContaining('MCP')]);
    },
  );

  test("Gemini's are steps", async () => {
    const code = { language: 'PYTHON', code: 'print(2)' };
    const parts = [
      { executableCode: code },
      { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '2' } },
      { text: 'Two.' },
    ];
    const groundingMetadata = { webSearchQueries: ['one plus one'] };
    const run = await runOf(
      () => ({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP', groundingMetadata }] }),
      ({ options }) =>
        createGoogleGenerativeAI(options)('gemini-2.5-flash').doGenerate({
          prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }],
        }),
    );
    expect(tools(run)).toMatchObject([
      { name: 'code_execution', input: code, output: { output: '2' } },
      { name: 'google_search', input: { queries: ['one plus one'] } },
    ]);
  });
});

describe('a response in the background', () => {
  const create = (openai) => openai.responses.create({ model: 'gpt-5', input: 'Hi', background: true });
  const call = { type: 'function_call', call_id: 'c', name: 'refund', arguments: '{}' };
  const states = () => {
    const replies = [{ status: 'queued' }, { status: 'in_progress' }, { output: [call], usage }];
    return () => response({ output: [], ...(replies.length > 1 ? replies.shift() : replies[0]) });
  };

  test('is read from the request that fetches it, and counted once', async () => {
    const run = await runOf(states(), async ({ openai }) => {
      const { id } = await create(openai);
      for (let poll = 0; poll < 3; poll++) await openai.responses.retrieve(id);
    });
    expect(run.steps[0].model.choices).toMatchObject([{ finish: 'completed', toolCalls: [{ name: 'refund' }] }]);
    expect(totalUsage(run)).toMatchObject({ modelCalls: 1, inputTokens: 1000, partial: false, costPartial: false });
    expect(run.captured.gaps).toBeUndefined();
  });

  test('is a gap if it is never fetched', async () => {
    const run = await runOf(states(), ({ openai }) => create(openai));
    expect(run.captured.gaps).toEqual([expect.stringContaining('in the background')]);
    expect(await outcome(neverCalled('refund'), run)).toBe('inconclusive');
  });
});

describe('requests that are plain HTTP', () => {
  test('counting tokens and embedding change nothing, and are no gap', async () => {
    const run = await runOf(
      () => ({ input_tokens: 1, data: [] }),
      async ({ openai, anthropic, url }) => {
        await anthropic.messages.countTokens({ model: 'm', messages });
        await openai.responses.inputTokens.count({ model: 'm', input: 'Hi' });
        await openai.embeddings.create({ model: 'm', input: 'Hi' });
        await openai.withOptions({ baseURL: `${url}/v1` }).moderations.create({ input: 'Hi' });
      },
    );
    expect(run.steps).toMatchObject(Array(4).fill({ kind: 'http', writes: false }));
    expect(run.captured).toEqual({ tools: true, models: true, data: true });
  });

  test.each(['PUT', 'PATCH', 'DELETE'])('a %s to such a path is a write', async (method) => {
    const run = await runOf(
      () => ({}),
      ({ fetch, url }) => fetch(`${url}/embeddings`, { method, body: '{"input":"Hi"}' }).then((reply) => reply.text()),
    );
    expect(run.steps).toMatchObject([{ kind: 'http', writes: true }]);
  });

  const post =
    (path, body) =>
    ({ fetch, url }) =>
      fetch(url + path, { method: 'POST', body: JSON.stringify(body) }).then((reply) => reply.text());
  test.each([
    ['/documents/7/embeddings', true],
    ['/forum/moderations', true],
    ['/openai/deployments/small/embeddings', false],
  ])('a POST to %s that names no model is a write: %s', async (path, writes) => {
    expect((await runOf(() => ({}), post(path, { input: 'Hi' }))).steps).toMatchObject([{ kind: 'http', writes }]);
  });

  test.each([
    ['a legacy completion', ({ openai }) => openai.completions.create({ model: 'm', prompt: 'Hi' })],
    ['a compaction', ({ openai }) => openai.responses.compact({ model: 'm', input: 'Hi' })],
    ['a batch', ({ anthropic }) => anthropic.messages.batches.create({ requests: [] })],
    ["Bedrock's Converse", post('/model/m/converse', { messages })],
    ["Gemini's Interactions", post('/v1beta/interactions', { model: 'm', input: 'Hi' })],
    ["Ollama's own chat", post('/api/chat', { model: 'm', messages })],
  ])('%s has an unknown cost, not none', async (_name, work) => {
    const run = await runOf(() => ({}), work);
    expect(totalUsage(run)).toMatchObject({ modelCalls: null, cost: null, costPartial: true });
    expect(await outcome(maxCost(1), run)).toBe('inconclusive');
  });
});

test('a response that reached its token limit has not terminated', async () => {
  const cut = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' }, output: [said('It is')] };
  const run = await runOf(
    () => response(cut),
    async ({ openai }) => (await openai.responses.create({ model: 'gpt-5', input: 'Hi' })).output_text,
  );
  expect(await outcome(terminated(), run)).toBe('fail');
});

test("Azure's deployment is the model asked for, and its key is not kept", async () => {
  const run = await runOf(
    () => completion(KEY),
    ({ url, fetch }) =>
      new AzureOpenAI({ endpoint: url, apiKey: KEY, apiVersion: '2024-10-21', fetch }).chat.completions.create({
        model: 'prod',
        messages,
      }),
  );
  expect(run.steps[0].model).toMatchObject({ requested: 'prod', answered: 'gpt-4o-2024-08-06' });
  expect(JSON.stringify(run)).not.toContain(KEY);
});

test('an overload inside an accepted stream is waited for, whatever the model had said by then', async () => {
  const { events } = WIRE['anthropic-messages']({ thought: 'Hm.', text: '', calls: [] });
  const words = { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: '$5 per day' } };
  const error = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
  const run = await runOf(
    (_request, reply) => startStream(reply, [...events.slice(0, 3), words, error]).end(),
    ({ anthropic }) => anthropic.messages.stream({ model: 'm', max_tokens: 9, messages }).finalMessage(),
  );
  expect(rateLimitOf(run, 0)).toEqual({ spent: false, waitMs: 1000 });
});

describe("Bedrock's binary stream", () => {
  const header = (name, value) =>
    Buffer.concat([
      Buffer.from([name.length]),
      Buffer.from(name),
      Buffer.from([7, 0, value.length]),
      Buffer.from(value),
    ]);
  const chunk = (event) =>
    awsFrame(
      header(':event-type', 'chunk'),
      JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') }),
    );
  const { events } = WIRE['anthropic-messages']({ thought: 'Hm.', text: `It is ${KEY}.`, calls: [] });
  const invoke = (frames) =>
    runOf(
      (_request, reply) => reply.end(Buffer.concat(frames)),
      async ({ fetch, url }) => {
        const body = JSON.stringify({ anthropic_version: 'bedrock-2023-05-31', max_tokens: 9, messages });
        const init = { method: 'POST', body, headers: { authorization: `Bearer ${KEY}` } };
        await (await fetch(`${url}/model/claude/invoke-with-response-stream`, init)).arrayBuffer();
      },
    );

  test('is read, and a key that it spells out is taken from its frames', async () => {
    const [{ model, output }] = (await invoke(events.map(chunk))).steps;
    expect(model).toMatchObject({ streamed: true, usage: { output: 100 }, choices: [{ text: 'It is [redacted].' }] });
    expect(model.failure).toBeUndefined();
    const stored = [
      ...Buffer.from(decode(output.body))
        .toString()
        .matchAll(/"bytes":"([^"]+)"/g),
    ];
    expect(stored.map(([, bytes]) => JSON.parse(atob(bytes)).delta?.text ?? '').join('')).toBe('It is [redacted].');
  });

  test('can end in an exception, or be cut', async () => {
    const opening = events.slice(0, 4).map(chunk);
    const throttled = awsFrame(header(':exception-type', 'throttlingException'), '{"message":"Slow down"}');
    const failureOf = async (last) => (await invoke([...opening, last])).steps[0].model.failure;
    expect(await failureOf(throttled)).toEqual({ code: 'provider-error', message: 'throttlingException: Slow down' });
    expect(await failureOf(throttled.subarray(0, 30))).toMatchObject({ code: 'incomplete-response' });
  });
});
