import { clip, plural } from '../../core/text.ts';
import { atStep, blame } from '../blame.ts';
import { type Finding, finding, inconclusive } from '../check.ts';
import { align } from './align.ts';
import { type Fit, leavesOf, type Node } from './fit.ts';
import { indexesWhere } from './pairing.ts';
import { type Group, type StepPattern, stepsIn } from './patterns.ts';
import { describe, doubtAbout, listed, type Stop } from './stops.ts';
import type { Truth } from './truth.ts';

export interface Comparison {
  expected: Group;
  stops: Stop[];
  /** Whether a stop that is not expected is a failure. */
  exact: boolean;
  /** Why stops may be missing. */
  blind: string | undefined;
  /** What the reason calls a stop. */
  noun: string;
}

/** Matches stops to the expected steps one to one: first by what is sure, and then by what may be so. */
export function compare(comparison: Comparison): Finding {
  const { expected, stops, exact, blind } = comparison;
  const steps = stepsIn(expected);
  const truths = new Map(steps.map((step) => [step, stops.map((stop) => step.test(stop))]));
  const treeOf = (accepts: (truth: Truth) => boolean): Node =>
    nodeOf(expected, (step) => indexesWhere(truths.get(step) ?? [], accepts));
  const tree = treeOf((truth) => truth === true);
  const sure = align(tree);
  const conclude = (passed: boolean): Finding => report(passed, comparison, tree, sure.best);

  if (exact && stops.filter(({ doubt }) => !doubt).length > steps.length) return conclude(false);
  const complete = sure.best.pairs.length === steps.length;
  if (complete && !exact) return conclude(true);
  if (blind) return inconclusive(blind);
  if (complete && stops.length === steps.length) return conclude(true);

  const unsure =
    stops.find((_, index) => steps.some((step) => truths.get(step)?.[index] === null)) ??
    stops.find(({ doubt }) => exact && doubt);
  const possible = unsure ? align(treeOf((truth) => truth !== false)) : sure;
  if (unsure && possible.best.pairs.length === steps.length) return inconclusive(doubtAbout(unsure));
  if (!possible.gaveUp) return conclude(false);
  return inconclusive('the groups in anyOrder() can share these steps in too many ways; tell them apart by their args');
}

/** Drops empty groups, and opens those that are of the same sort as the group around them or hold one part. */
function nodeOf(part: StepPattern | Group, stopsFor: (step: StepPattern) => number[]): Node {
  if (!('parts' in part)) return { label: part.label, stops: stopsFor(part) };
  const { ordered } = part;
  const parts = part.parts
    .map((each) => nodeOf(each, stopsFor))
    .flatMap((node) => ('parts' in node && (node.ordered === ordered || node.parts.length === 0) ? node.parts : node));
  return parts.length === 1 ? (parts[0] as Node) : { ordered, parts };
}

function report(passed: boolean, { stops, exact, noun }: Comparison, tree: Node, { pairs }: Fit): Finding {
  const leaves = leavesOf(tree);
  const matched = new Set(pairs.map(({ leaf }) => leaf));
  const used = new Set(pairs.map(({ stop }) => stop));
  const unmatched = leaves.filter((leaf) => !matched.has(leaf));
  const misplaced = unmatched.filter((leaf) => leaf.stops.some((stop) => !used.has(stop)));
  const extras = stops.filter(({ doubt }, index) => !doubt && !used.has(index));
  const lists = {
    missing: unmatched.filter((leaf) => !misplaced.includes(leaf)).map(({ label }) => clip(label, 160)),
    'out of order': misplaced.map(({ label }) => clip(label, 160)),
    extra: extras.map(describe),
  };
  const details = Object.entries(lists).map(([title, items]) => (items.length ? `; ${title}: ${listed(items)}` : ''));
  const total = leaves.length + (exact ? extras.length : 0);
  const found = {
    ...finding(passed, `${pairs.length} of ${plural(leaves.length, `expected ${noun}`)} matched${details.join('')}`),
    value: total === 0 ? 1 : pairs.length / total,
  };
  // A step that is only missing has no place.
  const isOutOfOrder = (index: number): boolean =>
    !used.has(index) && misplaced.some((leaf) => leaf.stops.includes(index));
  return blame(found, () => atStep(stops.find((_, index) => isOutOfOrder(index)) ?? (exact ? extras[0] : undefined)));
}
