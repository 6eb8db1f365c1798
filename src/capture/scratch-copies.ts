import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { firstBytes } from '../core/limits.ts';
import { STORE_FILE } from '../store/location.ts';
import { outside } from './context.ts';

const MAX_COPY_BYTES = 256 * 1024 * 1024;
const HEADER = 'SQLite format 3\0';

/** Private copies of SQLite files, each made on first use. They go when the process ends. All paths are absolute. */
export class ScratchCopies {
  private readonly copies = new Map<string, string>();
  private folder: string | undefined;
  private made = 0;

  has(file: string): boolean {
    return this.copies.has(file);
  }

  of(file: string): string {
    const known = this.copies.get(file);
    if (known) return known;
    const copy = this.freshPath();
    this.copies.set(file, copy);
    outside(() => {
      for (const side of ['', '-wal', '-shm'].filter((each) => fs.existsSync(file + each))) {
        // These are there only to be removed: SQLite makes its index anew.
        if (side === '-shm' || isHuge(file)) fs.writeFileSync(copy + side, '');
        else fs.copyFileSync(file + side, copy + side);
      }
    });
    return copy;
  }

  /** As if `folder` had been removed. `found` are the databases in it. */
  empty(folder: string, found: string[]): void {
    const copied = [...this.copies.keys()].filter((file) => file.startsWith(folder + sep));
    for (const file of [...found, ...copied]) this.copies.set(file, this.freshPath());
  }

  isOwn(path: string): boolean {
    return this.folder !== undefined && path.startsWith(this.folder + sep);
  }

  freshPath(): string {
    if (this.folder === undefined) {
      const folder = fs.mkdtempSync(join(process.env.INQUEST_SCRATCH ?? tmpdir(), 'inquest-'));
      process.on('exit', () => outside(() => fs.rmSync(folder, { recursive: true, force: true })));
      this.folder = folder;
    }
    return join(this.folder, `${this.made++}.db`);
  }
}

export function isHuge(file: string): boolean {
  return (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_COPY_BYTES;
}

export function isSqliteFile(file: string): boolean {
  try {
    if (!fs.statSync(file).isFile()) return false;
    // This process may have the store open, and closing any descriptor of a file gives up its locks.
    if (basename(file) === STORE_FILE) return true;
    return firstBytes(file, HEADER.length).toString() === HEADER;
  } catch {
    // What is wrong with the path is for the suite's own call to report.
    return false;
  }
}
