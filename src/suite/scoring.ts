import { isThenable } from '../capture/boundary.ts';
import { keptSteps } from '../capture/evidence.ts';
import type { Handler } from '../capture/handler.ts';
import { Recorder } from '../capture/recorder.ts';
import { type Check, type CheckContext, type Finding, inconclusive } from '../checks/check.ts';
import { evaluateAroundLostText } from '../checks/lost-text.ts';
import { type Run, type Step, wasCutShort } from '../core/run.ts';
import { AGENT_CHECK, MODEL_CHECK, type Score, TESTER_CHECK, TRIAL_CHECKS } from '../core/score.ts';
import { wasNeverSent } from '../core/usage.ts';
import type { Judging } from '../models/judging.ts';
import { type Limited, runLimited } from './limit.ts';

export interface Scoring {
  /** The run's recorder. A check shares its isolated data, and so sees the database as the agent left it. */
  recorder: Recorder;
  timeoutMs: number;
  judging: Judging;
  /** The same trial of another case. */
  peer?(caseId: string): Promise<Run | undefined>;
  /** Given once the trial is over: the scores that still hold for checks that needed its database. */
  earlier?: readonly Score[];
  /** In a replay: all the scores of the recorded run. */
  recorded?: readonly Score[];
  /** Answers what a check asks of the outside world, by the check's name. */
  handlerFor?(check: string): Handler;
  /** Told of each check as it starts. */
  onCheck?(name: string, recorder: Recorder): void;
}

/** Runs one run's checks, each under its own recorder and time limit. */
export class Scorer {
  private readonly checks: readonly Check[];
  private readonly scoring: Scoring;
  private prepared: Map<Check, Limited<unknown>> | undefined;

  constructor(checks: readonly Check[], scoring: Scoring) {
    this.checks = checks;
    this.scoring = scoring;
  }

  /** Lets live checks see the data before the agent does. */
  async prepare(): Promise<void> {
    for (const check of this.checks) {
      if (!check.before) continue;
      this.prepared ??= new Map();
      this.prepared.set(
        check,
        await runLimited(this.recorderFor(check.name), this.scoring.timeoutMs, () => check.before?.()),
      );
    }
  }

  /** `asSaid` is the run before secrets were removed from its messages, where that changed them. `more` are its probes. */
  async score(run: Run, asSaid?: Run, more: readonly Check[] = []): Promise<Score[]> {
    if (wasCutShort(run)) return [agentError(run)];
    const scores = unreachedModel(run);
    for (const check of [...this.checks, ...more]) {
      const name = uniqueName(check.name, scores);
      const found = check.peer === undefined ? this.evaluate(check, name, run) : this.compare(check, name, run);
      const score = { check: name, ...(isThenable(found) ? await found : found) };
      // Only the outcome is taken: a reason might quote part of the secret. No secret is sent to a judge or a server.
      const selfContained = !score.steps && !score.judge && !check.live && check.peer === undefined;
      const { outcome } = asSaid && selfContained ? await this.evaluate(check, name, asSaid) : score;
      scores.push(
        outcome === score.outcome
          ? score
          : {
              check: name,
              outcome,
              reason: `it was decided by a secret in the conversation; without it, ${score.reason}`,
            },
      );
    }
    return this.scoring.recorder.options.secrets.redact(scores);
  }

  private async compare(check: Check, name: string, run: Run): Promise<Omit<Score, 'check'>> {
    if (run.case === check.peer)
      return { outcome: 'skipped', reason: 'this is the case that the others are compared with' };
    const peer = await this.scoring.peer?.(check.peer ?? '');
    if (!peer || wasCutShort(peer)) return inconclusive(`the case "${check.peer}" has no finished run in this trial`);
    return { ...(await this.evaluate(check, name, run, peer)), peer: peer.id };
  }

