import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { createWhole, streamWhole, updateWhole, writeWhole } from './files.ts';

function oldFile(): { folder: string; path: string; read(): string } {
  const folder = fs.mkdtempSync(join(tmpdir(), 'inquest-files-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const path = join(folder, 'out.txt');
  fs.writeFileSync(path, 'old', { mode: 0o600 });
  return { folder, path, read: () => fs.readFileSync(path, 'utf8') };
}

test('a file keeps its mode and the links to it, and is never replaced by one that is to be new', () => {
  const { folder, path, read } = oldFile();
  fs.symlinkSync(path, join(folder, 'link'));
  writeWhole(join(folder, 'link'), ['n', 'ew']);
  expect(createWhole(path, 'other', 0o644)).toBe(false);
  expect([read(), fs.statSync(path).mode & 0o777]).toEqual(['new', 0o600]);
  expect(fs.readdirSync(folder).sort()).toEqual(['link', 'out.txt']);
});

test('a file that a group shares stays shared, whatever the umask', () => {
  const { path } = oldFile();
  fs.chmodSync(path, 0o666);
  writeWhole(path, 'new');
  expect(fs.statSync(path).mode & 0o777).toBe(0o666);
});

test('a source that fails leaves the old file, and its own error', async () => {
  const { folder, path, read } = oldFile();
  async function* failing(): AsyncIterable<string> {
    yield 'half';
    throw new Error('the source failed');
  }
  await expect(streamWhole(path, failing())).rejects.toThrow('the source failed');
  expect([read(), fs.readdirSync(folder)]).toEqual(['old', ['out.txt']]);
});

test("the drafts of ended processes are removed, and a live one's and the user's own files are not", () => {
  const { folder, path } = oldFile();
  const kept = [`out.txt.${process.ppid}-0123abcd.tmp`, 'out.txt.tmp'];
  // In a container, each start has the same process id.
  const left = [spawnSync('true').pid, process.pid].map((pid) => `out.txt.${pid}-0123abcd.tmp`);
  for (const name of [...kept, ...left]) fs.writeFileSync(join(folder, name), '');
  writeWhole(path, 'new');
  expect(fs.readdirSync(folder).sort()).toEqual(['out.txt', ...kept]);
});

test("an update waits for another process's, and builds on it", () => {
  const { path, read } = oldFile();
  const rival = `${path}.${process.ppid}-0123abcd.tmp`;
  fs.writeFileSync(rival, 'old, theirs');
  new Worker(`require('node:fs').renameSync(...require('node:worker_threads').workerData)`, {
    eval: true,
    workerData: [rival, path],
  });
  updateWhole(path, () => `${read()}, ours`);
  expect(read()).toBe('old, theirs, ours');
});
