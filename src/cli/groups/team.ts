import { type Declare, repeated } from './declare.ts';

export function declareTeam(command: Declare): void {
  command(
    'migrate',
    'make a PostgreSQL store, or bring it up to date, as its owner',
    () => import('../commands/migrate.ts'),
  ).option('--grant <role>', 'let this role use the store, and never change its ledger; repeatable', repeated);
  command(
    'copy',
    'copy the store into PostgreSQL, with its chain and checkpoints still valid',
    () => import('../commands/copy.ts'),
  ).requiredOption('--to <url>', 'an empty database, as its owner');
}
