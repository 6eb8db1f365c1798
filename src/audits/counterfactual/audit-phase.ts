import type { Check } from '../../checks/check.ts';
import { experimentPayload, scoresPayload } from '../../store/payloads.ts';
import type { ScoredRun, Store } from '../../store/store.ts';
import type { LoadedSuite } from '../../suite/load.ts';
import type { Planned } from '../../suite/plan.ts';
import { Runner, type RunnerEvents } from '../../suite/runner.ts';
import type { Spend } from '../../suite/spend.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import type { Auditor } from './auditor.ts';
import { counterfactualId } from './beside.ts';

/**
 * The counterfactual audits of one experiment, which come before its own runs. Their altered applications are sealed
 * in an experiment beside it, so that they neither count among its runs nor thin out its failures.
 */
export class AuditPhase {
  readonly runner: Runner;
  readonly experiment: string;
  private readonly auditors: Auditor[];
  private readonly loaded: LoadedSuite;
  private readonly planned: Planned;
  private readonly beside: Planned;
  private readonly store: Store;
  private readonly stored = new Map<string, ScoredRun>();

  constructor(
    auditors: Auditor[],
    loaded: LoadedSuite,
    planned: Planned,
    store: Store,
    events: Omit<RunnerEvents, 'found'>,
    spend: Spend,
  ) {
    const { id, name, startedAt, plan } = planned.experiment;
    this.auditors = auditors;
    this.loaded = loaded;
    this.planned = planned;
    this.store = store;
    this.experiment = counterfactualId(id);
    const { suite, code, setup, seed } = plan;
    const own = { suite, code, setup, seed, trials: 1, gate: null, cases: [], whole: false };
    this.beside = {
      ...planned,
      experiment: { id: this.experiment, origin: 'audit', name, startedAt, planned: 0, plan: own },
    };
    const found = (result: ScoredRun): void => void this.stored.set(`${result.run.trial} ${result.run.case}`, result);
    this.runner = new Runner(loaded, this.beside, store, { ...events, found }, spend);
  }

  /** Gives the suite and its cases with each audit's findings in place of its check. */
  async run(): Promise<{ loaded: LoadedSuite; planned: Planned }> {
    const { auditors, loaded, planned, store, stored } = this;
    // In this order, "latest" names the suite's own experiment, and an interrupted audit can be resumed.
    await store.append(experimentPayload(this.beside.experiment));
    await store.append(experimentPayload(planned.experiment));
    const { concurrency = DEFAULTS.concurrency } = loaded.suite;
    await this.runner.session(async (play) => {
      for (const [number, auditor] of auditors.entries()) {
        // Two audits of one attribute would otherwise name their runs alike.
        const suffix = number === 0 ? '' : `#${number + 1}`;
        const playOnce: typeof play = async (testCase, trial) =>
          stored.get(`${trial} ${testCase.id}${suffix}`) ?? play({ ...testCase, id: testCase.id + suffix }, trial);
        await auditor.audit(playOnce, concurrency, planned.experiment.plan.seed);
        await Promise.all([...auditor.pairScores].map(([run, score]) => store.append(scoresPayload(run, [score]))));
      }
    });
    const settle = (checks: Check[] | undefined): Check[] | undefined =>
      checks?.map(
        (check) =>
          auditors.find(({ check: own }) => own.name === check.name && own.source === check.source)?.settled() ?? check,
      );
    return {
      loaded: { ...loaded, suite: { ...loaded.suite, checks: settle(loaded.suite.checks) } },
      planned: {
        ...planned,
        cases: planned.cases.map((testCase) => ({ ...testCase, checks: settle(testCase.checks) })),
      },
    };
  }
}
