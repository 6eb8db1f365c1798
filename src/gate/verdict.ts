import type { Experiment, Gate } from '../core/experiment.ts';
import { type Outcome, TRIAL_CHECKS } from '../core/score.ts';
import { percent, plural } from '../core/text.ts';
import { detectableDrop } from '../stats/power.ts';
import { type Comparison, compare, DEFAULT_ALPHA } from './comparison.ts';
import { floorObjections, hasFloor, type Standard, uncoveredObjections } from './floors.ts';
import { doubt, type Objection, type Verdict } from './objection.ts';
import { caseInterval, isFlaky, reliability, rerunNoise } from './rates.ts';
import { judgeSignOff, modelsOf, type SignOff, type Standing } from './sign-off.ts';
import { applicable, type Counts, type Results, type Tally } from './tally.ts';

export interface Rate {
  counts: Record<Outcome, number>;
  /** Passes among the runs that were not skipped; null where no run passed or failed. */
  passRate: number | null;
}

export interface Summary extends Rate {
  experiment: string;
  name: string;
  verdict: Verdict;
  /** The objections, and then what else bears on the verdict. */
  reasons: string[];
  planned: number;
  /** Wilson's, with the case as the unit, at the gate's confidence or else 95%. */
  interval: [number, number] | null;
  confidence: number;
  /** By k: the chance that all of k trials of a case pass, and that at least one does. */
  passHatK: Record<string, number>;
  passAtK: Record<string, number>;
  /** About the smallest drop in pass rate that comparing these cases would find; null if there are too few. */
  detectableDrop: number | null;
  flaky: { case: string; passed: number; trials: number }[];
  categories: Record<string, Rate>;
  personas: Record<string, Rate>;
  /** Runs that broke off through the tester's fault. They are among the inconclusive ones. */
  testerFaults: number;
  /** So are the runs that were erased. */
  erased: number;
  /** `mean` is of a check's values, and null if it gives none. */
  checks: Record<string, Rate & { mean: number | null; scored: number }>;
  baseline: Comparison | null;
  /** Null where the gate asks for none and nobody has decided. */
  signOff: SignOff | null;
}

export interface Judged {
  experiment: Pick<Experiment, 'id' | 'name' | 'planned' | 'plan'>;
  tally: Tally;
  gate: Gate | null;
  baseline?: Results;
  /** In place of a baseline that it was run against: why that cannot be read. The floors can still fail it. */
  lostBaseline?: string;
  standing?: Standing;
}

const DEFAULT_ERROR_RATE = 0.1;
// Where every run must pass, one crash is plainly a failure. Only when most runs break is the agent not to blame.
const UNGATED_ERROR_RATE = 0.5;
const MAX_REASONS = 50;

export function standardOf({ experiment, tally, gate: given }: Judged, hasBaseline: boolean): Standard {
  const { total } = tally;
  const ungated = !hasFloor(given ?? {}) && !hasBaseline;
  const gate = ungated ? { ...given, passRate: 1 } : (given ?? {});
  const maxErrorRate = gate.maxErrorRate ?? (ungated ? UNGATED_ERROR_RATE : DEFAULT_ERROR_RATE);
  return {
    gate,
    maxErrorRate,
    crashesCount: total.error + total.inconclusive <= applicable(total) * maxErrorRate + 1e-9,
    filtered: experiment.plan?.whole === false,
  };
}

