import { withTableFlags } from '../table-flags.ts';
import { type Declare, number, repeated } from './declare.ts';

const REPORT = ['--report <format[=file]>', 'write html, junit, markdown or json; repeatable'] as const;

export function declareFidelity(command: Declare): void {
  const fidelity = command(
    'fidelity <real> <synthetic>',
    'judge how well a synthetic table stands in for a real one',
    () => import('../commands/fidelity.ts'),
  )
    .option('--holdout <table>', 'real rows that the generator never saw (default: split the real table)')
    .option('--id <column>', 'check this column for uniqueness only; repeatable', repeated)
    .option('--keep <column>', 'compare this column, though it looks like an id or a name; repeatable', repeated)
    .option(...REPORT, repeated);
  withTableFlags(fidelity);

  const synth = command('synth <real>', 'make a synthetic table like a real one', () => import('../commands/synth.ts'))
    .requiredOption('--rows <count>', 'how many rows to make', number)
    .requiredOption('--out <target>', 'a .csv, .tsv, .json, .jsonl, .xlsx or SQLite file, or a postgres:// URL')
    .option('--seed <number>', 'the same seed gives the same rows (default: 0)', number)
    .option('--table <name>', "the table to create in a database (default: the real file's name)")
    .option('--overwrite', 'replace the file or table if it exists')
    .option('--id <column>', 'give this column fake values too; repeatable', repeated)
    .option('--keep <column>', 'draw real values, though it looks like an id or a name; repeatable', repeated)
    .option(...REPORT, repeated);
  withTableFlags(synth);
}
