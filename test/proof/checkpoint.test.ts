import { generateKeyPairSync } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import checkpoint from '../../src/cli/commands/checkpoint.ts';
import verify from '../../src/cli/commands/verify.ts';
import {
  append,
  call,
  DATABASE,
  DROP_TRIGGERS,
  EVERY_KIND,
  rechain,
  sealedProject,
  sheet,
} from '../support/evidence.ts';

const SIZE = EVERY_KIND.length;
const cutAfter = (seq) =>
  `${DROP_TRIGGERS} DELETE FROM ledger WHERE seq > ${seq}; DELETE FROM payloads WHERE seq > ${seq}`;
const pemPair = (type = 'ed25519', encryption = {}) =>
  generateKeyPairSync(type, {
    privateKeyEncoding: { type: 'pkcs8', format: 'pem', ...encryption },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });

async function signed() {
  const { work, store } = await sealedProject();
  const out = work.path('checkpoint');
  const made = await call(checkpoint, { store, out });
  const check = (options) => call(verify, undefined, { store, checkpoint: out, key: made.json.key, ...options });
  return { work, store, out, made, check };
}

function rewrite(work) {
  const database = new Database(work.path(DATABASE));
  database.exec(`${DROP_TRIGGERS} UPDATE payloads SET body = replace(body, '"fail"', '"pass"')`);
  rechain(database);
  database.close();
}

test('a checkpoint is a signed note, and a store that has only grown passes', async () => {
  const { work, store, made, check } = await signed();
  expect(work.read('checkpoint')).toMatch(/^inquest\/store\/\w{32}\n16\n\S{43}=\n\n— inquest\/key\/\w{12} \S{92}\n$/);
  expect(made.text).toContain(`Verifier key: ${made.json.key}`);
  expect(await check()).toMatchObject({ code: 0, json: { ok: true, entries: SIZE, erased: 0, problems: [] } });
  await append(store, sheet('run-c', 'fail'));
  work.write('checkpoint', `${work.read('checkpoint')}— witness.example AAAAAAAA\n`.replaceAll('\n', '\r\n'));
  expect(await check()).toMatchObject({
    code: 0,
    json: { entries: SIZE + 1, signature: 'given-key', checkpoint: { size: SIZE } },
    text: expect.stringContaining('does not cover the 1 entry added since'),
  });
});

test.each([
  ['a cut tail', (work) => work.sql(DATABASE, cutAfter(SIZE - 2)), /was cut.*16 entries.*holds 14/],
  ['an emptied ledger', (work) => work.sql(DATABASE, cutAfter(0)), /was emptied/],
  ['a rewritten history', rewrite, /History was rewritten/],
])(
  'pitfall 57: %s fails against a checkpoint; without one, verify says what it did not check',
  async (_, harm, why) => {
    const { work, store, out, check } = await signed();
    const before = work.read('checkpoint');
    harm(work);
    expect(await call(verify, undefined, { store })).toMatchObject({
      code: 0,
      json: { checkpoint: null, signature: null },
      text: expect.stringContaining('Completeness was not checked'),
    });
    expect(await check()).toMatchObject({ code: 1, json: { ok: false }, text: expect.stringMatching(why) });
    expect(await call(checkpoint, { store, out })).toMatchObject({ code: 1, error: expect.stringMatching(why) });
    expect(work.read('checkpoint')).toBe(before);
  },
);

test('pitfall 57: a store that was refilled, overwritten or deleted is a finding, not a failure to run', async () => {
  const { work, store, check } = await signed();
  work.sql(DATABASE, cutAfter(SIZE - 1));
  await append(store, sheet('run-a', 'pass'), sheet('run-b', 'pass'));
  expect(await check()).toMatchObject({ code: 1, text: expect.stringContaining('rewritten') });
  for (const content of ['', 'no database'.repeat(100)]) {
    work.write(DATABASE, content);
    expect(await check()).toMatchObject({ code: 1, json: { ok: false, entries: 0 } });
  }
  rmSync(store, { recursive: true });
  expect(await check({ key: undefined })).toMatchObject({
    code: 1,
    text: expect.stringContaining('deleted or emptied'),
  });
  await append(store, ...EVERY_KIND);
  expect(await check()).toMatchObject({ code: 1, text: expect.stringContaining('another store') });
});

test('a checkpoint forged to fit a rewritten store never passes', async () => {
  const { work, store, check } = await signed();
  const [, signature] = work.read('checkpoint').split('\n\n');
  rewrite(work);
  work.write('other.pem', pemPair().privateKey);
  const forged = work.path('forged');
  await call(checkpoint, { store, out: forged, signingKey: work.path('other.pem') });
  expect(await check({ checkpoint: forged })).toMatchObject({ code: 1, json: { signature: 'invalid' } });
  expect(await check({ checkpoint: forged, key: undefined })).toMatchObject({
    code: 3,
    json: { ok: false, signature: 'unchecked' },
    text: expect.stringMatching(/^INCONCLUSIVE.*\n.*anyone could have written this/),
  });
  const [text] = work.read('forged').split('\n\n');
  for (const note of [`${text}\n\n${signature}`, `${text}\n`, `${text}\n\n${signature.replace('=', '')}`]) {
    work.write('checkpoint', note);
    expect([(await check()).code, (await check({ key: undefined })).code]).toEqual([1, 1]);
  }
});

