import { codeChanges, setupChanges } from '../../core/changes.ts';
import { badInput } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';
import { compare } from '../../gate/comparison.ts';
import { doubt, type Objection } from '../../gate/objection.ts';
import { resultsOf, standardOf } from '../../gate/verdict.ts';
import type { Catalog } from '../catalog.ts';
import type { CaseChange, ExperimentComparison } from '../schema/experiments.ts';
import { experimentDetail, experimentId, experimentRow } from './detail.ts';
import { capped, type RankedCase, rankCases } from './grid.ts';
import { keep, keptAs, type Pause, type Worked } from './kept.ts';
import { type Reading, readExperiment, runningOf, unlessBroken } from './reading.ts';

type KeptComparison = Omit<ExperimentComparison, 'before' | 'after'>;

const MAX_CASES = 100;
const MAX_LINES = 30;

/** Without `other`, with its baseline, else with the suite's experiment before it. */
export async function compareExperiments(
  catalog: Catalog,
  name: string,
  other?: string,
): Promise<ExperimentComparison> {
  const { id, earlier } = await experimentDetail(catalog, name);
  const before = other ? await experimentId(catalog, other) : earlier;
  if (before === null) throw badInput(`Experiment ${id} is the first of its suite. Name one to compare it with.`);
  const key = `${id} ${before}`;
  const kept = await keep(
    catalog,
    { key, experiment: id },
    ({ pause }) => workOutComparison(catalog, before, id, pause),
    () => keptAs<KeptComparison>(catalog, 'answer', key),
  );
  return { before: await experimentRow(catalog, before), after: await experimentRow(catalog, id), ...kept };
}

async function workOutComparison(catalog: Catalog, earlier: string, later: string, pause: Pause): Promise<Worked> {
  const [then, now] = [await readExperiment(catalog, earlier, pause), await readExperiment(catalog, later, pause)];
  const byName = async ({ runs }: Reading): Promise<Map<string, RankedCase>> =>
    new Map((await rankCases(runs, pause)).map((each) => [each.name, each]));
  const [casesThen, casesNow] = [await byName(then), await byName(now)];
  const results = (reading: Reading) => resultsOf(reading.experiment, reading.tally);
  await pause();
  const standard = standardOf({ ...now, gate: now.experiment.plan?.gate ?? null }, true);
  const { comparison, objections, notes } = compare(results(then), results(now), standard);
  await pause();

  const change = (name: string, broke: boolean): CaseChange => {
    const [before, after] = [casesThen.get(name), casesNow.get(name)] as [RankedCase, RankedCase];
    const { objection } = (broke ? after : before).worst;
    return { name, before: sideOf(before, broke), after: sideOf(after, !broke), objection };
  };
  const named = (names: string[], cases: Map<string, RankedCase>) =>
    capped(names, MAX_CASES, (name) => {
      const { facts, status } = (cases.get(name) as RankedCase).worst;
      return { name, run: facts.id, status };
    });
  const all = [...objections, ...gapsIn(then, 'earlier'), ...gapsIn(now, 'later')];
  const { comparable, cases, before, after, p, detectableDrop, cost, latencyMs } = comparison;
  const answer: KeptComparison = {
    verdict: all.some(({ verdict }) => verdict === 'fail') ? 'fail' : all.length > 0 ? 'inconclusive' : 'pass',
    reasons: [...all.slice(0, MAX_LINES).map(({ reason }) => reason), ...notes].map((reason) => clip(reason, 400)),
    ...{ comparable, cost, latencyMs, paired: { cases, before, after, p, detectableDrop } },
    broke: capped(comparison.broke, MAX_CASES, (name) => change(name, true)),
    fixed: capped(comparison.fixed, MAX_CASES, (name) => change(name, false)),
    added: named(comparison.added, casesNow),
    removed: named(comparison.removed, casesThen),
    edited: named(comparison.edited, casesNow),
    ...(await differences(catalog, then, now)),
  };
  return { answer, other: earlier, runs: then.runs.length + now.runs.length, running: runningOf(now, then) };
}

/** The better side is shown by a run that passed, and the worse by its worst. */
function sideOf({ runs, worst, passed }: RankedCase, isBetter: boolean): CaseChange['before'] {
  const { facts, status } = (isBetter && runs.find((run) => run.status === 'pass')) || worst;
  return { run: facts.id, status, passed, runs: runs.length };
}

function gapsIn({ experiment, tally, tampered }: Reading, which: string): Objection[] {
  const unjudged = tally.total.error + tally.total.inconclusive;
  const gaps = [
    tampered > 0 && `has ${plural(tampered, 'run')} that changed after sealing`,
    tally.erased > 0 && `has ${plural(tally.erased, 'erased run')}`,
    tally.runs < experiment.planned && `has only ${tally.runs} of ${plural(experiment.planned, 'planned run')}`,
    which === 'later' &&
      !standardOf({ experiment, tally, gate: experiment.plan?.gate ?? null }, true).crashesCount &&
      `has ${plural(unjudged, 'run')} that could not be scored`,
  ];
  return gaps.flatMap((gap) => (gap ? doubt(`the ${which} experiment ${gap}`) : []));
}

async function differences({ store }: Catalog, ...sides: Reading[]): Promise<Pick<KeptComparison, 'code' | 'setup'>> {
  const [then, now] = sides.map(({ experiment }) => experiment.plan);
  if (!then || !now) return { code: null, setup: null };
  const [before, after] = await Promise.all([then, now].map(({ code }) => unlessBroken(store.code(code.hash))));
  return {
    code: before && after ? capped(codeChanges(before, after), MAX_LINES) : null,
    setup: capped(setupChanges(then.setup, now.setup), MAX_LINES),
  };
}
