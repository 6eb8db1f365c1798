import { plural } from '../../core/text.ts';
import { heldAgainst } from '../../gate/accepted-model.ts';
import type { Standing } from '../../gate/sign-off.ts';
import type { Results } from '../../gate/tally.ts';
import { type Judged, resultsOf, type Summary, summarise } from '../../gate/verdict.ts';
import type { Catalog } from '../catalog.ts';
import type { Status } from '../schema/common.ts';
import type { Pause } from './kept.ts';
import { type Reading, readExperiment, unlessBroken } from './reading.ts';

export interface Judgement {
  summary: Summary;
  status: Status;
  reasons: string[];
  /** The words after `inquest` that give the same verdict. */
  command: string[] | null;
  baseline: Reading | undefined;
  imported: boolean;
}

/** The verdict that `inquest run` printed, as the store stands now. */
export async function judge(catalog: Catalog, reading: Reading, pause: Pause): Promise<Judgement> {
  const { experiment, tally, tampered } = reading;
  const { baseline, lostBaseline } = await baselineOf(catalog, experiment.plan?.baseline, pause);
  await pause();
  const results = baseline && resultsOf(baseline.experiment, baseline.tally);
  const standing = await unlessBroken(standingOf(catalog, reading, results));
  await pause();
  const summary = summarise({
    ...{ experiment, tally, gate: experiment.plan?.gate ?? null, lostBaseline, standing },
    baseline: results,
  });
  const { verdict, reasons } = summary;
  const known = { summary, baseline, imported: standing?.imported ?? false };
  if (tampered > 0) {
    const reason = `${plural(tampered, 'run was', 'runs were')} changed after sealing, so no verdict can be given`;
    return { ...known, status: 'tampered', reasons: [reason], command: ['verify'] };
  }
  const instead = insteadOfVerdict(reading);
  if (instead) return { ...known, status: 'unchecked', reasons: [instead], command: null };
  if (!standing) {
    const reason = 'what was decided on its sign-off has been erased or tampered with';
    const status = verdict === 'fail' ? 'fail' : 'inconclusive';
    return { ...known, status, reasons: [...reasons, reason], command: null };
  }
  const against = baseline ? ['--baseline', baseline.experiment.id] : [];
  return { ...known, status: verdict, reasons, command: lostBaseline ? null : ['gate', experiment.id, ...against] };
}

function insteadOfVerdict({ experiment, runs }: Reading): string | undefined {
  if (experiment.origin === 'explore') return 'a search for failures: it picks its runs, so they have no pass rate';
  if (experiment.origin === 'audit') return 'the altered applications of a counterfactual audit';
  const isUnscored = runs.every(({ status }) => status === 'unchecked' || status === 'erased');
  return experiment.origin === 'import' && isUnscored ? 'imported runs that nothing has scored yet' : undefined;
}

async function baselineOf(
  catalog: Catalog,
  id: string | undefined,
  pause: Pause,
): Promise<Pick<Judged, 'lostBaseline'> & { baseline?: Reading }> {
  if (id === undefined) return {};
  const [listed] = catalog.all<{ fault: string | null }>('SELECT fault FROM experiments WHERE id = ?', id);
  const baseline = listed?.fault === null ? await readExperiment(catalog, id, pause) : undefined;
  if (baseline?.tampered === 0) return { baseline };
  const why = !listed ? 'is not in this store' : listed.fault === 'erased' ? 'was erased' : 'was tampered with';
  return { lostBaseline: `its baseline, experiment ${id}, ${why}, so the comparison with it cannot be repeated` };
}

async function standingOf({ store }: Catalog, { experiment }: Reading, baseline?: Results): Promise<Standing> {
  const decision = await store.decision(experiment.id);
  if (!experiment.plan?.gate?.signOff) return { decision };
  // The plan sealed what the baseline made of the accepted model. Only a decision on the baseline can change that.
  const decided = baseline && (await store.decision(baseline.experiment)) ? baseline : undefined;
  const accepted = (await heldAgainst(store, experiment, decided)).model ?? undefined;
  return { decision, accepted, imported: (await store.importedExperiments()).has(experiment.id) };
}
