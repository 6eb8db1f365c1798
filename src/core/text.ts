import { distance } from 'fastest-levenshtein';

/** By hand, as the first use of `Intl` costs more than the rest of a short command. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : many}`;
}

/** One line of at most `width` characters. */
export function clip(text: string, width = 120): string {
  const line = printable(text)
    .slice(0, width * 8)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > width || text.length > width * 8 ? `${line.slice(0, width - 1)}…` : line;
}

export function quote(text: string, width = 120): string {
  return `"${clip(text, width)}"`;
}

/**
 * Text from a transcript is untrusted. Without its control characters it cannot redraw the terminal, and with `##[` and
 * `##vso[` broken up it cannot give orders to GitHub's or Azure's runner, which look for them anywhere in a line.
 */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '').replace(/(##(?:vso)?)\[/g, '$1 [');
}

/** " Did you mean …?", or nothing when no option is close. */
export function suggestion(word: string, options: Iterable<string>): string {
  const lower = word.toLowerCase();
  const ranked = [...options].map((option) => ({ option, cost: distance(lower, option.toLowerCase()) }));
  const [best] = ranked.sort((a, b) => a.cost - b.cost);
  return best && best.cost <= Math.max(2, word.length / 3) ? ` Did you mean "${best.option}"?` : '';
}

/** Rounded down to a tenth, so that a rate just short of a floor never reads as meeting it. */
export function percent(share: number): string {
  return `${Math.floor(share * 1000 + 1e-9) / 10}%`;
}

export function shellWord(word: string): string {
  return /^[\w./:@#=+,\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A regular expression's source that matches this text and nothing else. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
