import { badInput, InquestError } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';
import { decisionText } from '../../gate/sign-off.ts';
import { importFiles, planImport } from '../../ingest/import-files.ts';
import { storeLocation } from '../../store/location.ts';
import { erasedText, isBundle } from '../../store/proof/bundle-format.ts';
import { checkpointDocument } from '../../store/proof/checkpoint.ts';
import { importBundle } from '../../store/proof/import-bundle.ts';
import { verifierKey } from '../../store/proof/keys.ts';
import { verifyBundle } from '../../store/proof/verify-bundle.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default async function importCommand(
  output: Output,
  paths: string[],
  options: CommonOptions & { key?: string },
): Promise<number> {
  const location = storeLocation(options.store);
  const bundle = paths.find(isBundle);
  if (bundle !== undefined) {
    if (paths.length > 1) throw badInput(`${bundle} is a bundle, which keeps its own experiments. Import it alone.`);
    return fromBundle(output, bundle, location, options.key);
  }
  const plan = await planImport(paths);
  if (options.key !== undefined)
    throw badInput('These files are not a bundle, and have no signature. Leave out --key.');
  await withStore(location, 'write', (store) => importFiles(store, plan));
  const { id, planned, files = [] } = plan.experiment;
  for (const { rejectedSpans, reason = '' } of files)
    if (rejectedSpans)
      output.warn(
        `Left out ${plural(rejectedSpans, 'span')} that cannot be read. The first is in ${clip(reason, 400)}.`,
      );
  output.result({ experiment: id, runs: planned, files }, () => [
    `Sealed ${plural(planned, 'run')} from ${files.map(({ name, format }) => `${name} (${format})`).join(', ')} as experiment ${id}.`,
    `See them with: ${output.command('list', '--experiment', id)}`,
  ]);
  return EXIT.fine;
}

async function fromBundle(output: Output, path: string, location: string, key: string | undefined): Promise<number> {
  const verifier = key === undefined ? undefined : verifierKey(key);
  const { opening, payloads, signature, problems } = await verifyBundle(path, verifier);
  if (!opening || problems.length > 0)
    throw new InquestError('tampered', `Nothing was imported. ${path}: ${clip(problems[0]?.message ?? '', 400)}`);
  const isAuthentic = signature === 'given-key';
  // A file that anyone could have written must not approve an experiment.
  const taken = payloads.filter(({ decision }) => isAuthentic || decision?.verdict !== 'approved');
  const { added, erased, unscored } = await withStore(location, 'write', (store) =>
    importBundle(store, path, taken, { origin: opening.checkpoint.origin, authenticated: isAuthentic }),
  );

  if (!isAuthentic) output.warn('The signature was not checked, so anyone could have written this bundle. Give --key.');
  if (taken.length < payloads.length) output.warn('Its approval was left out. Import it again with --key to add that.');
  for (const { decision } of taken)
    if (decision?.verdict === 'rejected')
      output.warn(`Experiment ${clip(decision.experiment)} was ${decisionText(decision)}`);
  if (erased > 0) output.warn(`Not brought back, as erased from this store: ${plural(erased, 'run')}.`);
  if (unscored > 0)
    output.warn(`No scores were imported for ${plural(unscored, 'run')} with scores erased from this store.`);
  for (const line of erasedText(opening.header.erased)) output.warn(line);
  const experiments = payloads.flatMap(({ kind, index }) => (kind === 'experiment' ? [index.id] : []));
  const runs = payloads.filter(({ kind }) => kind === 'run').length - erased;
  const checkpoint = checkpointDocument(opening.checkpoint);
  output.result({ experiment: experiments.at(-1) ?? null, experiments, runs, added, signature, checkpoint }, () =>
    added === 0
      ? [`${path} adds nothing to the store.`]
      : [
          `Imported ${plural(runs, 'run')} from ${path}, adding ${plural(added, 'entry', 'entries')}.`,
          "They are sealed anew, with today's date. Keep the bundle: only it proves where and when they were first sealed.",
          `See them with: ${output.command('list')}`,
        ],
  );
  return EXIT.fine;
}
