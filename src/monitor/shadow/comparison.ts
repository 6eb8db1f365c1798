import type { Gate } from '../../core/experiment.ts';
import type { Run } from '../../core/run.ts';
import { AGENT_CHECK, type Outcome, outcomeOf, type Score } from '../../core/score.ts';
import type { Verdict } from '../../gate/objection.ts';
import type { Shift } from '../../gate/resources.ts';
import { Tally } from '../../gate/tally.ts';
import { resultsOf, summarise } from '../../gate/verdict.ts';
import type { ScoredRun } from '../../store/store.ts';
import type { ShadowPair } from './shadow.ts';

export interface PairResult {
  original: string;
  candidate: string;
  before: Outcome;
  after: Outcome;
  change: 'broke' | 'fixed' | 'same' | 'inconclusive';
  /** The score that says why, where there is a change or a doubt. */
  score: Pick<Score, 'check' | 'outcome' | 'reason'> | null;
}

export interface ShadowResult {
  verdict: Verdict;
  reasons: string[];
  /** The pairs that both sides were judged in, and their pass rates. */
  judged: number;
  before: number | null;
  after: number | null;
  p: number | null;
  detectableDrop: number | null;
  cost: Shift | null;
  latencyMs: Shift | null;
  /** Calls of each tool, over the pairs in which both sides show theirs. */
  tools: Record<string, { before: number; after: number }>;
  pairs: PairResult[];
}

/** Takes pairs as they finish, and gives the gate's verdict with the originals as its baseline. */
export class ShadowComparison {
  private readonly originals = new Tally();
  private readonly candidates = new Tally();
  private readonly tools = new Map<string, { before: number; after: number }>();
  private readonly pairs: PairResult[] = [];

  add({ original, candidate, savedMs }: ShadowPair): void {
    const result = resultOf(original, candidate);
    const { durationMs } = candidate.run;
    this.pairs.push(result);
    this.originals.add({ ...original, run: { ...original.run, case: original.run.id } });
    this.candidates.add({ ...candidate, run: { ...candidate.run, durationMs: (durationMs ?? 0) + savedMs } });
    if (!original.run.captured.tools || !candidate.run.captured.tools) return;
    this.countTools(original.run, 'before');
    this.countTools(candidate.run, 'after');
  }

  /** A suite's floors are for its own cases, so only what its gate says of a comparison counts. */
  result(planned: number, gate: Gate = {}): ShadowResult {
    const { alpha, maxErrorRate, categoryGuard, maxCostIncrease, maxLatencyIncrease } = gate;
    const { verdict, reasons, baseline } = summarise({
      experiment: { id: 'candidate', name: 'candidate', planned },
      tally: this.candidates,
      gate: { alpha, maxErrorRate, categoryGuard, maxCostIncrease, maxLatencyIncrease },
      baseline: resultsOf({ id: 'original', name: 'original', planned }, this.originals),
    });
    const {
      cases = 0,
      before = null,
      after = null,
      p = null,
      detectableDrop = null,
      cost = null,
      latencyMs = null,
    } = baseline ?? {};
    const tools = Object.fromEntries(this.tools);
    return {
      verdict,
      reasons,
      judged: cases,
      before,
      after,
      p,
      detectableDrop,
      cost,
      latencyMs,
      tools,
      pairs: this.pairs,
    };
  }

  private countTools({ steps }: Run, side: 'before' | 'after'): void {
    for (const { name } of steps.filter(({ kind }) => kind === 'tool')) {
      const counts = this.tools.get(name) ?? { before: 0, after: 0 };
      counts[side]++;
      this.tools.set(name, counts);
    }
  }
}

function resultOf(original: ScoredRun, candidate: ScoredRun): PairResult {
  const [before, after] = [passed(original), passed(candidate)];
  const change =
    before === undefined || after === undefined
      ? 'inconclusive'
      : before === after
        ? 'same'
        : after
          ? 'fixed'
          : 'broke';
  const { scores } = change === 'fixed' || (change === 'inconclusive' && after !== undefined) ? original : candidate;
  const telling = change === 'same' ? undefined : scores.find(({ outcome }) => outcome === outcomeOf(scores));
  return {
    original: original.run.id,
    candidate: candidate.run.id,
    before: outcomeOf(original.scores),
    after: outcomeOf(candidate.scores),
    change,
    score: telling ? { check: telling.check, outcome: telling.outcome, reason: telling.reason } : null,
  };
}

/** A crash is a failure. Undefined where the checks could not tell. */
function passed({ scores }: ScoredRun): boolean | undefined {
  const outcome = outcomeOf(scores);
  if (outcome === 'pass') return true;
  return outcome === 'fail' || scores.some(({ check }) => check === AGENT_CHECK) ? false : undefined;
}
