import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { finite, jsonLeaf, treeOf } from '../../test/support/arbitrary-values.ts';
import { holds, shuffled } from '../../test/support/property.ts';
import { readRows, readTable } from './read.ts';
import { tableFromRows } from './rows.ts';
import { cellOf } from './table.ts';
import { writeTable } from './write.ts';

const folder = mkdtempSync(join(tmpdir(), 'inquest-tables-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

// A table is made up first, and written by the plain code below. The reader must give back what was made up.
const CHARACTERS = [...'ab01 ,;|\t\n"\'.-=é€’{}[]\\<&', 'NaN', '12345678901234567'];
const words = (characters) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength: 6 }).map((text) => `x${text}x`);
const VALUES = {
  note: words(CHARACTERS),
  ['__proto__']: words(CHARACTERS),
  'zip code': fc.nat(9999).map((number) => `0${number}`),
  count: fc.integer(),
  amount: finite.filter((number) => Math.abs(number) < 1e15).map((number) => number + 0),
  hired: fc.boolean(),
  día: fc
    .date({ min: new Date('1950-01-01'), max: new Date('2100-01-01'), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10)),
};
const tables = fc.shuffledSubarray(Object.keys(VALUES), { minLength: 1 }).chain((names) =>
  fc
    .array(fc.tuple(...names.map((name) => fc.option(VALUES[name]))), { minLength: 1, maxLength: 8 })
    .chain((rows) => fc.tuple(fc.constant(rows), shuffled([...Array(names.length + 1).keys()])))
    // A row with nothing in it is a blank line, so each has an id.
    .map(([rows, order]) =>
      [['id', ...names], ...rows.map((row, index) => [index, ...row])].map((row) => order.map((at) => row[at])),
    ),
);

async function expectRead(path, made, options) {
  const { columns, rowCount } = await readTable(path, options);
  const rows = Array.from({ length: rowCount }, (_, row) => columns.map((column) => cellOf(column, row)));
  expect([columns.map(({ name }) => name), ...rows]).toEqual(made);
}

const ENCODINGS = {
  'utf-8': (text) => Buffer.from(text),
  'utf-8 with a mark': (text) => Buffer.from(`\uFEFF${text}`),
  'utf-16le': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'utf-16be': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'windows-1252': (text) => Buffer.from(text.replaceAll('€', '\x80').replaceAll('’', '\x92'), 'latin1'),
};
const dialects = fc.record({
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  ending: fc.constantFrom('\n', '\r\n', '\r'),
  encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
  decimal: fc.constantFrom('.', ','),
  quotesAll: fc.boolean(),
  lastEndings: fc.nat(2),
});

