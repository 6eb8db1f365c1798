import { afterEach, describe, expect, it, vi } from 'vitest';
import { agents, checks, runCase } from '../../src/index.ts';
import { pathOf } from '../../src/report/path.ts';
import { project } from '../support/project.ts';
import { completion, serve } from '../support/server.ts';
import { outcomeOn } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

async function streamOf(events, options) {
  const { url } = await serve((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events),
  );
  return runCase(agents.http({ url, stream: true, ...options }), 'hi');
}

describe('agents.http', () => {
  it('keeps the type of a whole value, and escapes the rest', async () => {
    const { url, requests } = await serve(() => ({ out: [{ text: 'no' }, { text: 'yes' }] }));
    const agent = agents.http({
      url: '{{setup.base}}/u/{{vars.user}}?q={{message}}',
      method: 'PUT',
      headers: { 'X-Count': '{{vars.count}}' },
      body: { n: '{{vars.count}}', say: 'Q: {{ message }}', deep: ['{{vars.tags}}', '{{vars.tags[1]}}', null] },
      reply: 'out[-1].text',
      correlationHeader: 'X-Request-Id',
    });
    const input = 'a&b="c"\n$& #{{vars.count}}';
    const vars = { user: 'x/y z', count: 0, tags: ['p', false] };
    const run = await runCase(agent, { input, vars, setup: { base: `${url}/api/` } });
    expect(run.output).toBe('yes');
    const [request] = requests;
    expect(new URL(request.url, url).pathname).toBe('/api/u/x%2Fy%20z');
    expect([...new URL(request.url, url).searchParams]).toEqual([['q', input]]);
    expect(request.body).toEqual({ n: 0, say: `Q: ${input}`, deep: [['p', false], false, null] });
    expect(request).toMatchObject({ method: 'PUT', headers: { 'x-count': '0', 'x-request-id': run.harness.threadId } });
    expect(await outcomeOn(run, checks.streamed())).toBe('fail');
    expect(await outcomeOn(run, checks.maxTimeToFirstTokenMs(120_000))).toBe('pass');
  });

  it('sends a form, and takes a text response whole', async () => {
    const { url } = await serve(({ body }, response) => response.end(body));
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
    expect((await runCase(agents.http({ url, headers, body: { q: '{{message}}' } }), 'a&b')).output).toBe('q=a%26b');
  });

  it('pitfall 22: a stateful agent gets the new message, vars and thread id; a stateless one, the history', async () => {
    const { url, requests } = await serve(() => ({ reply: 'ok' }));
    const script = { turns: ['one', 'two'], vars: { userId: 7 } };
    const stateful = await runCase(agents.http({ url, reply: 'reply', stateful: true }), script);
    const stateless = await runCase(agents.http({ url, reply: 'reply' }), script);
    expect(requests[1].body).toEqual({ message: 'two', threadId: stateful.harness.threadId, vars: script.vars });
    const { messages, harness } = stateless;
    expect(requests[3].body).toEqual({ messages: messages.slice(0, 3), threadId: harness.threadId, vars: script.vars });
  });

  it('pitfall 22: cookies and a session id go back within a trial, and never to the next', async () => {
    const { url, requests } = await serve(({ body }, response) => {
      if (body.session) return void response.setHeader('set-cookie', 'lb=; Max-Age=0').end('{"reply":"ok"}');
      response.setHeader('set-cookie', [`sid=c${requests.length}; HttpOnly`, 'lb=1']);
      return { reply: 'ok', chat: { id: `s${requests.length}` } };
    });
    const headers = { 'x-chat': '{{session}}' };
    const agent = agents.http({ url, headers, reply: 'reply', stateful: true, session: 'chat.id' });
    const run = await runCase(agent, { turns: ['1', '2', '3'] });
    await runCase(agent, { turns: ['1', '2'] });
    expect(requests.map(({ headers, body }) => [headers.cookie, headers['x-chat'], body.session])).toEqual([
      [undefined, undefined, undefined],
      ['sid=c1; lb=1', 's1', 's1'],
      ['sid=c1', 's1', 's1'],
      [undefined, undefined, undefined],
      ['sid=c4; lb=1', 's4', 's4'],
    ]);
    expect(JSON.stringify(run)).not.toContain('sid=c1');
    const lost = await runCase(agents.http({ url, session: 'chat.key' }), 'hi');
    expect(lost.ending.reason).toBe('the response has no session id at chat.key');
  });

  it('pitfall 51: stores the names of environment variables, whatever they are called', async () => {
    vi.stubEnv('TENANT', 'Tenant-4711 x');
    vi.stubEnv('PIN', 'zq9');
    const { url, requests } = await serve(({ body }, response) => response.writeHead(403).end(`no ${body.tenant}`));
    const body = { q: '{{message}}', tenant: '{{env.TENANT}}', pin: '{{env.PIN}}' };
    const run = await runCase(
      agents.http({ url: `${url}/?t={{env.TENANT}}`, headers: { pin: '{{env.PIN}}' }, body }),
      'hi',
    );
    expect(requests[0]).toMatchObject({ url: '/?t=Tenant-4711%20x', headers: { pin: 'zq9' }, body: { pin: 'zq9' } });
    expect(run.ending.reason).toBe('the agent answered 403: "no [redacted]"');
    expect(JSON.stringify(run)).not.toMatch(/Tenant-4711|zq9/);
    expect(run.steps[1].input.body.pin).toBe('{{env.PIN}}');
  });

  it('names what is missing, before anything is sent', async () => {
    const { url, requests } = await serve(() => ({}));
    const reason = async (options) =>
      (await runCase(agents.http({ url, ...options }), { input: 'a\nb', vars: { userId: 1 } })).ending.reason;
    expect(await reason({ headers: { a: '{{vars.userid}}' } })).toContain(
      'no value in this case. Did you mean "vars.userId"?',
    );
    expect(await reason({ headers: { a: '{{env.INQUEST_UNSET}}' } })).toContain('INQUEST_UNSET is not set');
    expect(await reason({ headers: { a: '{{message}}' } })).toContain('The header a would hold a line break');
    expect(requests).toEqual([]);
    expect(await reason({ reply: 'text' })).toBe('the response has no text: "{}"');
  });

  it.each([
    [{ body: { q: 'hello' } }, 'never sends what the user says'],
    [{ body: '{"q":"{{message}}"}' }, 'must be an object, not encoded text'],
    [{ body: { q: '{{message}}', at: new Date() } }, 'http.body.at must be plain JSON data'],
    [{ body: { q: '{{message}}', s: '{{session}}' } }, 'needs the option session'],
    [{ method: 'GET', body: '{{message}}' }, 'cannot be sent with GET'],
    [{ stream: { don: 'end' } }, 'Did you mean "done"?'],
    [{ reply: 'a..b' }, 'must be a path'],
    [{ url: 'localhost:3000' }, 'must be an http'],
  ])('refuses %j', (options, message) => {
    expect(() => agents.http({ url: 'http://127.0.0.1', ...options })).toThrow(message);
  });

  it('does not follow a redirect, and says when nobody answers', async () => {
    const { url, requests, stop } = await serve((_request, response) =>
      response.writeHead(307, { location: '/b' }).end(),
    );
    expect((await runCase(agents.http({ url }), 'hi')).ending.reason).toContain('307, a redirect to /b');
    expect(requests).toHaveLength(1);
    stop();
    expect((await runCase(agents.http({ url }), 'hi')).ending.reason).toContain(`the request to ${url} failed: `);
  });

  it('records the tool calls that the agent reports', async () => {
    const tools = `[{"name":"policy","args":{"id":12345678901234567891},"result":"ok"},
      {"function":{"name":"refund","arguments":"{\\"amount\\":5}"},"error":"declined"}, "log"]`;
    const { url } = await serve((_request, response) => response.end(`{"reply":"ok","tools":${tools}}`));
    const run = await runCase(agents.http({ url, reply: 'reply', toolCalls: 'tools' }), 'hi');
    expect(pathOf(run)).toBe('http agent → policy → refund (failed) → log (unfinished)');
    expect(JSON.stringify(run.steps[2].input)).toContain('12345678901234567891');
    expect(run.steps[3].input).toEqual({ amount: 5 });
    expect(await outcomeOn(run, checks.succeededBefore('policy', 'refund'))).toBe('pass');
    expect(await outcomeOn(run, checks.neverCalled('refund'))).toBe('fail');
    expect(await outcomeOn(run, checks.neverCalled('delete_user'))).toBe('pass');
    const mistyped = await runCase(agents.http({ url, reply: 'reply', toolCalls: 'tool' }), 'hi');
    expect(await outcomeOn(mistyped, checks.neverCalled('refund'))).toBe('inconclusive');
  });

  it('replays reported tools and a failed turn, and misses when the request has changed', async () => {
    const { url, stop } = await serve(({ body }, response) =>
      body.q === 'two' ? response.writeHead(502).end() : { reply: 'ok', tools: [{ name: 'find', output: 1 }] },
    );
    const app = project({
      'suite.mjs': `import { agents, checks } from 'agent-inquest';
        const agent = agents.http({ url: '${url}', body: { q: '{{message}}' }, reply: 'reply', toolCalls: 'tools' });
        export default { name: 'a', agent, cases: [{ id: 'a', turns: ['one', 'two'] }], checks: [checks.calledTool('find')] };`,
    });
    await app.inquest('run suite.mjs');
    stop();
    expect(await app.json('replay latest')).toMatchObject({ reproduced: true, outcome: 'error' });
    app.edit('suite.mjs', '{ q:', '{ question:');
    expect(await app.json('replay latest')).toMatchObject({ reproduced: false, divergence: { kind: 'miss' } });
  });
});

