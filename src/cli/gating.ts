import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { badInput } from '../core/errors.ts';
import type { Experiment, Gate, HeldAgainst } from '../core/experiment.ts';
import { writeWhole } from '../core/files.ts';
import { isAmong } from '../core/score.ts';
import { heldAgainst } from '../gate/accepted-model.ts';
import { baselineText } from '../gate/baseline-text.ts';
import type { Standing } from '../gate/sign-off.ts';
import { type Results, Tally } from '../gate/tally.ts';
import { resultsOf, type Summary, summarise } from '../gate/verdict.ts';
import { spendDocument, summaryText } from '../report/experiment-view.ts';
import type { Printed } from '../report/html-experiment.ts';
import { junitReport } from '../report/junit.ts';
import { markdownReport } from '../report/markdown.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import type { Spend } from '../suite/spend.ts';
import { GATE_FLAG_RULES } from '../suite/validate.ts';
import { flagValues } from './flags.ts';
import { type CommonOptions, EXIT_FOR_VERDICT, type Output } from './output.ts';
import { baselinePath, type ReportFormat, reportFiles } from './report-files.ts';
import { withStore } from './with-store.ts';

export interface GateOptions extends CommonOptions, Pick<Gate, keyof typeof GATE_FLAG_RULES> {
  baseline?: string;
  saveBaseline?: string;
  report?: string[];
}

export interface Conclusion {
  experiment: Experiment;
  tally: Tally;
  gate: Gate | null;
  spend?: Spend;
  counterfactuals?: object[];
  /** Runs whose trial a lost worker had held. */
  redelivered?: number | undefined;
  /** Added to the verdict's own. */
  reasons?: string[];
}

const REPORTS: Record<Exclude<ReportFormat, 'html'>, (summary: Summary, tally: Tally, of: Experiment) => string> = {
  json: (summary) => `${JSON.stringify(summary, null, 2)}\n`,
  junit: junitReport,
  markdown: markdownReport,
};

/** What `run`, `check` and `gate` share: the gate's flags, the baseline, and the reports. */
export class Gating {
  private readonly flags: Gate;
  private readonly reports: { format: ReportFormat; path: string }[];
  private readonly saveTo: string | undefined;
  /** Loading a suite changes the working directory. */
  private readonly home = process.cwd();
  private baseline: Results | undefined;
  private baselineExperiment: Experiment | undefined;
  private standing: Standing = {};
  private checks: string[] | undefined;
  private printed: Printed | undefined;

  private constructor(options: GateOptions) {
    this.flags = flagValues(GATE_FLAG_RULES, options);
    this.reports = reportFiles(options.report);
    this.saveTo = options.saveBaseline && baselinePath(options.saveBaseline);
  }

  /** Before any suite is loaded or run: paths are from the caller's folder, and a mistake in them costs nothing yet. */
  static async prepare(options: GateOptions, location: string, checks?: string[]): Promise<Gating> {
    const gating = new Gating(options);
    gating.checks = checks;
    const { baseline: name } = options;
    if (name === undefined) {
      if (options.maxCostIncrease === undefined && options.maxLatencyIncrease === undefined) return gating;
      throw badInput('A limit on the increase in cost or latency needs something to compare with. Add --baseline.');
    }
    if (/[./\\]/.test(name) || existsSync(name))
      gating.baseline = (await import('../gate/baseline-file.ts')).readBaselineFile(name);
    else {
      await withStore(location, 'read', async (store) => {
        gating.baselineExperiment = await store.findExperiment(name);
        await gating.tallyBaseline(store, checks);
      });
    }
    return gating;
  }

  /** Counts a stored baseline by these checks alone, so that both sides are measured alike. */
  async tallyBaseline(store: Store, checks?: string[]): Promise<void> {
    const experiment = this.baselineExperiment;
    this.checks = checks;
    if (experiment) this.baseline = resultsOf(experiment, await tallyStored(store, experiment, null, checks));
  }

  get baselineId(): string | undefined {
    return this.baseline?.experiment;
  }

  /** The suite's gate, with the flags on top. */
  gate(own: Gate | null | undefined): Gate | null {
    return own || Object.keys(this.flags).length > 0 ? { ...own, ...this.flags } : null;
  }

