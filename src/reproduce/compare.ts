import { type Difference, differences } from '../core/difference.ts';
import type { Json } from '../core/json.ts';
import type { Run, Step } from '../core/run.ts';
import { label } from './divergence.ts';
import { numberCalls } from './recording.ts';
import { Normaliser } from './volatile.ts';

export interface ComparedItem {
  status: 'same' | 'changed' | 'only-first' | 'only-second';
  /** A message's role, or a step's label. */
  what: string;
  /** The step's id in each run. Null for a message, and where the run lacks it. */
  first: number | null;
  second: number | null;
  /** A message's text. */
  text?: string;
  differences: Difference[];
}

interface Item {
  /** Items with the same key can stand for each other. */
  key: string;
  what: string;
  step: number | null;
  text?: string;
  content: Json;
  /** Its content as text, for quick comparison. */
  print: string;
}

type Pair = [Item | undefined, Item | undefined];

const WINDOW = 1000;

/** Two runs' messages and steps side by side, in order, without what differs on every run. */
export function compareRuns(first: Run, second: Run): ComparedItem[] {
  return align(itemsOf(first), itemsOf(second)).map(([one, other]) => {
    const { what, text } = (other ?? one) as Item;
    const found = one && other ? differences(one.content, other.content) : [];
    const status = !other ? 'only-first' : !one ? 'only-second' : found.length > 0 ? 'changed' : 'same';
    return {
      status,
      what,
      first: one?.step ?? null,
      second: other?.step ?? null,
      text,
      differences: found.slice(0, 20),
    };
  });
}

function itemsOf(run: Run): Item[] {
  const normaliser = new Normaliser(run, [], []);
  const item = (key: string, what: string, step: number | null, raw: Json, text?: string): Item => {
    const content = normaliser.value(raw);
    return { key, what, step, text, content, print: JSON.stringify(content) };
  };
  const byMessage: Step[][] = Array.from({ length: run.messages.length + 1 }, () => []);
  for (const step of run.steps) byMessage[step.after]?.push(step);
  const stepsAfter = (count: number): Item[] =>
    (byMessage[count] ?? []).map((step) =>
      item(step.kind === 'model' ? 'model' : normaliser.text(label(step)), label(step), step.id, contentOf(step)),
    );
  return [
    ...stepsAfter(0),
    ...run.messages.flatMap(({ role, content }, index) => [
      item(role, role, null, { text: content }, content),
      ...stepsAfter(index + 1),
    ]),
  ];
}

function contentOf({ kind, input = null, output = null, error, model, query }: Step): Json {
  const failure: Json = error === undefined ? null : (Object(error).value?.message ?? error);
  if (model) {
    const said = model.choices.map(({ text, toolCalls }) => ({
      text,
      calls: toolCalls.map(({ name, arguments: given = null }) => ({ name, arguments: given })),
    }));
    return {
      answer: said,
      model: model.answered,
      failure: model.failure?.message ?? null,
      request: numberCalls(Object(input).body ?? null),
    };
  }
  if (kind === 'http') {
    const { status = null, body = null } = Object(output);
    return { url: Object(input).url ?? null, request: Object(input).body ?? null, status, body, failure };
  }
  return { input, output: query?.result?.rows ?? output, failure };
}

/** Aligning costs the product of the lengths, so long runs are aligned a window at a time. */
function align(first: Item[], second: Item[]): Pair[] {
  const pairs: Pair[] = [];
  for (let row = 0, column = 0; row < first.length || column < second.length; ) {
    const [one, other] = [first[row], second[column]];
    if (one && one.key === other?.key && one.print === other.print) {
      pairs.push([first[row++], second[column++]]);
      continue;
    }
    const found = alignWhole(first.slice(row, row + WINDOW), second.slice(column, column + WINDOW));
    const isLast = row + WINDOW >= first.length && column + WINDOW >= second.length;
    // The end of a window was aligned without what follows it, so it is aligned again.
    for (const pair of isLast ? found : found.slice(0, WINDOW / 2)) {
      pairs.push(pair);
      if (pair[0]) row++;
      if (pair[1]) column++;
    }
  }
  return pairs;
}

/** The longest common subsequence by key, which among equals prefers items with the same content. */
function alignWhole(first: Item[], second: Item[]): Pair[] {
  const width = second.length + 1;
  const best = new Uint32Array((first.length + 1) * width);
  const at = (row: number, column: number): number => best[row * width + column] ?? 0;
  const paired = (row: number, column: number): number => {
    const [one, other] = [first[row], second[column]];
    return one && one.key === other?.key ? at(row + 1, column + 1) + (one.print === other.print ? 3 : 2) : 0;
  };
  for (let row = first.length - 1; row >= 0; row--)
    for (let column = second.length - 1; column >= 0; column--)
      best[row * width + column] = Math.max(paired(row, column), at(row + 1, column), at(row, column + 1));

  const pairs: Pair[] = [];
  for (let row = 0, column = 0; row < first.length || column < second.length; ) {
    if (at(row, column) > 0 && paired(row, column) === at(row, column)) pairs.push([first[row++], second[column++]]);
    else if (row < first.length && (column === second.length || at(row + 1, column) === at(row, column)))
      pairs.push([first[row++], undefined]);
    else pairs.push([undefined, second[column++]]);
  }
  return pairs;
}
