import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addToken } from '../../src/server/tokens.ts';
import { post } from '../server/support.ts';
import { freePort, hasServer, PASSWORD, startServer } from '../support/databases.ts';
import { Project, ROOT } from '../support/project.ts';
import { eventually } from '../support/serving.ts';
import { startPod, startService } from './containers.ts';
import { build } from './dockerfile.ts';
import { composeServices, DEPLOY, hasPrograms, PASSWORDS, pods, run } from './files.ts';

const PROGRAMS = ['bwrap', 'tini', 'dpkg', 'psql', 'docker-compose', 'kustomize', 'valkey-server'];
const FINE = { code: 0 };

const SECRET_FILES = ['.env', 'agent.env', 'owner.env', 'store.env', 'signing-key.pem'];

describe.runIf(hasPrograms(...PROGRAMS) && hasServer('postgres'))("what the Dockerfiles' steps build", () => {
  const images = {};
  const keys = generateKeyPairSync('ed25519');
  let scratch;
  let postgres;

  beforeAll(async () => {
    scratch = new Project();
    cpSync(join(ROOT, 'examples/support'), scratch.path('checkout'), { recursive: true });
    const git = (...args) =>
      run('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { cwd: scratch.path('checkout') });
    scratch.write('checkout/package-lock.json', '{}');
    scratch.write('checkout/.env.example', 'OPENAI_API_KEY=');
    git('init');
    git('add', '.');
    git('commit', '--message', 'Add the agent');
    for (const name of SECRET_FILES) scratch.write(`checkout/${name}`, 'OPENAI_API_KEY=mine');
    images.inquest = await build(join(DEPLOY, 'Dockerfile'), ROOT, scratch.dir);
    images['my-agent'] = await build(join(DEPLOY, 'agent.Dockerfile'), scratch.path('checkout'), scratch.dir, images);
    postgres = await startServer('postgres');
    const { host, port, user } = postgres.settings;
    const env = { PATH: process.env.PATH, PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: PASSWORD };
    const setUp = ['-f', join(DEPLOY, 'create-role.sql'), '-c', `CREATE ROLE owner LOGIN PASSWORD '${PASSWORD}'`];
    run('psql', ['-Xv', 'ON_ERROR_STOP=1', ...setUp, 'postgres'], {
      env: { ...env, ...composeServices().postgres.environment },
    });
  });
  afterAll(async () => {
    await postgres?.remove();
    scratch?.remove();
  });

  /** An empty database, and what the docs ask for beside it. */
  async function newSite() {
    const { settings, sql } = await postgres.database();
    await sql(`ALTER DATABASE ${settings.database} OWNER TO owner`);
    const address = `127.0.0.1:${settings.port}/${settings.database}`;
    const folder = (name) => {
      const path = scratch.path(settings.database, name);
      mkdirSync(path, { recursive: true });
      chmodSync(path, 0o777);
      return path;
    };
    const tokens = folder('tokens');
    const token = addToken(join(tokens, 'tokens.txt'), 'collector', ['ingest', 'read']);
    chmodSync(join(tokens, 'tokens.txt'), 0o644);
    const [port, queuePort] = [await freePort(), await freePort()];
    return {
      ...{ images, sql, token, url: `http://127.0.0.1:${port}`, queuePort },
      addresses: {
        ...{ 4318: port, '0.0.0.0': '127.0.0.1' },
        ...{ 'postgres:5432/inquest': address, 'valkey:6379': `127.0.0.1:${queuePort}` },
      },
      folders: {
        tokens,
        'inquest-tokens': tokens,
        'inquest-tables': folder('tables'),
        'inquest-checkpoints': folder('checkpoints'),
      },
      secrets: {
        'inquest-owner': { INQUEST_STORE: 'postgres://owner@postgres:5432/inquest', PGPASSWORD: PASSWORD },
        'inquest-store': {
          INQUEST_STORE: 'postgres://inquest@postgres:5432/inquest',
          PGPASSWORD: PASSWORDS.INQUEST_APP_PASSWORD,
        },
        'inquest-signing-key': { 'signing-key.pem': keys.privateKey.export({ type: 'pkcs8', format: 'pem' }) },
      },
    };
  }

  /** Gives the site, and what starts one of the platform's services there. */
  async function migrated(platform, variables = {}) {
    const site = await newSite();
    const [starter, described] =
      platform === 'Compose' ? [startService, composeServices({ ...PASSWORDS, ...variables })] : [startPod, pods()];
    const start = (name, args) => starter(site, described[name], args);
    expect(await start('migrate').done).toMatchObject({ code: 0, stderr: '' });
    return { site, start, described };
  }

  test('holds production dependencies only, and nothing that is ignored', () => {
    const holds = (path) => existsSync(join(images['my-agent'].root, path));
    const { dependencies, devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    const installed = (names) => Object.keys(names).filter((name) => holds(`opt/inquest/node_modules/${name}`));
    expect(installed(dependencies)).toEqual(Object.keys(dependencies));
    expect(installed(devDependencies)).toEqual([]);
    expect(['app/suite.ts', 'app/.env.example'].every(holds)).toBe(true);
    expect([...SECRET_FILES.map((name) => `app/${name}`), 'opt/inquest/src'].filter(holds)).toEqual([]);
  });

  test.each(['server', 'worker'])('before the migration the %s exits, to be started again', async (name) => {
    expect(await startPod(await newSite(), pods()[name]).done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('inquest migrate'),
    });
  });

  describe.each(['Compose', 'Kubernetes'])('with the commands of %s', (platform) => {
    test('the server is healthy, is not root, takes a trace only with a token, and seals it on SIGTERM', async () => {
      const { site, start } = await migrated(platform);
      const server = start('server');
      await server.says(site.url);
      expect(await server.isHealthy()).toBe(true);
      expect(await server.exec(['sh', '-c', 'id -u; touch /tmp/a /app/a'])).toMatchObject({
        stdout: '1000\n',
        stderr: expect.stringMatching(/^touch.*\/app\/a.*Read-only file system\n$/),
      });
      const { readinessProbe, livenessProbe } = pods().server.containers[0];
      for (const path of [readinessProbe.httpGet.path, livenessProbe.httpGet.path])
        expect((await fetch(site.url + path)).status).toBe(200);

      const traceId = 'ab'.repeat(16);
      const spans = [{ traceId, spanId: 'cd'.repeat(8), name: 'chat', startTimeUnixNano: '1', endTimeUnixNano: '2' }];
      const authorization = `Bearer ${site.token}`;
      expect((await post(site.url, spans)).status).toBe(401);
      expect((await post(site.url, spans, { authorization })).status).toBe(200);
      expect(await (await fetch(site.url, { headers: { authorization } })).text()).toContain('viewer.js');
      expect(await server.stop()).toMatchObject(FINE);
      expect(await server.isHealthy()).toBe(false);
      expect(await start('server', ['show', traceId]).done).toMatchObject(FINE);
    });

    test("a worker plays the trials of a git checkout's coordinator, and stops on SIGTERM", async () => {
      const { site, start } = await migrated(platform);
      const worker = start('worker');
      await worker.says('is listening');
      const program = join(images.inquest.root, 'opt/inquest/bin/inquest');
      const coordinator = scratch.start([program, 'run', 'checkout/fixed.suite.ts', '--distributed'], {
        INQUEST_STORE: `postgres://inquest@${site.addresses['postgres:5432/inquest']}`,
        PGPASSWORD: PASSWORDS.INQUEST_APP_PASSWORD,
      });
      onTestFinished(() => void coordinator.child.kill('SIGKILL'));
      const { code, stderr } = await coordinator.done;
      expect(code, stderr).toBe(0);
      expect(await worker.stop()).toMatchObject({ code: 0, stdout: expect.stringContaining('Sealed 2 runs') });
    });
  });

  test("Compose's worker and a coordinator from the same image meet on Valkey", async () => {
    const INQUEST_QUEUE = `redis://:${PASSWORDS.VALKEY_PASSWORD}@valkey:6379`;
    const { site, start, described } = await migrated('Compose', { INQUEST_QUEUE });
    const [program, ...args] = described.valkey.command;
    const valkey = spawn(program, [...args, '--bind', '127.0.0.1', '--port', site.queuePort], { cwd: scratch.dir });
    onTestFinished(() => void valkey.kill('SIGKILL'));
    let log = '';
    valkey.stdout.on('data', (text) => {
      log += text;
    });
    await eventually(() => log.includes('Ready to accept'));
    const worker = start('worker');
    await worker.says('is listening on redis://');
    expect(await start('worker', ['run', 'fixed.suite.ts', '--distributed']).done).toMatchObject(FINE);
    expect(await worker.stop()).toMatchObject({ code: 0, stdout: expect.stringContaining('Sealed 2 runs') });
  });

  test('each CronJob exits with 0 when all is well, and with 1 on a finding', async () => {
    const { site, start } = await migrated('Kubernetes');
    expect(await start('canary').done).toMatchObject(FINE);
    expect(await start('canary', ['run', 'suite.ts']).done).toMatchObject({ code: 1 });

    const table = (name, age) => {
      const rows = Array.from({ length: 200 }, (_, row) => age(row));
      writeFileSync(join(site.folders['inquest-tables'], name), ['age', ...rows].join('\n'));
    };
    table('real.csv', (row) => 20 + (row % 40));
    table('synthetic.csv', (row) => 20 + ((row * 7) % 40));
    expect(await start('fidelity').done).toMatchObject(FINE);
    table('synthetic.csv', () => 30);
    expect(await start('fidelity').done).toMatchObject({ code: 1, stdout: expect.stringContaining('mode collapse') });

    expect(await start('checkpoint').done).toMatchObject({ code: 0, stderr: '' });
    const key = `--key=${keys.publicKey.export({ type: 'spki', format: 'pem' })}`;
    expect(await start('checkpoint', ['verify', '--checkpoint', '/checkpoints/checkpoint', key]).done).toMatchObject(
      FINE,
    );
    const signed = () => readFileSync(join(site.folders['inquest-checkpoints'], 'checkpoint'), 'utf8');
    const before = signed();

    // With no key it must fail, and not sign with one that it makes and then loses.
    const keyless = { ...site, secrets: { ...site.secrets, 'inquest-signing-key': { 'signing-key.pem': '' } } };
    expect(await startPod(keyless, pods().checkpoint).done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Cannot make the signing key'),
    });

    await site.sql('DROP SCHEMA inquest CASCADE');
    expect(await start('migrate').done).toMatchObject(FINE);
    expect(await start('checkpoint').done).toMatchObject({ code: 1 });
    expect(signed()).toBe(before);
  });
});
