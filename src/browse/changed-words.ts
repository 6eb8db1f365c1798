import type { Words } from './schema/audits.ts';

/** Past this many words between the first change and the last, all of them count as changed. */
const MOST_COMPARED = 600;
/** What is kept at each end of a long stretch, and of a whole text, in characters. */
const CONTEXT = 150;
const MOST_SHOWN = 3000;

/** A text in stretches, marking the words that `other` lacks. Long stretches lose their middle. */
export function changedWords(text: string, other: string): Words {
  const [own, others] = [wordsOf(text), wordsOf(other)];
  const shortest = Math.min(own.length, others.length);
  let [start, end] = [0, 0];
  while (start < shortest && own[start] === others[start]) start++;
  while (start + end < shortest && own.at(-1 - end) === others.at(-1 - end)) end++;
  const kept = shared(own.slice(start, own.length - end), others.slice(start, others.length - end));

  const stretches: Words = [];
  for (const [at, word] of own.entries()) {
    const changed = at >= start && at < own.length - end && !kept.has(at - start);
    const last = stretches.at(-1);
    if (last?.changed === changed) last.text += word;
    else stretches.push({ text: word, changed });
  }
  return shortened(stretches);
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}]+|\s+|./gsu) ?? [];
}

/** The places in `a` of a longest sequence that both have. */
function shared(a: string[], b: string[]): Set<number> {
  const kept = new Set<number>();
  if (Math.max(a.length, b.length) > 2 * MOST_COMPARED) return kept;
  const lengths = new Uint16Array((a.length + 1) * (b.length + 1));
  const from = (i: number, j: number): number => lengths[i * (b.length + 1) + j] as number;
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      lengths[i * (b.length + 1) + j] =
        a[i] === b[j] ? from(i + 1, j + 1) + 1 : Math.max(from(i + 1, j), from(i, j + 1));
  for (let [i, j] = [0, 0]; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) {
      kept.add(i++);
      j++;
    } else if (from(i + 1, j) >= from(i, j + 1)) i++;
    else j++;
  }
  return kept;
}

function shortened(stretches: Words): Words {
  const shown: Words = [];
  let size = 0;
  for (const { text, changed } of stretches) {
    if (size > MOST_SHOWN) return [...shown, { text: ' […]', changed: false }];
    const short = text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)} […] ${text.slice(-CONTEXT)}` : text;
    shown.push({ text: short.toWellFormed(), changed });
    size += short.length;
  }
  return shown;
}