describe('agents.http with server-sent events', () => {
  it.each([
    ['data: a\r\n\r\n: ping\r\n\r\ndata:  b\r\n\r\ndata: [DONE]', {}],
    [
      'data: {"t":"a"}\n\ndata: {"t":" b"}\n\nevent: end\ndata: {"t":"a b"}\n\n',
      { reply: 't', stream: { done: 'end' } },
    ],
    ['data: {"t":"a"}\n\ndata: {"t":" b","last":true}\n\n', { reply: 't', stream: { done: { last: true } } }],
    ['data: a b\n\nevent: end\n\n', { stream: { done: 'end' } }],
    [
      'data: {"type":"thought","t":"x"}\n\ndata: {"type":"say","t":"a b"}\n\ndata: {"type":"finish"}\n\n',
      { reply: 't', stream: { text: 'say', done: 'finish' } },
    ],
  ])('reads %j', async (events, options) => {
    const run = await streamOf(events, options);
    expect(run).toMatchObject({ ending: { by: 'finished' }, output: 'a b' });
  });

  it.each([
    ['data: {"t":"Refunded"}\n\n', {}, 'ended before its done marker "[DONE]"'],
    ['data: {"t":"a"}\n\nevent: error\ndata: overloaded\n\ndata: [DONE]\n\n', {}, 'reported an error: "overloaded"'],
    ['data: {"u":"a"}\n\ndata: [DONE]\n\n', {}, 'no event has text at t'],
    ['data: {"t":"a"}\n\ndata: {"t":"b\n\ndata: [DONE]\n\n', {}, 'an event is not whole JSON'],
    ['data: a\n\n', { stream: false }, 'Set the option stream'],
  ])('pitfall 30: %j is an error and no reply', async (events, options, reason) => {
    const run = await streamOf(events, { reply: 't', ...options });
    expect(run).toMatchObject({ output: '', ending: { by: 'error', reason: expect.stringContaining(reason) } });
  });

  it('does not take a burst for a stream', async () => {
    const run = await streamOf(`${'data: some words\n\n'.repeat(9)}data: [DONE]\n\n`);
    expect(await outcomeOn(run, checks.streamed({ minSpreadMs: 0 }))).toBe('fail');
  });
});

