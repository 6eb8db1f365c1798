import { outcomeOf } from '../core/score.ts';
import { clip, plural } from '../core/text.ts';
import type { Rate, Summary } from '../gate/verdict.ts';
import type { ScoredRun } from '../store/store.ts';
import { SPENDERS, type Spend, type Spent } from '../suite/spend.ts';
import { checkText, countsText, factsOf } from './facts.ts';
import { pathOf } from './path.ts';
import { badge, colour, dollars, firstLines, scoreLine } from './style.ts';

const MAX_ROWS = 8;
const FEWEST_RUNS_FOR_DETAIL = 3;

/** A run that did not pass: each check and its reason, the path taken, and the command that brings it back. */
export function failureText({ run, scores }: ScoredRun, command: (name: string) => string): string[] {
  const objections = scores.filter(({ outcome }) => outcome !== 'pass' && outcome !== 'skipped');
  const next = run.harness && !run.steps.some(({ query }) => query?.fingerprintOnly) ? 'replay' : 'show';
  return [
    `${badge(outcomeOf(scores))} ${colour.bold(clip(run.case ?? run.id))}${run.trial ? `, trial ${run.trial}` : ''}`,
    ...objections.map((score) => `  ${scoreLine(score)}`),
    `  ${colour.dim('path')}    ${pathOf(run)}`,
    `  ${colour.dim(next.padEnd(6))}  ${command(next)}`,
  ];
}

export function summaryText(summary: Summary, spend?: Spend): string[] {
  const { verdict, reasons, categories, personas, checks, counts, baseline } = summary;
  const trouble = ({ counts: own }: Rate): number => own.fail + own.error + own.inconclusive;
  const troubled = Object.entries(categories).filter(([, rate]) => trouble(rate) > 0);
  const byTrouble = <T extends Rate>(groups: Record<string, T>): [string, T][] =>
    Object.entries(groups).sort(
      ([a, one], [b, other]) => trouble(other) - trouble(one) || Number(a > b) - Number(a < b),
    );
  // A check that passed every run and has no figure of its own would only add length.
  const telling = Object.entries(checks)
    .filter(([, check]) => trouble(check) > 0 || check.mean !== null)
    .sort(([, a], [, b]) => trouble(b) - trouble(a));
  const rows = [
    ...factsOf(summary),
    ...troubled.slice(0, MAX_ROWS).map(([name, rate]) => ['category', `${clip(name, 60)}: ${countsText(rate)}`]),
    ...byTrouble(personas)
      .slice(0, MAX_ROWS)
      .map(([name, rate]) => ['persona', `${clip(name, 60)}: ${countsText(rate)}`]),
    ...telling.slice(0, MAX_ROWS).map(([name, check]) => ['check', `${clip(name, 60)}: ${checkText(check)}`]),
  ];
  // For a handful of runs, statistics say less than the counts do.
  const detailed =
    baseline !== null || Object.values(counts).reduce((total, count) => total + count) >= FEWEST_RUNS_FOR_DETAIL;
  return [
    `${badge(verdict)} ${[countsText(summary), ...(spend ? spendText(spend) : [])].join(colour.dim(' · '))}`,
    ...(verdict === 'pass' && trouble(summary) > 0 ? [`  ${allowance(trouble(summary), baseline !== null)}`] : []),
    ...firstLines(
      reasons.map((reason) => `  ${clip(reason, 400)}`),
      2 * MAX_ROWS,
      '  ',
    ),
    ...(detailed ? rows : []).map(([label = '', text = '']) => `  ${colour.dim(label.padEnd(10))}${clip(text, 300)}`),
  ];
}

/** A pass beside failed runs looks like a mistake, unless it says why. */
function allowance(runs: number, hasBaseline: boolean): string {
  return `${plural(runs, 'run')} did not pass, but ${hasBaseline ? 'nothing is significantly worse than the baseline' : "the gate's floors are met"}`;
}

export function spendText(spend: Spend): string[] {
  const { calls, cost, unpriced, cached } = spend.total;
  const hits = cached > 0 ? [`${cached} from the cache`] : [];
  if (calls === 0) return hits;
  const spenders = SPENDERS.filter((who) => spend.by[who].calls > 0);
  const split = spenders.length > 1 ? ` (${spenders.map((who) => `${who} ${spend.by[who].calls}`).join(', ')})` : '';
  const price =
    unpriced === 0 ? dollars(cost) : cost === 0 ? 'cost unknown' : `${dollars(cost)} and ${unpriced} of unknown cost`;
  return [`${plural(calls, 'model call')}${split}, ${price}`, ...hits];
}

/** For `--json`, in the words of a run's `usage`: a cost that is not known is null, and one that lacks calls says so. */
export function spentDocument({ calls, cost, unpriced, cached }: Spent): object {
  const isUnknown = unpriced > 0 && cost === 0;
  return {
    modelCalls: calls,
    cachedCalls: cached,
    cost: isUnknown ? null : cost,
    costPartial: unpriced > 0 && !isUnknown,
  };
}

/** The total, and the same for each spender. */
export function spendDocument({ total, by }: Spend): object {
  return { ...spentDocument(total), ...Object.fromEntries(SPENDERS.map((who) => [who, spentDocument(by[who])])) };
}
