import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { storeLocation } from '../../src/store/location.ts';
import { runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { connect as connectTo, PostgresBackend } from '../../src/store/postgres/backend.ts';
import { BATCH_PLACES, batchColumns } from '../../src/store/postgres/batch.ts';
import { Connection } from '../../src/store/postgres/connection.ts';
import { grant, renewFunctions } from '../../src/store/postgres/schema.ts';
import { poolSettings } from '../../src/store/postgres/settings.ts';
import { PASSWORD } from '../support/databases.ts';
import { aRun } from '../support/runs.ts';
import { eventually } from '../support/serving.ts';
import { hasPostgres, opened, postgres } from './support.ts';

const run = (id) => runPayload(aRun({ id, subjects: [id], output: `about ${id}` }));
const CHANGES = ['ledger', 'payloads', 'subjects'].flatMap((table) => [
  `UPDATE inquest.${table} SET seq = seq + 100`,
  `DELETE FROM inquest.${table}`,
  `TRUNCATE inquest.${table}`,
]);

test('a location never holds a password, and one that cannot be read is not repeated', () => {
  expect(storeLocation('postgresql://app:p%40ss@db:5432/qa?sslmode=require')).toBe(
    'postgresql://app@db:5432/qa?sslmode=require',
  );
  expect(storeLocation('postgres:///qa?host=/run&password=hunter2')).not.toContain('hunter2');
  for (const folder of ['/srv/a:b@c', 'me@work/store']) expect(storeLocation(folder)).toContain(folder);
  for (const bad of [
    'postgres://app:hunter2/x@db/qa',
    'postgres://app:1#hunter2@db/qa',
    'postgres://app:1?hunter2@db/qa',
    'postgres://app:1/hunter2@db/qa',
    'mysql://app:hunter2@db/qa',
    'host=db password=hunter2',
    '"postgres://app:hunter2@db/qa"',
    ' postgres://app:hunter2@db/qa',
    'jdbc:postgresql://app:hunter2@db/qa',
    'app:hunter2@db/qa',
    'postgres://app@db/qa?sslpassword=hunter2',
    'postgres://app@db/qa?Password=hunter2',
  ])
    expect(() => storeLocation(bad), bad).toThrow(
      expect.objectContaining({ message: expect.not.stringContaining('hunter2') }),
    );
});

describe.runIf(hasPostgres)('PostgreSQL', () => {
  const server = postgres();

  test("the application's role appends and erases, and can change the ledger in no other way", async () => {
    const { url, urlFor, sql } = await server.database();
    await sql(`CREATE ROLE app LOGIN PASSWORD '${PASSWORD}'`);
    await expect(opened(urlFor('app'))).rejects.toThrow('inquest migrate --grant');
    const owner = await connectTo(storeLocation(url), 'write', 0);
    await expect(grant(owner, 'tester')).rejects.toThrow('nothing can limit it');
    await expect(grant(owner, 'nobody')).rejects.toThrow('no role');
    await grant(owner, 'app').finally(() => owner.close());

    const store = await opened(urlFor('app'));
    await store.append(run('a'), run('b'));
    await store.inbox.add([{ trace: 't', receivedAt: 1, spans: '[]' }]);
    await store.erase({ target: { subject: 'a' }, actor: 'x', reason: '', preview: false });
    const client = new pg.Client(urlFor('app'));
    await client.connect();
    onTestFinished(() => client.end());
    const more = [
      "INSERT INTO inquest.ledger VALUES (9, '', '', '', '', '')",
      "SET inquest.erasing = on; UPDATE inquest.payloads SET salt = '', body = ''",
      'ALTER TABLE inquest.ledger DISABLE TRIGGER ALL',
      'DROP SCHEMA inquest CASCADE',
      'BEGIN; LOCK inquest.format IN EXCLUSIVE MODE',
    ];
    for (const change of [...CHANGES, ...more])
      await expect(client.query(change), change).rejects.toMatchObject({ code: '42501' });
    await client.query('ROLLBACK');
    // The group begins with a run that is there already, so its erasure would be passed over.
    const unsealed = batchColumns([[run('b'), { kind: 'erasure', id: 'e', body: '{"entries":[2]}' }]]);
    await expect(client.query(`SELECT inquest.erase(${BATCH_PLACES}, '{}')`, [...unsealed, false])).rejects.toThrow(
      'not sealed',
    );
    for (const change of CHANGES) await expect(sql(change), change).rejects.toThrow('append-only');
    expect(await store.verify()).toMatchObject({ ok: true, entries: 3, erased: 1 });
  });

  test.each([
    [
      "UPDATE inquest.payloads SET body = replace(body, 'about', 'not') WHERE seq = 2",
      'Entry 2 (run b) has a payload that was changed',
    ],
    ['DELETE FROM inquest.ledger WHERE seq = 2', 'Entry 2 is missing'],
    ['DELETE FROM inquest.subjects WHERE seq = 2', 'Entry 2 (run b) has index columns'],
    ["INSERT INTO inquest.subjects VALUES (7, 'x')", 'Entry 7 is missing'],
    ['ALTER TABLE inquest.payloads ENABLE ROW LEVEL SECURITY', 'the table payloads was redefined'],
    ['DROP INDEX inquest.payloads_by_trial', 'the index payloads_by_trial is missing'],
    [
      "CREATE OR REPLACE FUNCTION inquest.refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'",
      'the function refuse',
    ],
  ])('verify finds: %s', async (change, message) => {
    const { url, sql } = await server.database();
    const store = await opened(url);
    await store.append(run('a'), run('b'), run('c'));
    await sql(`SET session_replication_role = replica; ${change}`);
    expect((await store.verify()).problems[0].message).toContain(message);
  });

  test("migrating replaces another version's function", async () => {
    const { url, sql } = await server.database();
    const store = await opened(url);
    await sql("UPDATE pg_proc SET prosrc = prosrc || ' ' WHERE proname = 'erase'");
    const owner = await connectTo(store.location, 'write', 0);
    expect(await renewFunctions(owner).finally(() => owner.close())).toEqual(['erase']);
    expect((await store.verify()).problems).toEqual([]);
  });

  test('a newer format, another schema of that name and a wrong password are refused, without the password', async () => {
    const [newer, foreign] = [await server.database(), await server.database()];
    await opened(newer.url);
    await newer.sql('UPDATE inquest.format SET version = 2');
    await expect(opened(newer.url, 'read')).rejects.toThrow('has format 2');
    await foreign.sql('CREATE SCHEMA inquest; CREATE TABLE inquest.other ()');
    await expect(opened(foreign.url)).rejects.toThrow('not an Inquest store');
    const { message } = await opened(newer.url.replace(PASSWORD, 'hunter2hunter2')).catch((error) => error);
    expect(message).toMatch(/Check the user/);
    expect(message).not.toContain('hunter2');
  });

  test('an append whose answer is lost after the commit is stored once, and reported as stored', async () => {
    const { url } = await server.database();
    const { port } = server.server.settings;
    let toLose = 0;
    const relay = createServer((near) => {
      const far = connect(port, '127.0.0.1');
      let isDoomed = false;
      for (const [socket, peer] of [
        [near, far],
        [far, near],
      ])
        socket.on('error', () => undefined).on('close', () => peer.destroy());
      near.on('data', (sent) => {
        isDoomed ||= sent.includes('SELECT inquest.append') && toLose-- > 0;
        far.write(sent);
      });
      // The server is ready for the next query only once it has committed.
      far.on('data', (answer) => (isDoomed ? answer.includes('Z\0\0\0\x05I') && near.destroy() : near.write(answer)));
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    const store = await opened(url.replace(`:${port}/`, `:${relay.address().port}/`));
    for (const payload of [run('a'), scoresPayload('a', [])]) {
      toLose = 1;
      expect([await store.append(payload), toLose]).toEqual([true, -1]);
    }
    expect(await store.verify()).toMatchObject({ ok: true, entries: 2 });
  });

  test('an append that gets no answer fails instead of hanging, and its tries store it once', async () => {
    const { url } = await server.database();
    const store = await opened(url);
    const backend = new PostgresBackend(new Connection(store.location, await poolSettings(store.location), 0, 100));
    const holder = new pg.Client(url);
    await holder.connect();
    onTestFinished(() => Promise.all([holder.end(), backend.close()]).then(() => undefined));
    await holder.query('BEGIN; LOCK inquest.format IN EXCLUSIVE MODE');
    await expect(backend.append([[run('a')]])).rejects.toThrow('does not answer');
    await holder.query('COMMIT');
    await store.append(run('a'));
    expect(await store.verify()).toMatchObject({ ok: true, entries: 1 });
  });

  test('appends and reads wait out a restart, and an outage is not tampering', async () => {
    const store = await opened((await server.database()).url);
    await store.append(run('a'));
    const impatient = await opened(store.location, 'read', 0);
    await server.server.stop();
    await expect(impatient.verify()).rejects.toThrow('Cannot use the store');
    const waiting = Promise.all([store.append(run('b')), store.findRun('a')]);
    await server.server.start();
    expect(await waiting).toMatchObject([true, { run: { id: 'a' } }]);
    expect(await store.verify()).toMatchObject({ ok: true, entries: 2 });
  });

  test("sslmode and sslrootcert mean what they do in libpq, and the pool's size is the URL's", async () => {
    const { url, sql } = await server.database();
    await expect(opened(`${url}?sslmode=require`)).rejects.toThrow('does not support SSL');
    const { dir } = server.server;
    const [key, cert] = [join(dir, 'server.key'), join(dir, 'server.crt')];
    const request = [
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      '-subj',
      '/CN=localhost',
      '-keyout',
      key,
      '-out',
      cert,
    ];
    execFileSync('openssl', request, { stdio: 'ignore' });
    chownSync(key, statSync(dir).uid, statSync(dir).gid);
    for (const setting of [`ssl_key_file = '${key}'`, `ssl_cert_file = '${cert}'`, 'ssl = on'])
      await sql(`ALTER SYSTEM SET ${setting}`);
    await sql('SELECT pg_reload_conf()');
    await eventually(async () => (await sql('SHOW ssl'))[0].ssl === 'on');

    let names = 0;
    const connections = async (settings) => {
      const store = await opened(`${url}?pool_max_conns=2&application_name=n${++names}&${settings}`);
      await Promise.all(Array.from({ length: 6 }, () => store.feed.head()));
      const rows = await sql(
        `SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'n${names}' AND query != ''`,
      );
      return rows.map(({ ssl }) => ssl);
    };
    expect(await connections('sslmode=disable')).toEqual([false, false]);
    for (const settings of ['', 'sslmode=require', `sslmode=verify-ca&sslrootcert=${cert}`])
      expect(await connections(settings)).toEqual([true, true]);
    await expect(connections('sslmode=verify-full')).rejects.toThrow(/self.signed/);
    await expect(connections('sslmode=on')).rejects.toThrow('sslmode must be');
    await expect.soft(connections('ssl=1')).rejects.toThrow(/self.signed/);
    expect.soft(await connections('sslmode=require&channel_binding=require')).toEqual([true, true]);
    // A socket has no TLS, and a server may offer it and still turn it down for one database.
    await expect.soft(connections(`sslmode=require&host=${dir}`)).resolves.toEqual([false, false]);
    const rules = join(dir, 'data/pg_hba.conf');
    const database = new URL(url).pathname.slice(1);
    writeFileSync(rules, `hostssl ${database} all all reject\n${readFileSync(rules, 'utf8')}`);
    await sql('SELECT pg_reload_conf()');
    await eventually(() => connections('sslmode=require').then(() => false, Boolean));
    await expect.soft(connections('sslmode=prefer')).resolves.toEqual([false, false]);
  });

  test("libpq's dbname names the database, and what the driver would pass over is refused", async () => {
    const { url, sql } = await server.database();
    await (await opened(url.replace(/\/(\w+)$/, '/postgres?dbname=$1'))).append(run('a'));
    expect(await sql('SELECT 1 FROM inquest.format')).toHaveLength(1);
    for (const setting of ['service=qa', 'sslcrl=revoked.pem', 'gssencmode=require'])
      await expect(opened(`${url}?${setting}`)).rejects.toThrow('is not supported');
  });
});
