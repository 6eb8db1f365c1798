import { expect, test } from 'vitest';
import { serve } from '../../test/support/server.ts';
import { Endpoint, serverUrl } from './endpoint.ts';

/** Answers with each `[status, headers, body]` in turn, and then with success. */
async function answering(replies, options = {}) {
  const server = await serve((_, response) => {
    const [status, headers, body] = replies.shift() ?? [200, {}, 'ok'];
    return response.writeHead(status, headers).end(body);
  });
  const warned = [];
  const settings = { firstWaitMs: 1, warn: (line) => warned.push(line), ...options };
  const endpoint = new Endpoint({ authorization: 'Bearer planted4Key' }, settings);
  return { ...server, warned, ask: (sent) => endpoint.request(new URL(`${server.url}/a?user=ann`), sent) };
}

test('pitfall 37: a 429 is waited out, whether it gives seconds or a date by its own clock', async () => {
  const date = { date: 'Tue, 06 Jan 2026 10:00:00 GMT', 'retry-after': 'Tue, 06 Jan 2026 10:00:01 GMT' };
  const { ask, warned } = await answering([
    [429, { 'retry-after': '0' }],
    [429, date],
    [503, {}],
  ]);
  expect(String((await ask()).body)).toBe('ok');
  expect(warned.map((line) => /answered (\d+). Trying again in (\d) s/.exec(line).slice(1).join())).toEqual([
    '429,0',
    '429,1',
    '503,1',
  ]);
});

test('a wait over the cap, a refusal and the last try each end it, saying why', async () => {
  const { ask, requests } = await answering(
    [[429, { 'retry-after': '3600' }], [400, {}, '{"message":"No planted4Key."}'], [500], [502]],
    { retries: 1 },
  );
  await expect(ask()).rejects.toThrow('/a answered 429, and asks for a wait of 3600 s');
  await expect(ask()).rejects.toThrow('/a answered 400 (No [redacted]).');
  await expect(ask()).rejects.toThrow('/a answered 502, on the last of 2 tries.');
  expect(requests).toHaveLength(4);
});

test('a server that stalls times out', async () => {
  const { url } = await serve((_, response) => response);
  const endpoint = new Endpoint({}, { timeoutMs: 20, retries: 1, firstWaitMs: 1 });
  await expect(endpoint.request(new URL(url))).rejects.toThrow('did not answer within 0.02 s, on the last of 2 tries');
});

test('a redirect is followed only within the origin, and never turns a POST into a GET', async () => {
  const elsewhere = await serve(() => ({}));
  const { ask, requests } = await answering([
    [308, { location: '/b' }],
    [200],
    [307, { location: elsewhere.url }],
    [302, { location: '/b' }],
  ]);
  await ask();
  expect(requests.map(({ url }) => url)).toEqual(['/a?user=ann', '/b']);
  await expect(ask()).rejects.toThrow(`redirects to ${elsewhere.url}, which is not followed`);
  await expect(ask({ type: 'text/plain', body: 'x' })).rejects.toThrow('redirects, which is not followed');
  expect(elsewhere.requests).toEqual([]);
});

test('an address with a password in it is refused and not repeated', () => {
  expect(() => serverUrl('https://a:hunter2@localhost', '--url')).toThrow(
    /^--url must hold no user, password or query\. [^2]*$/,
  );
  expect(() => serverUrl('localhost:3000', '--url')).toThrow('must start with http');
});
