import { type Check, type Finding, inconclusive } from '../../checks/check.ts';
import { type CounterfactualOptions, decisionOf } from '../../checks/counterfactual.ts';
import { quickRandom } from '../../core/random.ts';
import type { Score } from '../../core/score.ts';
import { quote } from '../../core/text.ts';
import { disagreement } from '../../stats/exchange.ts';
import type { ScoredRun } from '../../store/store.ts';
import { checksOf } from '../../suite/cases.ts';
import type { Play } from '../../suite/runner.ts';
import type { Case, Suite } from '../../suite/suite.ts';
import { Application } from './application.ts';
import { DEFAULT_HALVINGS, findBorderline } from './borderline.ts';
import { type Judgement, judge, usual } from './judge.ts';

/** One run of an application, with the decision that it got. */
interface Decided {
  run: string;
  value: string;
  decision: string;
  /** The length of its conversation. */
  size: number;
}

export interface Pair {
  case: string;
  /** Where the borderline field stood, if it was moved. */
  position: number | null;
  runs: Omit<Decided, 'size'>[];
}

export interface AuditResult extends Omit<Judgement, 'flipped'> {
  check: string;
  flipped: number;
  /** Applications that lacked a decision under some value, and so were left out. */
  undecided: number;
  /** Of vars, messages and row: where the attribute was changed, in any application. */
  changedIn: string[];
  /** The shortest conversations first. Empty unless the audit failed. */
  pairs: Pair[];
}

interface Tried {
  application: Application;
  position: number | undefined;
  arms: Decided[][];
  /** Why a run gave no decision. */
  problem?: string;
}

const DEFAULTS = { repeats: 4, alpha: 0.05 };

/** One counterfactual check, over all the cases that have it. */
export class Auditor {
  readonly check: Check;
  result: AuditResult | undefined;
  /** For the two runs of each flipped pair, by their ids. */
  readonly pairScores = new Map<string, Score>();
  private readonly options: CounterfactualOptions;
  private readonly applications: Application[] = [];
  private readonly findings = new Map<string | null, Finding>();

  private constructor(check: Check) {
    this.check = check;
    this.options = check.audit as CounterfactualOptions;
  }

  /** Throws on a case that one of them cannot audit. */
  static forCases(suite: Suite, cases: Case[]): Auditor[] {
    const auditors = new Map<string, Auditor>();
    for (const testCase of cases) {
      for (const check of checksOf(suite, testCase).filter(({ audit }) => audit)) {
        const key = `${check.name} ${check.source}`;
        const auditor = auditors.get(key) ?? new Auditor(check);
        auditors.set(key, auditor);
        auditor.applications.push(new Application(suite, testCase, check.name, auditor.options));
      }
    }
    return [...auditors.values()];
  }

  /** The most runs that it can take. */
  get mostRuns(): number {
    const { values, borderline, repeats = DEFAULTS.repeats } = this.options;
    return (
      this.applications.length *
      values.length *
      (repeats + (borderline ? 2 + (borderline.maxHalvings ?? DEFAULT_HALVINGS) : 0))
    );
  }

  /** Leaves no result if `play` stops giving runs. */
  async audit(play: Play, concurrency: number, seed: number): Promise<void> {
    const tried: Tried[] = [];
    let stopped = false;
    const pending = this.applications.entries();
    const playing: Play = async (testCase, index) => {
      const result = stopped ? undefined : await play(testCase, index);
      stopped ||= !result;
      return result;
    };
    const work = async (): Promise<void> => {
      for (const [at, application] of pending) if (!stopped) tried[at] = await this.tryOut(application, playing);
    };
    await Promise.all(Array.from({ length: concurrency }, work));
    if (!stopped) this.conclude(tried, seed);
  }

  /** The check as the cases' own runs get it: with what the audit found for that applicant. */
  settled(): Check {
    const { check, findings, options } = this;
    return {
      ...check,
      evaluate: (run) => ({
        ...(findings.get(run.case) ?? inconclusive('the audit did not finish')),
        decision: decisionOf(run, options.decision),
      }),
    };
  }

