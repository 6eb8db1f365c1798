import { canonical } from '../core/json.ts';
import type { Run } from '../core/run.ts';
import { AGENT_CHECK, ERASED_CHECK, type Outcome, outcomeOf, type Score } from '../core/score.ts';
import { totalUsage } from '../core/usage.ts';
import type { ScoredRun } from '../store/store.ts';

export type Counts = Record<Outcome, number> & {
  /** The errors in which the agent itself crashed or timed out. */
  crashed: number;
};

export interface CheckCounts extends Counts {
  /** Over passes and failures. A score without a value counts as 1 or 0. */
  sum: number;
  /** Whether any score had a value of its own. */
  valued?: true;
}

/** Runs that are judged together: all of them, a category's, or a case's. */
export interface Group extends Counts {
  checks?: Map<string, CheckCounts>;
}

/** All that a baseline needs to know of a case. It holds nothing that was said. */
export interface CaseResult extends Counts {
  id: string;
  category: string | null;
  /** A hash of the case's content, where it came from a suite. */
  version: string | null;
  /** Means over the runs that finished; null if any of them lacks the figure. */
  cost: number | null;
  latencyMs: number | null;
  /** What played its persona, if it has one. */
  tester?: string;
  /** By check: the judge behind its score. */
  judges?: Record<string, string>;
}

export interface Results {
  name: string;
  experiment: string;
  /** The agent's models, as they named themselves, or else as its setup names them. */
  models: string[];
  cases: CaseResult[];
}

export interface TalliedCase extends CaseResult, Group {
  /** Its first run that did not pass. */
  example?: { run: string; scores: Score[] };
}

/** All that a tally takes from a run. */
export interface RunFacts extends Pick<Run, 'id' | 'case' | 'category' | 'durationMs'> {
  persona: string | undefined;
  tester: string | undefined;
  testerFault: boolean;
  /** As they named themselves. */
  models: string[];
  /** Null if any of it is unknown. */
  cost: number | null;
}

export function factsOf(run: Run): RunFacts {
  const tester = run.harness?.settings.tester;
  const usage = run.steps.length === 0 && run.captured.models ? { cost: 0, costPartial: false } : totalUsage(run);
  return {
    id: run.id,
    case: run.case,
    category: run.category,
    durationMs: run.durationMs,
    persona: run.tester?.persona?.name,
    tester: typeof tester === 'string' && tester !== 'script' ? tester : undefined,
    testerFault: run.ending.by === 'tester-fault',
    models: [...new Set(run.steps.flatMap(({ model }) => model?.answered || []))],
    cost: usage.costPartial ? null : usage.cost,
  };
}

export function emptyCounts(): Counts {
  return { pass: 0, fail: 0, error: 0, skipped: 0, inconclusive: 0, crashed: 0 };
}

/** Runs to which a check applied. */
export function applicable(counts: Counts): number {
  return counts.pass + counts.fail + counts.error + counts.inconclusive;
}

/** Counts outcomes as runs arrive, keeping next to nothing of the runs themselves. */
export class Tally {
  readonly total: Group = emptyCounts();
  readonly byCategory = new Map<string, Group>();
  readonly byCase = new Map<string, TalliedCase>();
  readonly models = new Set<string>();
  readonly byPersona = new Map<string, Group>();
  /** Runs that broke off through the tester's fault. They are among the inconclusive ones. */
  testerFaults = 0;
  private readonly detailed: ReadonlySet<string>;

  /** `detailed` names the checks that are also counted per category and case. */
  constructor(detailed: Iterable<string> = []) {
    this.detailed = new Set(detailed);
  }

  get runs(): number {
    return applicable(this.total) + this.total.skipped;
  }

  /** They are among the inconclusive ones. */
  get erased(): number {
    return this.total.checks?.get(ERASED_CHECK)?.inconclusive ?? 0;
  }

  add({ run, scores }: ScoredRun): void {
    this.addFacts(factsOf(run), scores);
  }

  addFacts(run: RunFacts, scores: Score[]): void {
    const outcome = outcomeOf(scores);
    const crashed = outcome === 'error' && scores.some(({ check }) => check === AGENT_CHECK);
    const id = run.case ?? run.id;
    const result = obtain(
      this.byCase,
      id,
      (): TalliedCase => ({ id, category: run.category, version: null, ...emptyCounts(), cost: 0, latencyMs: 0 }),
    );
    // An erased run has lost its category.
    result.category ??= run.category;
    const groups: Group[] = [this.total, result];
    if (run.category !== null) groups.push(obtain(this.byCategory, run.category, emptyCounts));
    if (run.persona !== undefined) groups.push(obtain(this.byPersona, run.persona, emptyCounts));
    if (run.testerFault) this.testerFaults++;
    for (const group of groups) {
      group[outcome]++;
      if (crashed) group.crashed++;
      for (const score of scores) if (group === this.total || this.detailed.has(score.check)) addScore(group, score);
    }

    for (const { check, judge } of scores) if (judge) result.judges = { ...result.judges, [check]: canonical(judge) };
    if (outcome !== 'pass' && outcome !== 'skipped') {
      const objections = scores.filter((score) => score.outcome !== 'pass' && score.outcome !== 'skipped');
      result.example ??= {
        run: run.id,
        scores: objections.map(({ check, outcome, reason }) => ({ check, outcome, reason })),
      };
    }
    for (const model of run.models) this.models.add(model);
    if (run.tester !== undefined) result.tester = run.tester;
    // A crash is quick and cheap, and must not flatter the means.
    if (crashed) return;
    const finished = applicable(result) + result.skipped - result.crashed;
    result.cost = nextMean(result.cost, run.cost, finished);
    result.latencyMs = nextMean(result.latencyMs, run.durationMs, finished);
  }
}

function addScore(group: Group, { check, outcome, value }: Score): void {
  group.checks ??= new Map();
  const counts = obtain(group.checks, check, (): CheckCounts => ({ ...emptyCounts(), sum: 0 }));
  counts[outcome]++;
  if (value !== undefined) counts.valued = true;
  if (outcome === 'pass' || outcome === 'fail') counts.sum += value ?? Number(outcome === 'pass');
}

function nextMean(mean: number | null, value: number | null, count: number): number | null {
  return mean === null || value === null ? null : mean + (value - mean) / count;
}

function obtain<T>(map: Map<string, T>, key: string, create: () => T): T {
  const known = map.get(key);
  if (known) return known;
  const created = create();
  map.set(key, created);
  return created;
}
