import type { Gate } from '../core/experiment.ts';
import { percent, plural, suggestion } from '../core/text.ts';
import { doubt, failure, type Objection } from './objection.ts';
import { caseInterval, reliability } from './rates.ts';
import { applicable, type Counts, type Group, type Tally } from './tally.ts';

export interface Standard {
  gate: Gate;
  /** The share of runs that may go unjudged. */
  maxErrorRate: number;
  /** False past the error budget, where the likely cause of a crash is a missing key or server, not the agent. */
  crashesCount: boolean;
  /** A filter left some of the suite's cases out. */
  filtered?: boolean;
}

const FLOORS = [
  'passRate',
  'categoryPassRate',
  'casePassRate',
  'categories',
  'cases',
  'scores',
  'passHatK',
  'passAtK',
] as const;
// 0.1 + 0.2 must meet a floor of 0.3.
const ROUNDING = 1e-9;

export function hasFloor(gate: Gate): boolean {
  return FLOORS.some((floor) => typeof gate[floor] === 'number' || Object.keys(gate[floor] ?? {}).length > 0);
}

export function floorObjections(tally: Tally, cases: readonly Counts[], standard: Standard): Objection[] {
  const { gate } = standard;
  const each = (
    kind: string,
    groups: Map<string, Group>,
    shared: number | undefined,
    own: Record<string, number> = {},
  ): Objection[] =>
    [...groups].flatMap(([name, counts]) => {
      const least = Object.hasOwn(own, name) ? own[name] : shared;
      return least === undefined ? [] : rateFloor(`${kind} "${name}": `, counts, least, standard);
    });
  const lacksCategories =
    gate.categoryPassRate !== undefined &&
    tally.byCategory.size === 0 &&
    !hasFloor({ ...gate, categoryPassRate: undefined });
  return [
    ...(gate.passRate === undefined ? [] : overallFloor(tally.total, cases, gate.passRate, standard)),
    ...each('category', tally.byCategory, gate.categoryPassRate, gate.categories),
    ...(gate.casePassRate === undefined && !gate.cases
      ? []
      : each('case', tally.byCase, gate.casePassRate, gate.cases)),
    ...(lacksCategories ? doubt('the only floor is for categories, and no case has one') : []),
    ...idleFloors('category', tally.byCategory, gate.categories, standard),
    ...idleFloors('case', tally.byCase, gate.cases, standard),
    ...reliabilityFloors(cases, standard),
    ...scoreFloors(tally, standard),
  ];
}

/** A floor for one category or case must have had something to judge. */
function idleFloors(
  kind: string,
  groups: Map<string, Group>,
  floors: Record<string, number> | undefined,
  { filtered }: Standard,
): Objection[] {
  return Object.keys(floors ?? {}).flatMap((name) => {
    const group = groups.get(name);
    if (group ? applicable(group) > 0 : filtered) return [];
    return doubt(
      `the gate has a floor for the ${kind} "${name}", and none of its runs was checked.${group ? '' : suggestion(name, groups.keys())}`,
    );
  });
}

/** A gate that only names some scores, categories or cases does not excuse the rest: those must all pass. */
export function uncoveredObjections(tally: Tally, standard: Standard): Objection[] {
  const { scores = {}, categories = {}, cases = {}, ...general } = standard.gate;
  if (hasFloor(general)) return [];
  if (!hasFloor({ categories, cases })) {
    const checks = [...(tally.total.checks ?? [])].filter(([name]) => !Object.hasOwn(scores, name));
    return checks.flatMap(([name, counts]) =>
      counts.fail > 0 ? failure(`${name} has no floor, and failed ${plural(counts.fail, 'run')}`) : [],
    );
  }
  const uncovered = [...tally.byCase.values()].filter(
    ({ id, category }) => !Object.hasOwn(cases, id) && !Object.hasOwn(categories, category ?? ''),
  );
  return uncovered.flatMap((counts) => rateFloor(`case "${counts.id}" has no floor: `, counts, 1, standard));
}

