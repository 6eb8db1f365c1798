import { quote } from '../../core/text.ts';
import type { Profile } from './columns.ts';
import { shownLabel } from './distribution.ts';
import { association, labelShape, numberShape, rankCorrelation, spread } from './measures.ts';
import type { Judged, Measure } from './noise.ts';
import { everyPair } from './pairs.ts';
import { code, type Finding, figure, type PairScores, type Sides, share } from './result.ts';

/** A variance must halve or double. */
const VARIANCE_FLOOR = 2;
/** With fewer values that differ from the commonest, single rows decide a spread, or a pair, and its noise. */
const FEWEST_VARIED = { spread: 20, pair: 10 };

/** Where columns and pairs differ by more than real samples do. `settled` names columns already found collapsed. */
export function differences(
  profiles: Profile[],
  pairs: PairScores[],
  settled: Set<string>,
  judge: (measure: Measure) => Judged | null,
): { findings: Finding[]; notes: string[]; isHoldoutForeign: boolean } {
  const findings: Finding[] = [];
  const [drifted, foreign, unjudged] = [new Set<string>(), new Set<string>(), new Set<string>()];
  /** Whether it is a finding; null when it cannot be judged. */
  const test = (measure: Measure, kind: Finding['kind'], columns: string[], message: (judged: Judged) => string) => {
    const judged = judge(measure);
    if (!judged) return null;
    const { gap, limit, hasDrift, isForeign } = judged;
    if (hasDrift) for (const name of columns) (isForeign ? foreign : drifted).add(name);
    if (gap > limit) findings.push({ kind, columns, message: message(judged), gap, limit });
    return gap > limit;
  };

  for (const [index, profile] of profiles.entries()) {
    const { name, labels } = profile.field;
    if (settled.has(name)) continue;
    const ratio = profile.varied.real < FEWEST_VARIED.spread ? 1 : (profile.scores.varianceRatio ?? 1);
    const narrowed = () => `${code(name)} keeps ${share(ratio)} of the real variance`;
    const widened = () => `${code(name)} has ${ratio.toFixed(1)} times the real variance`;
    if (ratio < 1 / VARIANCE_FLOOR && test(spread(index), 'mode-collapse', [name], narrowed)) continue;
    if (ratio > VARIANCE_FLOOR && test(spread(index), 'distribution', [name], widened)) continue;
    const shape = labels ? labelShape(index) : numberShape(index);
    if (test(shape, 'distribution', [name], (judged) => shapeMessage(profile, judged)) === null) unjudged.add(name);
  }

  // A column that differs alone fills other cells than the real one, and that much must not count against its pairs.
  const displaced = new Map(findings.map(({ columns, gap = 0 }) => [columns[0], gap]));
  for (const [index, [[x, a], [y, b]]] of everyPair([...profiles.entries()]).entries()) {
    const { columns, spearman } = pairs[index] as PairScores;
    if (columns.some((name) => settled.has(name))) continue;
    const names = columns.map(code).join(' and ');
    const moved = () =>
      `${names} have a rank correlation of ${spearman?.synthetic?.toFixed(2)}, against ${spearman?.real?.toFixed(2)} in the real table`;
    const isSteady = [a, b].every(({ varied }) => Math.min(varied.real, varied.synthetic) >= FEWEST_VARIED.pair);
    if (spearman && isSteady && test(rankCorrelation(x, y), 'correlation', columns, moved)) continue;
    if ([a, b].some((profile) => variedWithGaps(profile) < FEWEST_VARIED.pair)) continue;
    const changed = ({ gap, limit }: Judged) =>
      `${names} go together differently: ${share(gap)} of the rows are in other combinations, and up to ${share(limit)} would pass`;
    const measure = association(x, y);
    const floor = columns.reduce((sum, name) => sum + (displaced.get(name) ?? 0), measure.floor);
    test({ ...measure, floor }, 'correlation', columns, changed);
  }

  const note = (names: Set<string>, text: string): string[] =>
    names.size > 0 ? [`${text}: ${[...names].map(code).join(', ')}.`] : [];
  return {
    findings,
    isHoldoutForeign: foreign.size > 0,
    notes: [
      ...note(foreign, 'Nothing can pass with this hold-out, as it differs grossly from the real table in'),
      ...note(unjudged, 'Too few values to judge the shape of'),
      ...note(drifted, 'The hold-out itself differs from the real table, which widens the limits of'),
    ],
  };
}

function variedWithGaps({ field, present, varied }: Profile): number {
  return Math.min(present.real, varied.real + field.real.length - present.real);
}

function shapeMessage({ field, scores, counts, present }: Profile, { gap, limit }: Judged): string {
  const distance = `${code(field.name)} is ${share(gap)} away from the real distribution, and up to ${share(limit)} would pass`;
  if (!field.labels) {
    const mean = (side: keyof Sides<number>): string => {
      const value = scores.mean?.[side] ?? 0;
      return field.kind === 'date' ? new Date(value).toISOString().slice(0, 10) : figure(value);
    };
    return `${distance}; its mean is ${mean('synthetic')}, against ${mean('real')}`;
  }
  const shareOf = (side: keyof Sides<number>, label: number): number => (counts?.[side][label] ?? 0) / present[side];
  const change = (label: number): number => Math.abs(shareOf('real', label) - shareOf('synthetic', label));
  const most = field.labels.reduce((best, _, label) => (change(label) > change(best) ? label : best), 0);
  const label = shownLabel(field, most, counts?.real[most] ?? 0);
  return `${distance}; ${label === null ? 'a withheld label' : quote(label, 40)} is ${share(shareOf('synthetic', most))} of it, against ${share(shareOf('real', most))}`;
}
