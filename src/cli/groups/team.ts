import { type Declare, number, repeated } from './declare.ts';

export const QUEUE = [
  '--queue <url>',
  "a redis:// URL of Redis or Valkey (default: $INQUEST_QUEUE, else the store's database)",
] as const;

export function declareTeam(command: Declare): void {
  command('worker <suite>', 'play the trials that "run --distributed" queues', () => import('../commands/worker.ts'))
    .option('--concurrency <n>', 'trials at a time', number)
    .option(...QUEUE);
  command('migrate', 'make or update a PostgreSQL store, as its owner', () => import('../commands/migrate.ts')).option(
    '--grant <role>',
    'let this role use the store and its queue, and never change its ledger; repeatable',
    repeated,
  );
  command('copy', 'copy the store into PostgreSQL', () => import('../commands/copy.ts')).requiredOption(
    '--to <url>',
    'the postgres:// URL of an empty database, as its owner',
  );
}