/** Fails when the floor is missed whatever the unjudged runs would have been; inconclusive when they decide it. */
function rateFloor(label: string, counts: Counts, least: number, { crashesCount }: Standard): Objection[] {
  const runs = applicable(counts);
  if (runs === 0 || counts.pass / runs >= least - ROUNDING) return [];
  const failed = counts.fail + (crashesCount ? counts.crashed : 0);
  const passed = `${label}${counts.pass} of ${plural(runs, 'run')} passed (${percent(counts.pass / runs)})`;
  const demand = least === 1 ? 'every run must pass' : `the gate needs ${percent(least)}`;
  if ((runs - failed) / runs < least - ROUNDING) return failure(`${passed}; ${demand}`);
  return doubt(`${passed}, and ${runs - counts.pass - failed} could not be judged; ${demand}`);
}

/** With a confidence level, the whole interval must be on one side of the floor. */
function overallFloor(total: Counts, cases: readonly Counts[], least: number, standard: Standard): Objection[] {
  const plain = rateFloor('', total, least, standard);
  const { confidence } = standard.gate;
  const [low = 0, high = 1] = (confidence === undefined ? null : caseInterval(cases, confidence)) ?? [];
  if (confidence === undefined || high < least || low >= least) return plain;
  return doubt(
    `${plural(cases.length, 'case')} cannot show a pass rate of ${percent(least)} with ${percent(confidence)} confidence: ` +
      `it lies between ${percent(low)} and ${percent(high)}`,
  );
}

function reliabilityFloors(cases: readonly Counts[], { gate, crashesCount }: Standard): Objection[] {
  if (!gate.passHatK && !gate.passAtK) return [];
  const seen = reliability(cases);
  // As it would be had every unjudged run passed.
  const atBest = reliability(
    cases.map((counts) => {
      const fail = counts.fail + (crashesCount ? counts.crashed : 0);
      return { ...counts, fail, pass: applicable(counts) - fail, error: 0, inconclusive: 0 };
    }),
  );
  return (
    [
      ['passHatK', 'pass^'],
      ['passAtK', 'pass@'],
    ] as const
  ).flatMap(([measure, label]) =>
    Object.entries(gate[measure] ?? {}).flatMap(([k, least]) => {
      const chance = seen[measure][k];
      if (chance === undefined) return doubt(`${label}${k} needs ${k} trials of every case`);
      if (chance >= least - ROUNDING) return [];
      const reason = `${label}${k} is ${percent(chance)}; the gate needs ${percent(least)}`;
      return (atBest[measure][k] ?? 0) < least - ROUNDING
        ? failure(reason)
        : doubt(`${reason}, and unjudged runs decide it`);
    }),
  );
}

function scoreFloors(tally: Tally, { gate, maxErrorRate }: Standard): Objection[] {
  return Object.entries(gate.scores ?? {}).flatMap(([check, given]) => {
    const known = tally.total.checks ?? new Map();
    if (!known.has(check))
      return doubt(
        `the gate has a floor for "${check}", and no check has that name.${suggestion(check, known.keys())}`,
      );
    const floor = (label: string, group: Group, least: number | undefined): Objection[] => {
      const counts = group.checks?.get(check);
      if (least === undefined || !counts) return [];
      const scored = counts.pass + counts.fail;
      const share = `${scored} of ${applicable(counts)} scored`;
      // Not applying to a case is fine; applying to nothing at all leaves the floor unchecked.
      if (applicable(counts) === 0) return group === tally.total ? doubt(`${check} applied to no run`) : [];
      if (scored === 0 || 1 - scored / applicable(counts) > maxErrorRate + ROUNDING)
        return doubt(`${label}${check}: only ${share}`);
      const mean = counts.sum / scored;
      return mean >= least - ROUNDING
        ? []
        : failure(`${label}${check} has a mean of ${Number(mean.toPrecision(4))} (${share}); the gate needs ${least}`);
    };
    const { mean, categoryMean, caseMean } =
      typeof given === 'number' ? { mean: given, categoryMean: undefined, caseMean: undefined } : given;
    return [
      ...floor('', tally.total, mean ?? Number.NEGATIVE_INFINITY),
      ...[...tally.byCategory].flatMap(([name, group]) => floor(`category "${name}": `, group, categoryMean)),
      ...[...tally.byCase].flatMap(([name, group]) => floor(`case "${name}": `, group, caseMean)),
    ];
  });
}
