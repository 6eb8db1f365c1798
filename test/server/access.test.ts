import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { approvalRoutes } from '../../src/server/routes/approvals.ts';
import { traceRoutes } from '../../src/server/routes/traces.ts';
import { guardsFor } from '../../src/server/server.ts';
import { addToken } from '../../src/server/tokens.ts';
import { viewer } from '../../src/server/viewer.ts';
import { experimentPayload } from '../../src/store/payloads.ts';
import { project } from '../support/project.ts';
import { serve, serveParts } from '../support/serving.ts';
import { NEVER_MS, post, span, statusOf } from './support.ts';

const PARTS = [traceRoutes(NEVER_MS), approvalRoutes];
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function withTokens(options) {
  const file = project().path('tokens');
  const tokens = {
    ingest: addToken(file, 'collector', ['ingest']),
    read: addToken(file, 'dashboard', ['read']),
    approve: addToken(file, 'reviewer@example.com', ['approve']),
    author: addToken(file, 'author@example.com', ['approve']),
  };
  return { ...(await serveParts(PARTS, { tokens: file, ...options })), file, tokens };
}

function decide(url, headers, body = { verdict: 'approved' }) {
  const init = {
    method: 'POST',
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json', ...headers },
  };
  return fetch(`${url}/v1/experiments/e1/decision`, init);
}

test("each of the viewer's own routes needs a token", async () => {
  const routes = [];
  const file = project().path('tokens');
  addToken(file, 'dashboard', ['read']);
  const { url } = await serveParts([viewer(), (app) => void routes.push(...app.routes)], { tokens: file });
  const own = routes.filter(({ path }) => path.startsWith('/viewer/'));
  expect(own.length).toBeGreaterThan(20);
  for (const { method, path } of own)
    expect((await fetch(url + path.replace(':id', 'x'), { method })).status, `${method} ${path}`).toBe(401);
});

test("another site's pages and names are refused", async () => {
  const { url } = await serveParts(PARTS);
  const status = (headers) => statusOf(`${url}/healthz`, headers);
  const own = [
    {},
    { host: 'localhost:1' },
    { origin: url },
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' },
  ];
  for (const headers of own) expect(await status(headers)).toBe(200);
  for (const headers of [
    { host: 'rebound.example' },
    { host: '127.0.0.1.example' },
    { origin: 'https://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' },
  ])
    expect(await status(headers), JSON.stringify(headers)).toBe(403);
});

test('any address but loopback, and any other name, needs tokens', async () => {
  for (const options of [{ host: '0.0.0.0' }, { host: '::' }, { host: '' }, { allowHosts: ['inquest.example'] }])
    await expect(guardsFor(options)).rejects.toThrow('needs tokens');
  const { url } = await withTokens({ allowHosts: ['Inquest.example'] });
  expect(await statusOf(`${url}/healthz`, { host: 'inquest.example' })).toBe(200);
  expect(await statusOf(`${url}/healthz`, { host: 'other.example' })).toBe(403);
});

