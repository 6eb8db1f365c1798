import { clip, grouped, percent, plural } from '../core/text.ts';
import type { Comparison } from '../gate/comparison.ts';
import { pValue, someOf } from '../gate/objection.ts';
import type { Rate, Summary } from '../gate/verdict.ts';
import { dollars, duration } from './style.ts';

/** What every report says of an experiment beside its verdict, as labelled lines. */
export function factsOf(summary: Summary): [label: string, text: string][] {
  const { passRate, interval, confidence, passHatK, passAtK, flaky, detectableDrop, baseline, counts } = summary;
  if (passRate === null && counts.error + counts.inconclusive === 0) return [];
  const k = Object.keys(passHatK).at(-1) ?? '1';
  const repeats = k === '1' ? '' : `; pass^${k} ${percent(passHatK[k] ?? 0)}, pass@${k} ${percent(passAtK[k] ?? 0)}`;
  const power =
    detectableDrop === null
      ? 'too few cases to detect a drop'
      : `can detect a drop of about ${plural(Math.ceil(detectableDrop * 100), 'point')}`;
  const flakes = flaky.slice(0, 5).map((flake) => `"${clip(flake.case, 40)}" ${flake.passed}/${flake.trials}`);
  const facts: [string, string | false][] = [
    [
      'rate',
      passRate === null || interval === null
        ? 'unknown: no run passed or failed'
        : `${percent(passRate)} (${percent(confidence)} interval ${interval.map(percent).join(' to ')})${repeats}; ${power}`,
    ],
    [
      'flaky',
      flaky.length > 0 && `${plural(flaky.length, 'case')}: ${flakes.join(', ')}${flaky.length > 5 ? ', …' : ''}`,
    ],
    ...(baseline ? baselineFacts(baseline) : []),
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== false);
}

function baselineFacts({
  experiment,
  cases,
  before,
  after,
  p,
  broke,
  fixed,
  cost,
  latencyMs,
}: Comparison): [string, string | false][] {
  if (before === null || after === null || p === null) return [];
  return [
    [
      'baseline',
      `${percent(before)} → ${percent(after)} over ${plural(cases, 'case')} (${pValue(p)}), against ${experiment}`,
    ],
    ['worse', broke.length > 0 && someOf(broke)],
    ['better', fixed.length > 0 && someOf(fixed)],
    ['cost', cost !== null && cost.before + cost.after > 0 && `${dollars(cost.before)} → ${dollars(cost.after)} a run`],
    ['latency', latencyMs !== null && `${duration(latencyMs.before)} → ${duration(latencyMs.after)} a run`],
  ];
}

export function countsText({ counts }: Rate): string {
  return (
    Object.entries(counts)
      .flatMap(([outcome, count]) => (count > 0 ? `${grouped(count)} ${outcome}` : []))
      .join(', ') || 'no runs'
  );
}

/** A mean never stands without how many runs it rests on. */
export function checkText(check: Summary['checks'][string]): string {
  const { counts, scored, mean } = check;
  if (mean === null) return countsText(check);
  const applied = scored + counts.error + counts.inconclusive;
  return `${countsText(check)}; mean ${Number(mean.toPrecision(3))} (${grouped(scored)} of ${grouped(applied)} scored)`;
}
