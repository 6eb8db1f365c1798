import type { Declare } from './declare.ts';

const SIGNING_KEY = 'an Ed25519 private key (default: $INQUEST_SIGNING_KEY, else your own, made on first use)';
const PUBLIC_KEY = "the signer's public key, or a file that holds it";

export function declareEvidence(command: Declare): void {
  command(
    'verify [bundle]',
    'check that nothing sealed has been changed, in the store or in a bundle',
    () => import('../commands/verify.ts'),
  )
    .option('--checkpoint <file>', 'also check that the ledger has only grown since this checkpoint')
    .option('--key <key>', PUBLIC_KEY);
  command('checkpoint', "sign the ledger's present state, to keep elsewhere", () => import('../commands/checkpoint.ts'))
    .requiredOption('--out <file>', 'where to write it')
    .option('--key <file>', SIGNING_KEY);
  command(
    'export [run...]',
    'write runs with their scores, sign-off and proofs as a signed bundle',
    () => import('../commands/export.ts'),
  )
    .requiredOption('--out <file>', 'where to write it')
    .option('--force', 'replace a bundle that is already there')
    .option('--experiment <id>', 'all runs of this experiment')
    .option('--checkpoint <file>', 'also prove that the ledger has only grown since this checkpoint')
    .option('--no-code', 'leave out the code snapshot, which holds uncommitted changes')
    .option('--key <file>', SIGNING_KEY);
  command(
    'import <file...>',
    'seal OTLP traces, Langfuse exports, chat logs or tau-bench results as one experiment; or a bundle from export',
    () => import('../commands/import.ts'),
  ).option('--key <key>', `for a bundle: ${PUBLIC_KEY}`);
}
