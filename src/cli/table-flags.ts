import { resolve } from 'node:path';
import { badInput } from '../core/errors.ts';
import { STORE_FILE } from '../store/location.ts';
import type { TableOptions } from '../tables/options.ts';
import type { Table } from '../tables/table.ts';

export interface TableFlags extends Omit<TableOptions, 'columns'> {
  suite?: string;
}

const QUERY = /^([^:/\\]+):\s*(\(*(?:select|with|values|table|insert|update|delete|drop|create|alter)[\s(*].*)$/is;

/** Reads a file, or a query such as `crm:SELECT …` on a source of `--suite`. The working directory stays as it was. */
export async function openTable(spec: string, flags: TableFlags, columns?: readonly string[]): Promise<Table> {
  const { delimiter, decimal, dateOrder, encoding, sheet, headerRow, text } = flags;
  const options = { delimiter, decimal, dateOrder, encoding, sheet, headerRow, text, columns };
  const [, source, sql] = QUERY.exec(spec) ?? [];
  if (source === undefined || sql === undefined) return (await import('../tables/read.ts')).readTable(spec, options);
  if (flags.suite === undefined)
    throw badInput(`A query needs the file that opens the source "${source}". Name it with --suite.`);
  const { queryTable } = await import('../tables/query.ts');
  return inSuite(flags.suite, () => queryTable(source, sql, options));
}

/** A command may read several queries, and a suite can be loaded only once. It is loaded in its own folder. */
const suiteFolders = new Map<string, string>();

async function inSuite(suite: string, read: () => Promise<Table>): Promise<Table> {
  const [folder, file] = [process.cwd(), resolve(suite)];
  try {
    if (!suiteFolders.has(file)) {
      const { loadWithoutWriting } = await import('../capture/scratch.ts');
      const { loadModule } = await import('../suite/load.ts');
      loadWithoutWriting('inspect', [], STORE_FILE);
      await loadModule(suite);
      suiteFolders.set(file, process.cwd());
    }
    process.chdir(suiteFolders.get(file) as string);
    return await read();
  } finally {
    process.chdir(folder);
  }
}
