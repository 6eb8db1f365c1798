import { expect, onTestFinished, test, vi } from 'vitest';
import exportCommand from '../src/cli/commands/export.ts';
import importCommand from '../src/cli/commands/import.ts';
import { withStore } from '../src/cli/with-store.ts';
import { measureMarks } from '../src/gate/calibration-measure.ts';
import { markScore } from '../src/gate/mark.ts';
import { markPayload, scoresPayload } from '../src/store/payloads.ts';
import { openStore } from '../src/store/store.ts';
import { call, DATABASE, DROP_TRIGGERS, sealedProject, sheet } from './support/evidence.ts';

/** In its store the check `polite` fails `run-a`, and passes `run-b` and `run-c`. */
async function marking() {
  const { work, store: location } = await sealedProject();
  const store = await openStore(location, 'write');
  onTestFinished(() => store.close());
  const mark = (run, outcome, expected, fields) =>
    markScore(store, { run, check: 'polite', outcome, expected, actor: 'bo', ...fields });
  const erase = (text) => store.erase({ target: { text }, actor: 'x', reason: '', preview: false });
  return { work, store, mark, erase };
}

test('a later mark stands in for an earlier, changes no score, and is covered by verify', async () => {
  const { work, store, mark } = await marking();
  await mark('run-a', 'fail', 'fail');
  await mark('run-b', 'pass', 'pass');
  await mark('run-a', 'fail', 'pass', { actor: 'cy' });
  expect(await store.marks('run-a')).toMatchObject([{ outcome: 'fail', expected: 'pass', actor: 'cy' }]);
  expect(await store.marks()).toHaveLength(2);
  expect((await store.run('run-a')).scores).toMatchObject([{ outcome: 'fail' }]);
  expect((await store.verify()).ok).toBe(true);

  work.sql(DATABASE, `${DROP_TRIGGERS} UPDATE payloads SET body = replace(body, '"cy"', '"di"') WHERE kind = 'mark'`);
  expect((await store.verify()).problems).toMatchObject([{ message: expect.stringMatching(/\(mark \w+\).*changed/) }]);
  await expect(store.marks()).rejects.toMatchObject({ code: 'tampered' });
});

test('a mark is refused for an outcome that no longer holds, an unknown check, or a label that says nothing', async () => {
  const { store, mark } = await marking();
  await expect(mark('run-a', 'pass', 'fail')).rejects.toThrow('"polite" now says fail, not pass');
  await expect(mark('run-a', 'fail', 'fail', { check: 'other' })).rejects.toMatchObject({ code: 'not-found' });
  await expect(mark('run-a', 'fail', 'error')).rejects.toThrow('should have been pass or fail');
  expect(await store.marks()).toEqual([]);
});

test('pitfall 51: a key in a note is not stored', async () => {
  const { work, mark } = await marking();
  vi.stubEnv('SHOP_API_KEY', 'planted-0123456789abcdef');
  expect((await mark('run-a', 'fail', 'pass', { note: 'it used planted-0123456789abcdef' })).note).toMatch(/^it used/);
  expect(work.storeBytes()).not.toContain('planted-0123');
});

test('pitfall 54: a mark goes with its run or by its own text, and what it corrected does not come back', async () => {
  const { work, store, mark, erase } = await marking();
  await mark('run-a', 'fail', 'pass', { note: 'about the first' });
  await mark('run-b', 'pass', 'pass');
  await mark('run-b', 'pass', 'fail', { note: 'rude to Zebediah' });
  const kept = await mark('run-c', 'pass', 'pass');
  expect(await erase('Zebediah')).toMatchObject({ runs: [], payloads: { mark: 2 } });
  expect(await erase('said in run-a')).toMatchObject({ runs: ['run-a'], payloads: { mark: 1 } });
  expect(await store.marks()).toEqual([kept]);
  expect(work.storeBytes()).not.toMatch(/Zebediah|about the first/);
  await expect(mark('run-a', 'fail', 'pass')).rejects.toMatchObject({ code: 'erased' });
  expect(await store.append(markPayload({ ...kept, id: 'late', run: 'run-a' }))).toBe(false);
  expect((await store.verify()).ok).toBe(true);
});

test('marks travel with their run in a bundle, once, and a bundle without a key adds none to a run that is there', async () => {
  const { work, store, mark } = await marking();
  const [out, other] = [work.path('a.bundle'), work.path('other')];
  const made = await mark('run-a', 'fail', 'pass');
  await mark('run-b', 'pass', 'pass');
  await call(exportCommand, ['run-a'], { store: store.location, out });
  for (const _time of [1, 2]) expect((await call(importCommand, [out], { store: other })).code).toBe(0);
  expect(await withStore(other, 'read', (opened) => opened.marks())).toEqual([made]);

  await mark('run-a', 'fail', 'fail');
  const later = work.path('b.bundle');
  await call(exportCommand, ['run-a'], { store: store.location, out: later });
  expect((await call(importCommand, [later], { store: other })).error).toMatch(/mark of run run-a.*--key/);
});

test('each check of today is measured against its own marks, and what is left out is said', async () => {
  const { store, mark } = await marking();
  const passes = (name, test) => ({ name, evaluate: (run) => ({ outcome: test(run) ? 'pass' : 'fail', reason: '' }) });
  const checks = [
    passes('polite', ({ id }) => id !== 'run-c'),
    passes('short', () => true),
    passes('idle', () => true),
  ];
  const measure = () => measureMarks({ checks }, checks, store);
  await expect(measure()).rejects.toThrow('No score of polite, short, idle is marked');

  const others = ['short', 'own'].map((check) => ({ check, outcome: 'error', reason: '' }));
  await store.append(scoresPayload('run-b', others), sheet('logged', 'skipped'));
  await mark('run-a', 'fail', 'pass');
  await mark('run-b', 'pass', 'fail');
  await mark('run-c', 'pass', 'fail');
  await mark('logged', 'skipped', 'skipped');
  for (const { check } of others) await mark('run-b', 'error', 'pass', { check });
  expect(await measure()).toMatchObject({
    rows: 4,
    checks: [
      {
        check: 'polite',
        confusion: { truePositive: 1, falsePositive: 1, falseNegative: 0, trueNegative: 1 },
        disagreements: [{ run: 'run-b', label: 'fail', outcome: 'pass' }],
      },
      { check: 'short', scored: 1, agreement: 1 },
    ],
    notes: [/not a random sample/, /lack of marks: idle/, /1 mark saying neither/, /1 mark on .*\(own\)/].map((note) =>
      expect.stringMatching(note),
    ),
  });
});
