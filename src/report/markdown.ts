import { clip, percent, plural } from '../core/text.ts';
import { applicable, type Tally } from '../gate/tally.ts';
import type { Rate, Summary } from '../gate/verdict.ts';
import { checkText, countsText, factsOf } from './facts.ts';

// GitHub refuses a comment of over 65,536 characters.
const MAX_ROWS = 20;
export const SIGN = { pass: '✅', fail: '❌', inconclusive: '⚠️' };

/** For a pull request: the verdict and its reasons first, then the cases to look at, worsened ones on top. */
export function markdownReport(summary: Summary, tally: Tally): string {
  const { name, verdict, reasons, baseline } = summary;
  const rate = ({ passRate }: Rate): string => (passRate === null ? 'unknown' : percent(passRate));
  const broke = new Set(baseline?.broke);
  const failing = [...tally.byCase.values()]
    .filter(({ example }) => example)
    .sort((a, b) => Number(broke.has(b.id)) - Number(broke.has(a.id)));
  const blocks = [
    [`## ${SIGN[verdict]} ${plain(name)}: ${verdict}`],
    reasons.slice(0, MAX_ROWS).map((reason) => `- ${plain(reason, 300)}`),
    [`${countsText(summary)}. Experiment \`${summary.experiment}\`.`],
    factsOf(summary).map(([label, text]) => `- **${label}:** ${plain(text, 300)}`),
    markdownTable(
      ['Case', 'Passed', 'Why', 'Run'],
      failing.map((result) => {
        const [first] = result.example?.scores ?? [];
        const passed = `${result.pass} of ${applicable(result)}${broke.has(result.id) ? ' (worse)' : ''}`;
        return [
          plain(result.id),
          passed,
          plain(`${first?.check}: ${first?.reason}`, 200),
          `\`${result.example?.run}\``,
        ];
      }),
    ),
    markdownTable(
      ['Category', 'Pass rate', 'Runs'],
      Object.entries(summary.categories).map(([category, own]) => [plain(category), rate(own), countsText(own)]),
    ),
    markdownTable(
      ['Persona', 'Pass rate', 'Runs'],
      Object.entries(summary.personas).map(([persona, own]) => [plain(persona), rate(own), countsText(own)]),
    ),
    markdownTable(
      ['Check', 'Pass rate', 'Runs'],
      Object.entries(summary.checks).map(([check, own]) => [plain(check), rate(own), checkText(own)]),
    ),
  ];
  return markdownBlocks(blocks);
}

/** Each block is its lines, and an empty one is left out. */
export function markdownBlocks(blocks: string[][]): string {
  return `${blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

export function markdownTable(head: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [head, head.map(() => '---'), ...rows.slice(0, MAX_ROWS)].map((cells) => `| ${cells.join(' | ')} |`);
  return rows.length > MAX_ROWS ? [...lines, '', `And ${plural(rows.length - MAX_ROWS, 'more row')}.`] : lines;
}

/** An agent's words must not become markup, links or mentions. The zero-width space defeats what escapes do not. */
export function plain(text: string, width = 80): string {
  return clip(text, width)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/@|#|:(?=\/\/)|\bwww/g, '$&\u200b');
}
