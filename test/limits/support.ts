import { execFileSync } from 'node:child_process';
import { createWriteStream, truncateSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { CLI } from '../support/project.ts';

export const MIB = 2 ** 20;

/** Runs the command in a heap of 256 MiB. `command` is split at spaces. */
export async function capped(work, command, env = {}) {
  const { code, stdout, stderr } = await work.start(['--max-old-space-size=256', CLI, ...command.split(' ')], env).done;
  return { code, stdout, stderr };
}

/** A file of 3 GiB that starts with `start`, and takes no room on the disk. */
export const sparse =
  (start = '') =>
  (work, name) => {
    work.write(name, start);
    truncateSync(work.path(name), 3 * 2 ** 30);
  };

/** A named pipe, which has no size, that is written to until its reader leaves. */
export const endlessPipe = (text) => (work, name) => {
  execFileSync('mkfifo', [work.path(name)]);
  void pour(text, createWriteStream(work.path(name)));
};

/** A small gzip file that inflates to `start` and then 400 MiB of `text`. */
export const inflating = (start, text) => (work, name) => {
  const member = gzipSync(Buffer.alloc(4 * MIB, text));
  work.write(name, Buffer.concat([gzipSync(start), ...Array(100).fill(member)]));
};

/** Writes `text` again and again, until the reader leaves. */
export function pour(text, into) {
  const chunk = Buffer.from(text.repeat(Math.ceil(65_536 / text.length)));
  function* chunks() {
    for (;;) yield chunk;
  }
  return pipeline(Readable.from(chunks()), into).catch(() => undefined);
}
