import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { counterfactualId } from '../../src/audits/counterfactual/beside.ts';
import { Catalog } from '../../src/browse/catalog.ts';
import { experimentAnswers } from '../../src/browse/experiments/answers.ts';
import { experimentDetail } from '../../src/browse/experiments/detail.ts';
import { awaitingSignOff } from '../../src/browse/experiments/list.ts';
import { pageOf } from '../../src/browse/schema/common.ts';
import * as schema from '../../src/browse/schema/experiments.ts';
import { decide } from '../../src/gate/decide.ts';
import { viewer } from '../../src/server/viewer.ts';
import { scoresPayload } from '../../src/store/payloads.ts';
import { project } from '../support/project.ts';
import { judge, many, tallyOf } from '../support/results.ts';
import { modelStep } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { sealExperiment, sealRuns } from './experiment-samples.ts';
import { answerOf } from './support.ts';

async function browsing(location) {
  const { url, store, logged } = await serveParts([viewer()], { store: location });
  onTestFinished(() => expect(logged).toEqual([]));
  const api = `${url}/viewer/experiments`;
  return {
    ...{ api, store },
    seal: (...rest) => sealExperiment(store, ...rest),
    list: (query = '') => answerOf(`${api}?${query}`, pageOf(schema.ExperimentRow)),
    detail: (id) => answerOf(`${api}/${id}`, schema.ExperimentDetail),
    cases: (id, query = '') => answerOf(`${api}/${id}/cases?${query}`, pageOf(schema.CaseRow)),
    compare: (id, query = '') => answerOf(`${api}/${id}/compare?${query}`, schema.ExperimentComparison),
  };
}

async function catalogued() {
  const { store } = await serveParts([]);
  const catalog = new Catalog(store);
  onTestFinished(() => catalog.close());
  return { store, catalog };
}

const names = ({ items }) => items.map(({ name }) => name);
const erase = (store, text) => store.erase({ target: { text }, actor: 'x', reason: '', preview: false });
const zebediah = (name) => (name === 'gone' ? { run: { output: 'Hello Zebediah' } } : {});

test('a rate is unknown, and not zero, where nothing passed or failed', async () => {
  const { seal, detail } = await browsing();
  await seal('none', { a_1: 'ii' });
  await seal('some', { a_1: 'ii', b_1: 'ff' });
  expect(await detail('none')).toMatchObject({
    ...{ passRate: null, interval: null, allPass: null },
    checks: { items: [{ passRate: null }] },
  });
  const { passRate, categories } = await detail('some');
  expect([passRate, ...categories.items.map((each) => each.passRate)]).toEqual([0, null, 0]);
});

test('the verdict is the one that run printed against its baseline, and that the command shown gives', async () => {
  const app = project({
    'suite.mjs': `import { checks, defineSuite } from 'agent-inquest';
      export default defineSuite({ name: 'shop', agent: ({ vars }) => (vars.n < Number(process.env.BAD) ? 'no' : 'yes'),
        cases: Array.from({ length: 12 }, (_, n) => ({ id: 'c' + n, input: 'Hi', vars: { n } })), checks: [checks.contains('yes')] });`,
  });
  const json = async (words, env) => (await app.inquest(`${words.join(' ')} --json`, env)).json;
  const first = await json(['run', 'suite.mjs', '--save-baseline', 'base.json'], { BAD: '0' });
  const printed = await json(['run', 'suite.mjs', '--baseline', 'base.json', '--pass-rate', '0.3'], { BAD: '7' });
  const { verdict, reasons, counts, interval } = printed;
  expect(verdict).toBe('fail');
  const shown = await (await browsing(app.path('.inquest'))).detail('latest');
  expect(shown).toMatchObject({ status: verdict, reasons, counts, interval, earlier: first.experiment, floor: 0.3 });
  expect(await json(shown.command)).toMatchObject({ verdict, reasons });
});

test('without its baseline an experiment never passes, and fails only by a floor', async () => {
  const { seal, detail } = await browsing();
  await seal('a', { one: 'pp', two: 'pf' }, { plan: { baseline: 'old' } });
  await seal('b', { one: 'pf' }, { plan: { baseline: 'old', gate: { passRate: 0.9 } } });
  expect(await detail('a')).toMatchObject({
    ...{ status: 'inconclusive', command: null, baseline: { id: 'old', isStored: false } },
    reasons: [expect.stringContaining('experiment old, is not in this store')],
  });
  expect((await detail('b')).status).toBe('fail');
  await seal('old', { one: 'pp', two: 'pf' });
  expect(await detail('a')).toMatchObject({ status: 'pass', command: ['gate', 'a', '--baseline', 'old'] });
});

