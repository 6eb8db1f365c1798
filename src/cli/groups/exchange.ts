import { type Declare, number, repeated } from './declare.ts';
import { VERIFIER_KEY } from './evidence.ts';
import { TIME } from './production.ts';

const URL_HELP = "Langfuse's address (default: $LANGFUSE_BASE_URL, else $LANGFUSE_HOST)";
const KEYS = '\nKeys come from $LANGFUSE_PUBLIC_KEY and $LANGFUSE_SECRET_KEY.';

export function declareExchange(command: Declare): void {
  command('import <file...>', 'seal logs, traces, results or a bundle', () => import('../commands/import.ts'))
    .option(VERIFIER_KEY[0], `for a bundle: ${VERIFIER_KEY[1]}`)
    .addHelpText('after', '\nIt reads chat logs, OTLP traces, Langfuse exports, tau-bench results and bundles.');
  command('pull <what> [name...]', 'get traces or a dataset from Langfuse', () => import('../commands/pull.ts'))
    .option('--url <url>', URL_HELP)
    .optionsGroup('"pull traces [ID...]" seals them as one experiment:')
    .option('--since <time>', `only traces from then on: ${TIME}`)
    .option('--until <time>', 'only traces before then (default: now)')
    .option('--limit <n>', 'at most this many traces, newest first (default: 100)', number)
    .option('--name <name>', 'only traces with this name')
    .option('--user <id>', 'only traces of this user')
    .option('--session <id>', 'only traces of this session')
    .option('--tag <tag>', 'only traces with all these tags; repeatable', repeated)
    .option('--environment <name>', 'only traces from one of these environments; repeatable', repeated)
    .optionsGroup('"pull dataset NAME" writes a file of cases:')
    .option('--out <file>', 'the .yaml or .json file to write')
    .option('--input <field>', "the field of an item's input that holds the user's message")
    .option('--force', 'replace a file that is already there')
    .addHelpText('after', KEYS);
  command('send [run...]', 'send runs and scores to Langfuse, or as OTLP', () => import('../commands/send.ts'))
    .requiredOption('--to <langfuse|url>', '"langfuse", or the URL of an OTLP/HTTP endpoint')
    .option('--experiment <id>', 'all runs of this experiment')
    .option('--url <url>', `with --to langfuse: ${URL_HELP}`)
    .addHelpText('after', `${KEYS}\nAn OTLP endpoint gets the headers in $OTEL_EXPORTER_OTLP_HEADERS.`);
}
