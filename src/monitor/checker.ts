import { Recorder } from '../capture/recorder.ts';
import type { Check } from '../checks/check.ts';
import { seededRandom } from '../core/random.ts';
import { type Run, wasCutShort } from '../core/run.ts';
import { MODEL_CHECK, type Score } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import { clip, percent, quote } from '../core/text.ts';
import { Judging, type JudgmentCache } from '../models/judging.ts';
import { Scorer, uniqueName } from '../suite/scoring.ts';
import { DEFAULTS, type Suite } from '../suite/suite.ts';
import { CheckGuard } from './check-guard.ts';

const SAMPLE = 0.1;
const DAYS_KEPT = 3;

/** Why a check cannot judge a run from production, if it cannot. */
function obstacle({ live, peer, audit }: Check): string | undefined {
  if (live) return "needs a trial's database";
  if (audit) return 'needs to run the agent';
  return peer === undefined ? undefined : 'needs another case to compare with';
}

/** A suite's top-level checks that can judge a run from production, under the names that their scores get. */
export function monitoredChecks({ checks = [], monitor = {} }: Suite): { check: Check; costly: boolean }[] {
  const taken: { check: string }[] = [];
  return checks.flatMap((check) => {
    const name = uniqueName(Secrets.fromEnvironment().redactText(check.name), taken);
    taken.push({ check: name });
    const costly = monitor.costly?.includes(check.name) ?? check.judged === true;
    const renamed: Check = { name, evaluate: (run, context) => check.evaluate(run, context) };
    return obstacle(check) ? [] : [{ check: renamed, costly }];
  });
}

/** Scores runs for one monitor. */
export class Checker {
  readonly names: string[];
  private readonly suite: Suite;
  private readonly checks: ReturnType<typeof monitoredChecks>;
  private readonly secrets: Secrets;
  private readonly cache: JudgmentCache;
  private readonly sample: number;
  private readonly guard: CheckGuard;
  /** A server runs for months, so the judge's budget is one for each day's runs. */
  private readonly days = new Map<string, Judging>();

  constructor(suite: Suite, secrets: Secrets, cache: JudgmentCache) {
    this.suite = suite;
    this.checks = monitoredChecks(suite);
    this.names = this.checks.map(({ check }) => check.name);
    this.secrets = secrets;
    this.cache = cache;
    this.sample = suite.monitor?.sampleRate ?? SAMPLE;
    this.guard = new CheckGuard(suite.timeoutMs ?? DEFAULTS.timeoutMs);
  }

  /** What the operator should know at the start. */
  notes(): string[] {
    const sampled = this.checks.flatMap(({ check, costly }) => (costly ? [clip(check.name)] : []));
    const leftOut = (this.suite.checks ?? []).filter(obstacle);
    return [
      ...(sampled.length > 0 ? [`${percent(this.sample)} of runs get ${sampled.join(', ')}.`] : []),
      ...leftOut.map((check) => `${quote(check.name)} is left out, as it ${obstacle(check)}.`),
    ];
  }

  /** Of a run's stored scores, those of this monitor's checks. A sender's score of the same name is not one. */
  own(run: Run, stored: readonly Score[]): Score[] {
    const given = stored.filter(({ monitor }) => monitor !== undefined);
    return given.filter(({ check }) => wasCutShort(run) || check === MODEL_CHECK || this.names.includes(check));
  }

  /** Counts what was spent on these scores before a restart. */
  async charge(scores: readonly Score[], sealedAt: string): Promise<void> {
    for (const { kind, model: call } of scores.flatMap(({ steps = [] }) => steps)) {
      if (kind !== 'judge' || !call || call.cached) continue;
      await this.judging(sealedAt).budget.spend(
        () => call.cost ?? 0,
        new AbortController().signal,
        async () => ({ call }),
      );
    }
  }

  /** The scores that the run lacks. Nothing is spent on one that is only `history`. */
  async score(run: Run, had: readonly Score[], sealedAt: string, history: boolean): Promise<Score[]> {
    const { name: monitor, timeoutMs = DEFAULTS.timeoutMs, prices } = this.suite;
    const missing = this.checks.filter(({ check }) => !had.some((score) => score.check === check.name));
    if (wasCutShort(run) ? had.length > 0 : missing.length === 0) return [];
    // By trace, so that its revisions are all in the sample or all out.
    const isSampled = seededRandom('monitor', run.trace?.id ?? run.id)() < this.sample;
    const reason = history
      ? 'the run is too old for a costly check'
      : `the run is not in the sample of ${percent(this.sample)}`;
    const checks = missing.map(({ check, costly }): Check => {
      if (costly && (history || !isSampled)) return { ...check, evaluate: () => ({ outcome: 'skipped', reason }) };
      return this.guard.around(check);
    });
    const recorder = new Recorder({ secrets: this.secrets.fork(), prices });
    const scores = await new Scorer(checks, { recorder, timeoutMs, judging: this.judging(sealedAt) }).score(run);
    this.guard.note(scores);
    await recorder.cleanUp();
    return scores.map((score) => ({ ...score, monitor }));
  }

  private judging(sealedAt: string): Judging {
    const day = sealedAt.slice(0, 10);
    const judging = this.days.get(day) ?? new Judging(this.suite.judge, this.cache, this.suite.prices);
    this.days.set(day, judging);
    for (const old of [...this.days.keys()].slice(0, -DAYS_KEPT)) this.days.delete(old);
    return judging;
  }
}
