import { existsSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import checkpoint from '../../src/cli/commands/checkpoint.ts';
import exportRuns from '../../src/cli/commands/export.ts';
import importFiles from '../../src/cli/commands/import.ts';
import list from '../../src/cli/commands/list.ts';
import show from '../../src/cli/commands/show.ts';
import verify from '../../src/cli/commands/verify.ts';
import { withStore } from '../../src/cli/with-store.ts';
import { sha256 } from '../../src/core/hash.ts';
import { decisionPayload } from '../../src/store/payloads.ts';
import { contentsText } from '../../src/store/proof/bundle-format.ts';
import { importBundle } from '../../src/store/proof/import-bundle.ts';
import { signingKey } from '../../src/store/proof/keys.ts';
import { signNote } from '../../src/store/proof/note.ts';
import { verifyBundle } from '../../src/store/proof/verify-bundle.ts';
import { Store } from '../../src/store/store.ts';
import { append, call, DATABASE, DROP_TRIGGERS, experiment, sealedProject, sheet, trial } from '../support/evidence.ts';
import { holds } from '../support/property.ts';

async function exported(names = ['run-a'], options = {}) {
  const { work, store } = await sealedProject();
  const [out, theirs] = [work.path('bundle'), work.path('theirs')];
  const write = (chosen, more) => call(exportRuns, chosen, { store, out, force: true, ...more });
  const made = await write(names, options);
  const { key } = made.json;
  return {
    ...{ work, store, out, theirs, made, write },
    lines: () => work.read('bundle').split(/(?<=\n)/),
    check: (more) => call(verify, out, { store: work.path('none'), key, ...more }),
    take: (more) => call(importFiles, [out], { store: theirs, key, ...more }),
  };
}

const seqs = (lines) => lines.slice(1, -1).map((line) => JSON.parse(line).entry.seq);
const entriesIn = async (store) => (await call(verify, undefined, { store })).json.entries;

/** As the holder of the key could. */
function signAgain(work, lines) {
  const contents = signNote(
    contentsText(sha256(lines.join(''))),
    signingKey(undefined, () => {}),
  );
  work.write('bundle', `${lines.join('')}${JSON.stringify({ contents })}\n`);
}

/** Empties payloads as erasure does, in a store that goes on verifying. */
async function withErased(work, store, where, action) {
  const verification = await withStore(store, 'read', (opened) => opened.verify());
  work.sql(
    `${store.slice(work.dir.length)}/inquest.db`,
    `${DROP_TRIGGERS} UPDATE payloads SET salt = '', body = '' WHERE ${where}`,
  );
  const spy = vi.spyOn(Store.prototype, 'verify').mockResolvedValue(verification);
  return action().finally(() => spy.mockRestore());
}

test('a bundle holds a run with its code, experiment, attempt, scores and sign-off, and nothing of other runs', async () => {
  const { work, made, lines, write } = await exported();
  expect(seqs(lines())).toEqual([1, 2, 3, 5, 6, 15, 16]);
  expect(work.read('bundle')).not.toMatch(/run-b|try-b|run-c|exp-2|logged|judged/);
  const others = work.sql(DATABASE, 'SELECT salt FROM payloads WHERE seq NOT IN (1, 2, 3, 5, 6, 15, 16)');
  expect(others.filter(({ salt }) => work.read('bundle').includes(salt))).toEqual([]);
  expect(made.warnings.join()).toContain('uncommitted code');
  expect(await write([], { experiment: 'exp-1', code: false })).toMatchObject({ json: { runs: 2 }, warnings: [] });
  expect(seqs(lines())).toEqual([2, 3, 4, 5, 6, 7, 8, 15, 16]);
  await write(['logged', 'run-c', 'run-c']);
  expect(seqs(lines())).toEqual([10, 11, 12, 13, 14]);
});

test('it verifies with no store, and only against a key that is given', async () => {
  const { work, store, check } = await exported();
  const stranger = await exported();
  vi.stubEnv('XDG_CONFIG_HOME', work.path('config'));
  rmSync(store, { recursive: true });
  expect(await check()).toMatchObject({
    code: 0,
    json: { ok: true, entries: 7, erased: 0, problems: [], runs: 1 },
    text: expect.stringContaining('cannot show that its signer left out no run'),
  });
  expect(await check({ key: undefined })).toMatchObject({ code: 3, json: { ok: false, signature: 'unchecked' } });
  expect(await check({ key: stranger.made.json.key })).toMatchObject({ code: 1, json: { signature: 'invalid' } });
});

test('whichever byte is changed, or line dropped, repeated or moved, it neither verifies nor imports', async () => {
  const { work, theirs, lines, check, take } = await exported();
  const whole = lines();
  const text = whole.join('');
  const refused = async (spoilt) => {
    work.write('bundle', spoilt);
    expect([(await check()).code, (await take()).code]).not.toContain(0);
  };
  for (const [at, line] of whole.entries()) {
    await refused(whole.toSpliced(at, 1).join(''));
    await refused(whole.toSpliced(at, 0, line).join(''));
    if (at > 0) await refused(whole.toSpliced(at - 1, 2, line, whole[at - 1]).join(''));
  }
  await holds(
    fc.asyncProperty(fc.noBias(fc.nat(text.length - 2)), fc.boolean(), (at, isCut) =>
      refused(text.slice(0, at) + (isCut ? '' : (text[at] === 'a' ? 'b' : 'a') + text.slice(at + 1))),
    ),
    200,
  );
  expect(existsSync(theirs)).toBe(false);
});

test('even the holder of the key cannot put in what the ledger does not hold', async () => {
  const { work, lines, check } = await exported();
  const whole = lines().slice(0, -1);
  for (const [spoilt, why] of [
    [whole.map((line) => line.replace('fail', 'pass')), /Entry 15 \(scores\) has a payload other than/],
    [whole.with(4, whole[4].replace('"time":"2', '"time":"1')), /Entry 5 \(run\) is not in the signed ledger/],
    [whole.toSpliced(5, 2, whole[6], whole[5]), /Entry 6 \(scores\) is out of order/],
    [whole.toSpliced(2, 1), /lacks its experiment/],
  ]) {
    signAgain(work, spoilt);
    expect(await check()).toMatchObject({ code: 1, text: expect.stringMatching(why) });
  }
});

test('a bundle can prove that its ledger continues a checkpoint that the auditor kept', async () => {
  const { work, store, write, check } = await exported();
  const kept = { checkpoint: work.path('kept') };
  await call(checkpoint, { store, out: kept.checkpoint });
  expect((await check(kept)).code).toBe(0);
  await append(store, sheet('run-c', 'fail'));
  await write(['run-a']);
  expect(await check(kept)).toMatchObject({ code: 2, error: expect.stringContaining('export --checkpoint') });
  await write(['run-a'], kept);
  expect((await check(kept)).code).toBe(0);

  work.sql(DATABASE, `${DROP_TRIGGERS} DELETE FROM ledger WHERE seq > 14; DELETE FROM payloads WHERE seq > 14`);
  await append(store, sheet('run-c', 'pass'), sheet('run-c', 'pass'), sheet('run-c', 'pass'));
  expect((await write(['run-a'], kept)).code).toBe(1);
  await call(checkpoint, { store, out: work.path('fork') });
  await write(['run-a'], { checkpoint: work.path('fork') });
  const fork = work
    .read('bundle')
    .split(/(?<=\n)/)
    .slice(0, -1);
  signAgain(work, fork.with(0, fork[0].replace('"size":17', '"size":16')));
  expect((await check()).code).toBe(0);
  expect(await check(kept)).toMatchObject({ code: 1, text: expect.stringContaining('History was rewritten') });
});

test('an import shows the same run, is sealed anew, and adds only what is new the next time', async () => {
  const { store, theirs, write, take } = await exported();
  expect(await take()).toMatchObject({
    json: { experiment: 'exp-1', runs: 1, added: 7 },
    text: expect.stringContaining('sealed anew'),
  });
  expect((await take()).json.added).toBe(0);
  // The same sheet as its first: it is still the newest word on the run.
  await append(store, sheet('run-a', 'pass'));
  await write([], { experiment: 'exp-1' });
  expect((await take()).json).toMatchObject({ runs: 2, added: 4 });
  for (const id of ['run-a', 'run-b'])
    expect(await call(show, id, { store: theirs })).toEqual(await call(show, id, { store }));
  expect((await call(verify, undefined, { store: theirs })).json).toMatchObject({ ok: true, entries: 13 });
  expect((await take({ store })).json.added).toBe(0);
});

test('without a key, an import warns, brings a rejection, and rescores nothing', async () => {
  const { store, theirs, write, take } = await exported();
  const { json, warnings } = await take({ key: undefined });
  expect([json.signature, json.added]).toEqual(['unchecked', 7]);
  expect(warnings.join()).toMatch(/anyone could have written.*exp-1 was rejected by ana/);
  await append(store, sheet('run-a', 'pass'));
  await write(['run-a']);
  expect(await take({ key: undefined })).toMatchObject({
    code: 2,
    error: expect.stringContaining('change the scores'),
  });
  expect(await entriesIn(theirs)).toBe(8);
  expect((await take()).json.added).toBe(1);
});

test('a sign-off is named by verify, and needs a key to reach an experiment that was imported before', async () => {
  const { store, write, take, check } = await exported(['run-c']);
  await take();
  await append(
    store,
    decisionPayload({ experiment: 'exp-2', verdict: 'rejected', actor: 'bo', reason: 'no', decidedAt: '' }),
  );
  await write(['run-c']);
  expect(await check()).toMatchObject({
    json: { decisions: [{ verdict: 'rejected' }] },
    text: expect.stringContaining('Experiment exp-2 was rejected by bo'),
  });
  expect(await take({ key: undefined })).toMatchObject({ code: 2, error: expect.stringContaining('with --key') });
  expect((await take()).json.added).toBe(1);
});

test('a bundle is read with a byte-order mark, other line ends, or no last one', async () => {
  const { work, check, take } = await exported();
  work.write('bundle', `\uFEFF${work.read('bundle').replaceAll('\n', '\r\n').trimEnd()}`);
  expect([(await check()).code, (await take()).json.added]).toEqual([0, 7]);
});

test('an import does not bring back a code snapshot that was erased here', async () => {
  const { theirs, take } = await exported();
  await take();
  const request = { target: { text: '+uncommitted' }, actor: 'dpo', reason: '', preview: false };
  expect((await withStore(theirs, 'write', (store) => store.erase(request))).payloads).toEqual({ code: 1 });
  expect((await take()).json.added).toBe(0);
  expect((await call(show, 'run-a', { store: theirs })).code).toBe(0);
});

test.each([
  [[{ ...experiment('exp-1', 5) }], /a different experiment exp-1/],
  [[experiment('exp-1')], /add to experiment exp-1, which is this store's own/],
  [[experiment('exp-1'), trial('rival', 'exp-1', 'a')], /a different trial 0 of case "a"/],
])('a clash with the store imports nothing', async (held, why) => {
  const { theirs, take } = await exported();
  await append(theirs, ...held);
  expect(await take()).toMatchObject({ code: 2, error: expect.stringMatching(why) });
  expect(await entriesIn(theirs)).toBe(held.length);
});

test('a failure at the last payload undoes the whole import', async () => {
  const { work, out, theirs } = await exported();
  const { payloads } = await verifyBundle(out, undefined);
  work.edit('bundle', 'rejected', 'approved');
  const importing = withStore(theirs, 'write', (store) =>
    importBundle(store, out, payloads, { origin: 'o', authenticated: true }),
  );
  await expect(importing).rejects.toThrow('changed after it was verified');
  expect(await entriesIn(theirs)).toBe(0);
});

test('a signed payload that would break a store for good is refused', async () => {
  const { store, write, take } = await exported();
  await append(store, { ...sheet('run-a', 'pass'), body: '{"run":"run-a","scores":[{"check":1}]}' });
  await write([], { experiment: 'exp-1' });
  expect(await take()).toMatchObject({ code: 1, error: expect.stringContaining('not of a known kind or shape') });
});

test('an erased run is left out and counted, and the proofs of the others still hold', async () => {
  const { work, store, write, lines, check } = await exported();
  await withErased(work, store, 'seq IN (4, 7, 8)', async () => {
    expect(await write([], { experiment: 'exp-1' })).toMatchObject({
      json: { runs: 1, erased: 1 },
      warnings: expect.arrayContaining(['Left out of the bundle, as erased: 1 run and 1 other payload.']),
    });
  });
  expect(seqs(lines())).toEqual([1, 2, 3, 5, 6, 15, 16]);
  expect(await check()).toMatchObject({ code: 0, json: { erased: 1 }, text: expect.stringContaining('as erased') });
});

test('an import does not bring back scores or a run that were erased here', async () => {
  const { work, theirs, take } = await exported();
  await take();
  await withErased(work, theirs, "kind = 'scores'", async () => {
    expect(await take()).toMatchObject({
      json: { added: 0 },
      warnings: expect.arrayContaining([expect.stringContaining('No scores')]),
    });
  });
  await withErased(work, theirs, "kind IN ('run', 'attempt', 'scores')", async () => {
    expect(await take()).toMatchObject({
      json: { added: 0, runs: 0 },
      warnings: expect.arrayContaining([expect.stringContaining('erased')]),
    });
  });
});

test('bad input is exit 2, and a store that does not verify is not exported', async () => {
  const { work, store, out, write, check } = await exported();
  const before = work.read('bundle');
  await append(store, experiment('exp-3'));
  work.write('log.jsonl', '{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}\n');
  for (const [result, message] of [
    [await write(['run-a'], { force: undefined }), /already holds a bundle/],
    [await write([]), /Name the runs/],
    [await write(['absent']), /no run "absent"/],
    [await write([], { experiment: 'exp-3' }), /no runs/],
    [await write(['run-a'], { out: work.path(DATABASE) }), /exists and is not a bundle/],
    [await call(verify, work.path('log.jsonl'), {}), /not a bundle/],
    [await call(importFiles, [out, work.path('log.jsonl')], { store }), /Import it alone/],
    [await call(importFiles, [work.path('log.jsonl')], { store, key: 'k' }), /Leave out --key/],
  ])
    expect(result).toMatchObject({ code: 2, error: expect.stringMatching(message) });
  expect((await call(list, { store })).json).toHaveLength(4);
  work.sql(DATABASE, `${DROP_TRIGGERS} UPDATE payloads SET salt = 'x' WHERE id = 'run-c'`);
  expect((await write(['run-a'])).code).toBe(1);
  expect(work.read('bundle')).toBe(before);
  work.edit('bundle', '"version":1', '"version":2');
  expect(await check()).toMatchObject({ code: 2, error: expect.stringContaining('Upgrade Inquest') });
});