test.each([
  ['a run', "body = replace(body, 'trial', 'trail')", 'e.bad.0'],
  ['scores', "body = replace(body, 'fail', 'pass')", 'fail'],
  ['scores, by blanking', "body = '', salt = ''", 'fail'],
])('tampering with %s leaves no pass, in it or in what is held against it', async (_what, change, mark) => {
  const { store } = await serveParts([]);
  await sealExperiment(store, 'e', { ...many(30, 'p'), bad: 'f' }, { plan: { gate: { passRate: 0.5 } } });
  await sealExperiment(store, 'next', many(30, 'p'), { plan: { baseline: 'e' } });
  new Database(join(store.location, 'inquest.db'))
    .exec(`DROP TRIGGER payloads_no_update;
      UPDATE payloads SET ${change} WHERE seq = (SELECT min(seq) FROM payloads WHERE body LIKE '%"${mark}"%')`)
    .close();
  const { list, detail, compare } = await browsing(store.location);
  expect((await list()).items).toMatchObject([{ status: 'inconclusive' }, { status: 'tampered' }]);
  expect(await detail('e')).toMatchObject({ command: ['verify'], failures: { items: [{ status: 'tampered' }] } });
  expect((await compare('next')).verdict).toBe('inconclusive');
});

test('an erased failure counts as inconclusive, and nothing of it stays on show', async () => {
  const { store, seal, detail, cases } = await browsing();
  await seal('e', { kept: 'p', gone: 'f' }, {}, zebediah);
  expect((await detail('e')).status).toBe('fail');
  await erase(store, 'Zebediah');
  expect(await detail('e')).toMatchObject({ status: 'inconclusive', counts: { pass: 1, fail: 0, inconclusive: 1 } });
  expect((await cases('e')).items[0]).toMatchObject({ status: 'erased', objection: { text: 'the run was erased' } });
});

test('an erasure while an answer is being worked out is not undone by it', async () => {
  const { store, catalog } = await catalogued();
  await sealExperiment(store, 'e', { kept: 'p', gone: 'f' }, {}, zebediah);
  const decision = store.decision.bind(store);
  store.decision = async (id) => {
    store.decision = decision;
    await erase(store, 'Zebediah');
    await catalog.catchUp();
    return decision(id);
  };
  expect(await experimentDetail(catalog, 'e')).toMatchObject({ counts: { fail: 0, inconclusive: 1 } });
});

test("sign-off is awaited until it is decided, or until the baseline's is", async () => {
  const { store, catalog } = await catalogued();
  const heldAgainst = { model: { experiment: 'first', models: ['old'] }, isBaseline: false };
  const plan = { gate: { signOff: 'modelChange' }, setup: { model: 'new' }, heldAgainst };
  await sealExperiment(store, 'a', { one: 'p' }, { plan });
  await sealExperiment(store, 'b', { one: 'p' }, { plan: { ...plan, baseline: 'a' } });
  await sealExperiment(store, 'c', { one: 'p' }, { plan });
  const awaiting = async () => {
    await catalog.catchUp();
    return (await awaitingSignOff(catalog)).items.map(({ id }) => id);
  };
  expect(await awaiting()).toEqual(['c', 'b', 'a']);
  await decide(store, { experiment: 'a', verdict: 'approved', actor: 'bo@example.com' });
  await decide(store, { experiment: 'c', verdict: 'rejected', actor: 'bo@example.com', reason: 'rude' });
  expect(await awaiting()).toEqual([]);
  const statuses = await Promise.all(['a', 'b', 'c'].map(async (id) => (await experimentDetail(catalog, id)).status));
  expect(statuses).toEqual(['pass', 'pass', 'fail']);
});

test('searches, audits and unscored imports have no verdict; the list is paged and filtered', async () => {
  const { api, store, seal, list, detail } = await browsing();
  const audit = counterfactualId('suite-one');
  await seal('search', { a: 'f' }, { origin: 'explore', planned: 0 });
  await seal(audit, { a: 'p' }, { origin: 'audit', planned: 0 });
  await seal('suite-one', { a: 'p' });
  await seal('import', { a: '-' }, { origin: 'import', name: 'log.json' });
  const first = await list('limit=3');
  expect(first.items.map(({ status }) => status)).toEqual(['unchecked', 'pass', 'unchecked']);
  expect(await list(`cursor=${first.next}`)).toMatchObject({
    items: [{ id: 'search', status: 'unchecked' }],
    next: null,
  });
  expect(await detail('suite-one')).toMatchObject({ audit, earlier: null });
  expect(await answerOf(`${api}/suites`, schema.SuiteNames)).toEqual({ items: ['log.json', 'shop'], total: 2 });
  expect((await answerOf(`${api}/suite-one/history`, schema.ExperimentHistory)).items).toHaveLength(1);
  await store.append(scoresPayload('import.a.0', [{ check: 'c', outcome: 'fail', reason: '' }]));
  expect((await list('suite=log.json')).items).toMatchObject([{ status: 'fail' }]);
  const statusOf = async (path) => (await fetch(`${api}/${path}`)).status;
  expect(await Promise.all(['nope', 'suite-one/compare', 'import/cases?by=x'].map(statusOf))).toEqual([404, 400, 400]);
});

