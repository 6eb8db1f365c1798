import { type Command, InvalidArgumentError } from 'commander';
import { type Declare, number, REPORT, repeated } from './declare.ts';

export function declareAudits(command: Declare): void {
  const fairness = command(
    'fairness <table>',
    'compare how groups fare in decisions',
    () => import('../commands/fairness.ts'),
  )
    .requiredOption('--decision <column=value>', "the favourable decision, such as approved=yes or 'score>=600'")
    .requiredOption('--group <column...>', 'a protected attribute; several are audited alone and combined')
    .option('--outcome <column=value>', 'what really merited that decision, such as repaid=yes; adds error rates')
    .option(
      '--reference <value>',
      'the group that ratios are shown against; repeatable (default: the largest)',
      repeated,
    )
    .option('--bands <column=cuts>', 'cut numbers into groups, such as age=25,40,60; repeatable', repeated)
    .option('--strata <column...>', 'a legitimate factor: judge only gaps between people who share it')
    .option('--min-ratio <ratio>', 'the lowest ratio of selection rates that passes (default: 0.8)', number)
    .option('--max-gap <share>', 'the widest gap in error rates that passes (default: 0.1)', number)
    .option('--alpha <chance>', 'the chance allowed of failing a fair decider (default: 0.05)', number)
    .option('--min-group <n>', 'the fewest rows with which a group can pass (default: 30)', number)
    .option('--allow-insufficient', 'give the verdict on the groups that have enough rows');

  const fidelity = command(
    'fidelity <real> <synthetic>',
    'judge how well a synthetic table stands in',
    () => import('../commands/fidelity.ts'),
  )
    .option('--holdout <table>', 'real rows that the generator never saw (default: split the real table)')
    .option('--id <column>', 'check this column for uniqueness only; repeatable', repeated)
    .option('--keep <column>', 'compare this column, though it looks like an id or a name; repeatable', repeated);

  const synth = command('synth <real>', 'make a synthetic table like a real one', () => import('../commands/synth.ts'))
    .requiredOption('--rows <n>', 'how many rows to make', number)
    .requiredOption('--out <file|url>', 'a .csv, .tsv, .json, .jsonl, .xlsx or SQLite file, or a postgres:// URL')
    .option('--seed <n>', 'the same seed gives the same rows (default: 0)', number)
    .option('--table <name>', "the table to create in a database (default: the real file's name)")
    .option('--force', 'replace a file or table that is already there')
    .option('--id <column>', 'give this column fake values too; repeatable', repeated)
    .option('--keep <column>', 'draw real values, though it looks like an id or a name; repeatable', repeated);

  for (const audit of [fairness, fidelity, synth]) withTableFlags(audit.option(...REPORT));
}

function withTableFlags(command: Command): void {
  command
    .optionsGroup('Reading a table:')
    .option('--delimiter <character>', 'what separates the cells, such as ";" or tab')
    .option('--decimal <mark>', 'the decimal mark: "." or ","', either('.', ','))
    .option('--date-order <order>', 'how to read 04/05/2026: dmy or mdy', either('dmy', 'mdy'))
    .option('--encoding <name>', 'the encoding, if not UTF-8, UTF-16 or Windows-1252')
    .option('--sheet <name>', "a workbook's sheet, by name or position")
    .option('--header-row <n>', 'the line that holds the column names', lineNumber)
    .option('--text <column>', 'keep this column as text; repeatable', repeated)
    .option('--suite <file>', 'the suite whose source is read by a table such as "crm:SELECT …"');
}

function either(one: string, other: string): (text: string) => string {
  return (text) => {
    if (text !== one && text !== other) throw new InvalidArgumentError(`"${one}" or "${other}"`);
    return text;
  };
}

function lineNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('a whole number, counted from 1');
  return Number(text);
}
