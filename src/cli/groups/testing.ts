import type { Command } from 'commander';
import { type Declare, number, REPORT, repeated } from './declare.ts';
import { QUEUE } from './team.ts';

const NO_CACHE = ['--no-cache', 'ask judges again instead of using their earlier replies'] as const;

export function declareTesting(command: Declare): void {
  command('demo', 'see a failure caught, lost and brought back', () => import('../commands/demo.ts'));
  command(
    'init [file]',
    'write a working suite, in TypeScript or YAML',
    () => import('../commands/init.ts'),
  ).addHelpText('after', '\nThe file is inquest.suite.ts by default. Name a .yaml file for a suite in YAML.');
  const run = command('run <suite>', 'run a suite and seal each run', () => import('../commands/run.ts'))
    .option('--trials <n>', 'runs of each case', number)
    .option('--concurrency <n>', 'trials at a time', number)
    .option('--seed <n>', 'the seed behind random() and the rule-based personas', number)
    .option('--timeout-ms <n>', 'the time limit for one trial', number)
    .option('--retries <n>', 'restarts of a trial that a rate limit broke', number)
    .option('--max-cost <dollars>', 'start no trial once this much is spent', number)
    .option('--case <id>', 'only this case; * stands for anything; repeatable', repeated)
    .option('--category <name>', 'only this category; repeatable', repeated)
    .option('--cases <file>', "also run the cases in this file, such as explore's findings; repeatable", repeated)
    .option('--failed', 'only the cases that did not pass in an earlier experiment')
    .option('--resume', 'finish an earlier experiment')
    .option('--experiment <id>', "the one for --failed or --resume (default: the suite's latest)")
    .option('--dry-run', 'say how many trials and model calls it would take, and run nothing')
    .option('--distributed', 'queue the trials for "inquest worker"; --concurrency is then over all workers')
    .option(...QUEUE)
    .option(...NO_CACHE);
  command('explore <suite>', 'vary the cases in search of new failures', () => import('../commands/explore.ts'))
    .option('--runs <n>', 'the most conversations, shrinking included (default: 500)', number)
    .option('--max-cost <dollars>', 'start no conversation once this much is spent', number)
    .option('--bail', 'stop searching at the first failure')
    .option('--out <file>', 'where findings are added (default: SUITE.findings.yaml)')
    .option('--case <id>', 'vary only this case; * stands for anything; repeatable', repeated)
    .option('--category <name>', 'vary only this category; repeatable', repeated)
    .option('--seed <n>', 'with the same --concurrency, gives the same search', number)
    .option('--concurrency <n>', 'conversations at a time', number)
    .option('--timeout-ms <n>', 'the time limit for one conversation', number);
  const check = command(
    'check <experiment> <suite>',
    "run a suite's top-level checks on stored runs",
    () => import('../commands/check.ts'),
  ).option(...NO_CACHE);
  const gate = command('gate <experiment>', 'give the verdict on stored scores', () => import('../commands/gate.ts'))
    .option('--suite <file>', "use this suite's gate (default: the one sealed with the experiment)")
    .option('--check <name>', "count only this check's scores; repeatable", repeated);
  for (const each of [run, check, gate]) withGateFlags(each);
  command(
    'calibrate <suite> [labels]',
    "measure a suite's checks against labels",
    () => import('../commands/calibrate.ts'),
  )
    .option('--check <name>', 'only this top-level check; repeatable', repeated)
    .option('--reply <column>', 'the column with the reply (default: reply, output, response, …)')
    .option('--label <column>', 'the column with the label (default: label, pass, correct, …)')
    .option('--input <column>', "the column with the user's message (default: input, question, …)")
    .option('--contexts <column>', 'the column with the retrieved text (default: contexts, context, …)')
    .option('--pass <value>', 'a label that means pass; repeatable (default: pass, true, yes, 1)', repeated)
    .option('--fail <value>', 'a label that means fail; repeatable (default: fail, false, no, 0)', repeated)
    .option('--min-kappa <kappa>', "exit 1 if a check's kappa is lower", number)
    .option('--concurrency <n>', 'rows at a time', number)
    .addHelpText('after', '\nWithout a file of labels, it uses the scores that were marked in the viewer.');
}

/** The flags of the commands that end in a verdict. */
function withGateFlags(added: Command): void {
  added
    .optionsGroup('Gate:')
    .option('--baseline <experiment|file>', 'fail on a significant drop from this')
    .option('--pass-rate <share>', 'the share of runs that must pass', number)
    .option('--category-pass-rate <share>', 'the same for each category', number)
    .option('--case-pass-rate <share>', 'the same for each case', number)
    .option('--confidence <level>', 'the pass rate must hold at this confidence', number)
    .option('--max-error-rate <share>', 'past this share of errors, be inconclusive', number)
    .option('--max-cost-increase <share>', 'how far cost may rise from the baseline', number)
    .option('--max-latency-increase <share>', 'how far latency may rise from the baseline', number)
    .option('--save-baseline <file>', 'write the results as a baseline to commit')
    .option(...REPORT);
}
