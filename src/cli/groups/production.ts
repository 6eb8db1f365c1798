import type { Command } from 'commander';
import { type Declare, number, port, repeated } from './declare.ts';

const WEBHOOK = '(default: $INQUEST_WEBHOOK_URL)';
export const TIME = 'an age such as 30m, 12h or 7d, a date, or an ISO time';

export function declareProduction(command: Declare): void {
  listening(
    command('serve', 'show the viewer, receive traces and watch them', () => import('../commands/serve.ts')),
    4318,
  )
    .option('--quiet-seconds <n>', 'seal a trace once no span has come for this long', number, 10)
    .option('--rate-limit <n>', 'requests a second for each token (default: 5000)', number)
    .option('--suite <file>', 'let the viewer start drift, replay and explain with this suite; repeatable', repeated)
    .option('--monitor <suite>', "run this suite's checks on incoming runs, and alert; repeatable", repeated)
    .option('--schedule <suite=when>', "run a suite by cron or interval, as in 'canary.yaml=15m'; repeatable", repeated)
    .option('--webhook <url>', `post alerts here too ${WEBHOOK}`);
  command('token <name>', 'make a token for serve or proxy', () => import('../commands/token.ts'))
    .requiredOption('--role <role>', 'ingest, read or approve; repeatable', repeated)
    .option('--tokens <file>', 'the file that gets its hash (default: $INQUEST_TOKENS)');
  command('alerts', 'list what monitors have raised, newest first', () => import('../commands/alerts.ts')).option(
    '--firing',
    'only those that have not resolved; exit 1 if there are any',
  );
  listening(
    command('proxy', "record or replay an unchanged agent's model calls", () => import('../commands/proxy.ts')),
    4319,
  )
    .option('--upstream <[name=]url>', "a provider's base address, served at /NAME; repeatable", repeated)
    .option('--replay <run>', 'answer from this run, and never go upstream')
    .option('--quiet-seconds <n>', 'seal a run once no call has come for this long', number, 10);
  selecting(
    command('shadow <suite>', "try production's inputs, with writes blocked", () => import('../commands/shadow.ts')),
  )
    .option('--limit <n>', 'at most this many runs, newest first (default: 100)', number)
    .option('--remote-is-safe', 'allow a remote agent, whose writes cannot be blocked');
  selecting(
    command('canary', 'judge a live variant: promote, hold or roll back', () => import('../commands/canary.ts'))
      .requiredOption('--by <field>', 'model, version, name, or a key of setup, vars or metadata')
      .requiredOption('--control <value>', 'the variant in use')
      .requiredOption('--candidate <value>', 'the new variant'),
  )
    .option('--margin <share>', "how much lower the candidate's pass rate may be (default: 0.05)", number)
    .option('--alpha <chance>', 'the chance allowed of a wrong promotion, or roll-back (default: 0.05)', number)
    .option('--watch', 'follow the store until there is a decision')
    .option('--webhook <url>', `post the decision here too ${WEBHOOK}`);
}

function listening(command: Command, defaultPort: number): Command {
  return command
    .option('--port <n>', 'the port; 0 takes any free one', port, defaultPort)
    .option('--host <address>', 'the address to listen on; any but loopback needs --tokens', '127.0.0.1')
    .option('--tokens <file>', 'require the tokens in this file (default: $INQUEST_TOKENS)')
    .option('--allow-host <name>', 'a host name to answer to, as behind a reverse proxy; repeatable', repeated);
}

function selecting(command: Command): Command {
  return command
    .option('--experiment <id>', "an imported experiment's runs, in place of production's")
    .option('--since <time>', `only runs from then on: ${TIME}`)
    .option('--name <name>', 'only runs with this name, or from this service');
}
