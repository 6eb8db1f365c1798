import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli.js');

/** The first line of most suites in these tests. */
export const IMPORTS = `import { checks, defineSuite, event, handoff, now, random, record, retrieval, source, span, tool, uuid } from 'agent-inquest';`;

/** A user's project in a temporary folder, with the built package installed. */
export class Project {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'inquest-test-')));

  /** `clients` names packages from test/clients to install as well. */
  constructor(clients = []) {
    this.write('package.json', '{ "type": "module" }');
    this.link('agent-inquest', ROOT);
    this.link('better-sqlite3', join(ROOT, 'node_modules/better-sqlite3'));
    for (const name of clients) this.link(name, join(ROOT, 'test/clients/node_modules', name));
  }

  link(name, target) {
    mkdirSync(dirname(this.path('node_modules', name)), { recursive: true });
    symlinkSync(target, this.path('node_modules', name), 'junction');
  }

  path(...parts) {
    return join(this.dir, ...parts);
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  edit(name, from, to) {
    if (!this.read(name).includes(from)) throw new Error(`${name} does not hold ${from}`);
    this.write(name, this.read(name).replace(from, to));
  }

  /** Runs SQL on a SQLite file of the project, and gives the rows of a SELECT. */
  sql(file, sql) {
    const database = new Database(this.path(file));
    try {
      return /^select/i.test(sql) ? database.prepare(sql).all() : void database.exec(sql);
    } finally {
      database.close();
    }
  }

  /** Every byte of the store, to look for what must not be there. */
  storeBytes() {
    const files = readdirSync(this.path('.inquest')).filter((name) => name.startsWith('inquest.db'));
    return files.map((name) => readFileSync(this.path('.inquest', name), 'latin1')).join('');
  }

  /** Starts Node in the project, through `wrapper` if given. `done` gives the exit code and output; `json` parses standard output. */
  start(args, env = {}, wrapper = []) {
    const [program, ...rest] = [...wrapper, process.execPath, ...args];
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(INQUEST_|OPENAI_|ANTHROPIC_|GOOGLE_|GEMINI_|FORCE_COLOR)/.test(name),
    );
    const child = spawn(program, rest, { cwd: this.dir, env: { ...Object.fromEntries(inherited), ...env } });
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        seen[name] += text;
      });
    }
    const done = once(child, 'close').then(([code, signal]) => ({
      code,
      signal,
      ...seen,
      get json() {
        if (!seen.stdout) throw new Error(`No output (exit ${code}): ${seen.stderr}`);
        return JSON.parse(seen.stdout);
      },
    }));
    return { child, done };
  }

  node(file, env = {}) {
    return this.start([file], env).done;
  }

  /** `command` is split at spaces. */
  inquest(command, env = {}) {
    return this.start([CLI, ...command.split(' ')], env).done;
  }

  async json(command, env = {}) {
    const { json, code } = await this.inquest(`${command} --json`, env);
    if (json.error?.code) throw new Error(`No result (exit ${code}): ${json.error.message}`);
    return json;
  }

  remove() {
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** A project holding `files`, removed when the test ends. */
export function project(files = {}, clients = []) {
  const created = new Project(clients);
  onTestFinished(() => created.remove());
  for (const [name, text] of Object.entries(files)) created.write(name, text);
  return created;
}
