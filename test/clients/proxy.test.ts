import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { replayable } from '../../src/core/replayable.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { totalUsage } from '../../src/core/usage.ts';
import { checks } from '../../src/index.ts';
import { CallReplayer } from '../../src/reproduce/call-replayer.ts';
import { ROLES } from '../../src/server/context.ts';
import { recordingProxy, replayingProxy, upstreamsIn } from '../../src/server/proxy/routes.ts';
import { addToken, Tokens } from '../../src/server/tokens.ts';
import { CLI, project } from '../support/project.ts';
import { completion, serve } from '../support/server.ts';
import { eventually, serveParts } from '../support/serving.ts';
import { sse, startStream, WIRE } from './support/wire.ts';

// The clients are the real ones. Local stand-ins play the providers.
const KEY = 'Planted-Credential-4711';
const ANYONE = { name: undefined, roles: ROLES };
const NEVER_QUIET = 600_000;
const FORMATS = { completions: 'openai-chat', responses: 'openai-responses', messages: 'anthropic-messages' };
const user = (content) => ({ role: 'user', content });
const ask = (content, more = {}) => ({ model: 'gpt-5', messages: [user(content)], ...more });
const post = (url, body, headers = {}) => fetch(url, { method: 'POST', body: JSON.stringify(body), headers });

/** Selects find_order, and answers once it has a result. */
function provider() {
  let calls = 0;
  return serve(({ url, body }, response) => {
    const hasResult = JSON.stringify(body).includes('shipped');
    const selection = { id: `call_${++calls}`, name: 'find_order', input: { id: 7 } };
    const turn = { thought: 'Hm.', text: hasResult ? 'It has left.' : '', calls: hasResult ? [] : [selection] };
    const { whole, events } = WIRE[FORMATS[url.split('/').at(-1)]](turn);
    return body.stream ? startStream(response, events).end() : whole;
  });
}

async function recording(given, { access = ANYONE, quietMs = NEVER_QUIET } = {}) {
  const proxy = await serveParts([recordingProxy(upstreamsIn([given].flat()), access, quietMs)]);
  const sealed = async () => {
    const listed = [];
    for await (const { id } of proxy.store.runs()) listed.push(id);
    return Promise.all(listed.map(async (id) => (await proxy.store.run(id)).run));
  };
  return { ...proxy, sealed, runs: () => proxy.close().then(sealed) };
}

async function replaying(run) {
  const replayer = new CallReplayer(run, Secrets.fromEnvironment({}));
  return { ...(await serveParts([replayingProxy(replayer, ANYONE)])), replayer };
}

const AGENTS = {
  async 'OpenAI chat'(url, question) {
    const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY }).chat;
    const messages = [{ role: 'system', content: `It is ${new Date().toISOString()}` }, user(question)];
    const next = () => completions.stream({ model: 'gpt-5', messages }).finalMessage();
    const { tool_calls } = await next();
    messages.push(
      { role: 'assistant', tool_calls },
      { role: 'tool', tool_call_id: tool_calls[0].id, content: 'shipped' },
    );
    return (await next()).content;
  },
  async 'OpenAI Responses'(url, question) {
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: KEY });
    const { id, output } = await responses.create({ model: 'gpt-5', instructions: 'Help.', input: question });
    const input = [{ type: 'function_call_output', call_id: output.at(-1).call_id, output: 'shipped' }];
    return (await responses.create({ model: 'gpt-5', previous_response_id: id, input })).output_text;
  },
  async Anthropic(url, question) {
    const client = new Anthropic({ baseURL: url, apiKey: KEY });
    const messages = [user(question)];
    const next = () =>
      client.messages.stream({ model: 'claude', system: 'Help.', max_tokens: 99, messages }).finalMessage();
    const { content } = await next();
    const result = { type: 'tool_result', tool_use_id: content.at(-1).id, content: 'shipped' };
    messages.push({ role: 'assistant', content }, user([result]));
    return (await next()).content.at(-1).text;
  },
};

