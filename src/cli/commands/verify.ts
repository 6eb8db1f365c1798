import { badInput } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';
import { decisionText } from '../../gate/sign-off.ts';
import { colour } from '../../report/style.ts';
import { storeLocation } from '../../store/location.ts';
import type { Decision } from '../../store/payloads.ts';
import { erasedText } from '../../store/proof/bundle-format.ts';
import { type Checkpoint, checkpointDocument, readCheckpoint } from '../../store/proof/checkpoint.ts';
import { ownVerifier, verifierKey } from '../../store/proof/keys.ts';
import type { Verifier } from '../../store/proof/note.ts';
import { distrust, type Signature, trustIn } from '../../store/proof/trust.ts';
import { bundleDepartureFrom, verifyBundle } from '../../store/proof/verify-bundle.ts';
import { verifySince } from '../../store/proof/verify-store.ts';
import type { Problem, Verification } from '../../store/verify.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface Findings {
  entries: number;
  erased: number;
  problems: Problem[];
  /** Null where nothing signed was looked at. */
  signature: Signature | null;
  checkpoint?: Checkpoint | undefined;
  head?: string;
  runs?: number;
  /** The sign-offs in a bundle. */
  decisions?: Decision[];
  /** For people: what was found in order, then how far that goes. */
  summary: string;
  limits: string[];
}

const DAMAGED = 'The checkpoint is damaged: it is not a well-formed signed note.';
const SIGNATURE_TEXT: Record<Signature, string> = {
  'given-key': 'Signed with the key that you gave.',
  'own-key':
    'Signed with your own signing key, as no --key was given. Anyone who can read or replace that key could have signed.',
  unchecked:
    "The signature was not checked, so anyone could have written this. Give the signer's verifier key with --key.",
  invalid: 'The signature is not valid.',
};

export default async function verify(
  output: Output,
  bundle: string | undefined,
  options: CommonOptions & { checkpoint?: string; key?: string },
): Promise<number> {
  const key = options.key === undefined ? undefined : verifierKey(options.key);
  const { summary, limits, checkpoint, ...found } =
    bundle === undefined
      ? await inStore(storeLocation(options.store), options.checkpoint, key)
      : await inBundle(bundle, options.checkpoint, key);
  const { problems, signature } = found;
  const ok = problems.length === 0 && signature !== 'unchecked';
  output.result({ ok, ...found, checkpoint: checkpoint ? checkpointDocument(checkpoint) : null }, () =>
    problems.length > 0
      ? problems.map(({ message }, index) => `${index === 0 ? colour.red('BROKEN') : '  also'} ${clip(message, 400)}`)
      : [
          `${ok ? colour.green('VERIFIED') : colour.yellow('INCONCLUSIVE')} ${summary}`,
          ...(signature ? [`  ${SIGNATURE_TEXT[signature]}`] : []),
          ...(found.decisions ?? []).map((each) => `  Experiment ${clip(each.experiment)} was ${decisionText(each)}`),
          ...limits.map((limit) => colour.dim(`  ${limit}`)),
        ],
  );
  if (problems.length > 0) return EXIT.finding;
  return ok ? EXIT.fine : EXIT.inconclusive;
}

async function inStore(location: string, file: string | undefined, given: Verifier | undefined): Promise<Findings> {
  if (file === undefined) {
    if (given) throw badInput('--key checks a signature. Name a bundle too, or add --checkpoint.');
    const limit =
      'Completeness was not checked: only --checkpoint shows that entries were cut, or the chain rewritten.';
    return { ...storeFindings(await withStore(location, 'read', (store) => store.verify())), limits: [limit] };
  }
  const checkpoint = readCheckpoint(file);
  if (!checkpoint) return { entries: 0, erased: 0, ...distrust(DAMAGED), summary: '', limits: [] };
  const trust = trustIn('The checkpoint', checkpoint.note, given ? { given } : { own: ownVerifier() });
  const found = storeFindings(await verifySince(checkpoint, location));
  const newer = found.entries - checkpoint.size;
  return {
    ...found,
    checkpoint,
    signature: trust.signature,
    problems: [...trust.problems, ...found.problems],
    limits: [
      `The ledger begins with the checkpoint's ${entriesText(checkpoint.size)}.`,
      ...(newer > 0 ? [`It does not cover the ${entriesText(newer)} added since.`] : []),
    ],
  };
}

function storeFindings({ ok: _ok, ...verification }: Verification): Omit<Findings, 'limits'> {
  const { entries, erased, head } = verification;
  const summary = `${entriesText(entries)}${erased > 0 ? ` (${erased} erased)` : ''}, head ${head}`;
  return { ...verification, signature: null, summary };
}

async function inBundle(path: string, file: string | undefined, given: Verifier | undefined): Promise<Findings> {
  const earlier = file === undefined ? undefined : readCheckpoint(file);
  const { opening, payloads, signature, problems } = await verifyBundle(path, given);
  if (file !== undefined) {
    problems.push(...(earlier ? trustIn('The checkpoint', earlier.note, { given }) : distrust(DAMAGED)).problems);
    const message = problems.length === 0 && earlier && opening && bundleDepartureFrom(earlier, opening);
    if (message) problems.push({ seq: null, message });
  }
  const runs = payloads.filter(({ kind }) => kind === 'run').length;
  const erased = opening?.header.erased ?? { runs: 0, others: 0 };
  return {
    entries: payloads.length,
    erased: erased.runs,
    problems,
    signature,
    checkpoint: opening?.checkpoint,
    runs,
    decisions: payloads.flatMap(({ decision }) => decision ?? []),
    summary: `${plural(runs, 'run')} in ${entriesText(payloads.length)}, from a ledger of ${opening?.checkpoint.size}`,
    limits: [
      ...(earlier ? [`That ledger begins with your checkpoint's ${entriesText(earlier.size)}.`] : []),
      ...erasedText(erased),
      'A bundle cannot show that its signer left out no run, later score or sign-off.',
    ],
  };
}

function entriesText(count: number): string {
  return plural(count, 'entry', 'entries');
}