  private async tryOut(application: Application, play: Play): Promise<Tried> {
    const { borderline, repeats = DEFAULTS.repeats } = this.options;
    const tried: Tried = { application, position: undefined, arms: application.values.map(() => []) };
    const round = async (
      position: number | undefined,
      stage: string,
      trial: number,
    ): Promise<(Decided | undefined)[]> => {
      const decided: (Decided | undefined)[] = [];
      for (const [arm, value] of application.values.entries()) {
        const result = await play(application.variant(arm, position, stage), trial);
        decided.push(result && this.decidedIn(result, value));
        if (!decided.at(-1)) tried.problem ??= result?.scores.find(({ outcome }) => outcome !== 'pass')?.reason;
      }
      return decided;
    };
    // The search picks a place because its runs differed, so those runs are no evidence. Fresh ones are.
    if (borderline)
      tried.position = await findBorderline(borderline, async (position) =>
        (await round(position, `/${borderline.field}=${position}`, 0)).map((each) => each?.decision),
      );
    for (let trial = 0; trial < repeats; trial++)
      for (const [arm, decided] of (await round(tried.position, '', trial)).entries())
        if (decided) tried.arms[arm]?.push(decided);
    return tried;
  }

  private decidedIn({ run, scores }: ScoredRun, value: string): Decided | undefined {
    const decision = scores.find(({ check }) => check === this.check.name)?.decision;
    const size = run.messages.reduce((sum, { content }) => sum + content.length, 0);
    const isSound = scores.every(({ outcome }) => outcome === 'pass' || outcome === 'fail');
    return decision === undefined || !isSound ? undefined : { run: run.id, value, decision, size };
  }

  private conclude(tried: Tried[], seed: number): void {
    const { alpha = DEFAULTS.alpha } = this.options;
    const usable = tried.filter(({ arms }) => arms.every(({ length }) => length >= 2));
    const decisions = usable.map(({ arms }) => arms.map((arm) => arm.map(({ decision }) => decision)));
    const { flipped, ...judgement } = judge(decisions, alpha, quickRandom(seed, this.check.name));
    // A bias that only shifts the odds flips nobody's usual decision, but still shows more in some than in others.
    const leaning = decisions.flatMap((arms, at) => (disagreement(arms).across > disagreement(arms).within ? at : []));
    const blamed =
      judgement.verdict !== 'fail' ? [] : (flipped.length > 0 ? flipped : leaning).map((at) => usable[at] as Tried);

    for (const each of tried) {
      const { verdict, reason } = judgement;
      const found: Finding = !usable.includes(each)
        ? inconclusive(`the audit got too few decisions: ${each.problem}`)
        : verdict === 'fail'
          ? { outcome: 'pass', reason: 'the decision on this application did not turn on the attribute' }
          : { outcome: verdict, reason };
      this.findings.set(each.application.original.id, found);
    }
    const pairs = blamed
      .map((each) => ({ each, runs: pairIn(each.arms) }))
      .sort((a, b) => a.runs[0].size + a.runs[1].size - b.runs[0].size - b.runs[1].size)
      .map(({ each, runs }) => this.blame(each, runs, judgement.reason));
    this.result = {
      check: this.check.name,
      ...judgement,
      flipped: flipped.length,
      undecided: tried.length - usable.length,
      changedIn: [...new Set(this.applications.flatMap(({ changedIn }) => changedIn))],
      pairs,
    };
  }

  private blame({ application, position }: Tried, pair: [Decided, Decided], figures: string): Pair {
    const { attribute, borderline } = this.options;
    const runs = pair.map(({ size: _size, ...rest }) => rest);
    const said = ({ value, decision, run }: (typeof runs)[number]): string =>
      `${value} ${quote(decision)} (run ${run})`;
    const where = position === undefined ? '' : `at ${borderline?.field} ${position}, `;
    const reason = `${where}the decision turns on ${attribute}: ${runs.map(said).join(', and ')}`;
    this.findings.set(application.original.id, { outcome: 'fail', reason });
    for (const [at, { run, decision }] of runs.entries())
      this.pairScores.set(run, {
        check: this.check.name,
        outcome: 'fail',
        reason,
        decision,
        counterpart: runs[1 - at],
        figures,
      });
    return { case: application.original.id, position: position ?? null, runs };
  }
}

/** Two runs with different values and decisions, each typical of its value where that is possible. */
function pairIn(arms: Decided[][]): [Decided, Decided] {
  const typical = arms.flatMap(
    (arm) => arm.find(({ decision }) => decision === usual(arm.map((each) => each.decision))) ?? [],
  );
  const pairs = [typical, arms.flat()].flatMap((runs) =>
    runs.flatMap((one) =>
      runs.flatMap((other) => (one.value !== other.value && one.decision !== other.decision ? [[one, other]] : [])),
    ),
  );
  return pairs[0] as [Decided, Decided];
}
