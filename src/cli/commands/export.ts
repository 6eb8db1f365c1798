import { badInput } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { storeLocation } from '../../store/location.ts';
import { erasedText, isBundle } from '../../store/proof/bundle-format.ts';
import { checkpointDocument, intactCheckpoint } from '../../store/proof/checkpoint.ts';
import { holdsData, writeDurably } from '../../store/proof/files.ts';
import { verifierText } from '../../store/proof/key-text.ts';
import { signingKey } from '../../store/proof/keys.ts';
import type { Choice } from '../../store/proof/selection.ts';
import { bundleLines, planBundle } from '../../store/proof/write-bundle.ts';
import type { Store } from '../../store/store.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface ExportOptions extends CommonOptions {
  out: string;
  experiment?: string;
  checkpoint?: string;
  code?: boolean;
  signingKey?: string;
  force?: boolean;
}

export default async function exportCommand(output: Output, names: string[], options: ExportOptions): Promise<number> {
  const { out } = options;
  if (names.length === 0 && options.experiment === undefined)
    throw badInput('Name the runs to export, or give --experiment, as in: export --experiment latest --out FILE.');
  if (holdsData(out) && !isBundle(out)) throw badInput(`${out} exists and is not a bundle. Give --out another file.`);
  // It may be the only proof of runs that the store no longer holds.
  if (holdsData(out) && !options.force)
    throw badInput(`${out} already holds a bundle. Give --out another file, or replace it with --force.`);
  const earlier = options.checkpoint === undefined ? undefined : intactCheckpoint(options.checkpoint);

  return withStore(storeLocation(options.store), 'read', async (store) => {
    const plan = await planBundle(store, await choose(store, names, options), earlier);
    const signer = signingKey(options.signingKey, (message) => output.warn(message));
    // It holds conversations and rows, so it starts out as its owner's alone.
    await writeDurably(out, bundleLines(store, plan, signer), 0o600);

    const { runs, erased } = plan;
    for (const line of erasedText(erased)) output.warn(line);
    if (plan.hasDiff)
      output.warn('The bundle holds uncommitted code, which may include other cases. --no-code leaves it out.');
    const key = verifierText(signer);
    const checkpoint = checkpointDocument(plan.checkpoint);
    output.result({ file: out, runs, entries: plan.entries.size, erased: erased.runs, checkpoint, key }, () => [
      `Exported ${plural(runs, 'run')} to ${out}, as ${plural(plan.entries.size, 'entry', 'entries')} with proofs.`,
      `Verifier key: ${key}`,
      'Send the key by another route than the bundle. It is checked with: inquest verify BUNDLE --key KEY',
    ]);
    return EXIT.fine;
  });
}

async function choose(store: Store, names: string[], options: ExportOptions): Promise<Choice> {
  const runs: Choice['runs'] = [];
  for (const name of names) {
    const { id, experiment, case: caseId, trial } = (await store.findRun(name)).run;
    runs.push({ id, experiment, case: caseId, trial });
  }
  const whole = options.experiment === undefined ? undefined : await store.findExperiment(options.experiment);
  return { runs, experiment: whole?.id, code: options.code !== false };
}
