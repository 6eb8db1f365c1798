import type { Command } from 'commander';
import { type Declare, number } from './declare.ts';

function withSelection(command: Command): Command {
  return command
    .option('--experiment <id>', "an imported experiment's runs, in place of production's")
    .option('--since <age>', 'only runs that started since: 30m, 12h, 7d, or a time')
    .option('--name <service>', 'only runs with this name');
}

export function declareRollout(command: Declare): void {
  withSelection(
    command(
      'shadow <suite>',
      "run production's inputs through a suite's agent, with writes blocked",
      () => import('../commands/shadow.ts'),
    ),
  )
    .option('--limit <n>', 'how many of the newest runs (default: 100)', number)
    .option('--remote-is-safe', 'allow a remote agent, whose writes cannot be blocked');
  withSelection(
    command('canary', 'compare two live variants: promote, hold or roll back', () => import('../commands/canary.ts'))
      .requiredOption('--by <field>', 'model, version, name, or a key of setup, vars or metadata')
      .requiredOption('--control <value>', 'the variant in use')
      .requiredOption('--candidate <value>', 'the new variant'),
  )
    .option('--margin <share>', "how much lower the candidate's pass rate may be (default: 0.05)", number)
    .option('--alpha <chance>', 'of a wrong promotion, and of a wrong roll-back (default: 0.05)', number)
    .option('--watch', 'follow the store until there is a decision')
    .option('--webhook <url>', 'post the answer there (default: $INQUEST_WEBHOOK_URL)');
}
