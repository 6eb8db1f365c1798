import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

const LOG = /\.(log|jsonl|ndjson)$/i;
const DATABASE = /\.(db3?|sqlite3?)$/i;
const PASSED_OVER = /^(node_modules|\.git|\.inquest)$/;
const DEPTH = 3;

/** The databases and logs in a suite's folder and below, which it may well empty as it loads. */
export function dataFilesBeside(suite: string): string[] {
  return existsSync(suite) ? dataFilesIn(dirname(realpathSync(suite)), DEPTH) : [];
}

function dataFilesIn(folder: string, depth: number): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return DATABASE.test(entry.name) || LOG.test(entry.name) ? [path] : [];
      return depth === 0 || PASSED_OVER.test(entry.name) ? [] : dataFilesIn(path, depth - 1);
    });
  } catch {
    // A folder that cannot be listed holds nothing that could be named here.
    return [];
  }
}
