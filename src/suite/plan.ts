import { randomInt } from 'node:crypto';
import { dirname, relative, resolve } from 'node:path';
import { codeIdentity, snapshotCode } from '../capture/code.ts';
import { snapshotFields } from '../capture/evidence.ts';
import { isCheck } from '../checks/check.ts';
import { snapshot } from '../core/codec.ts';
import { badInput } from '../core/errors.ts';
import type { Experiment, Plan, PlannedCase } from '../core/experiment.ts';
import { newId, sha256 } from '../core/hash.ts';
import { canonical, type Json } from '../core/json.ts';
import type { CodeSnapshot } from '../core/run.ts';
import { Secrets } from '../core/secrets.ts';
import { grouped, plural, suggestion } from '../core/text.ts';
import { folderOf, isServer } from '../store/location.ts';
import type { Store } from '../store/store.ts';
import { describePersona } from '../testers/persona.ts';
import { localActor } from './actor.ts';
import {
  checksOf,
  isPlainScript,
  peersOf,
  personaOf,
  type ResolvedCase,
  type ResolvedSuite as Suite,
  turnsOf,
} from './cases.ts';
import type { LoadedSuite } from './load.ts';
import { type Case, DEFAULTS } from './suite.ts';

const MAX_RUNS = 10_000_000;

export type SuiteExperiment = Experiment & { plan: Plan };

export interface Planned {
  experiment: SuiteExperiment;
  code: CodeSnapshot;
  cases: Case[];
}

export interface Filters {
  /** Ids, in which `*` stands for anything. The id of a case that fans out names all its personas. */
  case?: string[];
  category?: string[];
}

export function selectCases({ cases = [] }: Suite, filters: Filters): Case[] {
  let selected = cases;
  for (const [flag, field] of [
    ['case', 'id'],
    ['category', 'category'],
  ] as const) {
    const valuesOf = (testCase: ResolvedCase): string[] =>
      [testCase[field] ?? [], (field === 'id' && testCase.fannedFrom) || []].flat();
    const patterns = (filters[flag] ?? []).map((wanted) => {
      const pattern = new RegExp(`^${wanted.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*')}$`);
      const values = cases.flatMap(valuesOf);
      if (values.some((value) => pattern.test(value))) return pattern;
      throw badInput(
        `--${flag} "${wanted}" matches no case.${suggestion(wanted, new Set(values)) || ' Correct it or leave it out.'}`,
      );
    });
    if (patterns.length > 0)
      selected = selected.filter((testCase) =>
        patterns.some((pattern) => valuesOf(testCase).some((value) => pattern.test(value))),
      );
  }
  if (selected.length === 0) throw badInput('No case matches both --case and --category. Leave one of them out.');
  return selected;
}

/** The cases, and those that their checks compare them with, in the suite's order. */
export function withPeers(suite: Suite, cases: Case[]): Case[] {
  if (cases === suite.cases) return cases;
  const needed = new Set(cases.flatMap((testCase) => [testCase.id, ...peersOf(suite, testCase)]));
  return (suite.cases ?? []).filter(({ id }) => needed.has(id));
}

export async function planExperiment(
  { suite, file }: LoadedSuite,
  cases: Case[],
  storeLocation: string,
): Promise<Planned> {
  const [code, author] = await Promise.all([snapshotCode(file), localActor(dirname(file))]);
  const trials = suite.trials ?? DEFAULTS.trials;
  if (cases.length * trials > MAX_RUNS)
    throw badInput(
      `${plural(cases.length, 'case')} of ${plural(trials, 'trial')} are over the limit of ${grouped(MAX_RUNS)} runs. Lower --trials, or choose cases with --case.`,
    );
  const plan: Plan = {
    suite: { path: file, fromStore: relative(folderOf(storeLocation), file) },
    code: codeIdentity(code),
    setup: sealedSetup(suite),
    seed: suite.seed ?? randomInt(2 ** 31),
    trials,
    gate: suite.gate ?? null,
    cases: planCases(suite, cases),
    whole: cases.length === suite.cases?.length,
  };
  const startedAt = new Date().toISOString();
  return {
    experiment: {
      id: newId(),
      origin: 'suite',
      name: suite.name,
      startedAt,
      author,
      planned: cases.length * trials,
      plan,
    },
    code,
    cases,
  };
}

export function sealedSetup(suite: Suite): Plan['setup'] {
  return Secrets.fromEnvironment().redact(snapshotFields(suite.setup));
}

export function planCases(suite: Suite, cases: Case[]): PlannedCase[] {
  const describe = (testCase?: Case): string =>
    JSON.stringify(checksOf(suite, testCase).map(({ name, source }) => [name, source]));
  const shared = sha256(describe());
  return cases.map((testCase) => {
    const content = canonical([
      describeUser(testCase),
      snapshot(testCase.vars ?? null),
      snapshot(testCase.mocks ?? null),
    ]);
    const version = sha256(content + (testCase.checks || testCase.skip ? describe(testCase) : shared)).slice(0, 16);
    return { id: testCase.id, version };
  });
}

function describeUser(testCase: Case): Json {
  const turns = turnsOf(testCase);
  if (isPlainScript(testCase)) return turns as string[];
  const persona = personaOf(testCase);
  const written = turns.map((turn) => (isCheck(turn) ? [turn.name, turn.source] : turn));
  return snapshot([written, persona && describePersona(persona), testCase.faults]);
}

/** The newest experiment that running this suite file made here, also after its project has moved. */
export async function latestExperiment(store: Store, loaded: LoadedSuite): Promise<SuiteExperiment | undefined> {
  const { file, suite } = loaded;
  const imported = await store.importedExperiments();
  const isShared = isServer(store.location);
  let code: CodeSnapshot | undefined;
  for await (const experiment of store.experiments()) {
    const { id, origin, name, plan } = experiment;
    if (origin !== 'suite' || imported.has(id) || !plan) continue;
    const found = experiment as SuiteExperiment;
    // A server holds many projects' experiments. Their checkouts may lie anywhere, or all at one path in containers.
    if (isShared && name !== suite.name) continue;
    if (plan.suite.path === file) return found;
    if (resolve(folderOf(store.location), plan.suite.fromStore) === file) return found;
    if (!isShared) continue;
    code ??= await snapshotCode(file);
    if (plan.code.hash === code.hash) return found;
  }
  return undefined;
}
