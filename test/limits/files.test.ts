import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { followLog } from '../../src/checks/correlation/in-log.ts';
import { limitedLines, readLimited } from '../../src/core/limits.ts';
import { addToken, Tokens } from '../../src/server/tokens.ts';
import { IMPORTS, project } from '../support/project.ts';
import { readSuite } from '../support/yaml.ts';
import { capped, endlessPipe, inflating, MIB, sparse } from './support.ts';

const suite = (fields = '', start = '') => `${IMPORTS} ${start}
export default defineSuite({ name: 's', agent: () => 'ok', cases: [{ id: 'a', input: 'Hi' }], checks: [checks.contains('ok')], ${fields} });`;
const FILES = {
  's.mjs': suite(),
  'imports.mjs': suite('', "if (process.env.NEVER) await import('./data.json');"),
  'openapi.mjs': suite("checks: [checks.matchesOpenApi('api.yaml', 'GET /a')]"),
  'expects.yaml': 'name: s\nassert: [{ type: equals, value: "file://reply.txt" }]',
};
const holding = (text) => (work, name) => work.write(name, text);
/** Each level holds the one before it ten times. */
const aliases = (levels, first) =>
  `name: s\nx-0: &a0 ${first}\n${Array.from({ length: levels }, (_, n) => `x-${n + 1}: &a${n + 1} [${Array(10).fill(`*a${n}`)}]\n`).join('')}setup: { all: *a${levels} }`;
const nested = (depth, inner = '1') => '['.repeat(depth) + inner + ']'.repeat(depth);

const YAML = 'is over the limit of 16 MiB';
const JSON_VALUE = 'line 1: the JSON value that starts here is over the limit of 256 MB';

