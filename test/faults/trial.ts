// Plays one writer under a fault, and holds it to what every writer must keep.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { storeLocation } from '../../src/store/location.ts';
import { openStore } from '../../src/store/store.ts';
import { CLI } from '../support/project.ts';
import { all } from '../team/support.ts';
import { copyFolder } from './disk.ts';
import { openShop, ownHome } from './shop.ts';

/** How many kills the long run makes in all. Set, it also lengthens the tests of the disk. */
export const LONG_RUN = Number(process.env.INQUEST_FAULT_KILLS ?? 0);

export const isDraft = (path) => path.endsWith('.tmp');
/** Caches and temporary files, which are made anew when they are needed. */
export const isScratch = (path) => /^(node_modules|tmp|\.inquest\/demo)(\/|$)/.test(path);
const isDatabase = (path) => /^\.inquest\/|\.db(-\w+)?$/.test(path);

/** One shop for the tests around the call. `reset()` puts it back as it was opened. */
export function sharedShop() {
  const shop = { reset: () => copyFolder(join(shop.aside, 'opened'), shop.work.dir) };
  beforeAll(async () => {
    shop.aside = mkdtempSync(join(tmpdir(), 'inquest-faults-'));
    shop.work = await openShop();
    for (const name of ['opened', 'prepared', 'tmp']) mkdirSync(join(shop.aside, name));
    mkdirSync(shop.work.path('tmp'));
    copyFolder(shop.work.dir, join(shop.aside, 'opened'));
    shop.env = { ...ownHome(shop.work), TMPDIR: join(shop.aside, 'tmp') };
  });
  afterAll(() => {
    shop.work?.remove();
    rmSync(shop.aside, { recursive: true, force: true });
  });
  return shop;
}

export class Trial {
  /** `database` gives the URL of a new one. Without it the store is the project's folder. */
  constructor(shop, writer, database = undefined) {
    Object.assign(this, { shop, writer, database, work: shop.work, env: { ...shop.env, ...writer.env } });
  }

  /** Sets the scene, and plays it once, as `launch` says, to learn what the writer does when nothing goes wrong. */
  async rehearse(launch = {}) {
    await this.prepare();
    const { code, stderr } = await this.play(launch);
    expect([0, 1, 3], stderr).toContain(code);
    this.clean = { code, ...(await this.look()) };
  }

  async prepare() {
    this.shop.reset();
    const inquest = (command, env) => this.start(command, { env }).done;
    const more = await this.writer.prepare?.({ work: this.work, inquest });
    if (more && !('signal' in more)) Object.assign(this.env, more);
    copyFolder(this.work.dir, join(this.shop.aside, 'prepared'));
    await this.restore();
    this.before = await this.look();
    // Looking leaves SQLite's index beside the store.
    if (!this.database) await this.restore();
  }

  async restore() {
    copyFolder(join(this.shop.aside, 'prepared'), this.work.dir);
    if (!this.database) return;
    const folder = this.work.path('.inquest');
    this.env.INQUEST_STORE = await this.database(existsSync(folder) && !this.writer.empty ? folder : undefined);
  }

  start(command, { env = {}, enter = [] } = {}) {
    const words = command.replace(/\$(\w+)/g, (_, name) => this.env[name]).split(' ');
    const args = command === this.writer.script ? words : [CLI, ...words, '--json'];
    const started = this.work.start(args, { ...this.env, ...env }, enter);
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  }

  async play(launch = {}, command = this.writer.command ?? this.writer.script) {
    const started = this.start(command, launch);
    const acknowledged = await this.writer.drive?.(started, (other) => this.start(other));
    const { code, signal, stdout, stderr } = await started.done;
    return { code, signal, stdout, stderr, acknowledged };
  }

  /** After a fault: nothing is lost or half done, and the same command then does its work. */
  async expectSound(played) {
    const { writer, before, clean } = this;
    const speaksLast = writer.command && !writer.drive;
    const hasResult = speaksLast && played.stdout !== '' && played.code !== 2 && !/^\{\s*"error"/.test(played.stdout);
    const succeeded = hasResult || (speaksLast && played.code === clean.code);
    const after = await this.look(async (store, added) => {
      for (const [, id] of played.stderr.matchAll(/(?:Sealed run|inquest show) ([0-9a-f]{16})/g))
        expect(await store.run(id), `run ${id} was reported`).toBeDefined();
      await writer.holds?.({ ...played, work: this.work, store, added, succeeded });
    });
    expect(after.hashes.slice(0, before.hashes.length)).toEqual(before.hashes);
    const isSealed = String(after.added) === String(clean.added);
    if (succeeded || (!writer.stepwise && after.added.length > 0)) expect(after.added).toEqual(clean.added);
    const unwritten = this.expectWholeFiles(after.files);
    if (succeeded) expect(unwritten).toEqual([]);

    const again = await this.play({}, writer.again);
    const tookEffect = isSealed && unwritten.length === 0;
    expect(again.code, again.stderr).toBe(tookEffect ? (writer.refusal ?? clean.code) : clean.code);
    const onServer = Boolean(this.database);
    const { files } = await this.look((store) => writer.finished?.({ work: this.work, store, onServer }));
    expect(this.expectWholeFiles(files)).toEqual([]);
    expect(Object.keys(files).filter(isDraft)).toEqual([]);
  }

  /** Each file is the old one or the new one. Gives those that are still old. */
  expectWholeFiles(files) {
    const [old, made] = [this.before.files, this.clean.files];
    const unwritten = [];
    for (const path of Object.keys({ ...old, ...made, ...files })) {
      const pattern = this.writer.whole?.[path];
      if (isDraft(path)) continue;
      if (files[path] === old[path] && made[path] !== old[path]) unwritten.push(path);
      else if (pattern) expect(files[path], path).toMatch(pattern);
      else expect(withoutIds(files[path]), path).toBe(withoutIds(made[path]));
    }
    return unwritten;
  }

  /** Verifies the store as a reader finds it, and gives its entries and the user's files. */
  async look(inspect = undefined) {
    const location = storeLocation(this.env.INQUEST_STORE ?? this.work.path('.inquest'));
    const store = await openStore(location, 'read').catch((error) => {
      if (error.code !== 'not-found') throw error;
    });
    try {
      if (store) expect((await store.verify()).problems).toEqual([]);
      const entries = store ? (await all(store.audit())).map(({ entry }) => entry) : [];
      const added = entries.slice(this.before?.hashes.length).map(({ kind }) => kind);
      await inspect?.(store, added);
      return { hashes: entries.map(({ hash }) => hash), added: added.sort(), files: filesIn(this.work.dir) };
    } finally {
      await store?.close();
    }
  }
}

function filesIn(root, folder = root) {
  const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const whole = join(folder, entry.name);
    const path = relative(root, whole);
    if (isScratch(path) || isDatabase(path)) return {};
    return entry.isDirectory() ? filesIn(root, whole) : { [path]: readFileSync(whole, 'utf8') };
  });
  return Object.assign({}, ...entries);
}

const withoutIds = (text) => text?.replace(/[0-9a-f]{16}|\d{4}-\d\d-\d\dT[\d:.]+Z/g, '');
