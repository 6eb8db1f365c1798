import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildProgram } from '../src/cli/program.ts';
import { ROOT } from './support/project.ts';

const program = buildProgram(async () => undefined);
const flagsOf = (command) => command.options.map(({ long }) => long);
const FLAGS = new Map(program.commands.map((command) => [command.name(), flagsOf(command)]));
const EVERYWHERE = [...flagsOf(program), '--help'];
/** Flags of benchmarks and other programs, which a page names by themselves. */
const FOREIGN = ['--edit-last', '--recovery'];

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name) && !name.includes('node_modules'))
    .map((name) => join(folder, name));
const PAGES = ['README.md', ...filesIn('docs', /\.md$/)];

test('the reference has every command, with all its flags and no other', () => {
  const sections = read('docs/commands.md').split(/^## /m);
  const anchorOf = (section) => section.split('\n')[0].toLowerCase().replaceAll("'", '').replaceAll(' ', '-');
  const linkedFrom = (text) => sections.filter((section) => text.includes(`](#${anchorOf(section)})`));
  const documented = new Map();
  for (const section of sections.filter((text) => text.includes('| Command | Does | Flags |')))
    for (const [, name, usage, flags] of section.matchAll(/^\| `(\w+)(.*?)` \| .*? \|(.*)\|$/gm)) {
      const found = flagsIn([usage, flags, ...linkedFrom(flags)].join(' '));
      documented.set(name, new Set([...(documented.get(name) ?? []), ...found]));
    }
  expect(documented).toEqual(new Map([...FLAGS].map(([name, flags]) => [name, new Set(flags)])));
  expect(flagsIn(read('docs/commands.md'))).toEqual(expect.arrayContaining(EVERYWHERE));
});

test("the reference says what each command's JSON holds", () => {
  const [, table] = read('docs/commands.md').split('| Command | Holds |');
  const named = [...table.matchAll(/^\| (.*?) \|/gm)].flatMap(([, cell]) => cell.match(/(?<=`)\w+/g) ?? []);
  expect(new Set(named)).toEqual(new Set(FLAGS.keys()));
});

test('no page names a flag that no command has', () => {
  const known = new Set([...[...FLAGS.values()].flat(), ...EVERYWHERE, ...FOREIGN]);
  const unknown = PAGES.flatMap((page) =>
    flagsIn((read(page).match(/`--[^`\n]*`/g) ?? []).join(' ')).flatMap((flag) =>
      known.has(flag) ? [] : `${page}: ${flag}`,
    ),
  );
  expect(unknown).toEqual([]);
});

test('every command line in a page, example or deployment file uses the flags of its command', () => {
  const names = [...FLAGS.keys()].join('|');
  const commandLine = new RegExp(`(?:\\binquest |cli\\.js |\`)(${names}) ((?:(?! \\| | && |# )[^\`\\n])*)`, 'g');
  const files = [...PAGES, ...['examples', 'deploy'].flatMap((folder) => filesIn(folder, /\.(md|ya?ml|m?[jt]s|sh)$/))];
  const lines = files.flatMap((file) =>
    [...read(file).matchAll(commandLine)].map(([, name, rest]) => ({ file, name, flags: flagsIn(rest) })),
  );
  const wrong = lines.flatMap(({ file, name, flags }) =>
    flags
      .filter((flag) => ![...FLAGS.get(name), ...EVERYWHERE].includes(flag))
      .map((flag) => `${file}: ${name} ${flag}`),
  );
  expect(lines.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
});
