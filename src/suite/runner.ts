import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ambient, type Stray } from '../capture/context.ts';
import { captureFetch } from '../capture/http/fetch.ts';
import { badInput } from '../core/errors.ts';
import { AGENT_CHECK, ISOLATION_CHECK } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import type { Budget } from '../models/judge-budget.ts';
import { Judging } from '../models/judging.ts';
import { codePayload, experimentPayload, runPayload, scoresPayload } from '../store/payloads.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { peersOf } from './cases.ts';
import type { LoadedSuite } from './load.ts';
import type { Planned } from './plan.ts';
import { rateLimitOf } from './rate-limit.ts';
import { realWrites } from './scoring.ts';
import { Spend } from './spend.ts';
import { catchStrayErrors } from './stray-errors.ts';
import { type Case, DEFAULTS, type Suite } from './suite.ts';
import type { Team } from './team.ts';
import { Trial, type TrialCase, type TrialContext } from './trial.ts';
import { Watchdog } from './watchdog.ts';

const MAX_COLLISIONS = 20;

export interface RunnerEvents {
  /** A run that an earlier invocation, or another process, saved. */
  found(result: ScoredRun): void;
  /** A run is durable. */
  saved(result: ScoredRun): void;
  warning(message: string): void;
  /** A trial will never yield. What had finished is saved; the listener must report and exit without waiting. */
  blocked(unreported: ScoredRun[]): void;
}

/** Runs and saves one trial. It gives nothing once the runner has stopped. */
export type Play = (testCase: TrialCase, index: number) => Promise<ScoredRun | undefined>;

/** Runs the trials that an experiment lacks. It emits events and prints nothing. */
export class Runner {
  readonly spend: Spend;
  /** Why the experiment was left incomplete. */
  stopped: string | undefined;

  private readonly suite: Suite;
  private readonly planned: Planned;
  private readonly store: Store;
  private readonly events: RunnerEvents;
  private readonly team: Team | undefined;
  private readonly context: TrialContext;
  // Lists, as V8 chains a Set's outgrown tables, and so would carry every trial into the old generation.
  private readonly active: Trial[] = [];
  private readonly saving: ScoredRun[] = [];
  private readonly stopping = new AbortController();
  private pausedUntil = 0;
  private unseenReads: boolean;

  constructor(
    { suite, readWhileLoading }: LoadedSuite,
    planned: Planned,
    store: Store,
    events: RunnerEvents,
    spend = new Spend(),
    team?: Team,
  ) {
    this.team = team;
    this.spend = spend;
    this.suite = suite;
    this.unseenReads = readWhileLoading;
    this.planned = planned;
    this.store = store;
    this.events = events;
    const timeoutMs = suite.timeoutMs ?? DEFAULTS.timeoutMs;
    const { id, plan } = planned.experiment;
    this.context = {
      suite,
      experiment: id,
      plan,
      timeoutMs,
      unseenReads: () => this.unseenReads,
      inbox: store.inbox,
      secrets: Secrets.fromEnvironment(),
      judging: new Judging(suite.judge, store.judgments, suite.prices),
      peer: (caseId, trial) => store.trial(id, caseId, trial),
    };
  }

  get budget(): Budget {
    return this.context.judging.budget;
  }

  run(): Promise<void> {
    return this.session(async (play, done) => {
      // A case that is compared with another waits until that one's runs are stored.
      const waits = (testCase: Case): boolean => peersOf(this.suite, testCase).length > 0;
      const { cases } = this.planned;
      const independent = cases.filter((testCase) => !waits(testCase));
      await this.fillSlots(this.pending(independent, done), play);
      await this.fillSlots(this.pending(cases.filter(waits), done), play);
    });
  }

  /** Opens the experiment and watches over `work`, which decides what to play. `done` holds the stored trials. */
  async session<T>(work: (play: Play, done: Set<string>) => Promise<T>): Promise<T> {
    const { experiment, code } = this.planned;
    const [, isNew] = await Promise.all([
      this.store.append(codePayload(code)),
      this.store.append(experimentPayload(experiment)),
    ]);
    const done = isNew ? new Set<string>() : await this.loadProgress();
    return this.watchOver((play) => work(play, done));
  }

  /** The same for an experiment that is open already. A process can watch over only one at a time. */
  async watchOver<T>(work: (play: Play) => Promise<T>): Promise<T> {
    captureFetch();
    const watchdog = new Watchdog(this.context.timeoutMs, (reason) => this.onBlocked(reason));
    const release = catchStrayErrors((message) => this.events.warning(this.context.secrets.redactText(message)));
    ambient.onStray = (stray) => this.onStray(stray);
    try {
      return await work((testCase, index) => this.play(testCase, index, watchdog));
    } finally {
      ambient.onStray = undefined;
      release();
      watchdog.stop();
    }
  }

  /** Starts no more trials. Those under way finish and are saved. */
  stop(reason: string): void {
    this.stopped ??= reason;
    this.stopping.abort();
  }

  /** Cancels the trials under way. They are kept as attempts, and `--resume` starts them again. */
  cancel(): void {
    for (const trial of this.active) trial.interrupt();
  }

  /** Seals a trial as an error without playing it. */
  async giveUp(testCase: TrialCase, index: number, reason: string): Promise<void> {
    const { run } = new Trial(this.context, testCase, index).abandon(reason);
    const captured = { tools: false, models: false, data: false };
    const result: ScoredRun = {
      run: { ...run, harness: undefined, durationMs: null, captured, ending: { by: 'error', reason } },
      scores: [{ check: AGENT_CHECK, outcome: 'error', reason }],
    };
    if (await this.save(result)) this.events.saved(result);
  }

