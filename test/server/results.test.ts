import { expect, test } from 'vitest';
import { viewer } from '../../src/server/viewer.ts';
import { experimentPayload, runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';

async function api() {
  const { url, store } = await serveParts([viewer()]);
  const experiment = { id: 'e123', name: 'support', origin: 'import', startedAt: '2026-01-06T10:00:00Z', planned: 2 };
  const query = { source: 'crm', access: 'read', keys: [], result: { fingerprint: 'f0', count: 0, rows: [] } };
  const steps = [modelStep(5, 2), { kind: 'query', name: 'crm', input: { sql: 'SELECT 1' }, query }];
  await store.append(
    experimentPayload(experiment),
    runPayload(aRun({ id: 'a', experiment: 'e123', case: 'where', trial: 0, steps })),
    scoresPayload('a', [{ check: 'polite', outcome: 'fail', reason: 'rude', blame: { step: 0 } }]),
    runPayload(aRun({ id: 'b', experiment: 'e123', case: 'cancel', trial: 0 })),
    scoresPayload('b', [{ check: 'polite', outcome: 'pass', reason: '' }]),
    runPayload(aRun({ id: 'live' })),
  );
  return async (path) => {
    let response = await fetch(`${url}/v1${path}`);
    while (response.status === 503) response = await fetch(`${url}/v1${path}`);
    return response.ok ? response.json() : response.status;
  };
}

test("an experiment's verdict is read by its id, a prefix or latest", async () => {
  const get = await api();
  expect(await get('/experiments/latest')).toEqual({
    ...{ experiment: 'e123', name: 'support', verdict: 'fail', passRate: 0.5, reasons: [expect.any(String)] },
    counts: { pass: 1, fail: 1, error: 0, skipped: 0, inconclusive: 0 },
  });
  expect(await get('/experiments/none')).toBe(404);
});

test('runs are listed a page at a time, with the outcomes that "list" gives', async () => {
  const get = await api();
  const { items, next } = await get('/runs?limit=1');
  expect(items).toEqual([{ id: 'live', experiment: null, case: null, trial: null, outcome: 'skipped' }]);
  expect(await get(`/runs?cursor=${next}`)).toMatchObject({ items: [{ id: 'b' }, { id: 'a' }], next: null });
  expect((await get('/runs?experiment=latest&case=where')).items).toMatchObject([{ id: 'a', outcome: 'fail' }]);
  expect([await get('/runs?experiment=none'), await get('/runs?limit=0')]).toEqual([404, 400]);
});

test('a run holds the promised fields, and no others', async () => {
  const get = await api();
  expect(await get('/runs/a')).toEqual({
    ...{ id: 'a', experiment: 'e123', case: 'where', trial: 0, outcome: 'fail', code: null, setup: {}, messages: [] },
    ...{ startedAt: '2026-01-06T10:00:00.000Z', durationMs: 1000 },
    data: [{ source: 'crm', query: 'SELECT 1', fingerprint: 'f0' }],
    steps: [
      { id: 0, parent: null, kind: 'model', name: 'm' },
      { id: 1, parent: null, kind: 'query', name: 'crm', input: { sql: 'SELECT 1' } },
    ],
    usage: { modelCalls: 1, inputTokens: 5, outputTokens: 2, cost: null },
    scores: [{ check: 'polite', outcome: 'fail', reason: 'rude' }],
  });
});
