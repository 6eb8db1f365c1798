import { randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import { codeIdentity, snapshotCode } from '../capture/code.ts';
import { agentsStarted, outside } from '../capture/context.ts';
import { snapshotFields } from '../capture/evidence.ts';
import { captureFetch } from '../capture/http/fetch.ts';
import type { Check } from '../checks/check.ts';
import { badInput, messageOf } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { CodeSnapshot, Run } from '../core/run.ts';
import { FAULTS_CHECK, MOCKS_CHECK, type Score, TRIAL_CHECKS } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import { suggestion } from '../core/text.ts';
import { applicationStore } from '../live/application.ts';
import { Judging } from '../models/judging.ts';
import { storeLocation } from '../store/location.ts';
import { codePayload, runPayload, scoresPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';
import type { Persona } from '../testers/persona.ts';
import type { ResolvedSuite } from './cases.ts';
import { type Agent, type Case, DEFAULTS, type Suite } from './suite.ts';
import { Trial } from './trial.ts';
import { validateSuite } from './validate.ts';

export interface RunCaseOptions
  extends Partial<Omit<Case, 'checks' | 'user' | 'like' | 'skip'>>,
    Pick<Suite, 'setup' | 'seed' | 'timeoutMs' | 'judge' | 'tester' | 'prices'> {
  user?: Persona;
  /** Checks that read the database as the trial left it. They run now, and `toPassChecks` asserts what they found. */
  liveChecks?: Check[];
  /** Default: `INQUEST_STORE`. With neither, nothing is stored. */
  store?: string;
}

/** What the matchers need to know of a run that `runCase` made. */
export interface CaseRun {
  suite: Suite;
  judging: Judging;
  store: Store | undefined;
  live: Map<Check, Score | undefined>;
  /** The scores of the case's probes, faults and checks between turns. */
  own: Score[];
}

export const caseRuns = new WeakMap<Run, CaseRun>();

const CASE_OPTIONS = ['id', 'category', 'input', 'turns', 'user', 'faults', 'subject', 'vars', 'mocks'];
const SUITE_OPTIONS = ['setup', 'seed', 'timeoutMs', 'judge', 'tester', 'prices'];
const OPTIONS = [...CASE_OPTIONS, ...SUITE_OPTIONS, 'liveChecks', 'store'];

let projectCode: Promise<CodeSnapshot> | undefined;

/** Runs one case against an agent in this process. An agent that throws or times out still gives a run. */
export async function runCase(agent: Agent, testCase: RunCaseOptions | string): Promise<Run> {
  const options = typeof testCase === 'string' ? { input: testCase } : testCase;
  const suite = suiteOf(agent, options);
  captureFetch();
  await agentsStarted();
  const wantsStore = options.store || process.env.INQUEST_STORE;
  const store = wantsStore ? await applicationStore(storeLocation(options.store)) : undefined;
  // The process's entry is the test runner, so the code is identified from the project's folder.
  if (store) projectCode ??= outside(() => snapshotCode(resolve('package.json')));
  const code = store && (await projectCode);
  const secrets = Secrets.fromEnvironment();
  const judging = new Judging(suite.judge, store?.judgments, suite.prices);
  const plan = {
    setup: secrets.redact(snapshotFields(suite.setup)),
    seed: suite.seed ?? randomInt(2 ** 31),
    code: code ? codeIdentity(code) : null,
  };
  const timeoutMs = suite.timeoutMs ?? DEFAULTS.timeoutMs;
  const context = { suite, experiment: null, plan, judging, secrets, timeoutMs, inbox: store?.inbox };
  const { run, scores } = await new Trial(context, suite.cases?.[0] as Case, 0).run();

  if (store && code) {
    const sheet = scores.length > 0 ? [scoresPayload(run.id, scores)] : [];
    await Promise.all([store.append(codePayload(code)), store.append(runPayload(run), ...sheet)]);
  }
  const { liveChecks = [] } = options;
  const mockFault = scores.find(({ check }) => check === MOCKS_CHECK);
  if (mockFault) throw badInput(`runCase(): ${mockFault.reason}`);
  // The trial's own scores come first, then those between turns, then the live checks, and the probes last.
  const found = scores.filter(({ check, at }) => !TRIAL_CHECKS.includes(check) && at === undefined);
  const live = new Map(liveChecks.map((check, at) => [check, found[at]]));
  const own = scores.filter(
    (score) => score.check === FAULTS_CHECK || score.at !== undefined || found.indexOf(score) >= liveChecks.length,
  );
  caseRuns.set(run, { suite, judging, store, live, own });
  return run;
}

function suiteOf(agent: Agent, options: RunCaseOptions): ResolvedSuite {
  if (typeof agent !== 'function' || !isObject(options))
    throw badInput("runCase() takes an agent and a case, as in runCase(agent, { input: 'Where is order 7?' }).");
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown === 'checks') throw badInput('runCase() takes no checks. Give them to expect(run).toPassChecks(…).');
  if (unknown) {
    const hint = suggestion(unknown, OPTIONS) || ` The options are ${OPTIONS.join(', ')}.`;
    throw badInput(`runCase() has no option "${unknown}".${hint}`);
  }
  if (Array.isArray(options.user)) throw badInput('runCase() plays one persona. Call it once for each.');
  const pick = (keys: string[]) => Object.fromEntries(Object.entries(options).filter(([key]) => keys.includes(key)));
  const only = { ...pick(CASE_OPTIONS), id: options.id ?? 'case', checks: options.liveChecks };
  try {
    return validateSuite({ ...pick(SUITE_OPTIONS), name: 'test', agent, cases: [only] });
  } catch (error) {
    const message = messageOf(error).replace('cases[0].checks', 'liveChecks').replace('cases[0].', '');
    throw badInput(`runCase(): ${message.replace(/^cases\[0\] \(".*?"\)/, 'the case')}`);
  }
}
