import { copyFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { constants, deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readRows, readTable } from '../src/tables/read.ts';
import { CLI, project, ROOT } from './support/project.ts';

const MIB = 2 ** 20;
const names = (count) => Array.from({ length: count }, (_, index) => `c${index}`);
const holding = (content) => (work, name) => work.write(name, content());
const fixture = (work, name) => copyFileSync(join(ROOT, 'src/tables/fixtures', name), work.path(name));
const sparse = (start, mebibytes) => (work, name) => {
  work.write(name, start);
  truncateSync(work.path(name), mebibytes * MIB);
};

/** The first entry of a zip file, which gives 1 as its unpacked size. */
function sheet(deflated) {
  const name = 'xl/worksheets/sheet1.xml';
  const header = Buffer.alloc(30);
  header.write('PK\x03\x04');
  header.writeUInt16LE(8, 8);
  header.writeUInt32LE(deflated.length, 18);
  header.writeUInt32LE(1, 22);
  header.writeUInt16LE(name.length, 26);
  return Buffer.concat([header, Buffer.from(name), deflated]);
}

const spaces = () => deflateRawSync(Buffer.alloc(MIB, ' '), { finishFlush: constants.Z_FULL_FLUSH });
const sheetOf = (rows) => holding(() => sheet(deflateRawSync(`<worksheet><sheetData>${rows}</sheetData></worksheet>`)));
const lines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');

// Without its limit, each of these would exhaust the heap.
test.each([
  ['huge.csv', sparse('a,b\n', 3000), 'huge.csv is over the limit of 2000 MiB'],
  ['commas.csv', holding(() => `a,b\n1,2\n${','.repeat(15 * MIB)}x`), 'line 3 has more than 16,384 columns'],
  [
    'inflating.xlsx',
    holding(() => sheet(Buffer.concat(Array(4000).fill(spaces())))),
    'unpacked, is over the limit of 500',
  ],
  ['corner.xlsx', sheetOf('<row r="900000"><c r="XFD900000"><v>1</v></c></row>'), 'more than 25,000,000 cells'],
  ['inflating.parquet', fixture, 'once unpacked, is over the limit of 1000 MiB'],
])('%s is refused in a heap of 256 MiB', async (name, make, message) => {
  const work = project();
  make(work, name);
  const command = ['fairness', name, '--decision', 'id=1', '--group', 'text'];
  const { code, stderr } = await work.start(['--max-old-space-size=256', CLI, ...command]).done;
  expect(stderr).toContain(message);
  expect(code).toBe(2);
});

test.each([
  ['huge.json', sparse('[', 501), 'huge.json is over the limit of 500 MiB'],
  ['wide.csv', holding(() => names(16_385).join()), 'line 1 has more than 16,384 columns'],
  ['wide.jsonl', holding(() => lines(names(16_385).map((name) => ({ [name]: 1 })))), 'more than 16,384 columns'],
  ['empty.jsonl', holding(() => lines(names(10_001).map((name) => ({ [name]: 1 })))), 'more than 100,000,000 cells'],
  ['cell.csv', holding(() => `a,b\n1,2\n3,"${'x'.repeat(16 * MIB)}"`), 'line 3: the row is over the limit of 16 MiB'],
  ['header.csv', holding(() => 'x'.repeat(17 * MIB)), 'line 1: the row is over the limit of 16 MiB'],
  ['cell.json', holding(() => `[{"a":"${'x'.repeat(17 * MIB)}"}]`), 'row 1, column "a": the cell is over the limit'],
  ['deep.json', holding(() => `[{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}]`), 'more than 100 levels of nesting'],
  ['far.xlsx', sheetOf('<row r="2000000000"/>'), 'more than 1,048,576 rows on a sheet'],
  ['wide.xlsx', sheetOf('<row><c r="ZZZZZZ1"><v>1</v></c></row>'), 'more than 16,384 columns'],
  ['many-rows.parquet', fixture, 'more than 16,000,000 rows'],
])('%s is refused as a table and as cases', async (name, make, message) => {
  const work = project();
  make(work, name);
  for (const read of [readTable, readRows])
    await expect(read(work.path(name))).rejects.toMatchObject({
      code: 'bad-input',
      message: expect.stringContaining(message),
    });
});

test('rows of CSV are counted, and not its line breaks', async () => {
  const wide = `${names(16_384).join()}\n${names(16_384).fill(1).join()}${'\n'.repeat(100_000)}`;
  const work = project({ 'wide.csv': wide, 'long.csv': `a\n${'1\n'.repeat(16_000_001)}` });
  expect(await readTable(work.path('wide.csv'))).toMatchObject({ rowCount: 1, columns: { length: 16_384 } });
  await expect(readTable(work.path('long.csv'))).rejects.toThrow('more than 16,000,000 rows');
});