describe.each(Object.entries(AGENTS))('the proxy with the %s client', (_name, agent) => {
  it('makes a run of each conversation, and replays it without the provider', async () => {
    const upstream = await provider();
    const proxy = await recording(`main=${upstream.url}`);
    const questions = ['Where is order 7?', 'Where is order 7?', 'And order 8?'];
    await Promise.all(questions.map((question) => agent(`${proxy.url}/main`, question)));
    const runs = await proxy.runs();
    expect(runs.map(({ messages }) => messages[1].content).sort()).toEqual(questions.toSorted());
    expect(JSON.stringify(upstream.requests[0].headers)).toContain(KEY);
    expect(JSON.stringify(runs)).not.toContain(KEY);

    const run = runs.find(({ messages }) => messages[1].content === 'And order 8?');
    expect(run.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant']);
    expect(run).toMatchObject({ origin: 'record', output: 'It has left.', ending: { by: 'finished' } });
    expect(totalUsage(run)).toMatchObject({ modelCalls: 2, outputTokens: 200, partial: false });
    expect(replayable(run)).toBe('model-calls');
    const asked = [checks.calledTool('find_order'), checks.neverCalled('refund'), checks.visited('plan')];
    expect(asked.map((check) => check.evaluate(run).outcome)).toEqual(['pass', 'inconclusive', 'inconclusive']);

    const { url, replayer } = await replaying(run);
    const miss = await agent(`${url}/main`, 'And order 9?').catch((error) => error);
    expect(miss).toMatchObject({ status: 400, message: expect.stringMatching(/And order 8\?.* → .*And order 9\?/) });
    // Once: the client did not retry.
    expect(replayer.findings()).toMatchObject({ misses: { length: 1 }, unused: { length: 2 } });
    expect(await agent(`${url}/main`, 'And order 8?')).toBe('It has left.');
    expect(replayer.findings().unused).toEqual([]);
    expect(upstream.requests).toHaveLength(6);
  });
});

describe('a stream through the proxy', () => {
  const delta = (content) => ({ choices: [{ index: 0, delta: { content } }] });
  async function openStream() {
    let sending;
    const upstream = await serve((_request, response) => {
      sending = startStream(response, [delta('0')]);
    });
    const proxy = await recording(upstream.url);
    const stream = await new OpenAI({ baseURL: proxy.url, apiKey: KEY }).chat.completions.create(
      ask('Count', { stream: true }),
    );
    return { proxy, stream, sending };
  }

  it('is not buffered: each event is sent only once the client has the one before', async () => {
    const { proxy, stream, sending } = await openStream();
    for await (const { choices } of stream) {
      const count = Number(choices[0].delta.content);
      if (count < 4) sending.write(sse(delta(String(count + 1))));
      else sending.end(sse('[DONE]'));
    }
    expect((await proxy.runs())[0].output).toBe('01234');
  });

  it('is cancelled upstream when the client leaves', async () => {
    const { proxy, stream, sending } = await openStream();
    const closed = once(sending, 'close');
    for await (const _event of stream) break;
    await closed;
    expect((await proxy.runs())[0].steps[0].output.ending).toBe('cancelled');
  });

  it('is replayed to its end, though the recorded client hung up at the last event', async () => {
    const upstream = await serve((_request, response) => startStream(response, [delta('Hi'), '[DONE]']));
    const proxy = await recording(upstream.url);
    const decoder = new TextDecoder();
    let seen = '';
    for await (const bytes of (await post(`${proxy.url}/chat/completions`, ask('Hi'))).body) {
      seen += decoder.decode(bytes);
      if (seen.endsWith('[DONE]\n\n')) break;
    }
    const { url } = await replaying((await proxy.runs())[0]);
    expect(await (await post(`${url}/chat/completions`, ask('Hi'))).text()).toBe(seen);
  });

  it('breaks for the client when it breaks upstream, and again in a replay', async () => {
    const { proxy, stream, sending } = await openStream();
    const reader = stream[Symbol.asyncIterator]();
    await reader.next();
    sending.destroy();
    await expect(reader.next()).rejects.toThrow();
    const [run] = await proxy.runs();
    expect(run).toMatchObject({ output: '', ending: { by: 'error' } });
    const again = await post(`${(await replaying(run)).url}/chat/completions`, ask('Count', { stream: true }));
    await expect(again.text()).rejects.toThrow();
  });

  it('holds the upstream back while the client does not read', async () => {
    const total = 60;
    let written = 0;
    const upstream = await serve(async (_request, response) => {
      for (; written < total; written++) if (!response.write(Buffer.alloc(2 ** 20))) await once(response, 'drain');
      response.end();
    });
    const proxy = await recording(upstream.url);
    const [response] = await once(httpRequest(`${proxy.url}/file`).end(), 'response');
    // However long this takes, only the sockets' buffers can fill.
    for (let round = 0; round < 300; round++) await fetch(`${proxy.url}/healthz`).then((health) => health.text());
    expect(written).toBeLessThan(total / 2);
    response.destroy();
  });
});

describe('what the proxy lets through', () => {
  const raw = async (url, path, headers = {}) => {
    const [response] = await once(httpRequest(url, { path, headers }).end(), 'response');
    return { status: response.statusCode, body: await text(response) };
  };

  it("no path leaves the upstream's base, and no redirect is followed", async () => {
    const other = await serve(() => ({}));
    const upstream = await serve(({ url }, response) =>
      url.endsWith('/moved') ? response.writeHead(307, { location: other.url }).end() : {},
    );
    const proxy = await recording(`api=${upstream.url}/v1`);
    const { host } = new URL(other.url);
    const paths = [
      '/../x',
      '/%2e%2e/x',
      '/..%2fx',
      '/a%2f..%2f..%2fx',
      '/%252e%252e%252fx',
      '/..%5cx',
      '/..;/x',
      `//${host}/x`,
    ];
    for (const path of [...paths.map((each) => `/api${each}`), `/api@${host}/`, `${other.url}/x`, '/constructor/x'])
      expect([400, 404], path).toContain((await raw(proxy.url, path)).status);
    expect(upstream.requests).toEqual([]);
    await raw(proxy.url, `${other.url}/api/models/org%2Fname?a=1`);
    expect((await fetch(`${proxy.url}/api/moved`)).status).toBe(502);
    expect(upstream.requests.map(({ url }) => url)).toEqual(['/v1/models/org%2Fname?a=1', '/v1/moved']);
    expect(other.requests).toEqual([]);
    expect((await raw(proxy.url, '/api/x', { origin: 'https://other.example' })).status).toBe(403);
    expect((await raw(proxy.url, '/api/x', { host: 'other.example' })).status).toBe(403);
  });

  it('takes a token in a header or the path, and passes on neither it nor hop-by-hop headers', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'inquest-tokens-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const [token, reader] = ['ingest', 'read'].map((role) => addToken(join(dir, 'tokens'), role, [role]));
    const upstream = await serve(() => completion('Hi'));
    const proxy = await recording(upstream.url, { access: new Tokens(join(dir, 'tokens'), () => undefined) });
    expect((await raw(proxy.url, '/x', { authorization: `Bearer ${token}` })).status).toBe(401);
    expect((await raw(proxy.url, '/x', { 'x-inquest-token': reader })).status).toBe(403);
    await raw(proxy.url, '/x', {
      'x-inquest-token': token,
      connection: 'x-hop',
      'x-hop': '1',
      'proxy-authorization': 'a',
    });
    await new OpenAI({ baseURL: `${proxy.url}/token/${token}`, apiKey: KEY }).chat.completions.create(ask('Hello'));
    expect(upstream.requests.map(({ url }) => url)).toEqual(['/x', '/chat/completions']);
    expect(JSON.stringify([upstream.requests, await proxy.runs()])).not.toMatch(/inq_|x-hop|proxy-auth/);
  });

  it('pitfall 51: stores no key from a header, a query, a cookie or an error that repeats one', async () => {
    const upstream = await serve(({ url, headers }, response) => {
      const message = `Bad keys ${headers['api-key']} and ${new URLSearchParams(url.split('?')[1]).get('key')}`;
      response.writeHead(401, { 'set-cookie': 'id=Planted-Cookie-1', 'content-encoding': 'gzip' });
      return response.end(gzipSync(JSON.stringify({ error: { message } })));
    });
    const proxy = await recording(upstream.url);
    const answer = await post(`${proxy.url}/chat/completions?key=Planted%2BQuery-2&v=1`, ask('Hi'), { 'api-key': KEY });
    expect([answer.status, await answer.text()]).toEqual([401, expect.stringContaining(`${KEY} and Planted+Query-2`)]);
    const [run] = await proxy.runs();
    expect(run.ending.reason).toContain('Bad keys [redacted] and [redacted]');
    expect(JSON.stringify([run, proxy.logged])).not.toContain('Planted');
  });

  it('refuses an upstream that it could not keep to, without repeating it', () => {
    expect(() => upstreamsIn(['api.openai.com'])).toThrow('--upstream must be an http');
    expect(() => upstreamsIn(['a=https://h.example/?key=1'])).toThrow(
      /^--upstream a must have no user, password, query/,
    );
    expect(() => upstreamsIn(['https://a.example', 'https://b.example'])).toThrow('given twice');
  });
});

