import { loadWithoutWriting } from '../../capture/scratch.ts';
import type { Check } from '../../checks/check.ts';
import { badInput } from '../../core/errors.ts';
import { Secrets } from '../../core/secrets.ts';
import { suggestion } from '../../core/text.ts';
import { calibrationVerdict } from '../../gate/calibration.ts';
import { type LabelOptions, readLabels } from '../../gate/calibration-labels.ts';
import { type Measured, measureFile, measureMarks } from '../../gate/calibration-measure.ts';
import { calibrationText } from '../../report/calibration-view.ts';
import { spentDocument } from '../../report/experiment-view.ts';
import { STORE_FILE, storeExists, storeLocation } from '../../store/location.ts';
import type { Store } from '../../store/store.ts';
import { loadSuite } from '../../suite/load.ts';
import { catchStrayErrors } from '../../suite/stray-errors.ts';
import { SETTING_RULES } from '../../suite/validate.ts';
import { type CommonOptions, EXIT_FOR_VERDICT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface CalibrateOptions extends CommonOptions, LabelOptions {
  check?: string[];
  minKappa?: number;
  concurrency?: number;
}

const LABEL_FLAGS = ['reply', 'label', 'input', 'contexts', 'pass', 'fail'] as const;

export default async function calibrateCommand(
  output: Output,
  suitePath: string,
  labelsPath: string | undefined,
  options: CalibrateOptions,
): Promise<number> {
  const { minKappa, concurrency } = options;
  if (minKappa !== undefined && minKappa > 1) throw badInput('--min-kappa must be from 0 to 1, such as 0.6.');
  if (concurrency !== undefined) SETTING_RULES.concurrency(concurrency, '--concurrency');
  const columnFlag = LABEL_FLAGS.find((flag) => options[flag] !== undefined);
  if (labelsPath === undefined && columnFlag)
    throw badInput(`--${columnFlag} says how to read a labelled file. Name one, or leave it out to use the marks.`);
  // Loading the suite moves to its folder, so the paths from the command line are used first.
  const location = storeLocation(options.store);
  const file = labelsPath === undefined ? undefined : await readLabels(labelsPath, options);
  if (!file && !storeExists(location))
    throw badInput(`There is no store at ${location} to take marks from. Name a labelled file, or give --store.`);
  loadWithoutWriting('inspect', [], STORE_FILE);
  const loaded = (await loadSuite(suitePath)).suite;
  const suite = { ...loaded, concurrency: concurrency ?? loaded.concurrency };
  const chosen = selectChecks(suitePath, suite.checks ?? [], options.check);

  const release = catchStrayErrors((message) => output.warn(Secrets.fromEnvironment().redactText(message)));
  const measure = (store?: Store): Promise<Measured> =>
    file ? measureFile(suite, chosen, file.runs, store?.judgments) : measureMarks(suite, chosen, store as Store);
  const measured = await (storeExists(location) ? withStore(location, 'write', measure) : measure()).finally(release);

  const report = { ...calibrationVerdict(measured.checks, minKappa), columns: file?.columns ?? null, ...measured };
  const { spent, ...document } = report;
  output.result({ ...document, spend: spentDocument(spent) }, () => calibrationText(report));
  return EXIT_FOR_VERDICT[report.verdict];
}

/** A name may leave out the arguments: "similarTo" selects every similarTo(…). */
function selectChecks(path: string, checks: Check[], names: string[] | undefined): Check[] {
  if (checks.length === 0)
    throw badInput(`${path} has no top-level checks to measure. Add some, as in checks: [checks.refuses()].`);
  if (!names) return checks;
  const isNamed = ({ name }: Check, wanted: string): boolean => name === wanted || name.startsWith(`${wanted}(`);
  const unknown = names.find((wanted) => !checks.some((check) => isNamed(check, wanted)));
  if (unknown === undefined) return checks.filter((check) => names.some((wanted) => isNamed(check, wanted)));
  const known = checks.map(({ name }) => name);
  const hint = suggestion(
    unknown,
    known.map((name) => name.replace(/\(.*/s, '')),
  );
  throw badInput(`--check "${unknown}" is not a top-level check of ${path}.${hint} It has: ${known.join(', ')}.`);
}
