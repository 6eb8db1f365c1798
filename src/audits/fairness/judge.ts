import { percent, plural } from '../../core/text.ts';
import { type Group, type Grouping, isKnown, type Measure, nameOf } from './counts.ts';
import type { Gap } from './gaps.ts';
import type { Settings } from './settings.ts';

/** `unclear` is a gap past the threshold that chance could explain. */
export type Status = 'pass' | 'fail' | 'unclear' | 'insufficient';

export interface Judged {
  status: Status;
  message: string;
  /** For `fail` and `unclear`: the group that fared better, which need not be the reference. */
  against?: Group['values'];
}

export interface Finding extends Judged {
  columns: string[];
  group: Group['values'] | null;
  measure: Measure | null;
}

const WHO = {
  selectionRate: 'with a decision',
  truePositiveRate: 'with the outcome',
  falsePositiveRate: 'without the outcome',
};

/** One finding for each group and measure. A gap counts against the group on its lower side. */
export function judgeGrouping(
  { columns, groups }: Grouping,
  measures: Measure[],
  gaps: Gap[],
  settings: Settings,
): Finding[] {
  const judged = settings.strata.length > 0 ? gaps.filter(({ scope }) => scope !== 'all') : gaps;
  return groups.flatMap((group) => {
    const own = judged.filter(({ lower, higher }) => lower === group || higher === group);
    const isComparable = isKnown(group.values) && group.all.selectionRate.of > 0;
    return (isComparable ? measures : measures.slice(0, 1)).map((measure) => ({
      ...{ columns, group: group.values, measure },
      ...judgeGroup(
        group,
        measure,
        own.filter((gap) => gap.measure === measure),
        settings,
      ),
    }));
  });
}

function judgeGroup(group: Group, measure: Measure, gaps: Gap[], settings: Settings): Judged {
  const { minGroup, alpha, strata } = settings;
  const insufficient = (why: string): Judged => ({ status: 'insufficient', message: `insufficient evidence: ${why}` });
  const { hits, of } = group.all[measure];
  if (!isKnown(group.values)) return insufficient(`the group of ${plural(of + group.all.undecided, 'row')} is missing`);

  const clearest = (among: Gap[]): Gap | undefined =>
    among.filter(({ lower, isWide }) => isWide && lower === group).sort((a, b) => a.p - b.p)[0];
  const proven = clearest(gaps.filter(({ pAdjusted }) => pAdjusted <= alpha));
  if (proven) return { status: 'fail', message: describe(proven, settings), against: proven.higher.values };
  if (of < minGroup) return insufficient(`${plural(of, 'row')} ${WHO[measure]}, and ${minGroup} are needed`);

  const solid = gaps.filter(({ scope, sizes }) => !Array.isArray(scope) && Math.min(...sizes) >= minGroup);
  if (solid.length === 0)
    return insufficient(
      `no other group has ${minGroup} rows to compare with${strata.length > 0 ? ' in the same strata' : ''}`,
    );
  const suspect = clearest(solid);
  if (suspect) {
    const message = `${describe(suspect, settings)}, which chance could explain`;
    return { status: 'unclear', message, against: suspect.higher.values };
  }
  if (measure === 'selectionRate' && solid.every(({ rates }) => rates[1] === 0))
    return insufficient('nobody was selected, here or in the groups to compare with');
  return { status: 'pass', message: `${percent(hits / of)} of ${plural(of, 'row')} ${WHO[measure]} were selected` };
}

function describe(gap: Gap, { minRatio, maxGap, strata }: Settings): string {
  const { measure, rates, higher, scope, pAdjusted } = gap;
  const factor = strata.join(' / ');
  const where = Array.isArray(scope)
    ? `where ${factor} is ${nameOf(scope)}, `
    : scope === 'pooled'
      ? `at the same ${factor}, `
      : '';
  const size =
    measure === 'selectionRate'
      ? `a ratio of ${ratioText(rates[0] / rates[1])}, below ${minRatio}`
      : `a gap of ${percent(rates[1] - rates[0])}, above ${percent(maxGap)}`;
  const who = measure === 'selectionRate' ? '' : ` of those ${WHO[measure]}`;
  return `${where}${percent(rates[0])}${who} were selected, against ${percent(rates[1])} for ${nameOf(higher.values)}: ${size} (adjusted p ${pText(pAdjusted)})`;
}

/** Rounded down, so that a ratio just short of the threshold never reads as meeting it. */
export function ratioText(ratio: number): string {
  return (Math.floor(ratio * 1000 + 1e-9) / 1000).toFixed(3);
}

export function pText(p: number): string {
  return p < 0.0001 ? '<0.0001' : p.toFixed(4);
}
