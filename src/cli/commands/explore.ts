import { relative, resolve } from 'node:path';
import { badInput } from '../../core/errors.ts';
import { seededRandom } from '../../core/random.ts';
import { whole } from '../../core/rules.ts';
import { AGENT_CHECK, ISOLATION_CHECK, MOCKS_CHECK, MODEL_CHECK, TESTER_CHECK } from '../../core/score.ts';
import { clip, plural } from '../../core/text.ts';
import { spendDocument, spendText } from '../../report/experiment-view.ts';
import { findingText, findingView } from '../../report/explore-view.ts';
import { ProgressBar } from '../../report/progress.ts';
import { badge, colour } from '../../report/style.ts';
import { shareLocation, storeLocation } from '../../store/location.ts';
import type { Store } from '../../store/store.ts';
import { materialOf, originsOf, savedCase, trialCaseOf } from '../../suite/exploring.ts';
import { FindingsFile } from '../../suite/findings-file.ts';
import type { LoadedSuite } from '../../suite/load.ts';
import { type Filters, type Planned, planExperiment, selectCases } from '../../suite/plan.ts';
import { Runner } from '../../suite/runner.ts';
import { type Case, DEFAULTS, type Suite } from '../../suite/suite.ts';
import { SETTING_RULES } from '../../suite/validate.ts';
import { type Exploration, explore } from '../../testers/explore/explore.ts';
import type { Variation } from '../../testers/explore/variation.ts';
import { flagValues } from '../flags.ts';
import { type CommonOptions, EXIT, EXIT_FOR_VERDICT, type Output } from '../output.ts';
import { loadRunnable } from '../run-plan.ts';
import { stopOnSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

interface Options extends CommonOptions, Filters, Pick<Suite, keyof typeof SETTING_RULES> {
  runs?: number;
  out?: string;
  bail?: boolean;
}

/** What the search did, beside what it found. */
interface Effort extends Exploration {
  runner: Runner;
  /** Runs in which some check gave a verdict, and the reason of one in which none did. */
  judged: number;
  doubt: string | undefined;
}

const DEFAULT_RUNS = 500;
const UNJUDGED = [ISOLATION_CHECK, MOCKS_CHECK, MODEL_CHECK, TESTER_CHECK];

export default async function exploreCommand(output: Output, path: string, options: Options): Promise<number> {
  const location = storeLocation(options.store);
  shareLocation(location);
  const { runs = DEFAULT_RUNS, ...settings } = flagValues({ ...SETTING_RULES, runs: whole(10, 1_000_000) }, options);
  const home = process.cwd();
  const file = new FindingsFile(resolve(options.out ?? `${path.replace(/\.\w+$/, '')}.findings.yaml`));
  const given = await loadRunnable(path);
  const loaded = { ...given, suite: { ...given.suite, ...settings } };
  const cases = selectCases(loaded.suite, options).filter(({ like }) => like === undefined);
  if (cases.length === 0) throw badInput('Every chosen case is like another. Choose one that stands by itself.');
  const planned = await planExperiment(loaded, [], location);
  const { experiment } = planned;
  experiment.origin = 'explore';
  const { seed } = experiment.plan;
  const byId = new Map(cases.map((testCase) => [testCase.id, testCase]));
  const lenderOf = ({ origin }: Variation): Case => byId.get(origin.id) as Case;

  const about = colour.dim(`(experiment ${experiment.id}, seed ${seed})`);
  output.say(`${colour.bold(clip(experiment.name))}: exploring with at most ${plural(runs, 'run')} ${about}`);
  const effort = await withStore(location, 'write', (store) =>
    search(output, store, loaded, planned, { cases, lenderOf, runs, bail: options.bail }),
  );

  const saved = effort.discoveries.map((discovery) => savedCase(discovery, lenderOf(discovery.variation)));
  const findings = effort.discoveries.map((discovery, index) => findingView(saved[index]?.id ?? '', discovery));
  for (const finding of findings) output.say(...findingText(finding, (name, run) => output.command(name, run)));
  const added = file.add(
    saved.map((each, at) => ({ note: `${findings[at]?.check}: ${findings[at]?.reason}`, saved: each })),
  );

  const { runner, kept, setAside, judged, doubt } = effort;
  const isUnjudged = judged * 2 <= effort.runs;
  const reasons = [
    ...(runner.stopped ? [`stopped: ${runner.stopped}`] : []),
    ...(isUnjudged ? [`only ${judged} of the runs could be judged: ${doubt ?? 'no check applied'}`] : []),
  ];
  // Money is a budget like runs: using it up is how a search ends.
  const isDoubtful = isUnjudged || (runner.stopped !== undefined && !runner.spend.hasReached(loaded.suite.maxCost));
  const verdict = findings.length > 0 ? 'fail' : isDoubtful ? 'inconclusive' : 'pass';
  const spared = [...new Set(Object.values(setAside).flat())];
  const shown = relative(home, file.path);
  output.say(
    `${badge(verdict)} ${[`${plural(findings.length, 'finding')} in ${plural(effort.runs, 'run')}`, `${kept} reached new ground`, ...spendText(runner.spend)].join(colour.dim(' · '))}`,
    ...reasons.map((reason) => `  ${clip(reason, 400)}`),
    ...(spared.length > 0 ? [`  only the cases as written were held to ${clip(spared.join(', '), 300)}`] : []),
    ...(findings.length > 0
      ? [`  ${plural(added, 'new case')} saved; run with: ${output.command('run', path, '--cases', shown)}`]
      : []),
  );
  const document = { experiment: experiment.id, seed, verdict, reasons, runs: effort.runs, kept, setAside, findings };
  if (output.json)
    output.result(
      { ...document, file: findings.length > 0 ? file.path : null, spend: spendDocument(runner.spend) },
      () => [],
    );
  return EXIT_FOR_VERDICT[verdict];
}

async function search(
  output: Output,
  store: Store,
  loaded: LoadedSuite,
  planned: Planned,
  {
    cases,
    lenderOf,
    runs,
    bail,
  }: { cases: Case[]; lenderOf(variation: Variation): Case; runs: number; bail?: boolean },
): Promise<Effort> {
  const { suite } = loaded;
  const progress = new ProgressBar(runs);
  const warn = (message: string): void => {
    progress.clear();
    output.warn(clip(message, 300));
  };
  let judged = 0;
  let doubt: string | undefined;
  const runner: Runner = new Runner(loaded, planned, store, {
    found: () => undefined,
    warning: warn,
    saved({ scores }) {
      progress.advance(!scores.some(({ outcome }) => outcome === 'fail'));
      const broken = scores.find(({ check }) => UNJUDGED.includes(check));
      // A crash is a finding, and so a verdict too.
      const hasVerdict = scores.some(
        ({ check, outcome }) => outcome === 'pass' || outcome === 'fail' || check === AGENT_CHECK,
      );
      if (!broken && hasVerdict) judged++;
      else doubt ??= (broken ?? scores.find(({ outcome }) => outcome !== 'skipped'))?.reason;
    },
    blocked() {
      warn(`The search stopped, as ${runner.stopped}. See ${output.command('show', 'latest')}`);
      output.exitNow(EXIT.inconclusive);
    },
  });
  stopOnSignal(runner, warn);
  const settings = {
    origins: originsOf(suite, cases),
    material: materialOf(suite),
    random: seededRandom(planned.experiment.plan.seed, 'explore'),
    width: suite.concurrency ?? DEFAULTS.concurrency,
    moneySpent: () => (suite.maxCost ? runner.spend.total.cost / suite.maxCost : 0),
    ...{ runs, bail },
  };
  const exploration = await runner
    .session((play) =>
      explore(settings, (variation, ordinal) => play(trialCaseOf(variation, ordinal, lenderOf(variation)), 0)),
    )
    .finally(() => progress.stop());
  return { ...exploration, runner, judged, doubt };
}
