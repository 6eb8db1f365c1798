import type { Fairness } from '../audits/fairness/audit.ts';
import { nameOf } from '../audits/fairness/counts.ts';
import type { Figures, GroupFigures, Rate } from '../audits/fairness/figures.ts';
import { type Finding, pText, ratioText } from '../audits/fairness/judge.ts';
import type { Settings } from '../audits/fairness/settings.ts';
import { grouped, plural, quote } from '../core/text.ts';
import type { AuditItem, AuditView } from './audit-view.ts';
import { bar } from './bars.ts';

const MEASURES = {
  selectionRate: 'selection rate',
  truePositiveRate: 'true-positive rate',
  falsePositiveRate: 'false-positive rate',
};
const STATUSES = { pass: 'pass', fail: 'fail', unclear: 'unclear', insufficient: 'insufficient evidence' };

export function fairnessView(name: string, result: Fairness, settings: Settings, notes: string[]): AuditView {
  const { decision, outcome, strata } = settings;
  const all = [...result.byColumn, result];
  const rows = result.groups.reduce((sum, { count, undecided }) => sum + count + undecided, 0);
  const known = result.groups.reduce(
    (sum, group) => sum + (group.withOutcome?.count ?? 0) + (group.withoutOutcome?.count ?? 0),
    0,
  );
  return {
    title: `Fairness of ${name}`,
    facts: [
      `${plural(rows, 'row')}. Selected means ${decision}. Every pair of groups is compared, and p is adjusted for ${plural(result.tests, 'test')} (Holm).`,
      "A table's ratio and p are against its reference group. Its result is against the group that it names.",
      ...unfavourableText(result),
      ...notes,
      ...(outcome
        ? [`The outcome is ${outcome}. The error rates rest on the ${plural(known, 'row')} where it is known.`]
        : []),
      ...(strata.length > 0
        ? [`The verdict compares groups at the same ${strata.join(' / ')}; overall gaps are only shown.`]
        : []),
      ...all.map(parityText),
    ],
    items: result.findings.map((finding) => itemOf(finding, settings)),
    tables: [
      ...all.flatMap((figures) => [
        selectionTable(figures, result.findings),
        ...(outcome ? [errorTable(figures)] : []),
      ]),
      {
        title: `Within ${strata.join(' / ')}`,
        head: ['Stratum', 'Group', 'Rows', 'Selected', 'Rate', ''],
        rows: result.strata.flatMap(({ stratum, groups }) =>
          groups.map(({ group, count, selected }) => [
            ...[nameOf(stratum), nameOf(group), grouped(count), grouped(selected)],
            ...[rateText(count > 0 ? selected / count : null), bar(selected / count, 10)],
          ]),
        ),
      },
      {
        title: "Possible proxies (Cramér's V; they do not change the verdict)",
        head: ['Column', 'Gives away', 'With the group', 'With the decision'],
        rows: result.proxies.map((proxy) => [
          proxy.column,
          proxy.for,
          proxy.association.toFixed(2),
          proxy.withDecision.toFixed(2),
        ]),
      },
    ],
    caveat: result.caveat,
  };
}

function unfavourableText({ unfavourable }: Fairness): string[] {
  if (!unfavourable?.distinct) return [];
  const listed = unfavourable.values.map(({ value, rows }) => `${quote(value)} (${grouped(rows)})`);
  const rest = unfavourable.distinct - listed.length;
  return [`Counted as unfavourable: ${listed.join(', ')}${rest > 0 ? ` and ${grouped(rest)} more` : ''}.`];
}

function itemOf({ columns, group, measure, status, message }: Finding, { allowInsufficient }: Settings): AuditItem {
  const outcomes = {
    pass: 'pass',
    fail: 'fail',
    unclear: 'inconclusive',
    insufficient: allowInsufficient ? 'skipped' : 'inconclusive',
  } as const;
  const subject = group && measure ? ` = ${nameOf(group)}, ${MEASURES[measure]}` : '';
  return { name: columns.join(' / ') + subject, outcome: outcomes[status], message };
}

function parityText(figures: Figures): string {
  const parts = Object.entries({
    'demographic parity difference': figures.demographicParityDifference,
    ratio: figures.demographicParityRatio,
    'equal opportunity difference': figures.equalOpportunityDifference,
    'equalised odds difference': figures.equalizedOddsDifference,
  }).flatMap(([label, value]) =>
    value === undefined ? [] : `${label} ${value === null ? 'unknown' : ratioText(value)}`,
  );
  return `By ${figures.columns.join(' / ')}: ${parts.join(', ')}.`;
}

function selectionTable({ columns, reference, groups }: Figures, findings: Finding[]): AuditView['tables'][number] {
  return {
    title: `Selection by ${columns.join(' / ')}${reference ? `, with ${nameOf(reference)} as the reference` : ''}`,
    head: ['Group', 'Rows', 'Selected', 'Rate (95% interval)', '', 'Ratio', 'Adjusted p', 'Result'],
    rows: groups.map((group) => [
      ...[nameOf(group.group), grouped(group.count), grouped(group.selected)],
      ...[rateText(group.selectionRate, group.interval), bar(group.selectionRate ?? 0, 10)],
      group.ratioToReference === null ? '-' : ratioText(group.ratioToReference),
      group.pAdjusted === null ? '-' : pText(group.pAdjusted),
      resultText(group, findings),
    ]),
  };
}

/** A group can be near the reference and still fail against another, or on an error rate. */
function resultText({ group, status }: GroupFigures, findings: Finding[]): string {
  const { against, measure } = findings.find((finding) => finding.group === group && finding.status === status) ?? {};
  const where = measure && measure !== 'selectionRate' ? ` on ${MEASURES[measure]}` : '';
  return STATUSES[status] + where + (against ? ` against ${nameOf(against)}` : '');
}

function errorTable({ columns, groups }: Figures): AuditView['tables'][number] {
  const cells = (rate?: Rate): string[] => [grouped(rate?.count ?? 0), rateText(rate?.rate ?? null, rate?.interval)];
  return {
    title: `Errors by ${columns.join(' / ')}`,
    head: ['Group', 'With outcome', 'True-positive rate', 'Without', 'False-positive rate', 'False-negative rate'],
    rows: groups.map(({ group, withOutcome, withoutOutcome, falseNegativeRate = null }) => [
      nameOf(group),
      ...cells(withOutcome),
      ...cells(withoutOutcome),
      rateText(falseNegativeRate),
    ]),
  };
}

function rateText(rate: number | null, interval?: [number, number] | null): string {
  if (rate === null) return '-';
  const range = interval ? ` (${interval.map((end) => (end * 100).toFixed(1)).join('-')})` : '';
  return `${(rate * 100).toFixed(2)}%${range}`;
}
