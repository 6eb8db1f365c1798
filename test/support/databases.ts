import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { available } from './needs.ts';

export const PASSWORD = 'tiger-Lily-4471';

const client = createRequire(join(import.meta.dirname, '../clients/package.json'));
const run = promisify(execFile);

function find(...names) {
  const versions = ['/usr/lib/postgresql'].flatMap((root) =>
    existsSync(root) ? readdirSync(root).map((version) => join(root, version, 'bin')) : [],
  );
  const usual = ['/usr/sbin', '/usr/bin', '/usr/libexec', '/usr/local/bin', '/opt/homebrew/bin'];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...versions.reverse(), ...usual];
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

const ENGINES = {
  postgres: {
    programs: () => [find('initdb'), find('initdb') && join(dirname(find('initdb')), 'postgres')],
    install(dir) {
      writeFileSync(join(dir, 'password'), PASSWORD);
      const account = ['-U', 'tester', '-A', 'scram-sha-256', `--pwfile=${dir}/password`];
      return ['-D', `${dir}/data`, '-E', 'UTF8', '--no-locale', '--no-sync', ...account];
    },
    serve: (dir, port, durable) => [
      '-D',
      `${dir}/data`,
      '-h',
      '127.0.0.1',
      `-p${port}`,
      '-k',
      dir,
      `--fsync=${durable}`,
    ],
    // The fast shutdown, which does not wait for clients to leave.
    signal: 'SIGINT',
    async query(settings, sql) {
      const connection = new (client('pg').Client)({ database: 'postgres', ...settings });
      await connection.on('error', () => undefined).connect();
      return (await connection.query(sql).finally(() => connection.end())).rows;
    },
  },
  // It keeps nothing on disk, so a restart loses all that it held.
  valkey: {
    programs: () => [find('valkey-server')],
    serve: (_dir, port) => ['--bind', '127.0.0.1', '--port', String(port), '--requirepass', PASSWORD, '--save', ''],
    signal: 'SIGTERM',
    async query({ host, port, password }, command) {
      const { Redis } = await import('ioredis');
      const connection = new Redis({ host, port, password, retryStrategy: null }).on('error', () => undefined);
      return connection.call(...command.split(' ')).finally(() => connection.disconnect());
    },
  },
  mysql: {
    programs: () => [find('mariadb-install-db'), find('mariadbd')],
    install: (dir) => [...mariadbFiles(dir), '--skip-test-db', '--skip-name-resolve'],
    serve(dir, port) {
      const account = `'tester'@'127.0.0.1'`;
      const grant = `CREATE OR REPLACE USER ${account} IDENTIFIED BY '${PASSWORD}';\nGRANT ALL ON *.* TO ${account};\n`;
      writeFileSync(join(dir, 'init.sql'), grant);
      const network = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${dir}/socket`, '--skip-name-resolve'];
      const settings = ['--character-set-server=utf8mb4', '--innodb-flush-log-at-trx-commit=0'];
      return [...mariadbFiles(dir), ...network, ...settings, `--pid-file=${dir}/pid`, `--init-file=${dir}/init.sql`];
    },
    signal: 'SIGTERM',
    async query(settings, sql) {
      const connection = await client('mysql2/promise').createConnection({ ...settings, multipleStatements: true });
      return (await connection.query(sql).finally(() => connection.end()))[0];
    },
  },
};

function mariadbFiles(dir) {
  return ['--no-defaults', `--datadir=${dir}/data`, `--tmpdir=${dir}/tmp`, '--innodb-log-file-size=8M'];
}

/** `engine` is `postgres`, `mysql` or `valkey`. */
export function hasServer(engine) {
  const found = ENGINES[engine].programs().every((program) => program && existsSync(program));
  return available(found, `${{ mysql: 'MariaDB', postgres: 'PostgreSQL', valkey: 'Valkey' }[engine]} is not installed`);
}

/** A throw-away server on loopback. Call `remove()` when done. */
export async function startServer(engine, { durable = false } = {}) {
  const server = new Server(ENGINES[engine], await freePort());
  server.durable = durable;
  try {
    await server.install();
    await server.start();
  } catch (error) {
    await server.remove();
    throw error;
  }
  return server;
}

class Server {
  dir = mkdtempSync(join(tmpdir(), 'inquest-db-'));
  databases = 0;

  constructor(engine, port) {
    this.engine = engine;
    this.settings = { host: '127.0.0.1', port, user: 'tester', password: PASSWORD };
    this.options = { cwd: this.dir, env: { PATH: process.env.PATH, LC_ALL: 'C' }, ...ordinaryUser() };
  }

  async install() {
    const { dir, engine, options } = this;
    mkdirSync(join(dir, 'tmp'));
    if (options.uid) for (const path of [dir, join(dir, 'tmp')]) chownSync(path, options.uid, options.gid);
    if (engine.install) await run(engine.programs()[0], engine.install(dir), options);
  }

  async start() {
    const { dir, engine, options, settings } = this;
    const stdio = ['ignore', 'ignore', 'pipe'];
    const child = spawn(engine.programs().at(-1), engine.serve(dir, settings.port, this.durable), {
      ...options,
      stdio,
    });
    let log = '';
    child.stderr.on('data', (text) => {
      log += text;
    });
    const kill = () => child.kill(engine.signal);
    process.once('exit', kill);
    this.running = { kill, ended: once(child, 'exit').then(() => process.off('exit', kill)) };
    for (let tries = 0; ; tries++) {
      try {
        return void (await engine.query(settings, 'SELECT 1'));
      } catch (error) {
        if (child.exitCode !== null || tries === 600) throw new Error(`The server did not start: ${error}\n${log}`);
        await sleep(100);
      }
    }
  }

  async stop() {
    this.running?.kill();
    await this.running?.ended;
  }

  /** An empty database: the settings that reach it, and `sql`, which gives the rows of a SELECT. */
  async database() {
    const settings = { ...this.settings, database: `shop_${++this.databases}` };
    await this.engine.query(this.settings, `CREATE DATABASE ${settings.database}`);
    return { settings, sql: (text) => this.engine.query(settings, text) };
  }

  async remove() {
    await this.stop();
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** PostgreSQL refuses to run as root. */
function ordinaryUser() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
