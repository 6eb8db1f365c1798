import { type Declare, number, port, repeated } from './declare.ts';

export function declareServing(command: Declare): void {
  command('serve', 'show the viewer, receive traces and watch them', () => import('../commands/serve.ts'))
    .option('--port <n>', 'the port; 0 takes any free one', port, 4318)
    .option('--host <address>', 'the address to listen on; any but loopback needs --tokens', '127.0.0.1')
    .option('--tokens <file>', 'require the tokens in this file (default: $INQUEST_TOKENS)')
    .option('--allow-host <name>', 'a host name to answer to, as behind a reverse proxy; repeatable', repeated)
    .option('--quiet-seconds <s>', 'seal a trace once no span has come for this long', number, 10)
    .option('--rate-limit <n>', 'requests a second for each token (default: 5000)', number)
    .option('--suite <file>', 'let the viewer start drift, replay and explain with this suite; repeatable', repeated)
    .option('--monitor <suite>', "run this suite's checks on incoming runs, and alert; repeatable", repeated)
    .option('--schedule <suite=when>', "run a suite by cron or interval, as in 'canary.yaml=15m'; repeatable", repeated)
    .option('--webhook <url>', 'post alerts here too (default: $INQUEST_WEBHOOK_URL)');
  command('alerts', 'list what monitors have raised, newest first', () => import('../commands/alerts.ts')).option(
    '--firing',
    'only those that have not resolved',
  );
  command('token <name>', 'make a token for serve, and print it once', () => import('../commands/token.ts'))
    .requiredOption('--role <role>', 'ingest, read or approve; repeatable', repeated)
    .option('--tokens <file>', 'the file that gets its hash (default: $INQUEST_TOKENS)');
}
