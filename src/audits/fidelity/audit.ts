import { setKey } from '../../core/json.ts';
import { grouped, plural } from '../../core/text.ts';
import { quickRandom, sampleRows } from '../../stats/sampling.ts';
import { type Column, columnOf, findColumn } from '../../tables/table.ts';
import { closestRecords } from './closest.ts';
import { type Profile, profileOf } from './columns.ts';
import { differences } from './differences.ts';
import type { Distribution } from './distribution.ts';
import { isExcess } from './excess.ts';
import { fieldOf, missingRates, requireComparable, type Tables, valuesOf } from './fields.ts';
import { type Identity, type IdentityOptions, identitiesOf, looksLikeIdentity, uniqueness } from './identity.ts';
import { collapsedColumns, missingCategories } from './losses.ts';
import { FEWEST_ROWS, noiseJudge } from './noise.ts';
import { binned, MOST_CLASSES, pairScores } from './pairs.ts';
import { code, type Distributions, FINDING_KINDS, type FidelityReport, type Finding, share } from './result.ts';
import { wholeRows } from './rows.ts';
import { samplesOf } from './sample.ts';

/** With this many rows, noise is already well below the floors. */
const JUDGED_ROWS = 20_000;
const MISSING_FLOOR = 0.05;

/** The same tables always give the same report. */
export function auditFidelity(
  tables: Tables,
  options: IdentityOptions = {},
): { report: FidelityReport; distributions: Distributions; drawn: Record<string, Distribution> } {
  requireComparable(tables);
  const { real, synthetic, holdout } = tables;
  const report: FidelityReport = {
    verdict: 'inconclusive',
    findings: [],
    rows: { real: real.rowCount, synthetic: synthetic.rowCount, holdout: holdout?.rowCount ?? null },
    noise: holdout ? 'holdout' : 'split',
    score: { overall: null, columns: null, pairs: null },
    columns: {},
    pairs: [],
    distinctRows: null,
    copies: null,
    closestRecord: null,
    notes: [],
  };
  const profiles = addColumns(report, tables, options);
  const hasSoundLimits = profiles.length > 0 && addComparisons(report, profiles);
  addMissingRates(report);
  addScore(report);

  const isEnough = profiles.some(({ present }) => Math.min(present.real, present.synthetic) >= FEWEST_ROWS);
  if (profiles.length === 0) report.notes.unshift('No column has a distribution to compare. Name one with --keep.');
  else if (!isEnough) report.notes.unshift(`Too few rows: a pass needs ${FEWEST_ROWS} with values in each table.`);
  report.verdict = report.findings.length > 0 ? 'fail' : isEnough && hasSoundLimits ? 'pass' : 'inconclusive';
  const rank = ({ kind }: Finding): number => FINDING_KINDS.indexOf(kind);
  const excess = ({ gap = 2, limit = 0 }: Finding): number => gap - limit;
  report.findings.sort((a, b) => rank(a) - rank(b) || excess(b) - excess(a));
  const distributions = new Map(profiles.map(({ field, shares }) => [field.name, shares]));
  const drawn = profiles.flatMap(({ field, distribution }) => (distribution ? [[field.name, distribution]] : []));
  return { report, distributions, drawn: Object.fromEntries(drawn) };
}

function addColumns(report: FidelityReport, tables: Tables, options: IdentityOptions): Profile[] {
  const identities = identitiesOf(tables.real, options);
  const kept = (options.keep ?? []).map((name) => columnOf(tables.real, name));
  const profiles: Profile[] = [];
  for (const column of tables.real.columns) {
    const { name } = column;
    const [other, identity] = [findColumn(tables.synthetic, name), identities.get(column)];
    if (!other) {
      const message = `${code(name)} is not in the synthetic table`;
      if (identity) report.notes.push(`${message}.`);
      else report.findings.push({ kind: 'distribution', columns: [name], message });
    } else if (identity) addIdentity(report, column, other, identity);
    else {
      const field = fieldOf(column, other, tables);
      if ('message' in field) report.findings.push(field);
      else {
        if (field.labels) field.namesPeople = kept.includes(column) && looksLikeIdentity(column);
        const profile = profileOf(field);
        profiles.push(profile);
        setKey(report.columns, name, profile.scores);
      }
    }
  }
  const extra = tables.synthetic.columns.filter(({ name }) => !findColumn(tables.real, name));
  if (extra.length > 0)
    report.notes.push(`Only in the synthetic table: ${extra.map(({ name }) => code(name)).join(', ')}.`);
  return profiles;
}

