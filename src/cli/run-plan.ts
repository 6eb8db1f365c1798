import { resolve } from 'node:path';
import { badInput } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { dollars } from '../report/style.ts';
import { STORE_FILE, storeExists } from '../store/location.ts';
import { isReadOnly } from '../store/sqlite-file.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { mostTurns } from '../suite/cases.ts';
import { type LoadedSuite, loadSuite } from '../suite/load.ts';
import { type Filters, latestExperiment, type Planned, planExperiment, selectCases, withPeers } from '../suite/plan.ts';
import { failedCases, namedExperiment, planResumption } from '../suite/resume.ts';
import { Spend } from '../suite/spend.ts';
import { type Case, DEFAULTS, type Suite } from '../suite/suite.ts';
import { SETTING_RULES } from '../suite/validate.ts';
import { flagValues } from './flags.ts';
import type { GateOptions, Gating } from './gating.ts';
import { EXIT, type Output } from './output.ts';
import { withStore } from './with-store.ts';

type Settings = Pick<Suite, keyof typeof SETTING_RULES>;

export interface RunOptions extends GateOptions, Filters, Settings {
  failed?: boolean;
  resume?: boolean;
  experiment?: string;
  cases?: string[];
  cache: boolean;
  dryRun?: boolean;
  distributed?: boolean;
  queue?: string;
}

const SAMPLED_RUNS = 200;

/** A suite that has an agent and cases. `caseFiles` are from the caller's folder. */
export async function loadRunnable(path: string, caseFiles: string[] = []): Promise<LoadedSuite> {
  const loaded = await loadSuite(
    path,
    caseFiles.map((file) => resolve(file)),
  );
  const { agent, cases } = loaded.suite;
  if (!agent) throw badInput(`${path}: agent is missing. Add a function from { messages } to the reply.`);
  if (!cases?.length) throw badInput(`${path} has no cases. Add one, such as { id: 'hello', input: 'Hello' }.`);
  return loaded;
}

/** Works out what `inquest run` would do. It writes nothing, so bad input leaves nothing behind. */
export async function planRun(
  output: Output,
  path: string,
  options: RunOptions,
  location: string,
  gating: Gating,
): Promise<{ loaded: LoadedSuite; planned: Planned }> {
  const settings = flagValues(SETTING_RULES, options);
  if (options.resume && options.failed)
    throw badInput('--resume keeps the cases that the experiment began with. Leave out --failed.');
  const name = options.experiment;
  if (name !== undefined && !options.resume && !options.failed)
    throw badInput('--experiment names an earlier one. Add --resume to finish it, or --failed to repeat its failures.');
  if (options.dryRun) (await import('../capture/scratch.ts')).loadWithoutWriting('inspect', [], STORE_FILE);
  const { suite, ...origin } = await loadRunnable(path, options.cases);
  const judge = options.cache ? suite.judge : { ...suite.judge, cache: false };
  const loaded = { suite: { ...suite, ...settings, judge, gate: gating.gate(suite.gate) ?? undefined }, ...origin };
  let cases = selectCases(suite, options);

  if (options.resume) {
    const take = async (store: Store): Promise<Planned | undefined> => {
      const experiment = await (name === undefined
        ? latestExperiment(store, loaded)
        : namedExperiment(store, loaded, name));
      return (
        experiment &&
        planResumption(store, loaded, experiment, {
          ...settings,
          cases: options.case || options.category ? withPeers(suite, cases) : undefined,
        })
      );
    };
    const resumed = await (name === undefined ? ifStored(location, take) : withStore(location, 'read', take));
    if (resumed) return { loaded, planned: resumed };
    output.warn(`${path} has no experiment to resume in ${location}, so a new one starts.`);
  }
  const { trials = DEFAULTS.trials, gate } = loaded.suite;
  const k = Math.max(...Object.keys({ ...gate?.passHatK, ...gate?.passAtK }).map(Number));
  if (k > trials)
    throw badInput(
      `${path}: the gate draws ${k} trials of each case, and there are only ${trials}. Set trials to at least ${k}.`,
    );
  if (options.failed) cases = await withStore(location, 'read', (store) => onlyFailed(store, loaded, cases, name));
  return { loaded, planned: await planExperiment(loaded, withPeers(suite, cases), location) };
}

/** The model calls and cost are scaled from the suite's latest experiment; without one they are unknown. */
export async function dryRun(
  output: Output,
  loaded: LoadedSuite,
  { experiment, cases }: Planned,
  location: string,
  auditRuns: number,
): Promise<number> {
  const spend = new Spend();
  const ids: string[] = [];
  let done = 0;
  await ifStored(location, async (store) => {
    const latest = await latestExperiment(store, loaded);
    if (!latest) return;
    for await (const run of store.runs(latest.id)) {
      if (ids.length < SAMPLED_RUNS && run.outcome !== 'erased') ids.push(run.id);
      if (latest.id === experiment.id) done++;
    }
    for (const id of ids) spend.addRun((await store.run(id)) as ScoredRun);
  });
  const trials = experiment.planned - done;
  const turns = Math.round((cases.reduce((sum, testCase) => sum + mostTurns(testCase), 0) / cases.length) * trials);
  const modelCalls = ids.length > 0 ? Math.round((spend.total.calls / ids.length) * trials) : null;
  const cost = ids.length > 0 && spend.total.unpriced === 0 ? (spend.total.cost / ids.length) * trials : null;
  output.result(
    { cases: cases.length, runs: trials, turns, modelCalls, cost, ...(auditRuns > 0 && { auditRuns }) },
    () => [
      `${plural(trials, 'trial')} of ${plural(cases.length, 'case')}, with ${cases.some(({ user }) => user) ? 'at most ' : ''}${plural(turns, 'call')} to the agent.`,
      modelCalls === null
        ? 'Model calls and cost are unknown until the suite has run once.'
        : `Going by its latest experiment: about ${plural(modelCalls, 'model call')}, ${cost === null ? 'cost unknown' : dollars(cost)}.`,
      ...(auditRuns > 0 ? [`Counterfactual audits add at most ${plural(auditRuns, 'run')}.`] : []),
    ],
  );
  return EXIT.fine;
}

async function onlyFailed(store: Store, loaded: LoadedSuite, cases: Case[], name?: string): Promise<Case[]> {
  const experiment = name === undefined ? await latestExperiment(store, loaded) : await store.findExperiment(name);
  if (!experiment) throw badInput(`${loaded.file} has not run yet, so nothing has failed. Leave out --failed.`);
  const failed = await failedCases(store, experiment.id);
  const selected = cases.filter(({ id }) => failed.has(id));
  if (selected.length === 0)
    throw badInput(`None of these cases failed in experiment ${experiment.id}. Leave out --failed.`);
  return selected;
}

async function ifStored<T>(location: string, work: (store: Store) => Promise<T>): Promise<T | undefined> {
  // Opened for writing, as a kill may have left the store before it had its tables.
  return storeExists(location) ? withStore(location, isReadOnly(location) ? 'read' : 'write', work) : undefined;
}
