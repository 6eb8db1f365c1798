import { type Declare, number, repeated } from './declare.ts';

const AGENT_SUITE = ['--suite <file>', "the suite with the agent and checks (default: the run's suite)"] as const;

export function declareReproducing(command: Declare): void {
  command('list', 'list runs, oldest first', () => import('../commands/list.ts'))
    .option('--experiment <id>', 'only the runs of this experiment')
    .option('--subject <id>', 'only the runs about this person');
  command('show <run>', "print a run's conversation, steps and scores", () => import('../commands/show.ts'));
  command('drift <run>', 'name the rows that have changed since a run', () => import('../commands/drift.ts')).option(
    '--suite <file>',
    "a file that opens the run's sources (default: the run's suite)",
  );
  command('replay <run>', "run today's agent against a run's recording", () => import('../commands/replay.ts'))
    .option(...AGENT_SUITE)
    .option('--live <model,data>', "use today's model, a copy of today's data, or both (default: neither)", repeated)
    .option('--from <step>', 'go live only from this step on (alone: the model)', number)
    .option('--set <key=value>', 'change the setup, or with vars.KEY the vars; repeatable', repeated)
    .option('--rerun', "start a command agent's process, with its real tools, against the recorded model calls")
    .option('--save', 'seal the result as a run of its own');
  command('compare <run> <other>', 'show two runs step by step', () => import('../commands/compare.ts'));
  command('explain <run>', 'say why a failure came or went', () => import('../commands/explain.ts'))
    .option(...AGENT_SUITE)
    .option('--repeats <n>', 'runs of each swap; four times as many where they vary (default: 5)', number)
    .option('--max-cost <dollars>', 'start no swap once this much is spent', number)
    .option('--offline', "use the model's recorded replies, and never ask it");
  command('pin <run>', 'keep a failure as a case that needs no database', () => import('../commands/pin.ts'))
    .option(...AGENT_SUITE)
    .option('--out <file>', 'where the case is added (default: SUITE.pins.yaml)')
    .option('--id <id>', "the case's id (default: from the check and the run)")
    .option('--replace <text>', 'also replace this value; repeatable', repeated)
    .option('--keep <text>', 'do not replace this value; repeatable', repeated)
    .option('--keep-personal', 'replace nothing')
    .option('--force', 'write the case even if it does not fail now');
}
