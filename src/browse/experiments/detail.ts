import { counterfactualId } from '../../audits/counterfactual/beside.ts';
import { clip } from '../../core/text.ts';
import { modelsOf } from '../../gate/sign-off.ts';
import type { Rate, Summary } from '../../gate/verdict.ts';
import { sum } from '../../stats/significance.ts';
import type { Catalog } from '../catalog.ts';
import type { Page } from '../schema/common.ts';
import {
  type Capped,
  type CaseQuery,
  type CaseRow,
  type ExperimentDetail,
  ExperimentRow,
  type GroupRate,
} from '../schema/experiments.ts';
import { areMixed, capped, caseRow, isTroubled, rankCases, readGrid, writeGrid } from './grid.ts';
import { judge } from './judging.ts';
import { keep, keptAs, sealedRuns, type Work, type Worked } from './kept.ts';
import { readExperiment, runningOf, SEAL_CHECK, type SeenRun } from './reading.ts';

type KeptDetail = Omit<ExperimentDetail, 'earlier' | 'audit'>;

const MAX_FAILURES = 5;
const MAX_FLAKY = 8;
const MAX_GROUPS = 50;
const MAX_MODELS = 20;

/** A whole id, from a unique prefix or `latest`. It throws for an experiment that was erased or tampered with. */
export async function experimentId(catalog: Catalog, name: string): Promise<string> {
  if (catalog.all('SELECT 1 FROM experiments WHERE id = ? AND fault IS NULL', name).length > 0) return name;
  return (await catalog.store.findExperiment(name)).id;
}

export function experimentRow(catalog: Catalog, id: string): Promise<ExperimentRow> {
  return current(catalog, id, () => ({
    ...keptAs<ExperimentRow>(catalog, 'brief', id),
    finished: sealedRuns(catalog, id),
  }));
}

export async function experimentDetail(catalog: Catalog, name: string): Promise<ExperimentDetail> {
  const id = await experimentId(catalog, name);
  return current(catalog, id, () => {
    const kept = keptAs<KeptDetail>(catalog, 'answer', id);
    const [previous] = catalog.all<{ id: string }>(
      `SELECT p.id FROM experiments e JOIN experiments p USING (name, origin)
       WHERE e.id = ? AND p.seq < e.seq AND origin IN ('suite', 'import') ORDER BY p.seq DESC LIMIT 1`,
      id,
    );
    const [audit] = catalog.all<{ id: string }>('SELECT id FROM experiments WHERE id = ?', counterfactualId(id));
    const earlier = kept.baseline?.isStored ? kept.baseline.id : (previous?.id ?? null);
    return { ...kept, finished: sealedRuns(catalog, id), earlier, audit: audit?.id ?? null };
  });
}

export async function listCases(catalog: Catalog, name: string, query: CaseQuery): Promise<Page<CaseRow>> {
  const id = await experimentId(catalog, name);
  return current(catalog, id, () => readGrid(catalog, id, query));
}

function current<T>(catalog: Catalog, id: string, read: () => T): Promise<T> {
  return keep(catalog, { key: id, experiment: id }, (work) => workOutDetail(catalog, id, work), read);
}

async function workOutDetail(catalog: Catalog, id: string, work: Work): Promise<Worked> {
  const reading = await readExperiment(catalog, id, work.pause);
  const { experiment, tally, runs, lastRunAt } = reading;
  const { name, origin, startedAt, planned, plan } = experiment;
  const { summary, status, reasons, command, baseline, imported } = await judge(catalog, reading, work.pause);
  const cases = await rankCases(runs, work.pause);
  await writeGrid(catalog, runs, cases, work);
  const signOff = status === 'tampered' || status === 'unchecked' ? null : summary.signOff;
  const flaky = cases.filter((each) => areMixed(each.runs));
  const answer: KeptDetail = {
    ...{ id, name, origin, startedAt, planned, status, command, lastRunAt },
    ...reasonsOf(reasons),
    ...ratesOf(summary),
    finished: tally.runs,
    models: modelsOf(experiment, tally).slice(0, MAX_MODELS),
    awaitsSignOff: signOff?.status === 'pending',
    author: experiment.author ?? null,
    file: plan?.suite.path ?? null,
    commit: plan?.code.commit ?? null,
    floor: plan?.gate?.passRate ?? null,
    baseline: plan?.baseline === undefined ? null : { id: plan.baseline, isStored: baseline !== undefined },
    signOff: signOff && { status: signOff.status, accepted: signOff.accepted, imported },
    cases: cases.length,
    failures: capped(cases.filter(isTroubled), MAX_FAILURES, caseRow),
    flaky: capped(flaky, MAX_FLAKY, caseRow),
    ...spentOn(runs),
  };
  return {
    ...{ answer, brief: ExperimentRow.parse(answer), other: plan?.baseline },
    ...{ runs: runs.length + (baseline?.runs.length ?? 0), running: runningOf(reading) },
  };
}

export function reasonsOf(all: string[]): Pick<ExperimentDetail, 'reason' | 'reasons'> {
  const reasons = all.map((reason) => clip(reason, 400));
  return { reason: reasons[0] ?? null, reasons };
}

type Rates = 'counts' | 'passRate' | 'interval' | 'confidence' | 'allPass' | 'categories' | 'personas' | 'checks';

export function ratesOf(summary: Summary): Pick<ExperimentDetail, Rates> {
  const { counts, passRate, interval, confidence, passHatK } = summary;
  const { [SEAL_CHECK]: _seal, ...checks } = summary.checks;
  const k = Object.keys(passHatK).length;
  return {
    ...{ counts, passRate, interval, confidence },
    allPass: k > 1 ? { k, chance: passHatK[k] as number } : null,
    categories: worstFirst(summary.categories),
    personas: worstFirst(summary.personas),
    checks: worstFirst(checks),
  };
}

function worstFirst(groups: Record<string, Rate & { mean?: number | null }>): Capped<GroupRate> {
  // Without a rate, a group whose runs broke is among the worst, and one that was only skipped comes last.
  const rank = ({ passRate, counts }: Rate): number => passRate ?? (counts.error + counts.inconclusive > 0 ? 0 : 2);
  const all = Object.entries(groups).sort(([, a], [, b]) => rank(a) - rank(b));
  return capped(all, MAX_GROUPS, ([name, group]) => ({
    name,
    counts: group.counts,
    passRate: group.passRate,
    mean: group.mean ?? null,
  }));
}

function spentOn(runs: SeenRun[]): Pick<ExperimentDetail, 'cost' | 'latencyMs'> {
  const costs = runs.map(({ facts }) => facts.cost).filter((cost) => cost !== null);
  // A crash is quick, and must not flatter the figures.
  const known = runs.map(({ facts, crashed }) => (crashed ? null : facts.durationMs)).filter((ms) => ms !== null);
  const times = Float64Array.from(known).sort();
  const at = (share: number): number | null => times[Math.ceil(share * times.length) - 1] ?? null;
  return {
    cost: { total: costs.length > 0 ? sum(costs) : null, known: costs.length, unknown: runs.length - costs.length },
    latencyMs: { median: at(0.5), p95: at(0.95), known: times.length },
  };
}
