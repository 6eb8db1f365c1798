import { ambient, outside, type Stray, within } from '../../capture/context.ts';
import { holdsUnrecorded } from '../../checks/path/values.ts';
import { decode } from '../../core/codec.ts';
import { badInput, InquestError, isInquestError } from '../../core/errors.ts';
import type { Code, Harness, Run, Step } from '../../core/run.ts';
import { Secrets } from '../../core/secrets.ts';
import { Judging } from '../../models/judging.ts';
import { betterForm, isObserved, LIKELIEST_FORM, observedCalls, type ResultForm } from '../../reproduce/observed.ts';
import { scoreAfterwards } from '../../reproduce/score-afterwards.ts';
import { normaliserFor } from '../../reproduce/then-and-now.ts';
import { runPayload, scoresPayload } from '../../store/payloads.ts';
import type { ScoredRun, Store } from '../../store/store.ts';
import type { LoadedSuite } from '../../suite/load.ts';
import { sealedSetup } from '../../suite/plan.ts';
import type { Staging } from '../../suite/staging.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { Trial, type TrialContext } from '../../suite/trial.ts';
import { lastTurn } from './last-turn.ts';
import { WriteBlocker } from './write-blocker.ts';

export interface ShadowPair {
  /** Its last turn, with the suite's checks on that. */
  original: ScoredRun;
  candidate: ScoredRun;
  /** The time that the candidate did not spend on calls which the original answered. */
  savedMs: number;
}

type Played = Omit<ShadowPair, 'original'>;

/** Plays production runs against a suite's agent, and seals the candidates. The process must already be guarded. */
export class Shadow {
  /** What was refused outside any run, and so counts against no pair for certain. */
  readonly strays = new Set<string>();
  private readonly store: Store;
  private readonly loaded: LoadedSuite;
  private readonly context: TrialContext;
  private readonly allowsRemote: boolean;
  private readonly active = new Map<WriteBlocker, Trial>();

  constructor(store: Store, loaded: LoadedSuite, code: Code, allowsRemote: boolean) {
    const { suite } = loaded;
    this.store = store;
    this.loaded = loaded;
    this.allowsRemote = allowsRemote;
    this.context = {
      suite,
      experiment: null,
      plan: { seed: suite.seed ?? 0, code, setup: sealedSetup(suite) },
      secrets: Secrets.fromEnvironment(),
      timeoutMs: suite.timeoutMs ?? DEFAULTS.timeoutMs,
      judging: new Judging(suite.judge, undefined, suite.prices),
    };
    // Never taken back: work that an agent left behind may wake after its run is over.
    ambient.onStray = (stray) => this.refuse(stray);
  }

  /** Undefined where the run has been erased meanwhile, or the shadow was cancelled. */
  async play(id: string): Promise<ShadowPair | undefined> {
    const recorded = await this.read(id);
    const turn = recorded && lastTurn(recorded);
    if (!recorded || !turn) return undefined;
    let played: Played | undefined;
    for (let form: ResultForm | undefined = LIKELIEST_FORM; form; ) {
      const own = isObserved(recorded) ? [] : turn.steps;
      const calls = observedCalls(turn, form, isObserved(recorded));
      played = await this.attempt(turn, [...own, ...calls.map((call, at) => ({ ...call, id: own.length + at }))]);
      form = played && betterForm(form, played.candidate.run, calls);
    }
    if (!played) return undefined;

    const scores = await scoreAfterwards(turn, this.context.suite, this.context.judging);
    // Sealing now would bring back what was erased while the candidate ran.
    if (!(await this.read(id))) return undefined;
    const { run, scores: own } = played.candidate;
    await outside(() => this.store.append(runPayload(run), scoresPayload(run.id, own)));
    return { original: { run: turn, scores }, ...played };
  }

  cancel(): void {
    for (const trial of this.active.values()) trial.interrupt();
  }

  private async attempt(turn: Run, steps: Step[]): Promise<Played | undefined> {
    const { secrets, timeoutMs } = this.context;
    const blocker = new WriteBlocker(steps, normaliserFor(turn, this.loaded), secrets, this.allowsRemote);
    const staging: Staging = {
      recorder: { handler: blocker, isolate: 'all' },
      opening: turn.messages.slice(0, (turn.harness as Harness).given),
      prepare(recorder) {
        blocker.onProgress = () =>
          blocker.miss &&
          queueMicrotask(() => recorder.interrupt?.({ by: 'interrupted', reason: 'the shadow stopped' }));
        return within({ recorder, step: null }, () => blocker.copies.open({ ...turn, steps }, 'then', timeoutMs));
      },
      obstacle: () => blocker.miss && secrets.redactText(blocker.miss.message),
    };
    const vars = Object.fromEntries(Object.entries(turn.vars).filter(([, value]) => !holdsUnrecorded(value)));
    const testCase = {
      id: turn.id,
      category: turn.category ?? undefined,
      subject: turn.subjects,
      vars: decode(vars) as object,
      turns: [],
      staging: () => staging,
    };
    const trial = new Trial(this.context, testCase, 0);
    this.active.set(blocker, trial);
    const candidate = await trial.run().finally(() => this.active.delete(blocker));
    if (blocker.refusedRemote)
      throw badInput(
        "The suite's agent is remote, so its writes cannot be blocked. Nothing was sent. If it can change nothing real, as in a sandbox, add --remote-is-safe.",
      );
    candidate.run.forkOf = turn.id;
    return trial.interrupted ? undefined : { candidate, savedMs: blocker.savedMs };
  }

  private async read(id: string): Promise<Run | undefined> {
    try {
      return (await outside(() => this.store.run(id)))?.run;
    } catch (error) {
      if (isInquestError(error) && error.code === 'erased') return undefined;
      throw error;
    }
  }

  private refuse({ what, writes, tool, source }: Stray): void {
    const { recorder } = ambient.storage.getStore() ?? {};
    const isCheck = recorder?.open && !recorder.options.handler;
    if (!writes || isCheck) return;
    this.strays.add(what);
    // A queue may have been working for any of the runs under way. A bare connection is mostly a client's metrics.
    if (!recorder && (tool !== undefined || source !== undefined))
      for (const blocker of this.active.keys()) blocker.block(`${what}, outside its async context`);
    throw new InquestError('replay-miss', `The shadow refused ${what}: it would reach a real system.`);
  }
}