  private async fillSlots(pending: Iterator<[Case, number]>, play: Play): Promise<void> {
    const work = async (): Promise<void> => {
      for (let next = pending.next(); !next.done; next = pending.next()) if (!(await play(...next.value))) return;
    };
    const slots = Array.from({ length: this.suite.concurrency ?? DEFAULTS.concurrency }, () =>
      work().catch((error: unknown) => {
        this.stop('the store failed');
        this.cancel();
        throw error;
      }),
    );
    for (const result of await Promise.allSettled(slots)) if (result.status === 'rejected') throw result.reason;
  }

  private async play(testCase: TrialCase, index: number, watchdog: Watchdog): Promise<ScoredRun | undefined> {
    for (let attempt = 0; ; attempt++) {
      // Each trial starts in a turn of its own, so that signals are heard even when the agent never waits.
      await nextTurn();
      while (!this.stopped) {
        const waitMs = Math.max(this.team ? await this.team.pausedMs() : 0, this.pausedUntil - performance.now());
        if (waitMs <= 0) break;
        await sleep(waitMs, undefined, { signal: this.stopping.signal }).catch(() => undefined);
      }
      if (this.team) await this.team.catchUp();
      const objection = this.spend.objection(this.suite.maxCost);
      if (objection) this.stop(objection);
      if (this.stopped) return undefined;
      watchdog.watch(`"${testCase.id}" (trial ${index})`);
      const result = await this.attempt(new Trial(this.context, testCase, index), attempt);
      if (result) return result;
    }
  }

  /** Gives the trial's run, unless it must start again. That waits until it is durable, so a kill loses no other. */
  private async attempt(trial: Trial, attempt: number): Promise<ScoredRun | undefined> {
    this.active.push(trial);
    const result = await trial.run();
    this.active.splice(this.active.indexOf(trial), 1);
    const { pausedUntil, team } = this;
    const restarts = trial.interrupted || this.shouldRestart(result, attempt);
    if (team && this.pausedUntil > pausedUntil) await team.pause(this.pausedUntil - performance.now());
    team?.sealing(result.run);
    if (restarts) {
      this.spend.addAttempt(result.run);
      await this.store.append(runPayload(result.run, 'attempt'));
      return undefined;
    }
    this.spend.addRun(result);
    if (await this.save(result)) this.events.saved(result);
    // A worker that was taken for dead has come second. What it did still happened, and was paid for.
    else if (team) await this.store.append(runPayload(result.run, 'attempt'));
    else this.stop('another process is running the same experiment');
    return result;
  }

  private shouldRestart({ run, scores }: ScoredRun, attempt: number): boolean {
    // One party to a deadlock always goes on, so starting again makes progress.
    if (scores[0]?.check === ISOLATION_CHECK) return realWrites(run.steps).length === 0 && attempt < MAX_COLLISIONS;
    const limit = rateLimitOf(run, attempt);
    if (!limit) return false;
    if (limit.spent) this.stop(`the provider's quota is spent (${limit.message})`);
    else this.pausedUntil = Math.max(this.pausedUntil, performance.now() + limit.waitMs);
    // Starting again after a write could do it twice, so that trial stays an error.
    return realWrites(run.steps).length === 0 && (limit.spent || attempt < (this.suite.retries ?? DEFAULTS.retries));
  }

  private async save(result: ScoredRun): Promise<boolean> {
    this.saving.push(result);
    const stored = await this.store.append(runPayload(result.run), scoresPayload(result.run.id, result.scores));
    this.saving.splice(this.saving.indexOf(result), 1);
    return stored;
  }

  /** It may be on behalf of any trial under way, so each of them says that its evidence has a hole. */
  private onStray({ what, writes, tool, source, ...stray }: Stray): void {
    const advice = stray.advice ?? 'Bind work that a queue or timer does for the agent with AsyncResource.bind()';
    for (const trial of this.active)
      trial.noteStray(
        `Outside the async context of any trial, ${what} was not recorded. ${advice}.`,
        tool !== undefined,
      );
    this.unseenReads ||= source !== undefined && !writes;
    if (writes && source?.options.isolate)
      throw badInput(`A write to ${source.name} came from outside any trial, so it cannot be isolated. ${advice}.`);
  }

  private onBlocked(reason: string): void {
    const recorder = ambient.storage.getStore()?.recorder;
    const trial = this.active.find(({ current }) => current === recorder);
    if (trial) void this.save(trial.abandon(reason));
    this.store.flush();
    this.stopped = `${trial ? `case "${trial.case.id}" (trial ${trial.index})` : 'code outside any trial'} ${reason}`;
    this.events.blocked([...this.saving]);
  }

  private async loadProgress(): Promise<Set<string>> {
    const { id } = this.planned.experiment;
    const done = new Set<string>();
    for (const runId of await this.store.runIds(id)) {
      const result = (await this.store.run(runId)) as ScoredRun;
      done.add(`${result.run.trial} ${result.run.case}`);
      this.spend.addRun(result);
      this.events.found(result);
    }
    // An erased trial is not played again: that would bring back what was erased, or replace a failure with a pass.
    for (const result of await this.store.erasedRuns(id)) {
      done.add(`${result.run.trial} ${result.run.case}`);
      this.events.found(result);
    }
    for (const attempt of await this.store.attempts(id)) this.spend.addAttempt(attempt);
    return done;
  }

  private *pending(cases: Case[], done: Set<string>): Iterator<[Case, number]> {
    for (const testCase of cases) {
      for (let index = 0; index < this.planned.experiment.plan.trials; index++) {
        if (!done.has(`${index} ${testCase.id}`)) yield [testCase, index];
      }
    }
  }
}
