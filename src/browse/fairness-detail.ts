import type { Fairness } from '../audits/fairness/audit.ts';
import { isKnown, type Measure, nameOf, type Values } from '../audits/fairness/counts.ts';
import type { Figures, Rate } from '../audits/fairness/figures.ts';
import type { Finding } from '../audits/fairness/judge.ts';
import type { Settings } from '../audits/fairness/settings.ts';
import type { Audit } from '../core/audit.ts';
import type { FairnessDetail, Grouping, GroupRate } from './schema/audits.ts';

export function fairnessDetail(audit: Audit): FairnessDetail {
  const result = audit.result as unknown as Fairness;
  const settings = audit.settings as unknown as Settings;
  const { decision, outcome = null, minRatio, maxGap, minGroup, strata } = settings;
  const statuses = new Map(result.findings.map((each) => [keyOf(each.columns, each.group, each.measure), each.status]));
  return {
    ...{ decision, outcome, minRatio, maxGap, minGroup, strata },
    groupings: [...result.byColumn, result].map((figures) => groupingOf(figures, statuses, settings)),
    proxies: result.proxies,
  };
}

function keyOf(columns: string[], group: Values | null, measure: Measure | null): string {
  return JSON.stringify([columns, group, measure]);
}

function groupingOf(figures: Figures, statuses: Map<string, Finding['status']>, settings: Settings): Grouping {
  const { columns, reference } = figures;
  const groups = figures.groups.map((group) => {
    const judged = (measure: Measure, { count, selected, rate, interval }: Rate): GroupRate => {
      const status = statuses.get(keyOf(columns, group.group, measure)) ?? 'insufficient';
      // None of three is no rate of zero. A small group can still fail, and then its rate is the evidence.
      const isTooSmall = count < settings.minGroup && status !== 'fail';
      return { count, selected, status, ...(isTooSmall ? { rate: null, interval: null } : { rate, interval }) };
    };
    const selection = judged('selectionRate', { ...group, rate: group.selectionRate });
    const { withOutcome, withoutOutcome } = group;
    return {
      name: nameOf(group.group),
      isReference: JSON.stringify(group.group) === JSON.stringify(reference),
      selection,
      ratioToReference: selection.rate === null ? null : group.ratioToReference,
      pAdjusted: group.pAdjusted,
      errors:
        withOutcome && withoutOutcome
          ? {
              truePositive: judged('truePositiveRate', withOutcome),
              falsePositive: judged('falsePositiveRate', withoutOutcome),
            }
          : null,
    };
  });
  const [best] = groups
    .filter((_, at) => isKnown(figures.groups[at]?.group ?? []))
    .toSorted((a, b) => (b.selection.rate ?? 0) - (a.selection.rate ?? 0));
  const line = best?.selection.rate ? { rate: best.selection.rate * settings.minRatio, group: best.name } : null;
  return { columns, line, groups };
}