  /** Reads what `conclude` must know about sign-off. Gives what the plan must seal, where that matters. */
  async readStanding(store: Store, experiment: Experiment, gate: Gate | null): Promise<HeldAgainst | undefined> {
    this.standing = { decision: await store.decision(experiment.id) };
    if (!gate?.signOff) return undefined;
    const held = await heldAgainst(store, experiment, this.baseline);
    this.standing.accepted = held.model ?? undefined;
    this.standing.imported = (await store.importedExperiments()).has(experiment.id);
    return held;
  }

  /** Prints the verdict, writes the files but the HTML, and gives the exit code. It never waits. */
  conclude(
    output: Output,
    { experiment, tally, gate, spend, counterfactuals, redelivered, reasons = [] }: Conclusion,
  ): number {
    const summary = {
      ...summarise({ experiment, tally, gate, baseline: this.baseline, standing: this.standing }),
      seed: experiment.plan?.seed ?? null,
      spend: spend ? spendDocument(spend) : null,
      counterfactuals,
      redelivered,
    };
    const status = summary.signOff?.status;
    if (status === 'pending' && this.standing.imported)
      summary.reasons.push('it was imported: decide on it where it ran, then import a new bundle with --key');
    else if (status === 'pending' && summary.verdict !== 'fail' && tally.runs >= experiment.planned)
      summary.reasons.push(`someone other than its author can run: ${output.command('approve', experiment.id)}`);
    summary.reasons.push(...reasons);
    output.say(...summaryText(summary, spend));
    for (const { format, path } of this.reports)
      if (format !== 'html') this.write(output, path, REPORTS[format](summary, tally, experiment));
    this.printed = { experiment, tally, gate, baseline: this.baseline, summary, checks: this.checks };
    if (this.saveTo && tally.runs < experiment.planned)
      output.warn(`The experiment is incomplete, so ${this.saveTo} was not written.`);
    // As a baseline, its model would count as accepted.
    else if (this.saveTo && (status === 'pending' || status === 'rejected'))
      output.warn(`The experiment has not been approved, so ${this.saveTo} was not written.`);
    else if (this.saveTo) this.write(output, this.saveTo, baselineText(resultsOf(experiment, tally)));
    if (output.json) output.result(summary, () => []);
    return EXIT_FOR_VERDICT[summary.verdict];
  }

  /** After `conclude`. Only this loads the viewer. */
  async writeHtml(output: Output, store: Store): Promise<void> {
    if (this.htmlPaths.length === 0 || !this.printed) return;
    const { experimentContents } = await import('../report/html-experiment.ts');
    const { htmlReport } = await import('../report/html.ts');
    const html = htmlReport(await experimentContents(store, this.printed));
    for (const path of this.htmlPaths) this.write(output, path, html);
  }

  /** In its place, when the event loop is blocked and the store cannot be read. */
  skipHtml(output: Output, experiment: string): void {
    for (const path of this.htmlPaths) {
      const command = output.command('gate', experiment, '--report', `html=${path}`);
      output.warn(`The process is blocked, so ${path} was not written. Write it with: ${command}`);
    }
  }

  private write(output: Output, path: string, text: string): void {
    writeWhole(path, text);
    const shown = relative(this.home, path);
    output.say(`Wrote ${shown.startsWith('..') ? path : shown}.`);
  }

  private get htmlPaths(): string[] {
    return this.reports.flatMap(({ format, path }) => (format === 'html' ? path : []));
  }
}

export function tallyFor(gate: Gate | null): Tally {
  return new Tally(Object.keys(gate?.scores ?? {}));
}

/** `checks` leaves out every other check's scores; a crash still counts. */
export async function tallyStored(
  store: Store,
  experiment: Experiment,
  gate: Gate | null,
  checks?: string[],
): Promise<Tally> {
  const tally = tallyFor(gate);
  for (const id of await store.runIds(experiment.id)) {
    const { run, scores } = (await store.run(id)) as ScoredRun;
    tally.add({
      run,
      scores: checks ? scores.filter(({ check }) => isAmong(check, checks)) : scores,
    });
  }
  for (const erased of await store.erasedRuns(experiment.id)) tally.add(erased);
  return tally;
}