test('each role opens its own routes alone', async () => {
  const { url, tokens } = await withTokens();
  const statuses = async (headers) =>
    [
      await post(url, [span(1, 1)], headers),
      await fetch(`${url}/metrics`, { headers }),
      await decide(url, headers),
    ].map(({ status }) => status);
  expect(await statuses({})).toEqual([401, 401, 401]);
  expect(await statuses(bearer('inq_wrong'))).toEqual([401, 401, 401]);
  expect(await statuses(bearer(tokens.ingest))).toEqual([200, 403, 403]);
  expect(await statuses({ authorization: `Basic ${btoa(`pk:${tokens.ingest}`)}` })).toEqual([200, 403, 403]);
  expect(await statuses(bearer(tokens.read))).toEqual([403, 200, 403]);
  expect(await statuses(bearer(tokens.approve))).toEqual([403, 403, 404]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});

test("an approval's actor is the token's holder", async () => {
  const { url, store, tokens } = await withTokens();
  const experiment = { id: 'e1', origin: 'suite', name: 's', startedAt: '', author: 'author@example.com', planned: 0 };
  await store.append(experimentPayload(experiment));
  expect((await decide(url, bearer(tokens.author))).status).toBe(400);
  expect((await decide(url, bearer(tokens.approve), { verdict: 'approved', actor: 'someone' })).status).toBe(400);
  expect((await decide(url, bearer(tokens.approve), { verdict: 'rejected' })).status).toBe(400);
  expect((await decide(url, bearer(tokens.approve), { verdict: 'rejected', reason: 'x'.repeat(70_000) })).status).toBe(
    413,
  );
  expect((await decide(url, bearer(tokens.approve))).status).toBe(201);
  const second = await decide(url, bearer(tokens.approve), { verdict: 'rejected', reason: 'no' });
  expect([second.status, (await second.json()).decision.verdict]).toEqual([409, 'approved']);
  expect(await store.decision('e1')).toMatchObject({ actor: 'reviewer@example.com' });
});

test('a token is revoked by removing its line, and a broken file lets nobody in', async () => {
  const { url, file, tokens, logged } = await withTokens();
  const status = async (token) => (await fetch(`${url}/metrics`, { headers: bearer(token) })).status;
  expect(readFileSync(file, 'utf8')).not.toContain('inq_');
  writeFileSync(file, readFileSync(file, 'utf8').replace(/.*dashboard\n/, ''));
  const added = addToken(file, 'new', ['read']);
  expect([await status(tokens.read), await status(added)]).toEqual([401, 200]);
  appendFileSync(file, `${added} read pasted\n`);
  expect(await status(added)).toBe(401);
  expect(logged.join()).toMatch(/line 6: expected a SHA-256/);
  expect(logged.join()).not.toContain(added);
});

test("past the rate limit a token gets 429, and another's allowance is untouched", async () => {
  const { url, tokens } = await withTokens({ requestsPerSecond: 2 });
  let response;
  do response = await post(url, [], bearer(tokens.ingest));
  while (response.status === 200);
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '1']);
  expect((await fetch(`${url}/metrics`, { headers: bearer(tokens.read) })).status).toBe(200);
});

test("a token in the path, as the proxy takes it, has its own allowance and not strangers'", async () => {
  const { url, tokens } = await withTokens({ requestsPerSecond: 2 });
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const statuses = [];
  for (const path of ['/x', '/x', '/x', `/token/${tokens.ingest}/x`]) statuses.push(await statusOf(url + path));
  expect(statuses).toEqual([404, 404, 429, 404]);
});

test('the OpenAPI document holds the API alone, whose routes need a token unless it says otherwise', async () => {
  const app = project();
  const made = await app.json('token ci --role read --tokens tokens');
  const { url, stop } = await serve(app, [], { INQUEST_TOKENS: 'tokens' });
  expect((await fetch(`${url}/metrics`, { headers: bearer(made.token) })).status).toBe(200);
  const { openapi, paths } = await (await fetch(`${url}/openapi.json`)).json();
  expect(openapi).toBe('3.1.0');
  // Each of these is kept for good.
  expect(Object.keys(paths).sort()).toEqual([
    ...['ingestion', 'otel/v1/traces', 'projects', 'scores'].map((path) => `/api/public/${path}`),
    ...['/healthz', '/metrics', '/v1/experiments/{id}', '/v1/experiments/{id}/decision'],
    ...['comparisons', 'interactions', 'runs'].map((path) => `/v1/recorder/${path}`),
    ...['/v1/runs', '/v1/runs/{id}', '/v1/traces'],
  ]);
  const open = [];
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { security }] of Object.entries(operations)) {
      const { status } = await fetch(url + path.replace(/\{\w+\}/g, 'x'), { method: method.toUpperCase() });
      expect(status === 401, `${method} ${path}`).toBe(security !== undefined);
      if (status !== 401) open.push(path);
    }
  }
  expect(open).toEqual(['/healthz']);
  expect((await stop()).code).toBe(0);
});
