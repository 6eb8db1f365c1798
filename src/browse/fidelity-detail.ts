import type { Distribution } from '../audits/fidelity/distribution.ts';
import type { FidelityReport, PairScores, Sides } from '../audits/fidelity/result.ts';
import type { ComparedColumn, Correlations } from './schema/audits.ts';

const MOST_CORRELATED = 20;

/** Those with findings first, and the least alike first among them. */
export function comparedColumns(report: FidelityReport, distributions: Record<string, Distribution>): ComparedColumn[] {
  const alone = report.findings.filter(({ columns }) => columns.length === 1);
  const drawn = new Map(Object.entries(distributions));
  const columns = Object.entries(report.columns).map(([name, scores]) => ({
    name,
    type: scores.type,
    findings: [...new Set(alone.flatMap(({ kind, columns }) => (columns[0] === name ? kind.replace('-', ' ') : [])))],
    similarity: scores.ksComplement ?? scores.tvComplement ?? null,
    missingRate: scores.missingRate,
    uniqueness: scores.uniqueness ?? null,
    ...drawingOf(drawn.get(name), scores.type === 'date' ? dateText : numberText),
  }));
  const rank = ({ findings, similarity, bins }: ComparedColumn): number =>
    findings.length > 0 ? (similarity ?? 0) : bins.length > 0 ? 2 : 3;
  return columns.sort((a, b) => rank(a) - rank(b));
}

function drawingOf(
  distribution: Distribution | undefined,
  textOf: (value: number) => string,
): Pick<ComparedColumn, 'bins' | 'spike'> {
  if (!distribution) return { bins: [], spike: null };
  const { edges, labels = [], spike, real, synthetic } = distribution;
  const names = edges
    ? rangesOf(edges.map(textOf))
    : [...labels.map((label, at) => label ?? `(withheld ${at + 1})`), '(all others)'].map((label) => ({
        label,
        tick: label,
      }));
  const bins = names.map((name, at) => ({ ...name, real: real?.[at] ?? null, synthetic: synthetic?.[at] ?? null }));
  return {
    // The open bins are shown only when something fell into them.
    bins: bins.filter((bin, at) => bin.real || bin.synthetic || (at > 0 && at < bins.length - 1)),
    spike: spike ? { ...spike, value: textOf(spike.value) } : null,
  };
}

function rangesOf(edges: string[]): { label: string; tick: string }[] {
  return [
    { label: `under ${edges[0]}`, tick: `<${edges[0]}` },
    ...edges.map((edge, at) =>
      at === edges.length - 1
        ? { label: `${edge} or more`, tick: `≥${edge}` }
        : { label: `${edge} to under ${edges[at + 1]}`, tick: edge },
    ),
  ];
}

const NUMBERS = new Intl.NumberFormat('en', { maximumSignificantDigits: 15 });

function numberText(value: number): string {
  return NUMBERS.format(value);
}

function dateText(time: number): string {
  return new Date(time).toISOString().slice(0, 16).replace('T00:00', '').replace('T', ' ');
}

/** Of a wide table, the columns of the pairs with findings, and then of those that changed most. */
export function correlationsOf({ pairs, findings }: FidelityReport): Correlations {
  const keyOf = (columns: string[]): string => JSON.stringify(columns);
  const found = new Set(findings.map(({ columns }) => keyOf(columns)));
  const cells = pairs.map((pair) => ({
    columns: pair.columns,
    ...strengthOf(pair),
    isFinding: found.has(keyOf(pair.columns)),
  }));
  const all = [...new Set(pairs.flatMap(({ columns }) => columns))];
  const interest = ({ real, synthetic, isFinding }: (typeof cells)[number]): number =>
    (isFinding ? 2 : 0) + Math.abs((real ?? 0) - (synthetic ?? 0));
  const ranked = cells.toSorted((a, b) => interest(b) - interest(a)).flatMap(({ columns }) => columns);
  const chosen = new Set([...new Set(ranked)].slice(0, MOST_CORRELATED));
  const columns = all.filter((name) => chosen.has(name));
  const byPair = new Map(cells.map(({ columns, ...cell }) => [keyOf(columns), cell]));
  const unknown = { real: null, synthetic: null, isFinding: false };
  return {
    columns,
    leftOut: all.length - columns.length,
    rows: columns.map((name, at) => columns.slice(0, at).map((before) => byPair.get(keyOf([before, name])) ?? unknown)),
  };
}

function strengthOf({ spearman, cramersV }: PairScores): Sides<number | null> {
  const { real = null, synthetic = null } = spearman ?? cramersV ?? {};
  return { real, synthetic };
}
