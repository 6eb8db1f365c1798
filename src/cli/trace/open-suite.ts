import { existsSync } from 'node:fs';
import { ambient } from '../../capture/context.ts';
import { YAML } from '../../capture/project-files.ts';
import { loadWithoutWriting } from '../../capture/scratch.ts';
import { readSqlite } from '../../capture/sources/sqlite-read.ts';
import type { QueryRequest } from '../../capture/sources/types.ts';
import { isCheck } from '../../checks/check.ts';
import { placesOf } from '../../checks/correlation/correlated.ts';
import type { Sources } from '../../checks/correlation/in-table.ts';
import type { Places } from '../../checks/correlation/links.ts';
import { Database } from '../../checks/data/database.ts';
import { badInput, isInquestError, messageOf } from '../../core/errors.ts';
import type { Row, Run } from '../../core/run.ts';
import { standInForKeys } from '../../reproduce/keys.ts';
import { databasesOf, relocator, suiteFileOf } from '../../reproduce/origin.ts';
import type { Store } from '../../store/store.ts';
import { checksOf, type ResolvedSuite, turnsOf } from '../../suite/cases.ts';
import { loadSuite } from '../../suite/load.ts';
import { dataFilesBeside } from '../data-files.ts';

/**
 * Loads the runs' suite, or the file `given`, for its sources and its `correlated` checks, without letting it change
 * the evidence. `problem` says why the runs' own suite could not be loaded.
 */
export async function openSuite(
  store: Store,
  runs: Run[],
  given: string | undefined,
  logs: string[],
): Promise<{ places: Places; sources: Sources; problem?: string }> {
  const run = runs.at(-1);
  let suite: ResolvedSuite | undefined;
  let problem: string | undefined;
  let locate = (file: string): string => file;
  try {
    const file = given ?? (run && (await suiteFileOf(store, run)));
    if (run) locate = await relocator(store, run, file);
    if (file !== undefined) {
      // A remote agent's run names no database, and a suite may well empty its server's data and log as it loads.
      loadWithoutWriting('inspect', [...runs.flatMap(databasesOf).map(locate), ...logs, ...dataFilesBeside(file)]);
      if (run) standInForKeys(run);
      suite = await suiteIn(file, run);
    }
  } catch (error) {
    if (given !== undefined || !isInquestError(error)) throw error;
    problem = error.message;
  }
  return { places: placesIn(suite, run), sources: realSources(runs, locate), problem };
}

/** A module that only opens sources will do. The application behind a run that had no suite may export anything. */
async function suiteIn(file: string, run: Run | undefined): Promise<ResolvedSuite | undefined> {
  try {
    return (await loadSuite(file)).suite;
  } catch (error) {
    const message = messageOf(error);
    const exportsOther = run?.origin !== 'suite' && !YAML.test(file) && message.startsWith(`${file}: `);
    if (exportsOther || message.startsWith(`${file} has no default export`)) return undefined;
    throw error;
  }
}

/** Of all the checks that apply to the run's case. */
function placesIn(suite: ResolvedSuite | undefined, run: Run | undefined): Places {
  const testCase = suite?.cases?.find(({ id }) => id === run?.case);
  const checks = suite ? [...checksOf(suite, testCase), ...(testCase ? turnsOf(testCase).filter(isCheck) : [])] : [];
  const all = checks.flatMap((check) => placesOf(check) ?? []);
  const unique = <T>(items: T[]): T[] => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  return {
    header: all.findLast(({ header }) => header)?.header,
    logs: unique(all.flatMap(({ logs }) => logs)),
    rows: unique(all.flatMap(({ rows }) => rows)),
    audit: unique(all.flatMap(({ audit }) => audit)),
  };
}

function realSources(runs: Run[], locate: (file: string) => string): Sources {
  const queriesOn = (name: string) =>
    runs.flatMap(({ steps }) => steps.flatMap(({ query }) => (query?.source === name ? query : [])));
  return {
    open(name) {
      const source = ambient.sources.get(name);
      const recorded = queriesOn(name).find(({ file }) => file);
      const file = source ? source.file : recorded?.file && locate(recorded.file);
      if (!source && !file)
        throw badInput(`nothing opened the source; name a file that calls source('${name}', …) with --suite`);
      // The loaded suite holds only a scratch copy of a SQLite file, which it may have seeded afresh.
      if (file) {
        const read = (request: QueryRequest): Promise<Row[]> => readFile(file, request);
        const options = source?.options ?? { keepRows: !recorded?.fingerprintOnly };
        const rehearse = (): Promise<never> => Promise.reject(new Error(`${name} is only read`));
        ambient.sources.set(name, { name, dialect: 'sqlite', options, file, read, inspect: read, rehearse });
      }
      return new Database(name);
    },
    doubt(name) {
      if (queriesOn(name).some(({ isolated, access }) => isolated && access === 'write'))
        return "the trial was isolated, so its writes were undone; see the run's query steps";
      const source = ambient.sources.get(name);
      return source?.dialect === 'sqlite' && !source.file ? 'the database was in memory, and is gone' : undefined;
    },
  };
}

async function readFile(file: string, request: QueryRequest): Promise<Row[]> {
  if (!existsSync(file)) throw badInput(`${file} is gone`);
  const { default: Sqlite } = await import('better-sqlite3');
  const database = new Sqlite(file, { readonly: true });
  try {
    return readSqlite(database, request);
  } finally {
    database.close();
  }
}
