import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { Catalog, RECENT_ENTRIES } from '../../src/browse/catalog.ts';
import { earlyRuns, listRuns } from '../../src/browse/run-list.ts';
import { pageOf } from '../../src/browse/schema/common.ts';
import { RunRow } from '../../src/browse/schema/run-list.ts';
import { viewer } from '../../src/server/viewer.ts';
import { runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { answerOf } from './support.ts';

const said = (id, content, fields) => runPayload(aRun({ id, messages: [{ role: 'user', content }], ...fields }));
const scored = (id, outcome) => scoresPayload(id, [{ check: 'polite', outcome, reason: 'so it said' }]);

async function browsing(options) {
  const server = await serveParts([viewer()], options);
  const page = (query = '') => answerOf(`${server.url}/viewer/runs?${query}`, pageOf(RunRow));
  return { ...server, page, ids: async (query) => (await page(query)).items.map(({ id }) => id) };
}

test('runs are paged, filtered and searched, newest first', async () => {
  const { store, page, ids } = await browsing();
  await store.append(said('a', 'Où est ma commande?', { steps: [modelStep(5, 2)] }), scored('a', 'fail'));
  await store.append(said('b', 'Cancel order 7', { name: 'other', steps: [modelStep(null)] }), scored('b', 'pass'));
  await store.append(said('c', 'Cancel it', { forkOf: 'b' }));
  const first = await page('limit=2');
  expect(first.items).toMatchObject([
    { status: 'unchecked', tokens: 0 },
    { status: 'pass', tokens: null, cost: null },
  ]);
  expect(await page(`limit=2&cursor=${first.next}`)).toMatchObject({
    items: [{ id: 'a', objection: 'polite: so it said', tokens: 7, models: ['m'] }],
    next: null,
  });
  expect(await ids('from=production')).toEqual(['b', 'a']);
  expect(await ids('name=other&model=m')).toEqual(['b']);
  expect(await ids('search=canc')).toEqual(['c', 'b']);
  expect(await ids('search="order"+(7')).toEqual(['b']);
  expect(await ids('search=ou+COMMANDE&status=fail')).toEqual(['a']);
  await store.append(scored('a', 'pass'));
  expect(await ids('status=pass')).toEqual(['b', 'a']);
});

test('before the store is indexed, a page that the newest runs fill is given as it will be, and no other', async () => {
  const { store } = await serveParts([]);
  const words = (n) => (n % 500 === 0 ? 'rare' : 'usual');
  await store.append(...Array.from({ length: RECENT_ENTRIES + 100 }, (_, n) => said(`r${n}`, words(n))));
  await store.append(said('last', 'I am Zebediah'), scored('last', 'fail'), scored('r0', 'fail'));
  const catalog = new Catalog(store);
  onTestFinished(() => catalog.close());
  const newest = { from: 'all', limit: 3 };
  expect((await earlyRuns(catalog, newest)).items[0]).toMatchObject({ id: 'last', status: 'fail' });
  for (const filter of [{ status: 'fail' }, { search: 'rare', limit: 4 }, { cursor: 50 }])
    expect(await earlyRuns(catalog, { ...newest, ...filter })).toBeUndefined();

  await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
  const early = await earlyRuns(catalog, newest);
  expect(early.items[0]).toMatchObject({ id: 'last', status: 'erased', input: '' });
  expect(catalog.position).toBe(0);
  await catalog.catchUp();
  expect(listRuns(catalog, newest)).toEqual(early);
  expect(await earlyRuns(catalog, newest)).toBeUndefined();
});

test('a later revision of a trace takes the place of the earlier one', async () => {
  const { store, ids } = await browsing();
  await store.append(said('t-1', 'hello', { trace: { id: 't', revision: 1 } }));
  expect(await ids()).toEqual(['t-1']);
  await store.append(said('t-2', 'hello', { trace: { id: 't', revision: 2, replaces: 't-1' } }));
  expect([await ids(), await ids('search=hello')]).toEqual([['t-2'], ['t-2']]);
});

test('what is erased while the server runs can no longer be listed or found', async () => {
  const { store, page, ids } = await browsing();
  await store.append(said('a', 'I am Zebediah'), scored('a', 'fail'));
  expect(await ids('search=zebediah')).toEqual(['a']);
  await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
  expect(await ids('search=zebediah')).toEqual([]);
  expect((await page()).items).toMatchObject([{ id: 'a', status: 'erased', input: '', objection: null }]);
});

test('a run or score that was changed after sealing is listed as tampered, never by its new words', async () => {
  const { store } = await serveParts([]);
  await store.append(said('a', 'true'), scored('a', 'fail'), said('b', 'true'), scored('b', 'fail'));
  new Database(join(store.location, 'inquest.db'))
    .exec(`DROP TRIGGER payloads_no_update;
      UPDATE payloads SET body = replace(replace(body, 'fail', 'pass'), 'true', 'false') WHERE seq IN (1, 4)`)
    .close();
  const { page } = await browsing({ store: store.location });
  expect((await page()).items).toMatchObject([{ status: 'tampered' }, { status: 'tampered', input: '' }]);
});

test('a catalog that nobody asks still forgets what is erased', async () => {
  const { store } = await serveParts([]);
  await store.append(said('a', 'I am Zebediah'));
  const catalog = new Catalog(store);
  await catalog.catchUp();
  await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
  expect(catalog.all('SELECT input FROM runs')).toEqual([{ input: 'I am Zebediah' }]);
  await catalog.forgetErased();
  expect(catalog.all('SELECT input FROM runs')).toEqual([{ input: null }]);
  await catalog.close();
});
