import { describe, expect, test } from 'vitest';
import { AlertPage, Production, RunFilters } from '../../src/browse/schema/production.ts';
import { traceRoutes } from '../../src/server/routes/traces.ts';
import { viewer } from '../../src/server/viewer.ts';
import { alertPayload, experimentPayload, runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { post, span } from '../server/support.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { answerOf, expectAccessible, hasChromium, openPage } from './support.ts';

const at = (hour) => new Date(Date.UTC(2026, 0, 6, hour, 30)).toISOString();
const answered = (...models) => models.map((model) => modelStep(1, 1, { model: { answered: model } }));
const ran = (id, hour, models, fields) =>
  runPayload(
    aRun({
      id,
      name: 'bot',
      startedAt: at(hour),
      steps: answered(...models),
      messages: [{ role: 'user', content: `Question ${id}` }],
      ...fields,
    }),
  );
const scored = (id, outcome, check = 'polite') => scoresPayload(id, [{ check, outcome, reason: 'so it said' }]);
const raised = (id, kind, state, runs = []) =>
  alertPayload({
    id,
    monitor: 'support',
    kind,
    subject: null,
    state,
    raisedAt: at(1),
    message: `${kind} ${id}`,
    runs,
    position: 0,
  });
const ALERTS = [
  raised('a-1', 'cost-rise', 'firing'),
  raised('a-2', 'cost-rise', 'resolved'),
  raised('b-1', 'new-model', 'firing'),
  raised('c-1', 'pass-rate', 'firing', ['b', 'gone']),
];

async function serving(...payloads) {
  const server = await serveParts([traceRoutes(50), viewer()]);
  await server.store.append(
    experimentPayload({ id: 'x', name: 'suite', origin: 'import', startedAt: at(0) }),
    ...payloads,
  );
  return { ...server, overview: (query = '') => answerOf(`${server.url}/viewer/production?${query}`, Production) };
}

test('totals follow rescoring and replaced revisions, and leave out experiments and forks', async () => {
  const { store, url, overview } = await serving();
  expect(await overview()).toMatchObject({ newest: null, periods: [], total: { runs: 0, passRate: null } });
  await store.append(ran('a', 1, ['v1']), scored('a', 'fail'), ran('b', 3, ['v1', 'v2']), scored('b', 'pass'));
  await store.append(ran('c', 0, ['early']), scored('c', 'fail'), ran('d', 3, [], { name: 'other' }));
  await store.append(ran('e', 9, ['tried'], { experiment: 'x', name: 'suite' }), ran('f', 9, ['v1'], { forkOf: 'a' }));
  expect((await overview()).total).toMatchObject({ runs: 4, counts: { fail: 2 }, passRate: { rate: 1 / 3, of: 3 } });

  await store.append(scored('a', 'pass'), scored('d', 'error', 'agent'));
  await store.append(ran('c2', 2, ['v2'], { trace: { id: 'ab', revision: 2, replaces: 'c' } }), scored('c', 'pass'));
  await store.append(scored('c2', 'error'));
  const { total, periods, models, newest } = await overview();
  expect(total).toMatchObject({ runs: 4, counts: { pass: 2, fail: 0, crashed: 1, error: 1 }, passRate: { of: 3 } });
  expect(newest).toBe(at(3));
  expect(periods.slice(-4).map(({ runs, passRate }) => [runs, passRate?.rate])).toEqual([
    [0, undefined],
    [1, 1],
    [1, undefined],
    [2, 0.5],
  ]);
  expect(models).toMatchObject([
    { model: 'v1', runs: 2, firstSeen: at(1), lastSeen: at(3) },
    { model: 'v2', runs: 2, firstSeen: at(2), lastSeen: at(3) },
  ]);
  expect(await overview('name=other')).toMatchObject({ total: { runs: 1 }, models: [] });
  expect(await overview('model=v2')).toMatchObject({ total: { runs: 2 }, models: [{ model: 'v2' }] });
  const filters = (from) => answerOf(`${url}/viewer/run-filters?from=${from}`, RunFilters);
  expect(await filters('production')).toEqual({ names: ['bot', 'other'], models: ['v1', 'v2'] });
  expect(await filters('all')).toEqual({ names: ['bot', 'other', 'suite'], models: ['tried', 'v1', 'v2'] });
});

test('answers stay small, and a wrong clock hides nothing', async () => {
  const runs = Array.from({ length: 150 }, (_, n) => ran(`r${n}`, -n * 50, [`v${n}`], { name: `service ${n}` }));
  const clocks = ['1970-01-01T00:00:00.000Z', '2999-01-01T00:00:00.000Z'].map((startedAt, n) =>
    ran(`odd${n}`, 0, [], { startedAt }),
  );
  const { url, overview } = await serving(...runs, ...clocks);
  const year = await overview('days=365');
  expect(year).toMatchObject({ newest: at(0), total: { runs: 150 }, periodHours: 168, moreModels: true });
  expect(year.periods.reduce((sum, period) => sum + period.runs, 0)).toBe(150);
  expect(year.models).toHaveLength(20);
  expect((await overview('days=7')).total.runs).toBe(4);
  const { names, models } = await answerOf(`${url}/viewer/run-filters`, RunFilters);
  expect([names.length, models.length]).toEqual([100, 100]);
  expect((await fetch(`${url}/viewer/production?days=0`)).status).toBe(400);
});

test('alerts are paged, and only a condition that still holds is firing', async () => {
  const { url } = await serving(ran('b', 0, []), ...ALERTS);
  const page = (query) => answerOf(`${url}/viewer/alerts?${query}`, AlertPage);
  const examples = [
    { id: 'b', input: 'Question b' },
    { id: 'gone', input: '' },
  ];
  expect(await page('firing=true')).toMatchObject({ items: [{ id: 'c-1', examples }], next: null });
  const first = await page('limit=3');
  const rest = await page(`cursor=${first.next}`);
  expect([...first.items, ...rest.items].map(({ state }) => state)).toEqual(['firing', 'noted', 'resolved', 'ended']);
});

describe.runIf(hasChromium)('the pages', () => {
  const link = (page, name) => page.getByRole('table').getByRole('link', { name, exact: true });
  const trace = (n) => [
    span(n, 1, { 'openinference.span.kind': 'AGENT', 'input.value': `Trace ${n}`, 'output.value': 'Hi' }),
  ];

  test('the empty page gives a trace that this server takes, and shows it as it arrives', async () => {
    const { url } = await serving();
    const page = await openPage(`${url}/production`);
    const curl = await page.getByText(`curl ${url}/v1/traces`).textContent();
    await expectAccessible(page);
    expect((await post(url, /-d '(.*)'$/.exec(curl)[1])).status).toBe(200);
    await link(page, 'Hello').waitFor();
    await page.getByRole('button', { name: 'Pause' }).click();
    await page.getByText('Paused').waitFor();
    await post(url, trace(1));
    const show = page.getByRole('button', { name: 'Show 1 new' });
    await show.waitFor();
    expect(await link(page, 'Trace 1').count()).toBe(0);
    await show.click();
    await link(page, 'Trace 1').waitFor();
  });

  test('a scrolled list holds still and is not read again, until the reader asks for what is new', async () => {
    const { url } = await serving(...Array.from({ length: 160 }, (_, n) => ran(`r${n}`, 0, [])));
    const page = await openPage(`${url}/runs`);
    await link(page, 'Question r159').waitFor();
    await page.waitForFunction(() => {
      document.querySelector('.virtual').scrollBy(0, 5000);
      return [...document.links].some(({ text }) => text === 'Question r0');
    });
    const pagesRead = [];
    page.on('request', (request) => request.url().includes('cursor=') && pagesRead.push(request.url()));
    await post(url, [...trace(1), ...trace(2)]);
    const show = page.getByRole('button', { name: 'Show 2 new' });
    await show.waitFor();
    expect(await page.getByRole('table').getAttribute('aria-rowcount')).toBe('161');
    await show.click();
    await link(page, 'Trace 2').waitFor();
    await post(url, trace(3));
    await link(page, 'Trace 3').waitFor();
    expect(pagesRead).toEqual([]);
  });

  test('an erased run leaves a paused list, and its page is not shown again from memory', async () => {
    const { url, store } = await serving(ran('kept', 0, []), ran('Zebediah', 0, [], { id: 'gone' }));
    const page = await openPage(`${url}/runs?paused=1`);
    await link(page, 'Question Zebediah').click();
    await page.getByRole('region', { name: 'Conversation' }).getByText('Question Zebediah').waitFor();
    await page.goBack();
    await link(page, 'Question Zebediah').waitFor();
    await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
    await link(page, 'Question Zebediah').waitFor({ state: 'detached' });
    await link(page, 'Question kept').waitFor();
    // With no answer to come, only what was kept could be drawn.
    await page.route('**/viewer/runs/gone', () => {});
    await page.goForward();
    await page.getByText('Loading…').waitFor();
    expect(await page.content()).not.toContain('Zebediah');
  });

  test('alerts come first, and every filter and tab has a URL', async () => {
    const runs = [ran('a', 1, ['v1']), scored('a', 'pass'), ran('b', 3, ['v2']), scored('b', 'fail')];
    const trials = ['one', 'two'].map((id) => ran(id, 3, [], { experiment: 'x', case: id }));
    const { url } = await serving(...runs, ...trials, ...ALERTS);
    const page = await openPage(`${url}/production`);
    const listed = (...names) =>
      expect
        .poll(() => page.getByRole('table').getByRole('link').allTextContents(), { timeout: 30_000 })
        .toEqual(names);
    await page.getByRole('heading', { name: '1 alert is firing' }).waitFor();
    expect(await page.locator('.callout').getByRole('link', { name: 'Question b' }).getAttribute('href')).toBe(
      '/runs/b',
    );
    await listed('Question b', 'Question a');
    await page.getByText('of 2 with a verdict').waitFor();
    await expectAccessible(page);
    await page.getByLabel('Outcome').selectOption('fail');
    await listed('Question b');
    await page.getByLabel('Search').fill('nowhere');
    await page.waitForURL(`${url}/production?outcome=fail&search=nowhere`);
    await page.getByRole('button', { name: 'Clear the filters' }).click();

    await page.getByRole('link', { name: 'Model versions' }).click();
    await listed('v2', 'v1');
    await expectAccessible(page);
    await link(page, 'v1').click();
    await listed('Question a');
    await page.getByRole('link', { name: 'Alert history' }).click();
    await page.getByText('cost-rise a-2').waitFor();
    await expectAccessible(page);

    await page.goto(`${url}/runs?experiment=x&case=one`);
    await listed('Question one');
    await page.getByRole('button', { name: 'Case one' }).click();
    await listed('Question two', 'Question one');
  });
});
