import { clip, grouped, percent, plural } from '../../core/text.ts';
import { colour } from '../../report/style.ts';
import type { Decision, Variant } from './decide.ts';

export interface CanaryResult extends Decision {
  by: string;
  control: Variant & { value: string };
  candidate: Variant & { value: string };
}

const WORDS = { promote: 'PROMOTE', 'roll-back': 'ROLL BACK', hold: 'HOLD' };
const PAINT = { promote: colour.green, 'roll-back': colour.red, hold: colour.yellow };

export function canaryHeadline(result: CanaryResult): string {
  return `${WORDS[result.decision]} ${subjectOf(result)}: ${result.reasons.join('; ')}. Difference: ${differenceText(result)}.`;
}

export function canaryText(result: CanaryResult): string[] {
  const row = (label: string, text: string): string => `  ${colour.dim(label.padEnd(12))}${text}`;
  return [
    `${PAINT[result.decision](WORDS[result.decision])} ${subjectOf(result)}`,
    ...result.reasons.map((reason) => `  ${reason}`),
    row('control', variantText(result.control)),
    row('candidate', variantText(result.candidate)),
    row('difference', differenceText(result)),
  ];
}

function subjectOf({ by, control, candidate }: CanaryResult): string {
  return `${clip(by)} ${clip(candidate.value)}, against ${clip(control.value)}`;
}

function variantText({ counts, units, passRate }: Variant): string {
  const results = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${grouped(count)} ${name}` : []));
  if (results.length === 0) return 'no runs';
  const rate = passRate === null ? 'nothing judged' : percent(passRate);
  return `${rate} (${results.join(', ')}) from ${plural(units, 'user or conversation', 'users or conversations')}`;
}

function differenceText({ difference, interval: [low, high], paired }: Decision): string {
  const signed = (share: number): string => `${share > 0 ? '+' : ''}${(share * 100).toFixed(1)}`;
  if (difference === null) return 'unknown';
  return `${signed(difference)} points, between ${signed(low)} and ${signed(high)}, over ${plural(paired, 'pair')}`;
}
