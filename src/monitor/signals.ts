import { type Run, wasCutShort } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import { clip } from '../core/text.ts';
import type { Totals } from '../core/usage.ts';
import { dollars, duration } from '../report/style.ts';
import type { MonitorSettings } from '../suite/suite.ts';
import { type Condition, hasHigherRate, type Measure, rateDrop, shift } from './conditions.ts';
import { Series } from './series.ts';

/** A run with the monitor's own scores. */
export interface Seen {
  run: Run;
  scores: Score[];
  usage: Totals;
}

/** A figure that is followed, and what can go wrong with it, by the kind of alert. */
export interface Signal {
  subject: string | null;
  /** What it is, at the start of a sentence. */
  what: string;
  series: Series;
  /** Undefined where the run does not say. */
  valueOf(seen: Seen): number | undefined;
  conditions: Record<string, Condition>;
}

const COST: Measure = { what: 'cost', show: dollars, least: 0 };
const LATENCY: Measure = { what: 'latency', show: duration, least: 100 };
const LEAST_VERDICTS = 0.5;

export function signalsFor(checks: readonly string[], settings: MonitorSettings = {}): Signal[] {
  const { minDrop = 0.05, minShift: factor = 1.5 } = settings;
  const rate = (
    kind: string,
    subject: string | null,
    what: string,
    floor: number | undefined,
    value: Signal['valueOf'],
  ) => ({
    ...{ subject, what, valueOf: value, series: new Series(hasHigherRate) },
    conditions: { [kind]: rateDrop(what, minDrop, floor) },
  });
  const amount = (measure: Measure, value: Signal['valueOf']): Signal => ({
    ...{ subject: null, what: `The ${measure.what}`, valueOf: value, series: new Series() },
    conditions: {
      [`${measure.what}-rise`]: shift(measure, 'rise', factor),
      [`${measure.what}-fall`]: shift(measure, 'fall', factor),
    },
  });
  const floors = new Map(Object.entries(settings.checks ?? {}));
  return [
    rate('pass-rate', null, 'The pass rate', settings.passRate, ({ run, scores }) =>
      wasCutShort(run) ? 0 : passed(scores),
    ),
    ...checks.flatMap((name) => {
      const own = ({ scores }: Seen): Score[] => scores.filter(({ check }) => check === name);
      return [
        rate('pass-rate', name, `The pass rate of the check ${clip(name)}`, floors.get(name), (seen) =>
          passed(own(seen)),
        ),
        rate(
          'no-verdict',
          name,
          `The share of runs on which the check ${clip(name)} gives a verdict`,
          LEAST_VERDICTS,
          (seen) => decided(own(seen)),
        ),
      ];
    }),
    amount(COST, ({ usage }) => (usage.costPartial ? undefined : (usage.cost ?? undefined))),
    amount(LATENCY, ({ run }) => run.durationMs ?? undefined),
  ];
}

/** By the verdicts alone. The scores that are none have a signal of their own. */
function passed(scores: readonly Score[]): number | undefined {
  if (scores.some(({ outcome }) => outcome === 'fail')) return 0;
  return scores.some(({ outcome }) => outcome === 'pass') ? 1 : undefined;
}

function decided(scores: readonly Score[]): number | undefined {
  if (passed(scores) !== undefined) return 1;
  return scores.some(({ outcome }) => outcome !== 'skipped') ? 0 : undefined;
}
