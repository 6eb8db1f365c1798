import type { Score } from '../core/score.ts';
import { clip } from '../core/text.ts';
import { areaUnderCurve, cohenKappa } from '../stats/agreement.ts';
import type { LabelledRun } from './calibration-labels.ts';

type Label = LabelledRun['label'];
type Unscored = Exclude<Score['outcome'], Label>;

/** A row of a file, or a mark on a stored run. */
export interface Labelled extends Pick<LabelledRun, 'row' | 'line' | 'label'> {
  run: { output: string };
  /** The id of the stored run. */
  marked?: string;
}

export interface Example extends Pick<Labelled, 'row' | 'line' | 'label'>, Pick<Score, 'outcome' | 'reason' | 'value'> {
  reply: string;
  /** For a mark: the id of its run. */
  run?: string | undefined;
}

/** How one check agrees with the labels. Every figure is over the rows that it passed or failed. */
export interface Calibration {
  check: string;
  judge: Score['judge'] | null;
  scored: number;
  unscored: Record<Unscored, number>;
  /** "Positive" is the check passing, so a false positive passed a row that is labelled fail. */
  confusion: { truePositive: number; falsePositive: number; falseNegative: number; trueNegative: number };
  agreement: number | null;
  kappa: number | null;
  /** The share labelled pass. */
  baseRate: number | null;
  /** Over the scored rows that have a value, taking a higher one to mean pass. */
  auc: number | null;
  disagreements: Example[];
  /** The first row of each outcome that is neither pass nor fail. */
  firstUnscored: Example[];
}

/** Past this share of rows with an error or no conclusion, kappa speaks for too little of the file to meet a floor. */
const MAX_UNKNOWN_SHARE = 0.1;

/** `scores` holds one check's score for each row, in the same order. */
export function calibrate(rows: readonly Labelled[], scores: readonly Score[]): Calibration {
  const all = rows.map(({ row, line, label, run, marked }, index): Example => {
    const { outcome, reason, value } = scores[index] as Score;
    return { row, line, run: marked, label, outcome, reason, value, reply: clip(run.output, 200) };
  });
  const withOutcome = (wanted: Score['outcome']): Example[] => all.filter(({ outcome }) => outcome === wanted);
  const cell = (outcome: Label, wanted: Label): number =>
    withOutcome(outcome).filter(({ label }) => label === wanted).length;
  const scored = all.filter(({ outcome }) => outcome === 'pass' || outcome === 'fail');
  const share = (count: number): number | null => (scored.length === 0 ? null : count / scored.length);
  const valued = scored.filter(({ value }) => value !== undefined);
  const [errors, unknown, skipped] = [withOutcome('error'), withOutcome('inconclusive'), withOutcome('skipped')];
  return {
    check: scores[0]?.check ?? '',
    judge: scores.find(({ judge }) => judge)?.judge ?? null,
    scored: scored.length,
    unscored: { error: errors.length, inconclusive: unknown.length, skipped: skipped.length },
    confusion: {
      truePositive: cell('pass', 'pass'),
      falsePositive: cell('pass', 'fail'),
      falseNegative: cell('fail', 'pass'),
      trueNegative: cell('fail', 'fail'),
    },
    agreement: share(cell('pass', 'pass') + cell('fail', 'fail')),
    kappa: cohenKappa<string>(
      scored.map(({ label }) => label),
      scored.map(({ outcome }) => outcome),
    ),
    baseRate: share(scored.filter(({ label }) => label === 'pass').length),
    auc: areaUnderCurve(
      valued.map(({ value }) => value as number),
      valued.map(({ label }) => label === 'pass'),
    ),
    disagreements: scored.filter(({ label, outcome }) => label !== outcome),
    firstUnscored: [errors, unknown, skipped].flatMap((examples) => examples.slice(0, 1)),
  };
}

export interface CalibrationVerdict {
  verdict: 'pass' | 'fail' | 'inconclusive';
  reasons: string[];
}

/** Without a floor, having measured anything is a pass. */
export function calibrationVerdict(checks: readonly Calibration[], minKappa?: number): CalibrationVerdict {
  if (checks.every(({ scored }) => scored === 0))
    return { verdict: 'inconclusive', reasons: ['no row could be scored'] };
  if (minKappa === undefined) return { verdict: 'pass', reasons: [] };
  const low: string[] = [];
  const unsure: string[] = [];
  for (const { check, kappa, scored, unscored } of checks) {
    const applicable = scored + unscored.error + unscored.inconclusive;
    if (kappa === null) unsure.push(`${check} has no kappa to hold against ${minKappa}`);
    // Rounding must not put a kappa of exactly 0.4 below a floor of 0.4.
    else if (kappa < minKappa - 1e-9) low.push(`${check} has a kappa of ${kappa.toFixed(3)}, below ${minKappa}`);
    else if (applicable - scored > applicable * MAX_UNKNOWN_SHARE)
      unsure.push(`${check} scored only ${scored} of ${applicable} rows`);
  }
  return {
    verdict: low.length > 0 ? 'fail' : unsure.length > 0 ? 'inconclusive' : 'pass',
    reasons: [...low, ...unsure],
  };
}
