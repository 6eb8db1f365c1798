import { spawnSync } from 'node:child_process';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readPins } from '../../src/suite/pins/load-pins.ts';
import { type Block, blocksIn, faultyBlocks, LANGUAGES, PAGES, parsePage, read } from './pages.ts';

const ajv = new Ajv({ allowUnionTypes: true, strictTypes: false, strictTuples: false });
const fitsSchema = ajv.compile(JSON.parse(read('suite.schema.json')));

/** Each throws at a fault. */
const READERS: Record<string, (code: string) => unknown> = {
  json: (code) => JSON.parse(code),
  jsonl: (code) => code.trimEnd().split('\n').map(READERS.json),
  // A file of pins, a list of cases, or some fields of a suite.
  yaml(code) {
    const value = parse(code);
    if (value.pins) readPins(code, 'pins.yaml');
    else if (!fitsSchema(Array.isArray(value) ? value : { name: 'sample', ...value }))
      throw new Error(ajv.errorsText(fitsSchema.errors));
  },
  // Only parsed. documented-flags.test.ts checks the flags.
  sh(code) {
    const { status, stderr } = spawnSync('bash', ['-n'], { input: code, encoding: 'utf8' });
    if (status !== 0) throw new Error(stderr);
  },
};

function problemOf({ path, line, language, code }: Block): string[] {
  try {
    READERS[language](code);
    return [];
  } catch (error) {
    return [`${path}:${line}: ${error.message}`];
  }
}

test('every block names a language that this folder knows', () => {
  const known = Object.values(LANGUAGES).flat();
  const unknown = PAGES.flatMap(({ blocks }) => blocks).filter(({ language }) => !known.includes(language));
  expect(unknown.map(({ path, line }) => `${path}:${line}: use one of ${known.join(', ')}`)).toEqual([]);
});

test('a block in a list is found, and one that is not closed is refused', () => {
  expect(parsePage('a.md', '1. Do\n   ```ts\n   a;\n   ```').blocks).toMatchObject([{ line: 2, code: 'a;\n' }]);
  expect(() => parsePage('a.md', 'Do\n```ts\na;\n')).toThrow('a.md:2');
});

test('YAML fits the schema, and JSON and shell parse', () => {
  const blocks = blocksIn(LANGUAGES.data);
  expect(blocks.flatMap(problemOf)).toEqual([]);
  expect(blocks.length).toBeGreaterThan(50);
});

test.each([
  ['yaml', 'checks: [contians: x]', 'checks'],
  ['yaml', '- { id: a, inptu: Hi }', 'additional properties'],
  ['yaml', 'suite: ./suite.ts\npins: [{ id: a, turns: [Hi], dta: [] }]', 'dta'],
  ['json', '{ "a": 1, }', 'JSON'],
  ['jsonl', '{}\n{', 'JSON'],
  ['sh', 'inquest show "RUN', 'EOF'],
])('faulty %s is found: %s', (language, code, message) => {
  expect(faultyBlocks(language, code).flatMap(problemOf)).toEqual([expect.stringContaining(message)]);
});