export function summarise(judged: Judged): Summary {
  const { experiment, tally, baseline, lostBaseline, standing = {} } = judged;
  const { total } = tally;
  const runs = applicable(total);
  const cases = [...tally.byCase.values()].filter((counts) => applicable(counts) > 0);
  const standard = standardOf(judged, Boolean(baseline ?? lostBaseline));
  const { gate, maxErrorRate } = standard;
  const unjudged = total.error + total.inconclusive;
  const compared = baseline && compare(baseline, resultsOf(experiment, tally), standard);
  const signed = judgeSignOff(experiment, tally, gate, standing);

  const onRuns = ((): Objection[] => {
    if (tally.runs < experiment.planned)
      return doubt(`only ${tally.runs} of ${plural(experiment.planned, 'planned run')} finished`);
    if (runs === 0) return doubt('nothing was checked: no check applied to any run');
    const found = [
      ...floorObjections(tally, cases, standard),
      ...(compared?.objections ?? (lostBaseline ? doubt(lostBaseline) : uncoveredObjections(tally, standard))),
      // Only the overall rate can be judged whatever an erased run's outcome, category and scores were.
      ...(tally.erased > 0 && (baseline || hasFloor({ ...gate, passRate: undefined }))
        ? doubt('this gate needs the outcomes of the erased runs; run the suite again')
        : []),
    ];
    if (standard.crashesCount) return found;
    const overBudget = doubt(
      `only ${runs - unjudged} of ${plural(runs, 'run')} could be scored; the budget for errors is ${percent(maxErrorRate)}`,
    );
    return [...found.filter(({ verdict }) => verdict === 'fail'), ...overBudget];
  })();
  const objections = [...onRuns, ...(signed?.objections ?? [])].sort(
    (a, b) => Number(b.verdict === 'fail') - Number(a.verdict === 'fail'),
  );

  const reasons = objections.slice(0, MAX_REASONS).map(({ reason }) => reason);
  if (objections.length > MAX_REASONS) reasons.push(`and ${objections.length - MAX_REASONS} more`);
  reasons.push(...(signed?.notes ?? []), ...(compared?.notes ?? []));
  if (tally.erased > 0)
    reasons.push(`${plural(tally.erased, 'run was', 'runs were')} erased, and counted as inconclusive`);
  if (tally.testerFaults > 0)
    reasons.push(`${plural(tally.testerFaults, 'run')} broke off through a fault of the tester, not of the agent`);
  if (total.skipped > 0 && runs > 0) reasons.push(`${plural(total.skipped, 'run')} had no check that applied`);
  const { confidence = 0.95, alpha = DEFAULT_ALPHA } = gate;
  const rate = rateOf(total);
  const measured = rate.passRate === null ? [] : cases;
  return {
    experiment: experiment.id,
    name: experiment.name,
    verdict: objections[0]?.verdict ?? 'pass',
    reasons,
    planned: experiment.planned,
    ...rate,
    interval: caseInterval(measured, confidence),
    confidence,
    ...reliability(measured),
    detectableDrop: compared
      ? compared.comparison.detectableDrop
      : detectableDrop({ cases: measured.length, runs, noise: rerunNoise(measured) }, alpha),
    flaky: cases
      .filter(isFlaky)
      .map((counts) => ({ case: counts.id, passed: counts.pass, trials: applicable(counts) })),
    categories: Object.fromEntries([...tally.byCategory].map(([name, counts]) => [name, rateOf(counts)])),
    personas: Object.fromEntries([...tally.byPersona].map(([name, counts]) => [name, rateOf(counts)])),
    testerFaults: tally.testerFaults,
    erased: tally.erased,
    checks: checksOf(tally),
    baseline: compared?.comparison ?? null,
    signOff: signed?.signOff ?? null,
  };
}

/** An experiment as a baseline sees it. */
export function resultsOf({ id, name, plan }: Judged['experiment'], tally: Tally): Results {
  const versions = new Map(plan?.cases.map((planned) => [planned.id, planned.version]));
  const cases = [...tally.byCase.values()].map(({ checks: _checks, example: _example, ...result }) => ({
    ...result,
    version: versions.get(result.id) ?? null,
  }));
  return { name, experiment: id, models: modelsOf({ plan }, tally), cases };
}

function rateOf(counts: Counts): Rate {
  const { pass, fail, error, skipped, inconclusive } = counts;
  return {
    counts: { pass, fail, error, skipped, inconclusive },
    passRate: pass + fail === 0 ? null : pass / applicable(counts),
  };
}

function checksOf({ total }: Tally): Summary['checks'] {
  const checks = [...(total.checks ?? [])].filter(([name]) => !TRIAL_CHECKS.includes(name));
  return Object.fromEntries(
    checks.map(([name, counts]) => {
      const scored = counts.pass + counts.fail;
      return [name, { ...rateOf(counts), scored, mean: scored === 0 || !counts.valued ? null : counts.sum / scored }];
    }),
  );
}
