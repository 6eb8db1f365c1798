import { preview } from '../../core/difference.ts';
import { badInput } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { atStep, blame } from '../blame.ts';
import { type Check, type Finding, finding, inconclusive } from '../check.ts';
import { requireOptions } from '../options.ts';
import { likelySlip } from './near-name.ts';
import { callText, namedAfter, requireName } from './options.ts';
import { type EventPattern, SORTS, type StepPattern, stepPattern, type ToolPattern } from './patterns.ts';
import { blindSpot, describe, doubtAbout, listed, type Stop, stopsOf } from './stops.ts';

/** Without any of these, once or more. */
export interface Counts {
  times?: number;
  atLeast?: number;
  /** Alone, it also allows none. */
  atMost?: number;
}

type Kind = keyof typeof SORTS;
type Options = ToolPattern & EventPattern & Counts;
type Range = [least: number, most: number];

const COUNTS = ['times', 'atLeast', 'atMost'] as const;
const VERBS = { tool: 'called', span: 'visited', handoff: 'handed off to', event: 'emitted' };

/** A check on how many steps fit a pattern. With `fixed`, the options hold no counts. */
export function counted(call: string, kind: Kind, name: string, options: Options, fixed?: Range): Check {
  const { whose, options: known, example } = SORTS[kind];
  requireName(call, name, whose, example);
  requireOptions(call, options, fixed ? known : [...known, ...COUNTS], example);
  const range = fixed ?? rangeOf(call, name, options);
  const pattern = stepPattern(kind, name, options);
  const showsResult = options.result !== undefined;
  const narrowed = known.some((key) => options[key as keyof Options] !== undefined);
  const shown = (stop: Stop): string => describe(stop) + (showsResult ? ` → ${preview(stop.output, 80)}` : '');
  return {
    ...namedAfter(callText(call, [JSON.stringify(name)], options)),
    passesAt: (run) => atStep(stopsOf(run).filter((stop) => stop.kind === kind && pattern.test(stop))[range[0] - 1]),
    evaluate: (run) => count(run, pattern, range, narrowed ? shown : undefined),
  };
}

function rangeOf(call: string, name: string, counts: Counts): Range {
  const refuse = (problem: string) => badInput(`${call}() ${problem}, as in ${call}('${name}', { atMost: 2 }).`);
  for (const key of COUNTS) {
    const value = counts[key];
    if (value !== undefined && !(Number.isInteger(value) && value >= 0))
      throw refuse(`takes a whole number from 0 for ${key}`);
  }
  const { times, atMost = Infinity, atLeast = atMost === Infinity ? 1 : 0 } = counts;
  if (times !== undefined) {
    if ((counts.atLeast ?? counts.atMost) !== undefined) throw refuse('takes either times or limits');
    return [times, times];
  }
  if (atLeast > atMost) throw refuse('could never pass with atLeast above atMost. Give it a range');
  if (atLeast === 0 && atMost === Infinity) throw refuse('could never fail with atLeast: 0. Give it a limit');
  return [atLeast, atMost];
}

function count(run: Run, pattern: StepPattern, [least, most]: Range, shown?: (stop: Stop) => string): Finding {
  const { kind, name } = pattern;
  const stops = stopsOf(run).filter((stop) => stop.kind === kind);
  const truths = stops.map((stop) => pattern.test(stop, most === 0));
  const sure = stops.filter((_, index) => truths[index] === true);
  const unsure = stops.filter((_, index) => truths[index] === null);
  const blind = blindSpot(run, [kind]);
  const possible = blind ? Infinity : sure.length + unsure.length;
  const passed = sure.length >= least && possible <= most;
  if (!passed && sure.length <= most && possible >= least) return inconclusive(blind ?? doubtAbout(unsure[0] as Stop));

  const slip = passed && likelySlip(name, stops);
  if (slip) return inconclusive(slip);

  const verb = VERBS[kind as Kind];
  const named = stops.filter((stop) => stop.name === name && !stop.doubt);
  if (named.length === 0) {
    const others = [...new Set(stops.map((stop) => stop.name))];
    return finding(
      passed,
      `${name} was never ${verb} (${others.length ? `only ${listed(others, 12)}` : `no ${kind} was`})`,
    );
  }
  const seen = `${name} was ${verb} ${plural(named.length, 'time')}`;
  const matched = shown ? `, and ${sure.length} matched: ${listed((sure.length ? sure : named).map(shown))}` : '';
  // The first that was too many, or else the only attempt, where it does not fit.
  const misfit = sure.length === 0 && named.length === 1 ? named[0] : undefined;
  return blame(finding(passed, seen + matched), () => atStep(sure[most] ?? misfit));
}
