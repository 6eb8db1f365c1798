import { plural } from '../../core/text.ts';
import { colour } from '../../report/style.ts';
import { storeLocation } from '../../store/location.ts';
import { checkpointDocument, intactCheckpoint, signCheckpoint } from '../../store/proof/checkpoint.ts';
import { holdsData, writeDurably } from '../../store/proof/files.ts';
import { verifierText } from '../../store/proof/key-text.ts';
import { signingKey } from '../../store/proof/keys.ts';
import { checkpointOf, verifyForSigning } from '../../store/proof/ledger-tree.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default async function checkpointCommand(
  output: Output,
  options: CommonOptions & { out: string; signingKey?: string },
): Promise<number> {
  const { out } = options;
  // A scheduled job must not replace the one file that shows tampering.
  const earlier = holdsData(out) ? intactCheckpoint(out) : undefined;
  const checkpoint = await withStore(storeLocation(options.store), 'read', async (store) =>
    checkpointOf(store, await verifyForSigning(store, earlier)),
  );
  const signer = signingKey(options.signingKey, (message) => output.warn(message));
  await writeDurably(out, [signCheckpoint(checkpoint, signer)]);
  const key = verifierText(signer);
  output.result({ file: out, ...checkpointDocument(checkpoint), key }, () => [
    `Signed a checkpoint of ${plural(checkpoint.size, 'entry', 'entries')} in ${out}.`,
    `Verifier key: ${key}`,
    colour.dim('Keep both where those who can write to the store cannot change them.'),
    `Check it with: ${output.command('verify', '--checkpoint', out, '--key', key)}`,
  ]);
  return EXIT.fine;
}
