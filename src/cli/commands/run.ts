import type { Auditor } from '../../audits/counterfactual/auditor.ts';
import type { Coordinator } from '../../cluster/coordinator.ts';
import { badInput } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';
import { auditText } from '../../report/counterfactual-view.ts';
import { colour } from '../../report/style.ts';
import { isServer, shareLocation, storeLocation } from '../../store/location.ts';
import type { ScoredRun, Store } from '../../store/store.ts';
import type { LoadedSuite } from '../../suite/load.ts';
import type { Planned } from '../../suite/plan.ts';
import { Runner } from '../../suite/runner.ts';
import { Spend } from '../../suite/spend.ts';
import { type Distributed, distributed } from '../distributed.ts';
import { Gating, tallyFor } from '../gating.ts';
import { LiveReport } from '../live-report.ts';
import type { Output } from '../output.ts';
import { dryRun, planRun, type RunOptions } from '../run-plan.ts';
import { stopOnSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

export default async function run(output: Output, path: string, options: RunOptions): Promise<number> {
  const location = storeLocation(options.store);
  shareLocation(location);
  const cluster = distributed(output, path, options, location);
  const gating = await Gating.prepare(options, location);
  const { loaded, planned } = await planRun(output, path, options, location, gating);
  const auditors = await auditorsFor(loaded, planned);
  if (cluster && auditors.length > 0)
    throw badInput(
      `${path} has a counterfactual audit, which runs in one process only. Leave out --distributed, or the audited cases.`,
    );
  const auditRuns = auditors.reduce((sum, { mostRuns }) => sum + mostRuns, 0);
  if (options.dryRun) return dryRun(output, loaded, planned, location, auditRuns);
  return withStore(location, 'write', (store) =>
    execute(output, path, loaded, planned, store, gating, auditors, cluster),
  );
}

/** Their code is loaded only for a suite that has one. */
async function auditorsFor({ suite }: LoadedSuite, { cases }: Planned): Promise<Auditor[]> {
  if (![suite, ...cases].some(({ checks }) => checks?.some(({ audit }) => audit))) return [];
  return (await import('../../audits/counterfactual/auditor.ts')).Auditor.forCases(suite, cases);
}

async function execute(
  output: Output,
  path: string,
  loaded: LoadedSuite,
  planned: Planned,
  store: Store,
  gating: Gating,
  auditors: Auditor[],
  cluster: Distributed | undefined,
): Promise<number> {
  const distribution = await cluster?.open(loaded);
  const { experiment } = planned;
  const { id, plan } = experiment;
  const gate = gating.gate(plan.gate);
  plan.baseline = gating.baselineId;
  plan.heldAgainst = await gating.readStanding(store, experiment, gate);
  const tally = tallyFor(gate);
  const report = new LiveReport(output, tally, experiment.planned);

  const spend = new Spend();
  let runner: Runner | Coordinator | undefined;

  const conclude = (): number => {
    const unfinished = runner?.stopped && tally.runs < experiment.planned;
    // Others may run the suite on a shared store meanwhile.
    const resume = isServer(store.location) ? ['--resume', '--experiment', id] : ['--resume'];
    const reasons = unfinished
      ? [
          `stopped: ${runner?.stopped}`,
          `continue with: ${output.command('run', path, ...resume, ...(cluster?.flags ?? []))}`,
        ]
      : [];
    const counterfactuals = auditors.flatMap(({ result }) => result ?? []);
    for (const result of counterfactuals) output.say(...auditText(result, (...words) => output.command(...words)));
    const redelivered = (runner && 'progress' in runner && runner.progress.redelivered) || undefined;
    if (redelivered)
      warning(
        `${plural(redelivered, 'trial')} lost a worker and began again, so a real write may have been made twice.`,
      );
    return gating.conclude(output, { experiment, tally, gate, spend, reasons, counterfactuals, redelivered });
  };
  const warning = (message: string): void => report.warn(message);
  const blocked = (results: ScoredRun[]): void => {
    for (const result of results) if (!result.run.variant) report.add(result);
    report.finish(id);
    gating.skipHtml(output, id);
    output.exitNow(conclude());
  };

  const size = `${plural(plan.cases.length, 'case')}${plan.trials > 1 ? ` × ${plan.trials} trials` : ''}`;
  output.say(`${colour.bold(clip(experiment.name))}: ${size} ${colour.dim(`(experiment ${id}, seed ${plan.seed})`)}`);
  stopOnSignal({ stop: (reason) => runner?.stop(reason), cancel: () => runner?.cancel() }, warning);
  try {
    let work = { loaded, planned };
    if (auditors.length > 0) {
      const { AuditPhase } = await import('../../audits/counterfactual/audit-phase.ts');
      const phase = new AuditPhase(
        auditors,
        loaded,
        planned,
        store,
        { saved: () => undefined, warning, blocked },
        spend,
      );
      output.say(
        colour.dim(
          `auditing first, with at most ${plural(
            auditors.reduce((sum, { mostRuns }) => sum + mostRuns, 0),
            'run',
          )} (experiment ${phase.experiment})`,
        ),
      );
      runner = phase.runner;
      work = await phase.run();
    }
    if (!runner?.stopped) {
      const events = {
        saved: (result: ScoredRun) => report.add(result),
        found: (result: ScoredRun) => report.add(result, false),
      };
      if (distribution) {
        const { Coordinator } = await import('../../cluster/coordinator.ts');
        runner = new Coordinator(loaded.suite, planned, store, { ...events, warning }, spend, distribution);
      } else runner = new Runner(work.loaded, work.planned, store, { ...events, warning, blocked }, spend);
      await runner.run();
    }
  } finally {
    report.finish(id);
  }
  const code = conclude();
  await gating.writeHtml(output, store);
  return code;
}
