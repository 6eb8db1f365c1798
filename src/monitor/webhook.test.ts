import { inspect } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serve } from '../../test/support/server.ts';
import { sendWebhook, webhookTarget } from './webhook.ts';

const QUICK = { firstWaitMs: 1 };
const at = (server) => webhookTarget(`${server.url}/hooks/T0/private-part`, {});

test('the signature is that of the Standard Webhooks test vector', () => {
  vi.useFakeTimers({ now: 1614265330_000 });
  onTestFinished(() => void vi.useRealTimers());
  const INQUEST_WEBHOOK_SECRET = ['whsec', 'MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'].join('_');
  const target = webhookTarget(undefined, { INQUEST_WEBHOOK_URL: 'http://127.0.0.1/', INQUEST_WEBHOOK_SECRET });
  expect(target.request('msg_p5jXN8AQM9LWM0D4loKWxJek', '{"test": 2432232314}').headers).toMatchObject({
    'webhook-timestamp': '1614265330',
    'webhook-signature': 'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
  });
});

test("Slack's control characters are escaped in the text alone, and a retry keeps its id", async () => {
  const server = await serve((_, response) => (server.requests.length < 3 ? response.writeHead(503).end() : {}));
  const body = { text: '<!channel> a & b', id: 'a1', check: '<b>' };
  expect(await sendWebhook(at(server), body, QUICK)).toEqual({ delivered: true });
  expect(server.requests.map(({ headers }) => headers['webhook-id'])).toEqual(['a1', 'a1', 'a1']);
  expect(server.requests[2].body).toEqual({ ...body, text: '&lt;!channel&gt; a &amp; b' });
});

test.each([
  [500, {}, 4, false],
  [404, {}, 1, true],
  [307, { location: '/elsewhere' }, 1, true],
  [429, { 'retry-after': '3600' }, 1, false],
])('a receiver that answers %i %o is asked %i times', async (status, headers, times, lasting) => {
  const server = await serve((_, response) => response.writeHead(status, headers).end());
  expect(await sendWebhook(at(server), { text: 'x' }, QUICK)).toMatchObject({ delivered: false, lasting });
  expect(server.requests).toHaveLength(times);
});

test('Retry-After takes the place of our own wait', async () => {
  const server = await serve((_, response) =>
    server.requests.length === 1 ? response.writeHead(429, { 'retry-after': '0' }).end() : {},
  );
  expect(await sendWebhook(at(server), { text: 'x' }, { firstWaitMs: 59_000 })).toEqual({ delivered: true });
});

test('a silent receiver times out, and nothing shows the URL', async () => {
  const target = at(await serve(() => undefined));
  const result = await sendWebhook(target, { text: 'x' }, { retries: 0, timeoutMs: 20 });
  expect(result.reason).toBe('it did not answer in 20 ms');
  expect(inspect(target) + JSON.stringify(target)).not.toContain('private-part');
});

test('a bad URL or secret is refused without being repeated', () => {
  expect(webhookTarget(undefined, {})).toBeUndefined();
  expect(() => webhookTarget('hooks/private', {})).toThrow(/^--webhook must be a URL that starts with \S+ or \S+$/);
  expect(() => webhookTarget('http://a:b@127.0.0.1/', {})).toThrow('user name or password');
  expect(() => webhookTarget('http://127.0.0.1/', { INQUEST_WEBHOOK_SECRET: 'short' })).toThrow('24 bytes in base64');
});