test('the grid puts the worst first, filters, pages, and never leaves out a failure for a pass', async () => {
  const { seal, cases, detail } = await browsing();
  const all = {
    a_ok: 'pp',
    a_long: `${'p'.repeat(29)}f`,
    b_Dead: 'ff',
    'chat/angry': 'ff',
    'chat/calm': 'pp',
    odd: 'i',
  };
  await seal('e', all);
  const first = await cases('e', 'limit=3');
  expect(names(first)).toEqual(['b_Dead', 'chat/angry', 'a_long']);
  expect(names(await cases('e', `cursor=${first.next}`))).toEqual(['odd', 'a_ok', 'chat/calm']);
  const { items, total } = first.items[2].groups[0].cells;
  expect([items.length, total, items.at(-1)]).toEqual([20, 30, { run: 'e.a_long.29', status: 'fail', trial: 29 }]);
  expect(names(await cases('e', 'show=flaky'))).toEqual(['a_long']);
  expect(names(await cases('e', 'show=troubled&category=a'))).toEqual(['a_long']);
  expect(names(await cases('e', 'search=dEAD&check=polite'))).toEqual(['b_Dead']);
  expect(names(await cases('e', 'check=pol'))).toEqual([]);
  expect((await cases('e', 'by=personas')).items).toMatchObject([
    { name: 'chat', flaky: false, groups: [{ persona: 'angry' }, { persona: 'calm' }] },
  ]);
  expect(await detail('e')).toMatchObject({ failures: { total: 4 }, flaky: { total: 1 }, personas: { total: 2 } });
});

test('pitfall 36: a cost or a time that is not known is not zero', async () => {
  const { seal, detail } = await browsing();
  const priced = (name) => ({
    run: { durationMs: null, steps: [modelStep(1, 1, { model: { cost: name === 'priced' ? 0.5 : null } })] },
  });
  await seal('some', { priced: 'pp', other: 'p' }, {}, priced);
  await seal('none', { other: 'p' }, {}, priced);
  expect((await detail('some')).cost).toEqual({ total: 1, known: 2, unknown: 1 });
  expect(await detail('none')).toMatchObject({ cost: { total: null }, latencyMs: { median: null } });
});

test('a comparison gives both runs of what broke and was fixed, and what differs', async () => {
  const { seal, compare } = await browsing();
  await seal('a', { broke: 'fpp', fixed: 'pf', old: 'p' }, { plan: { setup: { model: 'm1' } } });
  await seal('b', { broke: 'pff', fixed: 'pp', fresh: 'f' }, { plan: { setup: { model: 'm2' } } });
  await seal('c', { broke: 'p' }, { plan: { baseline: 'a' } });
  expect(await compare('b')).toMatchObject({
    broke: { items: [{ name: 'broke', before: { run: 'a.broke.1' }, after: { run: 'b.broke.1' } }] },
    fixed: { items: [{ name: 'fixed', before: { run: 'a.fixed.1' }, after: { run: 'b.fixed.0' } }] },
    ...{ added: { items: [{ run: 'b.fresh.0' }] }, removed: { items: [{ name: 'old' }] } },
    ...{ setup: { items: ['model "m1" → "m2"'] }, code: null, paired: { cases: 2 } },
  });
  expect([(await compare('c')).before.id, (await compare('c', 'with=b')).before.id]).toEqual(['a', 'b']);
});

test('pitfall 15: experiments with different judges are not comparable', async () => {
  const { seal, compare } = await browsing();
  await seal('a', many(9, 'p'), {}, () => ({ score: { judge: { model: 'x' } } }));
  await seal('b', many(9, 'f'), {}, () => ({ score: { judge: { model: 'y' } } }));
  expect(await compare('b')).toMatchObject({ comparable: false, verdict: 'inconclusive' });
});

test('a large running experiment is not waited for again until it ends, and its answers stay small', async () => {
  const { store, seal, detail } = await browsing();
  await seal('e', many(2100, 'f'), { planned: 2102 });
  expect(await detail('e')).toMatchObject({ status: 'inconclusive', finished: 2100 });
  await sealRuns(store, 'e', { later: 'p' });
  expect(await detail('e')).toMatchObject({ finished: 2101, counts: { pass: 0 } });
  await sealRuns(store, 'e', { last: 'p' });
  const ended = await detail('e');
  expect(ended).toMatchObject({ status: 'fail', counts: { pass: 2 }, failures: { total: 2100 } });
  expect(JSON.stringify(ended).length).toBeLessThan(5000);
});

test("a report's answers hold the verdict that its command printed", async () => {
  const { store, catalog } = await catalogued();
  await sealExperiment(store, 'a', { ok: 'p', bad: 'p' });
  await sealExperiment(store, 'b', { ok: 'p', bad: 'f' });
  const printed = judge(tallyOf({ ok: 'p', bad: 'f' }), { passRate: 0.5 });
  const { home, answers, runs } = await experimentAnswers(catalog, 'b', printed);
  expect(Object.keys(answers)).toEqual(
    ['', '/history', '/cases?by=trials', '/cases?by=personas', '/compare'].map((end) => `/viewer${home}${end}`),
  );
  expect(answers['/viewer/experiments/b']).toMatchObject({ status: 'pass', reasons: [], command: null });
  expect(runs).toEqual(['b.bad.0', 'a.bad.0', 'b.ok.0']);
});
