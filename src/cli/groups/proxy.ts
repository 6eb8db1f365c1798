import { type Declare, number, port, repeated } from './declare.ts';

export function declareProxy(command: Declare): void {
  command('proxy', "record an unchanged agent's model calls, or replay them", () => import('../commands/proxy.ts'))
    .option('--upstream <[name=]url>', "a provider's base address, served at /NAME; repeatable", repeated)
    .option('--replay <run>', 'answer from this run, and never go upstream')
    .option('--port <n>', 'the port; 0 takes any free one', port, 4319)
    .option('--host <address>', 'the address to listen on; any but loopback needs --tokens', '127.0.0.1')
    .option('--tokens <file>', 'require the tokens in this file (default: $INQUEST_TOKENS)')
    .option('--allow-host <name>', 'a host name to answer to; repeatable', repeated)
    .option('--quiet-seconds <s>', 'seal a run once no call has come for this long', number, 10);
}
