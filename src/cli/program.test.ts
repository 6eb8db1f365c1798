import { expect, test, vi } from 'vitest';
import { instantOf } from './instant.ts';
import { buildProgram } from './program.ts';

async function parse(line) {
  const seen = {};
  const program = buildProgram(async (_load, args, options) => void Object.assign(seen, { args, options }));
  await program.configureOutput({ writeErr() {} }).parseAsync(line.split(' '), { from: 'user' });
  return seen;
}

const { commands } = buildProgram(async () => undefined);
const options = commands.flatMap((command) => command.options);

test.each(['--resume', '--failed'])('%s leaves the suite after it alone', async (flag) => {
  expect(await parse(`run ${flag} suite.ts`)).toMatchObject({ args: ['suite.ts'], options: { [flag.slice(2)]: true } });
});

test('no flag has an optional value, which would swallow the argument after it', () => {
  expect(options.filter(({ optional, required }) => optional && !required).map(({ flags }) => flags)).toEqual([]);
});

test('descriptions are lower-case phrases, and the help fits 80 columns with a line for each command', () => {
  const odd = [...commands.map((command) => command.description()), ...options.map(({ description }) => description)];
  expect(odd.filter((text) => !/^([a-z"]|Langfuse)/.test(text) || text.endsWith('.'))).toEqual([]);
  const help = buildProgram(async () => undefined).configureOutput({ getOutHelpWidth: () => 80 });
  for (const command of commands) expect(help.helpInformation()).toContain(`  ${command.description()}\n`);
  expect(commands.filter((command) => !command.helpGroup())).toEqual([]);
});

test.each([
  ['rn', 'There is no command "rn". Did you mean run?'],
  ['help rnu', 'There is no command "rnu". Did you mean "run"?'],
  ['version', 'There is no command "version". Did you mean --version?'],
  ['erase 8821', '"inquest erase" takes only flags. See "inquest erase --help".'],
  ['run', '<suite> is missing. Write it as: inquest run <suite>'],
  ['run a.ts b.ts', 'There are too many arguments. Write it as: inquest run <suite>'],
  ['run a.ts --trails 3', '"inquest run" has no flag --trails. Did you mean --trials?'],
  ['list --everything=secret', '"inquest list" has no flag --everything. See "inquest list --help".'],
  ['run a.ts --trials many', '--trials must be a number that is not negative, but is "many".'],
  ['fidelity a b --date-order ymd', '--date-order must be "dmy" or "mdy", but is "ymd".'],
  ['export latest', '"inquest export" needs --out <file>: where to write it.'],
  ['export latest --out', '--out needs a value: where to write it.'],
  [
    'fairness --decision a=b --group sex t.csv',
    '<table> is missing. Write it as: inquest fairness <table>, before --group',
  ],
])('%s is refused in a sentence with the remedy', async (line, message) => {
  await expect(parse(line)).rejects.toMatchObject({ code: 'bad-input', message });
});

test('a time is an age, a date or an ISO time, and UTC in any zone', ({ onTestFinished }) => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  vi.useFakeTimers({ now: Date.parse('2026-01-06T10:00Z') });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const iso = (text) => new Date(instantOf(text, '--since')).toISOString().slice(0, 16);
  expect(['30m', '2w', '2026-01-05', '2026-01-05T08:00', '2026-01-05T08:00+01:00'].map(iso)).toEqual([
    ...['2026-01-06T09:30', '2025-12-23T10:00', '2026-01-05T00:00'],
    ...['2026-01-05T08:00', '2026-01-05T07:00'],
  ]);
  for (const text of ['2026-02-30', '7', 'yesterday']) expect(() => iso(text)).toThrow('is not an age or a time');
});
