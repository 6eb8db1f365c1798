import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { instantOf } from '../../src/checks/correlation/instant.ts';
import { agents, checks, runCase } from '../../src/index.ts';
import { hasChromium } from '../agents/support.ts';
import { project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { serve } from '../support/server.ts';

const ID = '0b6f1c1e-8a53-4c0e-9d1f-2f5a7c9e0a11';
const RUN = aRun({ id: 'feedfacefeedface', harness: { threadId: ID } });

async function judged(options, run = RUN) {
  const { outcome, reason } = await checks.correlated({ waitMs: 0, ...options }).evaluate(run, {});
  return `${outcome}: ${reason}`;
}
const inLog = (text, options, run) => judged({ logs: project({ 'a.log': text }).path('a.log'), ...options }, run);

test.each([
  `{"correlation_id":"${ID}"}`,
  `\ufeff{"CorrelationId":"${ID.toUpperCase()}"}\r\n`,
  `{"req":{"headers":{"x-request-id":"${ID}"}}}`,
  `{ "http.request.id": "${ID}" }`,
  `Starting…\n  at main.js:1\n{"cut\n[1]\n{"reqId":"${RUN.id}"}\n{"half`,
  `2026-01-06T10:00:00Z stdout F {"threadId":"${ID}"}`,
  Buffer.concat([Buffer.from([0xff, 0, 10]), Buffer.from(`${'{"a":1}\n'.repeat(8190)}{"traceId":"${ID}"}`)]),
])('the id is found in log %#', async (text) => {
  expect(await inLog(text)).toMatch(/^pass: log .*a\.log: 1 line$/);
});

test('a mention is no link, and a log that cannot be read proves nothing', async () => {
  expect(await inLog(`{"requestId":"${ID}0"}\n{"msg":"${ID}"}`)).toMatch(
    /^fail: log .* is missing: .*2 lines have an id elsewhere/,
  );
  expect(await inLog(`{"ctx":{"txn":"${ID}"}}`, { logField: 'ctx.txn' })).toMatch(/^pass/);
  expect(await inLog('')).toMatch(/^fail/);
  expect(await inLog(`INFO ${ID} paid`)).toMatch(/^inconclusive: .*not JSON Lines/);
  expect(await judged({ logs: project().path('none.log') })).toMatch(/^inconclusive: .*no such file/);
  expect(await judged({ rows: { source: 'none', table: 't' } })).toMatch(/^inconclusive: .*no source/);
  expect(await judged({ header: 'x-request-id' })).toMatch(/^inconclusive: .*no response headers/);
});

test('it waits for a line that is written late', async () => {
  const file = project({ 'a.log': '{"requestId":"old"}\n' }).path('a.log');
  const check = checks.correlated({ logs: file, waitMs: 600_000 });
  const found = check.evaluate(RUN, { before: check.before() });
  setTimeout(() => appendFileSync(file, `{"requestId":"${ID}"}\n`), 100);
  expect((await found).outcome).toBe('pass');
  expect(await inLog('{"a":1}', { waitMs: 60 })).toMatch(/^fail/);
});

test('times are read in the usual spellings', () => {
  const spellings = [
    '2027-01-15T09:00:00.25+01:00',
    '2027-01-15 08:00:00,250',
    1800000000.25,
    1800000000250,
    '1800000000250000',
    1800000000250000000n,
  ];
  expect(new Set(spellings.map(instantOf))).toEqual(new Set([1800000000250000000n]));
  expect(['soon', null, undefined, {}, '2027-13-45 00:00', 1e40].map(instantOf)).toEqual(Array(6).fill(undefined));
});

test("every turn must bring the header back, the server's own ids must be logged, and no credential is kept", async () => {
  let count = 0;
  const { url } = await serve(({ body }, response) => {
    response.setHeader('x-token', 'Zq81-secret-Value').setHeader('set-cookie', 'sid=Yp72-secret-Value');
    if (body.messages.at(-1).content !== 'drop') response.setHeader('X-Request-Id', `req/${++count}`);
    return 'ok';
  });
  const header = 'X-Request-ID';
  const run = await runCase(agents.http({ url }), { turns: ['a', 'b'] });
  expect(JSON.stringify(run)).not.toContain('secret-Value');
  expect(await inLog('{"reqId":"req/1"}\n{"reqId":"req\\/2"}', { header }, run)).toMatch(
    /^pass: header .*req\/1, req\/2; .*2 lines/,
  );
  expect(await inLog('{"reqId":"req/1"}', { header }, run)).toMatch(/^fail: .*req\/2, from the response header/);
  const dropped = await runCase(agents.http({ url }), { turns: ['a', 'drop'] });
  expect(await judged({ header }, dropped)).toMatch(/^fail: header .* is missing: .*turn 2$/);
});

describe.skipIf(!hasChromium)('a browser', () => {
  test('keeps the id header of a response, and no other', async () => {
    const page = `<input><button onclick="fetch('/chat', { method: 'POST' }).then((r) => r.text()).then((text) =>
      document.body.insertAdjacentHTML('beforeend', '<p>' + text + '</p>'))">Send</button>`;
    const { url } = await serve(({ method }, response) =>
      method === 'GET'
        ? response.writeHead(200, { 'content-type': 'text/html' }).end(page)
        : response.writeHead(200, { 'x-request-id': 'req-1', 'x-token': 'Zq81-secret-Value' }).end('Hello'),
    );
    const run = await runCase(agents.browser({ url, input: 'input', send: 'button', replies: 'p', done: 'p' }), 'hi');
    expect(await judged({ header: 'x-request-id' }, run)).toBe('pass: header x-request-id: it holds req-1');
    expect(await judged({ header: 'x-correlation-id' }, run)).toMatch(/^fail/);
    expect(JSON.stringify(run)).not.toContain('secret-Value');
  });
});

test.each([
  [{}, /at least one of/],
  [{ header: 'Authorization' }, /no credential/],
  [{ logs: [] }, /paths of logs/],
  [{ rows: 'shop.orders' }, /a source and a table/],
  [{ audit: { source: 's', table: 't', correlationColum: 'c' } }, /Did you mean "correlationColumn"/],
  [{ logs: 'a.log', waitMs: -1 }, /waitMs/],
])('%o is refused', (options, message) => {
  expect(() => checks.correlated(options)).toThrow(message);
});