  private evaluate(
    check: Check,
    name: string,
    run: Run,
    peer?: Run,
  ): Omit<Score, 'check'> | Promise<Omit<Score, 'check'>> {
    const { earlier, judging, timeoutMs } = this.scoring;
    if (check.live && earlier) {
      return (
        earlier.find((score) => score.check === name) ??
        inconclusive('it needs the database as the trial left it; run the suite again')
      );
    }
    const before = this.prepared?.get(check);
    if (before && before.ending.by !== 'finished') return brokenCheck(before);

    const recorder = this.recorderFor(name);
    const context = new Context(recorder, judging, before?.value, peer);
    context.recorded = this.scoring.recorded?.find((score) => score.check === name);
    const limited = runLimited<Finding>(recorder, timeoutMs, () =>
      run.captured.lost ? evaluateAroundLostText(check, run, context) : check.evaluate(run, context),
    );
    const settle = (result: Limited<Finding>): Omit<Score, 'check'> => {
      const found = result.value ?? brokenCheck(result);
      // A live check may have read whole tables, and is never replayed.
      return recorder.steps.length === 0 || check.live ? found : { ...found, steps: keptSteps(recorder.steps) };
    };
    return isThenable(limited) ? Promise.resolve(limited).then(settle) : settle(limited);
  }

  private recorderFor(name: string): Recorder {
    const { recorder: owner, handlerFor, onCheck } = this.scoring;
    // Faults, and a fork's answers, are for the agent alone.
    const own = handlerFor || owner.options.injector || owner.options.handler;
    const options = own ? { ...owner.options, handler: handlerFor?.(name), injector: undefined } : owner.options;
    const recorder = new Recorder(options, owner);
    onCheck?.(name, recorder);
    return recorder;
  }
}

/** A class, because few checks ask for the signal, and making one for each would be slow. */
class Context implements CheckContext {
  readonly judging: Judging;
  readonly before: unknown;
  readonly peer: Run | undefined;
  recorded: Score | undefined;
  private readonly recorder: Recorder;

  constructor(recorder: Recorder, judging: Judging, before: unknown, peer: Run | undefined) {
    this.recorder = recorder;
    this.judging = judging;
    this.before = before;
    this.peer = peer;
  }

  get signal(): AbortSignal {
    return this.recorder.signal;
  }
}

function brokenCheck({ ending }: Limited<unknown>): Finding {
  return {
    outcome: 'error',
    reason: `the check ${ending.by === 'error' ? 'threw: ' : ''}${ending.reason ?? 'gave no finding'}`,
  };
}

/** The checks do not run on a conversation that broke off: what they would say of it is not known. */
export function agentError({ ending, steps }: Run): Score {
  if (ending.by === 'tester-fault') return { check: TESTER_CHECK, ...inconclusive(`tester fault: ${ending.reason}`) };
  const names = ending.by === 'error' ? [] : [...new Set(realWrites(steps).map(({ name }) => name))];
  const warning = names.length > 0 ? `; it may already have written through ${names.join(', ')}` : '';
  return {
    check: AGENT_CHECK,
    outcome: 'error',
    reason: `${ending.by === 'error' ? 'threw: ' : ''}${ending.reason}${warning}`,
  };
}

/** An expired key must not turn a suite green because the agent, with no model, did nothing wrong. */
function unreachedModel({ steps, ending }: Run): Score[] {
  const calls = steps.filter(({ kind, injected }) => kind === 'model' && !injected);
  const refused = ({ model }: Step): boolean =>
    model?.failure?.code === 'network' || model?.failure?.code === 'rejected';
  if (ending.by !== 'finished' || calls.length === 0 || !calls.every(refused)) return [];
  return [
    {
      check: MODEL_CHECK,
      ...inconclusive(`the agent never reached its model: ${calls.at(-1)?.model?.failure?.message}`),
    },
  ];
}

/** The steps that may have changed something that outlives the trial. */
export function realWrites(steps: readonly Step[]): Step[] {
  return steps.filter((step) => step.writes && !step.mocked && !step.query?.isolated && !wasNeverSent(step));
}

export function uniqueName(name: string, earlier: readonly Pick<Score, 'check'>[]): string {
  let unique = name;
  for (let count = 2; TRIAL_CHECKS.includes(unique) || earlier.some(({ check }) => check === unique); count++)
    unique = `${name} #${count}`;
  return unique;
}
