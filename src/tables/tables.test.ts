import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { holds } from '../../test/support/property.ts';
import { fingerprintTable } from './fingerprint.ts';
import { readTable } from './read.ts';
import { tableFromRows } from './rows.ts';
import { cellOf } from './table.ts';
import { writeTable } from './write.ts';

const folder = mkdtempSync(join(tmpdir(), 'inquest-tables-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content, options = {}, name = 't.csv') {
  writeFileSync(join(folder, name), content);
  return readTable(join(folder, name), options);
}
const cellsOf = ({ columns, rowCount }) =>
  Object.fromEntries(
    columns.map((each) => [each.name, Array.from({ length: rowCount }, (_, row) => cellOf(each, row))]),
  );
const cells = async (content, options = {}, name = 't.csv') => cellsOf(await read(content, options, name));

const CLEAN = 'name,zip,pay,day,hired\nZoë €,00420,1234.5,2026-04-05,yes\nO’Neil,10115,,2026-04-25,no\n';
const GERMAN = 'name;zip;pay;day;hired\r\nZoë €;00420;1.234,50;05.04.2026;YES\r\nO’Neil;10115;;25.04.2026;No\r\n';

test.each([
  ['UTF-16 with tabs', Buffer.from(`\uFEFF${GERMAN.replaceAll(';', '\t')}`, 'utf16le')],
  ['UTF-16 without a mark', Buffer.from(CLEAN, 'utf16le').swap16()],
  ['Windows-1252', Buffer.from(GERMAN.replace('€', '\x80').replace('’', '\x92'), 'latin1')],
  ['titles, blank rows and a total', `Staff, April\n\n${GERMAN.replace('\nO', '\n;;;;\n\nO')}Total;;1.234,50;;\n`],
  ['a margin and a padded title', `,Staff,,,,\n${CLEAN.replace(/^(?=.)/gm, ',')}`],
  ['a delimiter after each row', CLEAN.replace(/(yes|no)\n/g, '$1,\n')],
  ['decomposed accents and old line endings', CLEAN.normalize('NFD').replaceAll('\n', '\r')],
  [
    'spaces, quotes and other spellings',
    ' NAME , Zip,pay,day,hired\n"Zoë € " ,="00420", "$1,234.50","Apr 5, 2026",True\nO’Neil,10115,N/A,25-Apr-26,n',
  ],
])('a file with %s is the clean table', async (_kind, content) => {
  expect(fingerprintTable(await read(content))).toBe(fingerprintTable(await read(CLEAN)));
});

test('any change of value, kind or row order changes the fingerprint', async () => {
  const contents = ['a\n1\n2', 'a\n2\n1', 'b\n1\n2', 'a\nx\ny', 'a\ny\nx', 'a\nx\n""', 'a\n0\n1', 'a\n""\n1'];
  const tables = [await read('a\n1\n2', { text: true })];
  for (const content of contents) tables.push(await read(content));
  expect(new Set(tables.map(fingerprintTable)).size).toBe(tables.length);
});

test('pitfall 42: a byte-order mark and semicolons leave the header clean and a quoted cell whole', async () => {
  expect(await cells('\uFEFFid;note\n1;"a;b"\n2;"c,d,e"')).toEqual({ id: [1, 2], note: ['a;b', 'c,d,e'] });
  await expect(read('a,b;c\nx,y;z')).rejects.toThrow('Say which with --delimiter');
  expect(await cells('a,b;c\nx,y;z', { delimiter: ';' })).toEqual({ 'a,b': ['x,y'], c: ['z'] });
});

test.each([
  ['id,vars\n1,{"a":1,"b":2}\n2,{"a":1,"b":2}', /t\.csv, line 2, column 2 \("vars"\).*"\{""a"":1,""b"":2\}"/],
  ['id,vars,note\n1,{"a":1,"b":2}', /line 2, column 2.*JSON is split/],
  ['id,name\n1,"a\nb"\n2,Smith, Jo', /line 4, column 3: the row has 3 cells, but the header has 2.*"a,b"/],
  ['id,input\na,Hello, you\nb,Bye, you', /line 2, column 3/],
  ['id,name,note\n1,Smith, Jo,\n2,Al,', /line 2, column 4/],
  ['a,b,c\n1,2,3\n1,2', /line 3, column 3 \("c"\): the row has 2 cells/],
  ['a,b,c\n1,"x\ty\nz\tw"', /line 2, column 3 \("c"\): the row has 2 cells/],
  ['a,b\n1,"open\n2,x', /line 2, column 2 \("b"\): a quote opens/],
  ['id,name, ID\n1,2,3', /line 1, column 3: the header "ID" repeats column 1/],
])('pitfall 43: columns never shift: %j', (content, message) => expect(read(content)).rejects.toThrow(message));

test('pitfall 44: leading zeros, 1,5, long ids and line breaks stay text unless a type is declared', async () => {
  const content = 'zip,n,id,note\n7,"1,5",1,"a\r\nb"\n00420,2,12345678901234567890,NA';
  expect(await cells(content)).toEqual({
    ...{ zip: ['7', '00420'], n: ['1,5', '2'] },
    ...{ id: ['1', '12345678901234567890'], note: ['a\nb', 'NA'] },
  });
  expect((await cells(content, { decimal: ',' })).n).toEqual([1.5, 2]);
  expect(await cells('[{"id":12345678901234567890,"n":NaN},{"id":1,"n":2}]', {}, 't.json')).toEqual({
    ...{ id: ['12345678901234567890', '1'], n: [null, 2] },
  });
});

test('pitfall 68: the date order is asked for only when the column cannot settle it, and gaps stay gaps', async () => {
  await expect(read('n,day\n1,01/01/2026\n2,04/05/2026')).rejects.toThrow(/line 3, column "day".*--date-order dmy/);
  expect((await cells('day\n04/05/2026', { dateOrder: 'mdy' })).day).toEqual(['2026-04-05']);
  expect((await cells('day\n04/05/2026\n13/05/2026')).day).toEqual(['2026-05-04', '2026-05-13']);
  expect(await cells('day,n\n4/5/26 1:30 PM,\n5/13/26,3\n,NA')).toEqual({
    ...{ day: ['2026-04-05T13:30:00.000Z', '2026-05-13', null], n: [null, 3, null] },
  });
  expect((await cells('day\n2026-02-30')).day).toEqual(['2026-02-30']);
  expect((await cells('day\n2026-02-03T00:30:00+01:00')).day).toEqual(['2026-02-02T23:30:00.000Z']);
});

test('a decimal mark is settled by the column, by the file or by the option, and is never guessed', async () => {
  await expect(read('a;b\n1.234;x')).rejects.toThrow(/line 2, column "a": "1.234" could be 1.234 or 1234.*--decimal/);
  expect((await cells('a;b\n1.234;x', { decimal: '.' })).a).toEqual([1.234]);
  expect(await cells('a;b\n1.234;0,5', { columns: ['A'] })).toEqual({ a: [1234] });
  expect((await cells('a\n"1,234"\n(5)\n12%\n1e3')).a).toEqual([1234, -5, 0.12, 1000]);
});

test('a value far down the file decides the kind of the whole column', async () => {
  const numbers = Array.from({ length: 500 }, (_, index) => `${index}.50`);
  expect((await cells(`a\n${numbers.join('\n')}\nx`)).a).toEqual([...numbers, 'x']);
});

test('options choose the header, the columns and what stays text, and mistakes are named', async () => {
  expect(await cells('a,b\nc,d\n1.0," y"', { headerRow: 2, text: true })).toEqual({ c: ['1.0'], d: [' y'] });
  await expect(read(CLEAN, { columns: ['hierd'] })).rejects.toThrow('Did you mean "hired"?');
  await expect(read(CLEAN, { delimeter: ';' })).rejects.toThrow('Did you mean "delimiter"?');
  await expect(read(CLEAN, { encoding: 'klingon' })).rejects.toThrow('is not an encoding');
  await expect(read('')).rejects.toThrow('is empty');
  await expect(read('{"a":1}\n{"a":', {}, 't.jsonl')).rejects.toThrow('line 2: this is not valid JSON');
  await expect(read(CLEAN, {}, 't.xlsx')).rejects.toThrow('cannot be read as a workbook');
  await expect(read(CLEAN, {}, 't.parquet')).rejects.toThrow('cannot be read as Parquet');
});

test('Parquet from pyarrow, xlsx from openpyxl and arrays give the same table as CSV', async () => {
  const clean = fingerprintTable(await read(CLEAN));
  for (const name of ['staff.parquet', 'staff.xlsx'])
    expect(fingerprintTable(await readTable(join(import.meta.dirname, 'fixtures', name)))).toBe(clean);
  const rows = [
    { name: 'Zoë €', zip: '00420', pay: 1234.5, day: new Date('2026-04-05'), hired: true },
    { name: 'O’Neil', zip: 10115, day: '2026-04-25', hired: 'No' },
  ];
  expect(fingerprintTable(tableFromRows(rows, 'staff'))).toBe(clean);
});

test('a workbook with two tables needs --sheet, and a title is passed over', async () => {
  const sheets = [
    {
      sheet: 'Old',
      data: [
        ['a', 'b'],
        [1, 2],
      ],
    },
    { sheet: 'New', data: [['Staff'], [], ['a', 'b'], [3, '007']] },
  ];
  const bytes = await writeWorkbook(sheets).toBuffer();
  await expect(read(bytes, {}, 't.xlsx')).rejects.toThrow('"Old", "New". Name one with --sheet');
  expect(await cells(bytes, { sheet: 'new' }, 't.xlsx')).toEqual({ a: [3], b: ['007'] });
});

const AWKWARD = ['=1+1', '@SUM(A1)', "'=x", '+44 20', '-a', 'a;=b', 'say "hi"\nthere', '00420', '12345678901234567890'];

test.each(['csv', 'tsv', 'json', 'jsonl', 'xlsx'])('a table written as %s reads back the same', async (ending) => {
  const rows = AWKWARD.map((text, index) => ({
    ...{ '=text': text, n: [1.234, -2, 1e16, null][index % 4], yes: index % 2 === 0 },
    when: new Date(Date.UTC(2026, 3, 5, index, index * 7, index, index)),
  }));
  const path = join(folder, `out.${ending}`);
  await writeTable(tableFromRows(rows, 'rows'), path);
  expect(cellsOf(await readTable(path))).toEqual(cellsOf(tableFromRows(rows, 'rows')));
  if (ending === 'csv') expect(readFileSync(path, 'utf8')).not.toMatch(/(^|,)"?([=+@]|-a)/m);
});

test('any text and number survive CSV and TSV', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1 ,;|\t\n"\'=-é{'), minLength: 1 });
  const row = fc.record({ text, n: fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0) });
  return holds(
    fc.asyncProperty(fc.array(row, { minLength: 1 }), fc.constantFrom('csv', 'tsv'), async (rows, ending) => {
      const table = tableFromRows(rows, 'rows', { text: ['text'] });
      await writeTable(table, join(folder, `any.${ending}`));
      expect(cellsOf(await readTable(join(folder, `any.${ending}`), { text: ['text'] }))).toEqual(cellsOf(table));
    }),
    200,
  );
});