function addIdentity(report: FidelityReport, real: Column, synthetic: Column, type: Identity): void {
  const [ofReal, ofSynthetic] = [uniqueness(real), uniqueness(synthetic)];
  const rate = ({ present, distinct }: typeof ofReal): number | null => (present > 0 ? distinct / present : null);
  setKey(report.columns, real.name, {
    type,
    uniqueness: { real: rate(ofReal), synthetic: rate(ofSynthetic) },
    missingRate: missingRates(valuesOf(real), valuesOf(synthetic)),
  });
  const repeats = ofSynthetic.present - ofSynthetic.distinct;
  const isKey = (type === 'id' || type === 'email') && rate(ofReal) === 1;
  // A code such as a postcode may be unique by chance, and names may repeat, though not nearly all of them.
  const wasUnique = type === 'code' && rate(ofReal) === 1 && ofSynthetic.present <= 2 * ofReal.present;
  const hasCollapsed =
    ofSynthetic.distinct * 10 < Math.min(ofReal.distinct, ofSynthetic.present * (rate(ofReal) ?? 0)) ||
    (wasUnique && isExcess(repeats, ofSynthetic.present, 0, ofReal.present / 2, 0));
  if (repeats > 0 && (isKey || hasCollapsed))
    report.findings.push({
      kind: 'mode-collapse',
      columns: [real.name],
      message: `${code(real.name)} repeats an earlier value in ${plural(repeats, 'synthetic row')}, and in ${plural(ofReal.present - ofReal.distinct, 'real row')}`,
    });
}

/** False when the hold-out is too unlike the real table to set limits. */
function addComparisons(report: FidelityReport, profiles: Profile[]): boolean {
  const random = quickRandom('fidelity');
  const sizes = { ...report.rows, holdout: report.rows.holdout ?? 0 };
  const sample = (size: number): Int32Array => sampleRows(size, JUDGED_ROWS, random);
  const rows = { real: sample(sizes.real), synthetic: sample(sizes.synthetic), holdout: sample(sizes.holdout) };
  const fields = profiles.map(({ field }) => field);
  const [samples, bins] = [samplesOf(fields, rows), profiles.map(binned)];
  report.pairs = pairScores(profiles, bins, rows);

  const collapsed = collapsedColumns(profiles);
  const settled = new Set(collapsed.flatMap(({ columns }) => columns));
  const differing = differences(profiles, report.pairs, settled, noiseJudge(samples, random));
  const { findings: ofRows, ...whole } = wholeRows(fields, samples, random);
  Object.assign(report, whole);
  report.findings.push(...ofRows, ...collapsed, ...missingCategories(profiles), ...differing.findings);
  const isCopied = ofRows.some(({ kind }) => kind === 'privacy');
  if (Math.min(sizes.real, sizes.synthetic) >= FEWEST_ROWS) {
    const { closestRecord, findings } = closestRecords(profiles, bins, sizes, random);
    report.closestRecord = closestRecord;
    if (!isCopied) report.findings.push(...findings);
  }

  const { notes, closestRecord } = report;
  for (const reason of new Set(report.pairs.flatMap(({ undefinedBecause }) => undefinedBecause ?? [])))
    notes.push(`A correlation is undefined: ${reason}.`);
  notes.push(...differing.notes);
  if (!isCopied && whole.copies.ofReal > 0 && whole.copies.expectedShare === 0)
    notes.push(`Equal to a real row: ${plural(whole.copies.ofReal, 'synthetic row')}, too few to fail the table.`);
  for (const { name, labels = [] } of fields)
    if (labels.length > MOST_CLASSES) notes.push(`Contingency scores take the rarest labels of ${code(name)} as one.`);
  if (Math.max(sizes.real, sizes.synthetic) > JUDGED_ROWS)
    notes.push(
      `Shapes and pairs are judged, and Spearman's correlation taken, on a sample of ${grouped(JUDGED_ROWS)} rows.`,
    );
  if (closestRecord?.sampled)
    notes.push(
      `Closest-record distance is from a sample: ${plural(closestRecord.rows.synthetic, 'synthetic row')} against ${plural(closestRecord.rows.real, 'real row')}. Exact copies are counted in all rows.`,
    );
  return !differing.isHoldoutForeign;
}

function addMissingRates({ columns, rows, findings }: FidelityReport): void {
  for (const [name, { missingRate }] of Object.entries(columns)) {
    const { real, synthetic } = missingRate;
    const isOver = (rate: number, expected: number): boolean =>
      isExcess(Math.round(rate * rows.synthetic), rows.synthetic, expected, rows.real, MISSING_FLOOR);
    const isReported = synthetic === 1 && findings.some((finding) => finding.columns.includes(name));
    if (isReported || !(isOver(synthetic, real) || isOver(1 - synthetic, 1 - real))) continue;
    const message = `${code(name)} is missing in ${share(synthetic)} of the synthetic rows, and ${share(real)} of the real ones`;
    findings.push({ kind: 'distribution', columns: [name], message });
  }
}

/** Unrelated pairs are left out: any generator keeps those, so they would only lift the score. */
function addScore(report: FidelityReport): void {
  const mean = (scores: number[]): number | null =>
    scores.length > 0 ? scores.reduce((sum, score) => sum + score, 0) / scores.length : null;
  const shaped = Object.values(report.columns).filter((column) => !column.uniqueness && column.missingRate.real < 1);
  const columns = mean(shaped.map((column) => column.ksComplement ?? column.tvComplement ?? 0));
  const related = report.pairs.filter((pair) => pair.related);
  const pairs = mean(related.map((pair) => pair.pearson?.similarity ?? pair.contingencySimilarity ?? 0));
  report.score = { overall: mean([columns, pairs].filter((score) => score !== null)), columns, pairs };
}
