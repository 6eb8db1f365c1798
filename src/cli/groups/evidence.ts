import { type Declare, repeated } from './declare.ts';

const SIGNING_KEY = [
  '--signing-key <file>',
  'an Ed25519 private key (default: $INQUEST_SIGNING_KEY, else your own, made on first use)',
] as const;
export const VERIFIER_KEY = [
  '--key <key>',
  "the signer's verifier key or public key, or a file that holds it",
] as const;
const ACTOR = [
  '--actor <name>',
  "who you are (default: $INQUEST_ACTOR, else git's user.email, else the user)",
] as const;

export function declareEvidence(command: Declare): void {
  command('verify [bundle]', 'check that nothing sealed has been changed', () => import('../commands/verify.ts'))
    .option('--checkpoint <file>', 'also check that the ledger has only grown since this checkpoint')
    .option(...VERIFIER_KEY);
  command('checkpoint', "sign the ledger's state, to keep elsewhere", () => import('../commands/checkpoint.ts'))
    .requiredOption('--out <file>', 'where to write it')
    .option(...SIGNING_KEY);
  command('export [run...]', 'write runs and their proofs as a signed bundle', () => import('../commands/export.ts'))
    .requiredOption('--out <file>', 'where to write it')
    .option('--force', 'replace a bundle that is already there')
    .option('--experiment <id>', 'all runs of this experiment')
    .option('--checkpoint <file>', 'also prove that the ledger has only grown since this checkpoint')
    .option('--no-code', 'leave out the code snapshot, which holds uncommitted changes')
    .option(...SIGNING_KEY);
  command(
    'trace <correlation-id>',
    'follow a transaction through logs, runs and rows',
    () => import('../commands/trace.ts'),
  )
    .option('--header <name>', 'the response header that must carry an id')
    .option('--log <file>', 'a JSON Lines log that must hold the id; repeatable', repeated)
    .option('--log-field <path>', "the logs' field with the id (default: correlationId, request_id, …)")
    .option('--rows <source:table[:column]>', 'a table that must hold the id; repeatable', repeated)
    .option('--audit <source:table[:column]>', 'the same for audit events; repeatable', repeated)
    .option('--suite <file>', "a file with the sources and checks.correlated() (default: the run's suite)");
  command('approve <experiment>', "sign off someone else's experiment", () => import('../commands/approve.ts'))
    .option('--reason <text>', 'why')
    .option(...ACTOR);
  command('reject <experiment>', "fail someone else's experiment", () => import('../commands/reject.ts'))
    .requiredOption('--reason <text>', 'why')
    .option(...ACTOR);
  command('erase', "remove a person's data, or old runs, for good", () => import('../commands/erase.ts'))
    .option('--subject <id>', 'the runs about this person', repeated)
    .option('--containing <text>', 'the runs that hold this text, in any letter case or encoding', repeated)
    .option('--older-than <age>', 'the runs sealed longer ago than this: 12h, 90d or 52w', repeated)
    .option('--reason <text>', 'why; it stays in the ledger for good, so name no one')
    .option(...ACTOR)
    .option('--yes', 'erase; without it, only show what would go');
}
