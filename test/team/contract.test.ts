import { describe, expect, test } from 'vitest';
import { randomHex } from '../../src/core/hash.ts';
import { TRIAL_TRACE_PREFIX } from '../../src/core/span.ts';
import {
  codePayload,
  decisionPayload,
  experimentPayload,
  runPayload,
  scoresPayload,
  spansPayload,
} from '../../src/store/payloads.ts';
import { project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { all, hasPostgres, opened, postgres } from './support.ts';

const experiment = (id) => experimentPayload({ id, origin: 'suite', name: 'suite', startedAt: '', planned: 1 });
const run = (id, fields) => runPayload(aRun({ id, ...fields }));
const trial = (id, caseId, index = 0, fields = {}) =>
  run(id, { experiment: 'e', case: caseId, trial: index, ...fields });
const scored = (id, outcome, reason = '') => scoresPayload(id, [{ check: 'c', outcome, reason }]);
const erase = (store, target) => store.erase({ target, actor: 'x', reason: '', preview: false });

/** What every backend must do. `empty` gives a location where there is no store yet. */
function contract(empty) {
  const fresh = async () => opened(await empty());

  test('reading creates nothing, and eight writers that start at once make one store with one chain', async () => {
    const location = await empty();
    await expect(opened(location, 'read')).rejects.toThrow('There is no store');
    const stores = await Promise.all(Array.from({ length: 8 }, () => opened(location)));
    await stores[0].append(experiment('e'));
    const write = async (store, writer) => {
      let won = 0;
      for (let index = 0; index < 25; index++) {
        await store.append(run(`own ${writer} ${index}`));
        won += await store.append(trial(`${writer} ${index}`, 'shared', index), scored(`${writer} ${index}`, 'pass'));
      }
      return won;
    };
    expect((await Promise.all(stores.map(write))).reduce((sum, won) => sum + won)).toBe(25);
    expect(await (await opened(location, 'read')).verify()).toMatchObject({ ok: true, entries: 1 + 200 + 50 });
  });

  test('a duplicate id, trial or decision is refused with all of its group, and uses no number', async () => {
    const store = await fresh();
    const decision = (actor) =>
      decisionPayload({ experiment: 'e', verdict: 'approved', actor, reason: '', decidedAt: '' });
    const groups = [
      [experiment('e')],
      [trial('a', 'x')],
      [trial('b', 'x'), scored('b', 'pass')],
      [trial('a', 'y')],
      [trial('c', 'x', 1)],
      [decision('one')],
      [decision('two')],
    ];
    expect(await Promise.all(groups.map((group) => store.append(...group)))).toEqual([
      true,
      true,
      false,
      false,
      true,
      true,
      false,
    ]);
    expect((await store.decision('e')).actor).toBe('one');
    await expect(store.append(run('d'), scored('nobody', 'pass'))).rejects.toThrow('no run nobody');
    expect(await store.verify()).toMatchObject({ ok: true, entries: 4 });
  });

  test('NUL, quotes, emoji and very long names survive, and are found', async () => {
    const store = await fresh();
    const long = randomHex(5000);
    const names = ['a\0b', 'a', 'q\'"\\{},NULL', '🙂é', `${long}1`, `${long}2`];
    await store.append(experiment('e'));
    for (const name of names) {
      const messages = [{ role: 'user', content: `${name} \ud800 \\u0000` }];
      await store.append(trial(name, name, 0, { messages, subjects: [name] }), scored(name, 'fail', name));
    }
    for (const name of names) {
      expect(await store.findRun(name)).toMatchObject({
        run: { messages: [{ content: `${name} \ud800 \\u0000` }] },
        scores: [{ reason: name }],
      });
      expect((await store.trial('e', name, 0)).id).toBe(name);
      expect(await all(store.runs(undefined, name))).toMatchObject([{ id: name, case: name, experiment: 'e' }]);
    }
    await expect(store.findRun(long)).rejects.toThrow('more than one');
    expect((await store.findRun('🙂')).run.id).toBe('🙂é');
    const request = { target: { subject: 'a\0b' }, actor: 'x\0', reason: '\\u0000 \ud800', preview: false };
    expect((await store.erase(request)).runs).toEqual(['a\0b']);
    expect((await store.verify()).problems).toEqual([]);
  });

  test('runs are listed in order past a page, with their current scores, and without a replaced revision', async () => {
    const store = await fresh();
    const ids = Array.from({ length: 1005 }, (_, index) => `r${index}`);
    await store.append(
      experiment('e'),
      ...ids.map((id, index) => trial(id, 'x', index)),
      scored('r0', 'fail'),
      scored('r0', 'pass'),
    );
    await store.append(runPayload(aRun({ id: 'try', experiment: 'e', case: 'x', trial: 0 }), 'attempt'));
    await store.append(run('t-1'), spansPayload({ run: 't-2', trace: 't', replaces: 't-1', spans: [] }), run('t-2'));
    const listed = await all(store.runs());
    expect(listed.map(({ id }) => id)).toEqual([...ids, 't-2']);
    expect(listed[0]).toMatchObject({ outcome: 'pass', trial: 0 });
    expect(await store.runIds('e')).toEqual(ids);
    expect(await store.attempts('e')).toMatchObject([{ id: 'try' }]);
    expect((await store.findRun('latest')).run.id).toBe('t-2');
  });

  test('the feed gives each change once, in order', async () => {
    const store = await fresh();
    expect(await store.feed.head()).toBe(0);
    await store.append(experiment('e'), trial('a', 'x'), scored('a', 'pass'), run('b'));
    const first = await store.feed.after(0, ['run', 'scores'], 3);
    expect(first).toMatchObject({
      position: 3,
      more: true,
      changes: [
        { seq: 2, parentId: 'e' },
        { seq: 3, parentId: 'a' },
      ],
    });
    expect(await store.feed.after(3, ['run'])).toMatchObject({
      position: 4,
      more: false,
      changes: [{ content: { id: 'b' } }],
    });
  });

  test('pitfall 54: an erasure blanks what it lists, once, refuses later scores, and the chain still verifies', async () => {
    const location = await empty();
    const [store, other] = [await opened(location), await opened(location)];
    const code = codePayload({ hash: 'h', diff: 'Zebediah', files: {} });
    await store.append(
      code,
      experiment('e'),
      trial('a', 'x', 0, { output: 'Zebediah', subjects: ['7'] }),
      scored('a', 'fail'),
      trial('b', 'y'),
    );
    const results = await Promise.all([store, other].map((each) => erase(each, { text: 'Zebediah' })));
    expect(results.flatMap(({ runs }) => runs)).toEqual(['a']);
    await expect(store.findRun('a')).rejects.toThrow('was erased');
    expect(await store.append(scored('a', 'pass'))).toBe(false);
    expect(await all(store.runs())).toMatchObject([{ outcome: 'erased', case: null }, { id: 'b' }]);
    expect(await all(store.runs(undefined, '7'))).toEqual([]);
    expect(JSON.stringify(await all(store.audit()))).not.toContain('Zebediah');
    expect(await store.verify()).toMatchObject({ ok: true, entries: 6, erased: 3 });
    expect(await store.append(code)).toBe(true);

    await erase(store, { before: '9999' });
    const [orphan, beside] = [store.append(trial('c', 'z')), store.append(run('in the same batch'))];
    await expect(orphan).rejects.toThrow('erased meanwhile');
    expect(await beside).toBe(true);
  });

  test('the inbox gives due traces, a bounded part of one, and forgets what is removed', async () => {
    const { inbox } = await fresh();
    const deliveries = [
      ['a', 10],
      ['a', 50],
      ['b', 20],
      ['c', 9000],
      [TRIAL_TRACE_PREFIX, 10],
    ];
    await inbox.add(deliveries.map(([trace, receivedAt]) => ({ trace, receivedAt, spans: '"spans"' })));
    const due = async (query) =>
      (await inbox.due({ quietSince: 0, openSince: 0, trialsSince: 0, future: 10_000, limit: 9, ...query })).map(
        ({ trace }) => trace,
      );
    expect([
      await due({ quietSince: 30.5 }),
      await due({ openSince: 15 }),
      await due({ future: 100 }),
      await due({ trialsSince: 10 }),
    ]).toEqual([['b'], ['a'], ['c'], [TRIAL_TRACE_PREFIX]]);
    expect(await due({ quietSince: 60, limit: 1 })).toEqual(['b']);
    expect(await inbox.read('a', 3)).toMatchObject([{ receivedAt: 10, spans: '"spans"' }]);
    await inbox.remove((await inbox.read('a', 100)).map(({ id }) => id));
    expect(await inbox.size()).toBe(3);
  });
}

describe('a SQLite store', () => contract(async () => project().path('store')));

describe.runIf(hasPostgres)('a PostgreSQL store', () => {
  const server = postgres();
  contract(async () => (await server.database()).url);
});
