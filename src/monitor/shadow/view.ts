import { clip, percent, plural } from '../../core/text.ts';
import { pValue } from '../../gate/objection.ts';
import type { Shift } from '../../gate/resources.ts';
import { badge, colour, dollars, duration, scoreLine } from '../../report/style.ts';
import type { PairResult, ShadowResult } from './comparison.ts';

const LISTED = 10;

export function shadowText(result: ShadowResult, command: (...words: string[]) => string): string[] {
  const { verdict, reasons, pairs, judged, before, after, p, detectableDrop, cost, latencyMs } = result;
  const having = (wanted: PairResult['change']): PairResult[] => pairs.filter(({ change }) => change === wanted);
  const counts = (['broke', 'fixed', 'same', 'inconclusive'] as const).map((each) => `${having(each).length} ${each}`);
  const list = (change: PairResult['change']): string[] => {
    const found = having(change);
    return [
      ...found
        .slice(0, LISTED)
        .flatMap(({ original, candidate, score }) => [
          `${colour.bold(change)} ${score ? scoreLine(score) : 'no check applied'}`,
          `  ${colour.dim(command('compare', original, candidate))}`,
        ]),
      ...(found.length > LISTED ? [`… and ${found.length - LISTED} more ${change}; --json lists them all`] : []),
    ];
  };
  const row = (label: string, text: string): string => `  ${colour.dim(label.padEnd(11))}${text}`;
  const shift = (of: Shift | null, unit: (value: number) => string): string =>
    of ? `${unit(of.before)} → ${unit(of.after)} a run, over ${plural(of.cases, 'pair')}` : 'unknown';
  const tools = Object.entries(result.tools).filter(([, calls]) => calls.before !== calls.after);
  const toolChanges = tools.map(([name, calls]) => `${clip(name, 60)} ${calls.before} → ${calls.after}`).join(', ');
  const rates =
    before === null || after === null || p === null
      ? 'unknown'
      : `${percent(before)} → ${percent(after)} over ${plural(judged, 'pair')} (${pValue(p)})`;
  return [
    ...list('broke'),
    ...list('fixed'),
    ...list('inconclusive'),
    `${badge(verdict)} ${plural(pairs.length, 'pair')}: ${counts.join(', ')}`,
    ...reasons.map((reason) => `  ${clip(reason, 400)}`),
    row('pass rate', rates),
    row(
      'detects',
      detectableDrop === null ? 'no drop reliably; use more runs' : `a drop of about ${percent(detectableDrop)}`,
    ),
    row('tool calls', toolChanges || (Object.keys(result.tools).length > 0 ? 'as many of each' : 'none seen')),
    row('cost', shift(cost, dollars)),
    row('latency', shift(latencyMs, duration)),
  ];
}
