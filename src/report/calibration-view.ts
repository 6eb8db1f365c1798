import { clip, grouped, percent, plural, quote } from '../core/text.ts';
import type { Calibration, CalibrationVerdict, Example } from '../gate/calibration.ts';
import type { Columns } from '../gate/calibration-labels.ts';
import type { Spent } from '../suite/spend.ts';
import { badge, colour, dollars, firstLines } from './style.ts';

export interface CalibrationReport extends CalibrationVerdict {
  rows: number;
  /** Null where the labels are the store's marks. */
  columns: Columns | null;
  /** What the figures leave out, or cannot say. */
  notes: string[];
  checks: Calibration[];
  spent: Spent;
}

const SHOWN_DISAGREEMENTS = 5;

export function calibrationText(report: CalibrationReport): string[] {
  const { rows, columns, notes, checks, spent, verdict, reasons } = report;
  const used = Object.entries(columns ?? {}).flatMap(([role, column]) =>
    column === null ? [] : `${role} in ${quote(column)}`,
  );
  const cost = spent.unpriced > 0 ? 'cost unknown' : dollars(spent.cost);
  return [
    columns ? `${plural(rows, 'labelled row')}: ${used.join(', ')}.` : `${plural(rows, 'marked score')} in the store.`,
    ...notes,
    ...checks.flatMap((check) => ['', ...checkText(check)]),
    ...(spent.calls + spent.cached > 0
      ? ['', `${plural(spent.calls, 'judge call')}, ${cost}; ${spent.cached} from the cache.`]
      : []),
    ...(reasons.length > 0 ? ['', `${badge(verdict)} ${clip(reasons.join('; '), 600)}`] : []),
  ];
}

function checkText(calibration: Calibration): string[] {
  const { check, scored, unscored, firstUnscored, disagreements } = calibration;
  const rows = scored + unscored.error + unscored.inconclusive + unscored.skipped;
  const apart = firstUnscored.map(
    (first) =>
      `  ${badge(first.outcome)} on ${plural(unscored[first.outcome as keyof typeof unscored], 'row')}, first on ${where(first)}: ${clip(first.reason, 400)}`,
  );
  const differing = disagreements.map(
    (example) =>
      `    ${where(example)}, labelled ${example.label}: ${badge(example.outcome)} ${clip(example.reason, 300)}`,
  );
  return [
    `${colour.bold(clip(check, 100))}: ${grouped(scored)} of ${grouped(rows)} scored`,
    ...figures(calibration),
    ...apart,
    ...(differing.length > 0 ? ['  Disagreements', ...firstLines(differing, SHOWN_DISAGREEMENTS, '    ')] : []),
  ];
}

function figures({ confusion, agreement, kappa, baseRate, auc }: Calibration): string[] {
  if (agreement === null || baseRate === null) return [];
  const line = (head: string, ...cells: (string | number)[]): string =>
    `  ${head.padEnd(14)}${cells.map((cell) => String(cell).padStart(14)).join('')}`;
  const constant = `always saying ${baseRate >= 0.5 ? 'pass' : 'fail'} would agree on ${percent(Math.max(baseRate, 1 - baseRate))}`;
  return [
    line('', 'check passed', 'check failed'),
    line('labelled pass', confusion.truePositive, confusion.falseNegative),
    line('labelled fail', confusion.falsePositive, confusion.trueNegative),
    `  Agreement  ${percent(agreement)}`,
    `  Base rate  ${percent(baseRate)} labelled pass; ${constant}`,
    `  Kappa      ${kappa === null ? 'undefined, as labels and check all say the same' : `${kappa.toFixed(3)} (0 is chance, 1 is full agreement)`}`,
    ...(auc === null ? [] : [`  AUC        ${auc.toFixed(3)} (0.5 is chance)`]),
  ];
}

function where({ row, line, run }: Example): string {
  if (run !== undefined) return `run ${clip(run)}`;
  return line === null ? `row ${row}` : `line ${line}`;
}
