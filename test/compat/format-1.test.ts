// What users stored with 0.1.0. When one of these fails, mend the code or add a migration: the fixture never changes.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { traceId } from '../server/support.ts';
import { project, ROOT } from '../support/project.ts';
import { completion, serve as standIn } from '../support/server.ts';
import { eventually, serve } from '../support/serving.ts';
import { hasPostgres, postgres } from '../team/support.ts';

const SAMPLE = join(import.meta.dirname, 'fixtures/format-1');
const { experiment, runs, token, key, answers } = JSON.parse(readFileSync(join(SAMPLE, 'expected.json'), 'utf8'));
const VERIFY = `verify --checkpoint checkpoint --key ${key}`;

/** The project in another place, after the rude run's customer has left. */
function shop() {
  const work = project();
  cpSync(SAMPLE, work.dir, { recursive: true });
  cpSync(join(SAMPLE, 'project'), work.dir, { recursive: true });
  cpSync(join(SAMPLE, 'inquest.db'), work.path('.inquest/inquest.db'));
  work.sql('shop.db', `${work.read('shop.sql')} DELETE FROM customers WHERE id = 2;`);
  return work;
}

async function modelEnv() {
  const ruling = JSON.stringify({ verdicts: [{ id: '1', reason: 'It is.', pass: true }] });
  const { url } = await standIn(({ body }) => completion(body.model === 'judge' ? ruling : 'Soon.'));
  return { MODEL_URL: url, OPENAI_COMPATIBLE_BASE_URL: `${url}/v1` };
}

async function expectAnswer(work, command, env = {}) {
  const { code, json } = await work.inquest(`${command} --json`, env);
  expect({ code, json }).toMatchObject(answers[command]);
}

async function expectToGrow(work, env) {
  const { counts } = await work.json(`run suite.ts --baseline ${experiment}`, { ...env, ...(await modelEnv()) });
  expect(counts.pass).toBe(4);
  expect(await work.json('erase --subject 2 --yes', env)).toMatchObject({ erased: 2 });
  expect(await work.json(VERIFY, env)).toMatchObject({ ok: true, problems: [] });
}

test('the sample holds every kind of entry of its format', () => {
  const kinds = shop().sql('.inquest/inquest.db', 'SELECT DISTINCT kind FROM ledger ORDER BY kind');
  expect(kinds.map(({ kind }) => kind).join(' ')).toBe(
    'alert attempt audit code decision erasure experiment import judgment mark run scores spans',
  );
});

test.each(Object.keys(answers))('the same answer to: %s', (command) => expectAnswer(shop(), command));

test('the store takes new runs and erasures, and still continues its checkpoint', () => expectToGrow(shop(), {}));

test('the bundle imports, and its failure replays', async () => {
  const work = shop();
  const env = { INQUEST_STORE: 'new' };
  expect(await work.json(`import bundle.jsonl --key ${key}`, env)).toMatchObject({ experiment, runs: 3 });
  await expectAnswer(work, `replay ${runs.rude} --suite suite.ts`, env);
});

test('the pin still fails', async () => {
  const { counts } = await shop().json('run suite.pins.yaml', await modelEnv());
  expect(counts).toMatchObject({ pass: 0, fail: 1, error: 0, inconclusive: 0 });
});

test('the token is accepted, the mark and the audit are there, and the waiting trace is sealed', async () => {
  const { url } = await serve(shop(), ['--tokens', 'access.txt', '--quiet-seconds', '1']);
  const get = (path) => fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  expect((await fetch(`${url}/v1/runs`)).status).toBe(401);
  expect(await (await get(`/viewer/runs/${runs.where}/marks`)).json()).toMatchObject([{ note: 'Too curt.' }]);
  await eventually(async () => (await (await get('/viewer/audits')).text()).includes('loans.csv'));
  await eventually(async () => (await get(`/v1/runs/${traceId(2)}`)).ok);
});

test('the project compiles against the published types', async () => {
  const work = shop();
  work.link('@types', join(ROOT, 'node_modules/@types'));
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node suite.ts';
  const { code, stdout } = await work.start([join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags.split(' ')]).done;
  expect([code, stdout]).toEqual([0, '']);
});

describe.runIf(hasPostgres)('on PostgreSQL', () => {
  const server = postgres();

  test('the dump restores, gives the same answers, and grows', async () => {
    const work = shop();
    const { url, sql } = await server.database();
    await sql(work.read('postgres.sql'));
    const env = { INQUEST_STORE: url };
    for (const command of [VERIFY, 'list', `show ${runs.where}`]) await expectAnswer(work, command, env);
    await expectToGrow(work, env);
  });
});