test.each([
  ['run big.yaml', 'big.yaml', sparse('name: s'), `big.yaml ${YAML}`],
  ['run pins.yaml', 'pins.yaml', sparse('pins:'), `pins.yaml ${YAML}`],
  ['run s.mjs --cases cases.yaml', 'cases.yaml', sparse('- id: a'), `cases.yaml ${YAML}`],
  ['run expects.yaml', 'reply.txt', sparse(), `reply.txt ${YAML}`],
  ['explore s.mjs --out found.yaml', 'found.yaml', sparse('- id: a'), `found.yaml ${YAML}`],
  ['run deep.yaml', 'deep.yaml', holding(`name: ${'['.repeat(15 * MIB)}`), 'line 1: This is nested more than 100 deep'],
  ['run deep.yaml', 'deep.yaml', holding(`pins:\n${'- '.repeat(7 * MIB)}`), 'line 2: This is nested more than 100'],
  ['run many.yaml', 'many.yaml', holding(aliases(30, 'a')), 'line 9: With its aliases written out, the file is over'],
  ['run long.yaml', 'long.yaml', holding(aliases(5, 'a'.repeat(MIB))), 'over the limit of 256 MiB'],
  ['run imports.mjs', 'data.json', sparse(), 'data.json is over the limit of 128 MiB'],
  ['serve --port 0 --tokens tokens', 'tokens', sparse(), 'tokens is over the limit of 4 MiB'],
  ['token ann --role read --tokens tokens', 'tokens', endlessPipe('#\n'), 'tokens is over the limit of 4 MiB'],
  ['import line.jsonl.gz', 'line.jsonl.gz', inflating('{"messages":"', 'a'), JSON_VALUE],
  ['import list.json.gz', 'list.json.gz', inflating('[\n', `"${'a'.repeat(4092)}",\n`), JSON_VALUE],
  ['import spans.pb', 'spans.pb', sparse(Buffer.from('0affffff7f12', 'hex')), 'over the limit of 128 MiB'],
  ['import deep.json', 'deep.json', holding(nested(1_000_000)), 'nested more than 100 deep'],
  ['verify b.jsonl', 'b.jsonl', sparse('{"format":"inquest-bundle"'), 'b.jsonl, line 1, is over the limit of 500 MiB'],
  ['verify --checkpoint head.txt', 'head.txt', sparse(), 'head.txt is not a checkpoint'],
  ['run s.mjs --baseline base.json', 'base.json', sparse('{'), 'base.json is over the limit of 128 MiB'],
  ['run openapi.mjs', 'api.yaml', sparse(), 'is over the limit of 32 MiB'],
  ['fairness t.csv --decision a=1 --group b', 't.csv', sparse('a,b\n'), 't.csv is over the limit of 2000 MiB'],
])('%s: refuses %s in a small heap', async (command, name, make, message) => {
  const work = project(FILES);
  make(work, name);
  expect(await capped(work, command)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('a log whose line never ends is given up, and proves nothing', async () => {
  const work = project();
  endlessPipe('word ')(work, 'app.log');
  expect(JSON.stringify(await followLog({ file: work.path('app.log') }, { ids: ['a'], issued: [] }))).toMatch(
    /unknown.*a line is over the limit of 256 MiB/,
  );
});

test('a token file that PowerShell saved is read, and no line is added in another encoding', () => {
  const work = project();
  const token = addToken(work.path('tokens'), 'Zoë', ['read']);
  work.write('tokens', Buffer.from(`\uFEFF${work.read('tokens')}`, 'utf16le'));
  expect(new Tokens(work.path('tokens'), () => undefined).holderOf(token)).toEqual({ name: 'Zoë', roles: ['read'] });
  expect(() => addToken(work.path('tokens'), 'Ann', ['read'])).toThrow('Save it as UTF-8');
});

describe('YAML at its limits', () => {
  const withSetup = (value, start = '') => readSuite(`name: s\n${start}\nsetup: { a: ${value} }`);

  test('takes 100 levels and no more, also through an alias', async () => {
    await withSetup(nested(98));
    await expect(withSetup(nested(99))).rejects.toThrow('line 3: This is nested more than 100 deep');
    await withSetup(nested(48, '*a'), `x-a: &a ${nested(50)}\nx-b: ${nested(90)}`);
    await expect(withSetup(nested(49, '*a'), `x-a: &a ${nested(50)}`)).rejects.toThrow('nested more than 100 deep');
  });

  test('takes one long prompt in each of many cases', async () => {
    const cases = Array.from({ length: 1000 }, (_, n) => `  - { id: c${n}, input: Hi, vars: *shared }`);
    const text = `name: s\nx-a: &shared { prompt: ${'word '.repeat(4000)} }\ncases:\n${cases.join('\n')}`;
    expect((await readSuite(text)).cases).toHaveLength(1000);
  });
});

describe('the bounded readers', () => {
  const limit = { bytes: 3 * MIB, remedy: 'Split it.' };
  const linesOf = async (path) => {
    const lines = [];
    for await (const line of limitedLines(path, limit)) lines.push(line.toString('latin1'));
    return lines;
  };

  test.each([0, 1, 3 * MIB])('read a file of %i bytes whole', (size) => {
    const work = project({ file: Buffer.alloc(size, 'abcdefg') });
    expect(readLimited(work.path('file'), limit).equals(readFileSync(work.path('file')))).toBe(true);
  });

  test('refuse one byte more', async () => {
    const work = project({ file: Buffer.alloc(3 * MIB + 1), lines: `a\n${'b'.repeat(3 * MIB)}\n` });
    expect(() => readLimited(work.path('file'), limit, 'file')).toThrow('file is over the limit of 3 MiB. Split it.');
    await expect(linesOf(work.path('lines'))).rejects.toThrow('line 2, is over the limit of 3 MiB');
  });

  test('give lines byte for byte, wherever they meet the end of a chunk', async () => {
    const lengths = [0, MIB - 2, 5, MIB - 6, 3 * MIB - 1, 0];
    const lines = [...lengths.map((length, n) => `${String(n).repeat(length)}\n`), 'no newline'];
    const read = await linesOf(project({ file: lines.join('') }).path('file'));
    expect(read.map((line, n) => line === lines[n])).toEqual(lines.map(() => true));
  });
});
