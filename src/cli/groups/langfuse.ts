import { type Declare, number, repeated } from './declare.ts';

const URL_HELP = "Langfuse's address (default: $LANGFUSE_BASE_URL, else $LANGFUSE_HOST)";
const KEYS = '\nKeys come from $LANGFUSE_PUBLIC_KEY and $LANGFUSE_SECRET_KEY.';

export function declareLangfuse(command: Declare): void {
  command(
    'pull <what> [name...]',
    'from Langfuse: "traces [ID...]" to seal as one experiment, or "dataset NAME" as a file of cases',
    () => import('../commands/pull.ts'),
  )
    .option('--url <url>', URL_HELP)
    .optionsGroup('For traces:')
    .option('--from <time>', 'from this time on: a date, an ISO time, or an age such as 24h or 7d')
    .option('--to <time>', 'before this time (default: now)')
    .option('--limit <count>', 'at most this many, newest first (default: 100)', number)
    .option('--name <name>', 'with this name')
    .option('--user <id>', 'of this user')
    .option('--session <id>', 'of this session')
    .option('--tag <tag>', 'with this tag; repeat it to ask for several at once', repeated)
    .option('--environment <name>', 'from this environment; repeat it to allow several', repeated)
    .optionsGroup('For a dataset:')
    .option('--out <file>', 'the .yaml or .json file to write')
    .option('--input <field>', "the field of an item's input that holds the user's message")
    .option('--force', 'replace a file that is already there')
    .addHelpText('after', KEYS);
  command(
    'send [run...]',
    'send runs and their scores to Langfuse or to an OTLP endpoint',
    () => import('../commands/send.ts'),
  )
    .requiredOption('--to <where>', '"langfuse", or the URL of an OTLP/HTTP endpoint')
    .option('--experiment <id>', 'all runs of this experiment')
    .option('--url <url>', `with --to langfuse: ${URL_HELP}`)
    .addHelpText('after', `${KEYS} An OTLP endpoint gets the headers in $OTEL_EXPORTER_OTLP_HEADERS.`);
}