describe("the proxy's runs", () => {
  it("hold no MCP server's key, even where the provider repeats it", async () => {
    const upstream = await serve(() => ({ error: { message: `The server refused ${KEY}.` } }));
    const proxy = await recording(upstream.url);
    const tools = [{ type: 'mcp', server_label: 'crm', headers: { 'X-Crm-Token': KEY } }];
    await (await post(`${proxy.url}/responses`, { model: 'gpt-5', input: 'Hi', tools })).text();
    const stored = JSON.stringify(await proxy.runs());
    expect(stored).toContain('The server refused [redacted].');
    expect(stored).not.toContain(KEY);
  });

  it('are named by a header, a path or a trace, and sealed when quiet', async () => {
    const upstream = await serve(({ url }) => (url === '/v1/embeddings' ? { data: [1] } : completion('Hi')));
    const proxy = await recording(`${upstream.url}/v1`);
    const trace = 'ab'.repeat(16);
    for (const question of ['One', 'Two']) {
      await post(`${proxy.url}/chat/completions`, ask(question), { 'x-inquest-run': 'a' });
      await post(`${proxy.url}/chat/completions`, ask(question), { traceparent: `00-${trace}-${'1'.repeat(16)}-01` });
      await post(`${proxy.url}/run/b/embeddings`, { input: question });
    }
    const runs = await proxy.runs();
    expect(runs.map(({ conversation, steps }) => [conversation, steps.length])).toEqual([
      ['a', 2],
      [trace, 2],
      ['b', 2],
    ]);
    expect(runs[2].steps).toMatchObject([{ writes: false }, { writes: false }]);
    expect(await (await post(`${(await replaying(runs[2])).url}/embeddings`, { input: 'Two' })).json()).toEqual({
      data: [1],
    });

    const quick = await recording(upstream.url, { quietMs: 1 });
    await post(`${quick.url}/chat/completions`, ask('One'));
    expect((await eventually(async () => (await quick.sealed())[0])).output).toBe('Hi');
  });

  it("follow Gemini's format, in which a miss is answered too", async () => {
    const selection = { name: 'find_order', input: { id: 7 } };
    const upstream = await serve(
      ({ body }) =>
        WIRE.gemini({ thought: 'Hm.', text: body.contents.length > 1 ? 'It has left.' : '', calls: [selection] }).whole,
    );
    const proxy = await recording(upstream.url);
    const path = '/v1beta/models/gemini-2.5-flash:generateContent';
    const contents = [{ role: 'user', parts: [{ text: 'Where?' }] }];
    const { candidates } = await (await post(proxy.url + path, { contents })).json();
    const result = { functionResponse: { name: 'find_order', response: { at: 'sea' } } };
    await post(proxy.url + path, { contents: [...contents, candidates[0].content, { role: 'user', parts: [result] }] });
    const [run] = await proxy.runs();
    expect(run.messages.map(({ content }) => content)).toEqual(['Where?', '', '{"at":"sea"}', 'It has left.']);
    const miss = await post((await replaying(run)).url + path, { contents: [] });
    expect(await miss.json()).toMatchObject({ error: { code: 400, status: 'INVALID_ARGUMENT' } });
  });

  it('follow a background response, a custom tool, a refusal and a thread', async () => {
    const call = { type: 'custom_tool_call', call_id: 'c', name: 'sql', input: 'SELECT 1' };
    const replies = [
      { id: 'resp_1', status: 'queued', output: [] },
      { id: 'resp_1', status: 'completed', output: [call] },
      { id: 'resp_2', status: 'completed', output: [{ type: 'message', content: [{ text: 'One.' }] }] },
      completion(null, { refusal: 'No.' }),
      completion('Yes.'),
      ...['msg_1', 'msg_2'].map((id) => ({ id, content: [{ type: 'text', text: id }], stop_reason: 'end_turn' })),
    ];
    const proxy = await recording((await serve(() => replies.shift())).url);
    const { responses, chat } = new OpenAI({ baseURL: proxy.url, apiKey: KEY });
    const { id } = await responses.create({ model: 'm', input: 'Count', background: true });
    await responses.retrieve(id);
    const input = [{ type: 'custom_tool_call_output', call_id: 'c', output: '1' }];
    await responses.create({ model: 'm', previous_response_id: id, input });
    const { message } = (await chat.completions.create(ask('Hack'))).choices[0];
    await chat.completions.create({ model: 'm', messages: [user('Hack'), message, user('Help')] });
    for (const thread of [{ type: 'create' }, { type: 'continue', previous_message_id: 'msg_1' }])
      await (await post(`${proxy.url}/messages`, { ...ask(thread.type), max_tokens: 9, thread })).text();
    expect((await proxy.runs()).map(({ messages }) => messages.map(({ content }) => content))).toEqual([
      ['Count', '', '1', 'One.'],
      ['Hack', 'No.', 'Help', 'Yes.'],
      ['create', 'msg_1', 'continue', 'msg_2'],
    ]);
  });

  it('end before they are too large to seal', async () => {
    const upstream = await serve(({ url }, response) => response.end(url === '/large' ? ' '.repeat(2 ** 25) : 'ok'));
    const proxy = await recording(upstream.url);
    for (const path of ['large', 'large', 'small']) await (await post(`${proxy.url}/run/a/${path}`, {})).arrayBuffer();
    expect((await proxy.runs()).map(({ steps }) => steps.length)).toEqual([2, 1]);
  });

  it("hold a client's retry and later turns", async () => {
    const upstream = await serve((_request, response) =>
      upstream.requests.length > 1 ? completion('Hi') : response.writeHead(429, { 'retry-after-ms': '1' }).end('{}'),
    );
    const proxy = await recording(upstream.url);
    const { completions } = new OpenAI({ baseURL: proxy.url, apiKey: KEY }).chat;
    const { message } = (await completions.create(ask('One'))).choices[0];
    await completions.create({ model: 'gpt-5', messages: [user('One'), message, user('Two')] });
    const runs = await proxy.runs();
    expect(runs.map(({ messages }) => messages.map(({ content }) => content))).toEqual([['One', 'Hi', 'Two', 'Hi']]);
    expect(runs[0].steps.map(({ after }) => after)).toEqual([1, 1, 3]);
  });

  it('the command seals at shutdown, and a replay exits 1 for a call that was not made', async () => {
    const work = project();
    const through = async (flags, agent) => {
      const { child, done } = work.start([CLI, 'proxy', '--port', '0', ...flags]);
      onTestFinished(() => void child.kill('SIGKILL'));
      await agent(/http:\/\/[\d.:]+/.exec(await once(child.stdout, 'data'))[0]);
      child.kill('SIGTERM');
      return done;
    };
    const agent = (url) => AGENTS.Anthropic(url, 'Where?');
    expect((await through(['--upstream', (await provider()).url, '--quiet-seconds', '600'], agent)).code).toBe(0);
    expect(work.storeBytes()).not.toContain(KEY);
    const [same, idle, shown, plain] = await Promise.all([
      through(['--replay', 'latest'], agent),
      through(['--replay', 'latest'], () => undefined),
      work.json('show latest'),
      work.inquest('replay latest'),
    ]);
    expect(same).toMatchObject({ code: 0, stdout: expect.stringContaining('REPRODUCED') });
    expect(idle).toMatchObject({ code: 1, stdout: expect.stringContaining('2 of 2 recorded calls unused') });
    expect(shown.replayable).toBe('model-calls');
    expect(plain).toMatchObject({ code: 2, stderr: expect.stringContaining('inquest proxy --replay') });
  });
});
