import { expect, test } from 'vitest';
import { Secrets } from './secrets.ts';

const KEY = 'planted-7f3a/9c+Key';
const secrets = () =>
  Secrets.fromEnvironment({ VENDOR_API_KEY: KEY, POSTGRES_PASSWORD: 'postgres', MAX_TOKENS: '12345678' });

test("pitfall 51: a variable's value is replaced by its name, however it is spelt", () => {
  const clean = secrets().redact({
    error: `bad key ${KEY}`,
    url: `https://a.test/x?k=${encodeURIComponent(KEY)}`,
    [KEY]: 1,
  });
  const mark = '[redacted:VENDOR_API_KEY]';
  expect(clean).toEqual({ error: `bad key ${mark}`, url: `https://a.test/x?k=${mark}`, [mark]: 1 });
});

test('pitfall 51: a credential seen in a header is removed wherever else it stands', () => {
  const run = secrets().fork();
  const basic = Buffer.from('ana:hunter-22-x').toString('base64');
  expect(run.header('authorization', `Basic ${basic}`)).toBe('Basic [redacted]');
  expect(run.header('x-vendor-token', 'opaque0credential')).toBe('[redacted]');
  expect(run.header('authorization', `Bearer ${KEY}`)).toBe('Bearer [redacted:VENDOR_API_KEY]');
  expect(run.redactText(`${basic} hunter-22-x opaque0credential`)).toBe('[redacted] [redacted] [redacted]');
  expect(secrets().redactText('opaque0credential')).toBe('opaque0credential');
});

test.each([
  [`Google said ya29.${'a0B_'.repeat(10)} expired`, 'Google said [redacted] expired'],
  [`ABSK${'Qm1k'.repeat(20)}== and xai-${'Zk9q'.repeat(20)}`, '[redacted] and [redacted]'],
  ['{"authorization_token":"opensesame"}', '{"authorization_token":"[redacted]"}'],
  ['Incorrect key: sk-proj-abcDEF1234567890abcd.', 'Incorrect key: [redacted].'],
  ['sent Bearer abc.def-12345 twice', 'sent Bearer [redacted] twice'],
  ['sent Basic dXNlcjpwYXNzd29yZA== twice', 'sent Basic [redacted] twice'],
  ['postgres://app:s3cret@db.test/shop', 'postgres://app:[redacted]@db.test/shop'],
  ['https://a.test/v1?alt=sse&key=abc123&x=1', 'https://a.test/v1?alt=sse&key=[redacted]&x=1'],
  ['{"access_token": "a\\"b", "expires": 60}', '{"access_token": "[redacted]", "expires": 60}'],
  [String.raw`{"a": "{\"api_key\": \"abc\"}"}`, String.raw`{"a": "{\"api_key\": \"[redacted]\"}"}`],
  ["{'X-Api-Key': 'abc', 'max_tokens': '5'}", "{'X-Api-Key': '[redacted]', 'max_tokens': '5'}"],
  ["LLM(model='m', auth_token='abc')", "LLM(model='m', auth_token='[redacted]')"],
  ['Server=db;Uid=app;Pwd=abc;Port=1', 'Server=db;Uid=app;Pwd=[redacted];Port=1'],
  [`/token/inq_${'0a'.repeat(24)}/v1`, '/token/[redacted]/v1'],
])('pitfall 51: by its shape in %s', (text, clean) => {
  expect(secrets().redact({ text })).toEqual({ text: clean });
  expect(secrets().redactText(clean)).toBe(clean);
});

test("pitfall 51: a span's header is judged as a request's is", () => {
  const kept = { 'http.request.header.idempotency-key': ['a'], 'http.request.header.accept': ['b'] };
  const clean = secrets().redact({ ...kept, 'http.request.header.x_vendor_token': ['c'] });
  expect(clean).toEqual({ ...kept, 'http.request.header.x_vendor_token': '[redacted]' });
});

test('pitfall 51: by the name of its field', () => {
  const clean = secrets().redact({ apiKey: 'a', nested: [{ db_password: 'b', 'X-Api-Key': 'c', refreshToken: 'd' }] });
  expect(clean).toEqual({
    apiKey: '[redacted]',
    nested: [{ db_password: '[redacted]', 'X-Api-Key': '[redacted]', refreshToken: '[redacted]' }],
  });
});

test('pitfall 52: ordinary fields and text are left alone, and equal input gives equal bytes', () => {
  const ordinary = {
    ...{
      max_tokens: 12345678,
      author: 'Ana',
      'design-notes': 'keep',
      token: 'Hel',
      key: 'order-7',
      secretary: 'Bo',
      passwordPolicy: 'long',
    },
    text: 'Basic Economy has no bag. Basic information: the Bearer certificate, task-management-overview-page, postgres 12345678.',
    schema: { properties: { password: { type: 'string' } } },
    link: 'https://shop.test/orders?id=7&monkey=1',
  };
  expect(JSON.stringify(secrets().redact(ordinary))).toBe(JSON.stringify(ordinary));
  expect(secrets().header('idempotency-key', 'order-12345')).toBe('order-12345');
  const mixed = { ...ordinary, apiKey: KEY };
  expect(JSON.stringify(secrets().redact(mixed))).toBe(JSON.stringify(secrets().redact(structuredClone(mixed))));
  expect(mixed.apiKey).toBe(KEY);
});
