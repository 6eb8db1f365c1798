import { randomUUID } from 'node:crypto';
import { countingToolsOnce, type TrialOptions } from '../agents/coverage.ts';
import { ambient } from '../capture/context.ts';
import { buildRun, snapshotFields } from '../capture/evidence.ts';
import { Injector } from '../capture/faults.ts';
import { Mocks } from '../capture/mocks.ts';
import { Recorder } from '../capture/recorder.ts';
import { settleReads } from '../capture/sources/settle.ts';
import type { Plan } from '../core/experiment.ts';
import { newId } from '../core/hash.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { seededRandom } from '../core/random.ts';
import type { Code, Ending, Message, Run } from '../core/run.ts';
import { FAULTS_CHECK, ISOLATION_CHECK, MOCKS_CHECK, RECORDING_CHECK, type Score } from '../core/score.ts';
import type { Secrets } from '../core/secrets.ts';
import { nameModel } from '../models/judge-model.ts';
import type { Judging } from '../models/judging.ts';
import type { ScoredRun } from '../store/store.ts';
import type { ModelAccess } from '../testers/model/model-tester.ts';
import { probeChecks } from '../testers/probes/probe.ts';
import { SCRIPT_ENDED, UserSide } from '../testers/user-side.ts';
import { Assertions } from './assertions.ts';
import { checksOf, isPlainScript, personaOf, scenarioOf, turnsOf } from './cases.ts';
import { converse, ownCopy } from './conversation.ts';
import { runLimited } from './limit.ts';
import { agentError, Scorer, type Scoring } from './scoring.ts';
import type { Staging } from './staging.ts';
import type { Agent, Case, Suite } from './suite.ts';

export interface TrialContext {
  suite: Suite;
  /** Null for a trial that is not stored. */
  experiment: string | null;
  plan: Pick<Plan, 'setup' | 'seed'> & { code: Code | null };
  judging: Judging;
  peer?(caseId: string, trial: number): Promise<Run | undefined>;
  secrets: Secrets;
  timeoutMs: number;
  unseenReads?(): boolean;
  inbox?: TrialOptions['inbox'];
}

/** A case, as `explore`, a fork or a pin makes them too. */
export interface TrialCase extends Case {
  /** Seeds the user's side in place of the case's id and trial, so that a variation begins as its original did. */
  wording?: Json;
  variant?: Run['variant'];
  redelivered?: number;
  /** Called for each trial. */
  staging?(): Staging;
}

/** One attempt at one trial of a case: the conversation, then the checks, then the clean-up. */
export class Trial {
  readonly case: TrialCase;
  readonly index: number;
  /** The recorder of the agent, or of the check that is running. */
  current: Recorder;
  interrupted = false;

  private readonly context: TrialContext;
  private readonly recorder: Recorder;
  private readonly id = newId();
  private readonly staging: Staging | undefined;
  private readonly threadId: string;
  private readonly messages: Message[];
  /** Absent for a plain list of messages. */
  private readonly user: UserSide | undefined;
  private readonly model: ModelAccess | undefined;
  private checking: string | undefined;
  private ended: { ending: Ending; durationMs: number } | undefined;

  constructor(context: TrialContext, testCase: TrialCase, index: number) {
    const { seed } = context.plan;
    this.context = context;
    this.case = testCase;
    this.index = index;
    this.staging = testCase.staging?.();
    this.threadId = this.staging?.threadId ?? randomUUID();
    this.messages = [...(this.staging?.opening ?? [])];
    const injector = isPlainScript(testCase) ? undefined : new Injector(testCase.faults);
    const options: TrialOptions = {
      secrets: context.secrets.fork(),
      prices: context.suite.prices,
      mocks: testCase.mocks && new Mocks(ownCopy(testCase.mocks)),
      injector,
      random: seededRandom(seed, testCase.id, index),
      isolate: true,
      unseenReads: context.unseenReads,
      inbox: context.inbox,
      ...this.staging?.recorder,
    };
    this.recorder = new Recorder(options);
    this.current = this.recorder;
    if (!injector) return;
    const random = seededRandom(seed, 'user', testCase.wording ?? [testCase.id, index]);
    this.model = this.testerModel();
    this.user = new UserSide(scenarioOf(testCase), {
      random,
      injector,
      model: this.model,
      recorded: this.staging?.recorded,
    });
  }