function delimited(rows, { delimiter, ending, encoding, decimal, quotesAll, lastEndings }) {
  const field = (cell) => {
    const text = typeof cell === 'number' ? String(cell).replace('.', decimal) : String(cell ?? '');
    return quotesAll || text.includes(delimiter) || /["\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return ENCODINGS[encoding](
    rows.map((row) => row.map(field).join(delimiter)).join(ending) + ending.repeat(lastEndings),
  );
}

test('pitfalls 42 and 44: any table is read from any dialect and encoding of CSV, which are not stated', () => {
  const property = fc.asyncProperty(tables, dialects, async (made, dialect) => {
    const path = saved('any.csv', delimited(made, dialect));
    await expectRead(path, made, { decimal: dialect.decimal });
    const { rows } = await readRows(path);
    const column = made[0].indexOf('note');
    expect(rows.map(({ fields }) => fields.note)).toEqual(made.slice(1).map((row) => row[column] ?? undefined));
  });
  return holds(property, 300);
});

test('pitfall 43: a cell too many or too few in any row is refused, and never shifts a column', () => {
  const property = fc.asyncProperty(tables, dialects, fc.nat(), fc.boolean(), async (made, dialect, at, isLonger) => {
    const row = 1 + (at % (made.length - 1));
    const uneven = made.with(row, isLonger ? [...made[row], 'x'] : ['x', ...made[row].slice(2)]);
    const reading = readTable(saved('uneven.csv', delimited(uneven, dialect)), { decimal: dialect.decimal });
    await expect(reading).rejects.toMatchObject({ code: 'bad-input' });
  });
  return holds(property, 200);
});

test('any table is read from JSON in each of its shapes, and from JSON Lines', () => {
  const property = fc.asyncProperty(tables, dialects, async (made, { ending, encoding, lastEndings }) => {
    const [names, ...rows] = made;
    const objects = rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
    const lines = objects.map((one) => JSON.stringify(one)).join(ending) + ending.repeat(lastEndings);
    await expectRead(saved('any.jsonl', ENCODINGS[encoding](lines)), made);
    for (const shape of [objects, made, { count: 1, rows: objects }])
      await expectRead(saved('any.json', ENCODINGS[encoding](JSON.stringify(shape, null, lastEndings))), made);
  });
  return holds(property, 100);
});

test('any table is read from a workbook', () => {
  const property = fc.asyncProperty(tables, async (made) => {
    await expectRead(
      saved(
        'any.xlsx',
        await writeWorkbook(
          made.with(
            0,
            made[0].map((name) => ` ${name}`),
          ),
        ).toBuffer(),
      ),
      made,
    );
  });
  return holds(property, 20);
});

test.each(['xlsx', 'json', 'jsonl'])('any text that is written as %s reads back the same', async (ending) => {
  const odd = ['_x0041_', '_x005F', '_', '\r', '\x01', '\x7f', '😀', '=', ...CHARACTERS];
  const text = fc.oneof(
    fc.string({ unit: fc.constantFrom(...odd), minLength: 1 }),
    fc.constantFrom('constructor', '__proto__'),
  );
  const property = fc.asyncProperty(fc.array(text, { minLength: 1 }), async (texts) => {
    const made = [['id', 'valueOf'], ...texts.map((one, index) => [index, one])];
    const path = join(folder, `written.${ending}`);
    await writeTable(tableFromRows(made, 'made', { text: ['valueOf'] }), path);
    await expectRead(path, made, { text: ['valueOf'] });
  });
  await holds(property, 15);
});

async function readOrRefused(name, content) {
  for (const read of [readTable, readRows]) {
    await read(saved(name, content)).catch((error) => {
      if (error.code !== 'bad-input') throw error;
    });
  }
}

test('any text and any JSON are read or refused as bad input', () => {
  const text = fc.string({ unit: fc.constantFrom(...CHARACTERS, '\r', 'Total', 'sep=', '1/2/3', '\0'), maxLength: 40 });
  const json = fc.array(treeOf(jsonLeaf), { maxLength: 3 });
  const property = fc.asyncProperty(text, json, async (content, values) => {
    await readOrRefused('odd.csv', content);
    await readOrRefused('odd.json', JSON.stringify(values));
    await readOrRefused('odd.json', JSON.stringify([values, values]));
    await readOrRefused('odd.jsonl', values.map((value) => JSON.stringify(value)).join('\n'));
  });
  return holds(property, 100);
});

test.each(['xlsx', 'parquet'])('a damaged %s file is read or refused as bad input', async (ending) => {
  const fixture = readFileSync(join(import.meta.dirname, `fixtures/staff.${ending}`));
  const position = fc.noBias(fc.nat(fixture.length - 1));
  const changes = fc.array(fc.tuple(position, fc.nat(255)), { maxLength: 3 });
  const property = fc.asyncProperty(changes, fc.option(position, { freq: 2 }), (changed, length) => {
    const bytes = Buffer.from(fixture);
    for (const [at, byte] of changed) bytes[at] = byte;
    return readOrRefused(`damaged.${ending}`, changed.length > 0 ? bytes : bytes.subarray(0, length ?? 0));
  });
  await holds(property, 60);
});
