import { snapshotCode } from '../capture/code.ts';
import { codeChanges, setupChanges } from '../core/changes.ts';
import { badInput } from '../core/errors.ts';
import type { Plan } from '../core/experiment.ts';
import type { CodeSnapshot } from '../core/run.ts';
import { plural } from '../core/text.ts';
import type { Store } from '../store/store.ts';
import type { LoadedSuite } from './load.ts';
import { type Planned, planCases, type SuiteExperiment, sealedSetup } from './plan.ts';
import type { Case } from './suite.ts';

/** How a suite differs from a sealed plan. It names a case only by its position there. */
export interface Differences {
  code: string[];
  setup: string[];
  cases?: { count: number; first: number };
}

/** Gives the suite's cases in the plan's order, and what differs. */
export async function compareWithPlan(
  store: Store,
  suite: LoadedSuite['suite'],
  code: CodeSnapshot,
  plan: Plan,
): Promise<{ cases: Case[]; differences: Differences }> {
  const byId = new Map(suite.cases?.map((testCase) => [testCase.id, testCase]));
  const cases = plan.cases.flatMap(({ id }) => byId.get(id) ?? []);
  const versions = new Map(planCases(suite, cases).map(({ id, version }) => [id, version]));
  const edited = plan.cases.flatMap(({ id, version }, position) => (versions.get(id) === version ? [] : position));
  const differences = {
    code: codeChanges(await store.code(plan.code.hash), code),
    setup: setupChanges(plan.setup, sealedSetup(suite)),
    ...(edited[0] !== undefined && { cases: { count: edited.length, first: edited[0] } }),
  };
  return { cases, differences };
}

export function describeDifferences({ code, setup, cases }: Differences, plan: Plan): string[] {
  return [
    ...code.map((change) => `code: ${change}`),
    ...setup.map((change) => `setup: ${change}`),
    ...(cases
      ? [`cases: ${plural(cases.count, 'case')} changed or removed, first "${plan.cases[cases.first]?.id}"`]
      : []),
  ];
}

/** On a shared store a suite's latest experiment may be a teammate's or a canary's, so one can be named. */
export async function namedExperiment(store: Store, loaded: LoadedSuite, name: string): Promise<SuiteExperiment> {
  const found = await store.findExperiment(name);
  const isOfSuite = found.origin === 'suite' && found.plan && found.name === loaded.suite.name;
  if (isOfSuite && !(await store.importedExperiments()).has(found.id)) return found as SuiteExperiment;
  throw badInput(`Experiment ${found.id} is not one that ${loaded.file} began in this store, so it cannot be resumed.`);
}

/** Takes up an experiment where it stopped. Mixing runs of different code, setup or cases would make it meaningless. */
export async function planResumption(
  store: Store,
  { suite, file }: LoadedSuite,
  experiment: SuiteExperiment,
  flags: { trials?: number; seed?: number; cases?: Case[] },
): Promise<Planned> {
  const { plan } = experiment;
  const code = await snapshotCode(file);
  const { cases, differences } = await compareWithPlan(store, suite, code, plan);
  const added = plan.whole ? (suite.cases?.length ?? 0) - cases.length : 0;
  const ids = (list: { id: string }[]): string => JSON.stringify(list.map(({ id }) => id));
  const changes = [
    ...describeDifferences(differences, plan),
    ...(flags.cases && ids(flags.cases) !== ids(plan.cases) ? ['cases: the filter selects others'] : []),
    ...(added > 0 ? [`cases: ${added} added`] : []),
    ...(['trials', 'seed'] as const).flatMap((flag) =>
      (flags[flag] ?? plan[flag]) === plan[flag] ? [] : `--${flag} was ${plan[flag]}`,
    ),
  ];
  if (changes.length > 0) {
    throw badInput(
      `Experiment ${experiment.id} of ${file} cannot be resumed, as things have changed (${changes.join('; ')}). ` +
        'Undo the change, or run without --resume.',
    );
  }
  return { experiment, code, cases };
}

/** The ids of the cases in which a run did not pass, or was erased. */
export async function failedCases(store: Store, experiment: string): Promise<Set<string | null>> {
  const failed = new Set<string | null>();
  for await (const run of store.runs(experiment))
    if (run.outcome !== 'pass' && run.outcome !== 'skipped') failed.add(run.case);
  for (const { run } of await store.erasedRuns(experiment)) failed.add(run.case);
  return failed;
}
