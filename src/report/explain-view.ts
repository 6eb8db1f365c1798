import { previewSides } from '../core/difference.ts';
import { clip, plural, quote } from '../core/text.ts';
import type { ComparedItem } from '../reproduce/compare.ts';
import type { Explanation } from '../reproduce/explain/explain.ts';
import { colour, dollars } from './style.ts';

const MOST_LISTED = 5;

export function explainText(explanation: Explanation): string[] {
  const { cause, reason, differences, swaps, notes, spend, recordedOutcome } = explanation;
  const row = (label: string, text: string): string => `  ${colour.dim(label.padEnd(9))}${clip(text, 400)}`;
  const listed = (list: string[] | null): string => {
    if (list === null) return 'not compared';
    const more = list.length > MOST_LISTED ? `; and ${list.length - MOST_LISTED} more` : '';
    return list.slice(0, MOST_LISTED).join('; ') + more || 'same';
  };
  const verb = recordedOutcome === 'pass' ? 'passes' : 'fails';
  const tried = swaps.map(({ restored, undone, same, runs, obstacle }) => {
    const setting =
      restored.length > 0
        ? `with ${restored.join(', ')} as then`
        : undone.length > 0
          ? `undoing only ${quote(undone.join('; '), 80)}`
          : 'today';
    return `${setting}: ${obstacle ? 'not judged' : `${verb} ${same} of ${runs}`}`;
  });
  const calls = `, ${plural(spend.modelCalls, 'model call')}, ${spend.cost === null ? 'cost unknown' : dollars(spend.cost)}`;
  return [
    `${(cause === 'unknown' ? colour.yellow : colour.bold)(cause)}: ${clip(reason, 600)}`,
    ...Object.entries(differences).map(([factor, list]) => row(factor, listed(list))),
    ...tried.map((text, index) => row(index === 0 ? 'tried' : '', text)),
    ...notes.map((note) => row('note', note)),
    row('took', plural(spend.runs, 'run') + (spend.modelCalls > 0 ? calls : '')),
  ];
}

export function comparisonText(items: ComparedItem[]): string[] {
  const marks = {
    same: ' ',
    changed: colour.yellow('~'),
    'only-first': colour.red('-'),
    'only-second': colour.green('+'),
  };
  return items.flatMap(({ status, what, text, differences }) => {
    const shown =
      text === undefined ? `  ${clip(what)}` : `${what}${status === 'changed' ? '' : ` ${quote(text, 100)}`}`;
    const sides = differences.slice(0, 2).flatMap((difference) => {
      const [before, after] = previewSides(difference, 120);
      const place = text === undefined ? `${clip(difference.path, 60)}: ` : '';
      return [colour.red(`      - ${place}${before}`), colour.green(`      + ${place}${after}`)];
    });
    return [`${marks[status]} ${status === 'same' ? colour.dim(shown) : shown}`, ...sides];
  });
}
