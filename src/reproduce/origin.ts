import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { snapshotCode } from '../capture/code.ts';
import { codeChanges, setupChanges } from '../core/changes.ts';
import { badInput, isInquestError } from '../core/errors.ts';
import type { SuiteLocation } from '../core/experiment.ts';
import type { Run } from '../core/run.ts';
import { folderOf } from '../store/location.ts';
import type { Store } from '../store/store.ts';
import { type LoadedSuite, loadSuite } from '../suite/load.ts';
import { sealedSetup } from '../suite/plan.ts';

/** What differs between then and now, beside the data. Null where there is nothing of today's to compare with. */
export interface Changes {
  code: string[] | null;
  setup: string[] | null;
}

/** The suite that made a run; undefined for a run that had none. */
export async function suiteFileOf(store: Store, run: Run): Promise<string | undefined> {
  const location = await suiteLocation(store, run);
  if (!location) return undefined;
  // A copy of a project should use its own suite, so the path from the store comes first.
  const found = [resolve(folderOf(store.location), location.fromStore), location.path].find(existsSync);
  if (found) return found;
  throw badInput(`The suite of run ${run.id} is no longer at ${location.path}. Name it with --suite.`);
}

export async function changesSince(store: Store, run: Run, loaded: LoadedSuite | undefined): Promise<Changes> {
  // A live application's code is identified from its own entry point, which a suite cannot stand for.
  if (!loaded || run.origin !== 'suite') return { code: null, setup: null };
  return {
    code: codeChanges(await store.code(run.code?.hash), await snapshotCode(loaded.file)),
    setup: setupChanges(run.setup, sealedSetup(loaded.suite)),
  };
}

/** The SQLite files that a run used. */
export function databasesOf({ steps }: Run): string[] {
  return [...new Set(steps.flatMap(({ query }) => query?.file ?? []))];
}

/** Where a run's files are today: if its suite has moved or been copied, those beside the suite went with it. */
export async function relocator(
  store: Store,
  run: Run,
  suiteFile: string | undefined,
): Promise<(file: string) => string> {
  const then = (await suiteLocation(store, run))?.path;
  if (!then || !suiteFile) return (file) => file;
  const today = dirname(resolve(suiteFile));
  return (file) => {
    const moved = resolve(today, relative(dirname(then), file));
    return existsSync(moved) ? moved : file;
  };
}

async function suiteLocation(store: Store, { experiment, forkOf }: Run): Promise<SuiteLocation | undefined> {
  if (forkOf !== undefined) {
    try {
      return await suiteLocation(store, (await store.findRun(forkOf)).run);
    } catch (error) {
      // A fork can be exported without the run that it came from, and can outlive it.
      if (!isInquestError(error) || !['not-found', 'erased'].includes(error.code)) throw error;
    }
  }
  return experiment === null ? undefined : (await store.findExperiment(experiment)).plan?.suite;
}

/** The suite that has the agent of a run: the given one, or else the one that made it. */
export async function agentSuiteOf(store: Store, run: Run, given: string | undefined): Promise<string> {
  const file = given ?? (await suiteFileOf(store, run));
  if (file !== undefined) return file;
  const from = { record: 'record()', import: 'an import', log: 'a log', suite: 'runCase()' }[run.origin];
  throw badInput(`Run ${run.id} came from ${from}, not a suite. Name a suite that has its agent, with --suite.`);
}

export async function loadAgentSuite(file: string): Promise<LoadedSuite> {
  const loaded = await loadSuite(file);
  if (loaded.suite.agent) return loaded;
  throw badInput(`${file} has no agent to replay. Add one, or name another suite with --suite.`);
}