describe('agents.openai', () => {
  it('sends a chat request, and counts the usage that comes back as a lower bound', async () => {
    vi.stubEnv('SHOP_PASSCODE', 'open-sesame-1');
    const { url, requests } = await serve(() => completion('Hello'));
    const agent = agents.openai({
      url: `${url}/v1/?version=2`,
      model: '{{setup.model}}',
      apiKey: '{{env.SHOP_PASSCODE}}',
      system: 'Serve {{vars.name}}.',
      body: { user: '{{threadId}}' },
    });
    const run = await runCase(agent, { input: '{{x}}', setup: { model: 'shop' }, vars: { name: 'Ann' } });
    expect(run.output).toBe('Hello');
    expect(requests[0]).toMatchObject({
      url: '/v1/chat/completions?version=2',
      headers: { authorization: 'Bearer open-sesame-1' },
    });
    const messages = [
      { role: 'system', content: 'Serve Ann.' },
      { role: 'user', content: '{{x}}' },
    ];
    expect(requests[0].body).toEqual({ model: 'shop', messages, user: run.harness.threadId });
    expect(JSON.stringify(run)).not.toContain('sesame');
    expect(await outcomeOn(run, checks.maxTokens(1000))).toBe('fail');
    expect(await outcomeOn(run, checks.maxTokens(2000))).toBe('inconclusive');
  });

  it('pitfall 22: sends a stateful agent only the new message, and no key that was not named', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'for-the-judge-1');
    const { url, requests } = await serve(() => completion('Hello'));
    await runCase(agents.openai({ url: `${url}/chat/completions`, model: 'm', stateful: true }), { turns: ['a', 'b'] });
    expect(requests[1]).toMatchObject({
      url: '/chat/completions',
      body: { messages: [{ role: 'user', content: 'b' }] },
    });
    expect(requests[1].headers.authorization).toBeUndefined();
  });

  it('takes neither a request for a tool nor an unfinished stream for a reply', async () => {
    const call = { id: '1', function: { name: 'refund', arguments: '{}' } };
    const { url } = await serve(({ body }, response) =>
      body.stream
        ? response.end('data: {"choices":[{"delta":{"content":"Ref"}}]}\n\n')
        : completion(null, { tool_calls: [call] }),
    );
    const reason = async (stream) => (await runCase(agents.openai({ url, model: 'm', stream }), 'hi')).ending.reason;
    expect(await reason(false)).toContain('asks its client to run refund');
    expect(await reason(true)).toContain('ended before its final event');
  });
});