test('with no key given, verify says that it trusted your own, and never makes one', async () => {
  const { work, check } = await signed();
  expect(await check({ key: undefined })).toMatchObject({
    code: 0,
    json: { signature: 'own-key' },
    text: expect.stringContaining('Anyone who can read or replace that key'),
  });
  rmSync(work.path('config'), { recursive: true });
  expect((await check({ key: undefined })).code).toBe(3);
  expect(existsSync(work.path('config'))).toBe(false);
});

test('a store that does not verify, or is empty, is not signed', async () => {
  const { work, store } = await sealedProject();
  const options = { store, out: work.path('checkpoint') };
  work.sql(DATABASE, `${DROP_TRIGGERS} UPDATE payloads SET trial = 9 WHERE id = 'run-a'`);
  expect(await call(checkpoint, options)).toMatchObject({
    code: 1,
    error: expect.stringMatching(/Nothing was signed. Entry 5/),
  });
  work.sql(DATABASE, cutAfter(0));
  expect(await call(checkpoint, options)).toMatchObject({ code: 2, error: expect.stringContaining('is empty') });
  expect([existsSync(options.out), existsSync(work.path('config'))]).toEqual([false, false]);
});

test("processes that all need a first key end up with one, outside the store and its owner's alone", async () => {
  const { work } = await sealedProject();
  const results = await Promise.all([1, 2, 3, 4].map((n) => work.inquest(`checkpoint --out c${n} --json`)));
  expect(new Set(results.map(({ json }) => json.key)).size).toBe(1);
  expect(results.filter(({ stderr }) => stderr.includes('Made a new signing key'))).toHaveLength(1);
  expect(readdirSync(work.path('config/inquest'))).toEqual(['signing-key']);
  if (process.platform !== 'win32') expect(statSync(work.path('config/inquest/signing-key')).mode & 0o777).toBe(0o600);
});

test('a key can come from a file or the environment, as PEM or in the note format', async () => {
  const { work, store, out, made, check } = await signed();
  const noteKey = work.read('config/inquest/signing-key');
  rmSync(work.path('config'), { recursive: true });
  const { privateKey, publicKey } = pemPair();
  work.write('private.pem', privateKey);
  work.write('public.pem', publicKey);
  const { key } = (await call(checkpoint, { store, out, signingKey: work.path('private.pem') })).json;
  work.write('key.txt', `${key}\n`);
  for (const given of [key, publicKey, work.path('public.pem'), work.path('key.txt')])
    expect((await check({ key: given })).code).toBe(0);
  for (const [text, expected] of [
    [privateKey, key],
    [noteKey, made.json.key],
  ]) {
    vi.stubEnv('INQUEST_SIGNING_KEY', text);
    expect((await call(checkpoint, { store, out })).json.key).toBe(expected);
    expect((await check({ key: undefined })).json.signature).toBe('own-key');
  }
  expect(existsSync(work.path('config'))).toBe(false);
});

test('bad keys and paths are exit 2, repeat no secret and overwrite nothing', async () => {
  const { work, store, out, made, check } = await signed();
  const keyFile = work.path('config/inquest/signing-key');
  const secret = work.read('config/inquest/signing-key').trim();
  work.write('ed448.pem', pemPair('ed448').privateKey);
  work.write('locked.pem', pemPair('ed25519', { cipher: 'aes-256-cbc', passphrase: 'word' }).privateKey);
  work.write('renamed', secret.replace('inquest/', 'other/'));
  const sign = (options) => call(checkpoint, { store, out, ...options });
  for (const [result, message] of [
    [await sign({ signingKey: secret }), /names no file/],
    [await sign({ signingKey: work.path('ed448.pem') }), /not hold an Ed25519/],
    [await sign({ signingKey: work.path('locked.pem') }), /unencrypted/],
    [await sign({ signingKey: work.path('renamed') }), /not hold an Ed25519/],
    [await sign({ out: keyFile }), /not a checkpoint/],
    [await sign({ out: work.dir }), /not a file/],
    [await sign({ out: `${out}/below` }), /Cannot write/],
    [await check({ key: made.json.key.slice(0, -4) }), /not an Ed25519 public key/],
    [await check({ checkpoint: work.path('absent') }), /no file/],
    [await check({ checkpoint: undefined }), /add --checkpoint/],
  ]) {
    expect(result).toMatchObject({ code: 2, error: expect.stringMatching(message) });
    expect(result.error).not.toContain(secret.slice(-30));
  }
  expect((await check({ key: undefined })).code).toBe(0);
});

test('a checkpoint is read with a byte-order mark, or without its last newline', async () => {
  const { work, check } = await signed();
  const text = work.read('checkpoint');
  for (const saved of [`\uFEFF${text}`, text.trimEnd(), `${text}\n`]) {
    work.write('checkpoint', saved);
    expect((await check()).code).toBe(0);
  }
});