  async run(): Promise<ScoredRun> {
    const { suite, timeoutMs } = this.context;
    const { recorder, messages, threadId, user } = this;
    const scoring: Scoring = {
      recorder,
      timeoutMs,
      judging: this.context.judging,
      peer: async (caseId) => this.context.peer?.(caseId, this.index),
      onCheck: (name, checkRecorder) => this.enter(checkRecorder, name),
    };
    const scorer = new Scorer(checksOf(suite, this.case), scoring);
    const assertions = user && new Assertions(this.case, scoring);
    if (this.staging?.prepare) await this.staging.prepare(recorder);
    await scorer.prepare();
    if (assertions) await assertions.prepare();
    this.enter(recorder, undefined);
    const turns = (turnsOf(this.case) as string[]).values();
    const script = {
      messages,
      next: () => (user && assertions ? this.userTurn(user, assertions) : turns.next().value),
      threadId,
      vars: ownCopy(this.case.vars ?? {}),
      setup: ownCopy(suite.setup ?? {}),
    };
    const limited = await runLimited(recorder, timeoutMs, () => converse(suite.agent as Agent, script, recorder));
    const ending = limited.ending.by === 'finished' ? (user?.ending ?? SCRIPT_ENDED) : limited.ending;
    const run = this.toRun(ending);
    // Redaction must not hide a leaked key from the check that looks for one.
    const leaked = run.messages.some((message, index) => message !== messages[index]);
    const asSaid = leaked ? { ...run, messages, output: messages.at(-1)?.content ?? '' } : undefined;
    const obstacle = this.staging?.obstacle();
    if (obstacle !== undefined) {
      await recorder.cleanUp();
      return { run, scores: [{ check: RECORDING_CHECK, outcome: 'inconclusive', reason: obstacle }] };
    }
    const found = await scorer.score(run, asSaid, probeChecks(run));
    const scores = [...this.setUpFaults(ending), ...(assertions?.scoresFor(run) ?? []), ...found];
    await recorder.cleanUp();
    if (recorder.collision !== undefined) {
      const reason = `the trial deadlocked with another one in ${recorder.collision}; run with --concurrency 1`;
      return { run, scores: [{ check: ISOLATION_CHECK, outcome: 'inconclusive', reason }] };
    }
    const judges = scores.flatMap(({ check, judge }) => (judge ? { check, ...judge } : []));
    if (judges.length === 0 && !recorder.subjects && !recorder.steps.some(({ query }) => query)) return { run, scores };
    await settleReads(recorder);
    return { run: this.toRun(ending, judges), scores };
  }

  noteStray(gap: string, hidesPath: boolean): void {
    this.recorder.gap(gap, { hidesPath });
  }

  interrupt(): void {
    this.interrupted = true;
    // A check between turns runs while the conversation is still open.
    for (const recorder of [this.current, this.recorder])
      recorder.interrupt?.({ by: 'interrupted', reason: 'was interrupted' });
  }

  /** The result of a trial whose code will never give the event loop back. Nothing here may wait. */
  abandon(reason: string): ScoredRun {
    this.recorder.close();
    const run = this.toRun({ by: 'timeout', reason });
    if (this.checking === undefined) return { run, scores: [agentError(run)] };
    return { run, scores: [{ check: this.checking, outcome: 'error', reason: `the check ${reason}` }] };
  }

  private enter(recorder: Recorder, check: string | undefined): void {
    this.current = recorder;
    this.checking = check;
  }

  /** The user's next message, once the checks that come before it have run. */
  private userTurn(user: UserSide, assertions: Assertions): Promise<string | undefined> {
    return this.recorder.pause(async () => {
      const text = await user.next(this.messages);
      if (!this.recorder.open) return undefined;
      await assertions.before(user.part, () => this.build({ by: 'finished' }, this.recorder.elapsed()));
      this.enter(this.recorder, undefined);
      return text;
    });
  }

  private testerModel(): ModelAccess | undefined {
    const { suite, timeoutMs } = this.context;
    const persona = personaOf(this.case);
    const model = persona && (persona.model ?? suite.tester?.model);
    if (model === undefined) return undefined;
    const { signal } = this.recorder;
    return { ...suite.tester, model: nameModel(model, 'tester'), prices: suite.prices, timeoutMs, signal };
  }

  private testerSetting(): Json {
    if (!this.model) return this.case.user ? 'rules' : 'script';
    const { model, temperature } = this.model;
    return temperature === undefined ? model.name : `${model.name} at temperature ${temperature}`;
  }

  /** Where the case did not test what it meant to. */
  private setUpFaults({ by }: Ending): Score[] {
    const { mocks, injector } = this.recorder.options;
    const mockFault = mocks?.fault(ambient.tools);
    const unfired = by === 'finished' ? injector?.unfired([...ambient.tools, ...ambient.sources.keys()]) : undefined;
    const scores: Score[] = [];
    if (mockFault !== undefined) scores.push({ check: MOCKS_CHECK, outcome: 'error', reason: mockFault });
    if (unfired !== undefined) scores.push({ check: FAULTS_CHECK, outcome: 'inconclusive', reason: unfired });
    return scores;
  }

  private toRun(ending: Ending, judges: JsonObject[] = []): Run {
    this.ended ??= { ending, durationMs: this.recorder.elapsed() };
    return this.build(this.ended.ending, this.ended.durationMs, judges);
  }

  private build(ending: Ending, durationMs: number, judges: JsonObject[] = []): Run {
    const { suite, experiment, plan } = this.context;
    const { code, setup, seed } = plan;
    const { like, skip, subject, wording, variant, redelivered } = this.case;
    const tookMs = Math.round(this.recorder.pausedMs);
    const run = buildRun(this.recorder, {
      id: this.id,
      origin: 'suite',
      name: suite.name,
      experiment,
      case: this.case.id,
      category: this.case.category ?? null,
      trial: this.index,
      code,
      setup,
      vars: snapshotFields(this.case.vars),
      subjects: subject === undefined ? undefined : [subject].flat().map(String),
      variant,
      messages: this.messages,
      threadId: this.threadId,
      tester: this.user && { ...this.user.log(), wording, tookMs, ...(like !== undefined && { like, skip }) },
      given: this.staging?.opening?.length || 1,
      settings: { seed, tester: this.testerSetting(), judges },
      ending,
      durationMs,
    });
    return countingToolsOnce(redelivered ? { ...run, redelivered } : run);
  }
}
