import { withTableFlags } from '../table-flags.ts';
import { type Declare, number, repeated } from './declare.ts';

export function declareFairness(command: Declare): void {
  const fairness = command(
    'fairness <table>',
    'compare how groups fare in a table of decisions, or in an experiment',
    () => import('../commands/fairness.ts'),
  )
    .requiredOption('--decision <column=value>', "the favourable decision, such as approved=yes or 'score>=600'")
    .requiredOption('--group <column...>', 'a protected attribute; several are audited alone and combined')
    .option('--outcome <column=value>', 'what really merited that decision, such as repaid=yes; adds error rates')
    .option('--reference <value>', 'the group that ratios are shown against (default: the largest)', repeated)
    .option('--bands <column=cuts>', 'cut numbers into groups, such as age=25,40,60; repeatable', repeated)
    .option('--strata <column...>', 'a legitimate factor: judge only gaps between people who share it')
    .option('--min-ratio <ratio>', 'the lowest ratio of selection rates that passes (default: 0.8)', number)
    .option('--max-gap <share>', 'the widest gap in error rates that passes (default: 0.1)', number)
    .option('--alpha <chance>', 'the chance allowed of failing a fair decider (default: 0.05)', number)
    .option('--min-group <rows>', 'the fewest rows with which a group can pass (default: 30)', number)
    .option('--allow-insufficient', 'give the verdict on the groups that have enough rows')
    .option('--report <format[=file]>', 'write html, junit, markdown or json; repeatable', repeated);
  withTableFlags(fairness);
}
