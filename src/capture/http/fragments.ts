import { tryParse } from '../../core/json.ts';
import { REDACTION_MARK, type Secrets } from '../../core/secrets.ts';

// A line's end, an index, or a field in which the wire formats stream text, a few characters at a time.
const PART =
  /\n|"\w{0,20}index": ?(\d+)|"(content|text|delta|arguments|partial_json|thinking|reasoning|reasoning_content|refusal|transcript|input|stringValue)": ?("[^"\\]*(?:\\.[^"\\]*)*")/g;

interface Fragment {
  text: string;
  /** Where its JSON string stands in the body. */
  from: number;
  to: number;
}

/** Removes a secret that no one event shows: a model spelt it out across several, or JSON's escapes disguise it. */
export function redactFragments(body: string, secrets: Secrets): string {
  const changed = strandsOf(body).flatMap((strand) => redactStrand(strand, secrets));
  let clean = '';
  let position = 0;
  for (const { text, from, to } of changed.sort((a, b) => a.from - b.from)) {
    clean += body.slice(position, from) + JSON.stringify(text);
    position = to;
  }
  return clean + body.slice(position);
}

/** The fragments that a client would join. Those of parallel tool calls interleave, and differ in their index. */
function strandsOf(body: string): Fragment[][] {
  const strands = new Map<string, Fragment[]>();
  let index: string | undefined;
  for (const match of body.matchAll(PART)) {
    const [part, number, field, json] = match;
    if (json === undefined) {
      index = number;
      continue;
    }
    const text = tryParse(json);
    if (typeof text !== 'string') continue;
    const name = `${field} ${index ?? 0}`;
    const strand = strands.get(name) ?? [];
    const to = match.index + part.length;
    strand.push({ text, from: to - json.length, to });
    strands.set(name, strand);
  }
  return [...strands.values()];
}

/** The fragments that held part of a secret, with their new text. */
function redactStrand(strand: Fragment[], secrets: Secrets): Fragment[] {
  const joined = strand.map(({ text }) => text).join('');
  const clean = secrets.redactText(joined);
  if (clean === joined) return [];

  const cuts = findCuts(joined, clean);
  let end = 0;
  return strand.flatMap((fragment) => {
    const start = end;
    end += fragment.text.length;
    let text = '';
    let position = start;
    for (const cut of cuts.filter(({ from, to }) => from < end && to > start)) {
      text += joined.slice(position, Math.max(position, cut.from)) + (cut.from >= start ? cut.mark : '');
      position = Math.min(end, cut.to);
    }
    text += joined.slice(position, end);
    return text === fragment.text ? [] : { ...fragment, text };
  });
}

/** Which stretch of `original` each mark in `clean` stands for, found by aligning the text between the marks. */
function findCuts(original: string, clean: string): { from: number; to: number; mark: string }[] {
  const marks = [...clean.matchAll(REDACTION_MARK)];
  let from = marks[0]?.index ?? 0;
  return marks.map(({ 0: mark, index }, count) => {
    const next = marks[count + 1];
    const between = clean.slice(index + mark.length, next?.index);
    const found = next ? original.indexOf(between, from + 1) : original.length - between.length;
    const cut = { from, to: found < 0 ? original.length : found, mark };
    from = cut.to + between.length;
    return cut;
  });
}
