import { extname } from 'node:path';
import { badInput } from '../core/errors.ts';
import { writeWhole } from '../core/files.ts';
import { grouped, quote } from '../core/text.ts';
import { guarded } from './formulas.ts';
import { type Cell, type Column, cellOf, isNumeric, type Table } from './table.ts';

const ROWS_AT_ONCE = 10_000;
const SHEET = { rows: 1_048_575, characters: 32_767 };

type Writer = (table: Table) => Iterable<string> | Promise<Buffer>;

const WRITERS: Record<string, Writer> = {
  '.csv': (table) => delimited(table, ','),
  '.tsv': (table) => delimited(table, '\t'),
  '.json': jsonList,
  '.jsonl': jsonLines,
  '.ndjson': jsonLines,
  '.xlsx': workbook,
};

/** The format goes by the file's ending. */
export async function writeTable(table: Table, path: string): Promise<void> {
  const writer = WRITERS[extname(path).toLowerCase()];
  if (!writer)
    throw badInput(`A table cannot be written as ${path}. End the name in ${Object.keys(WRITERS).join(', ')}.`);
  writeWhole(path, await writer(table));
}

function* delimited(table: Table, delimiter: string): Iterable<string> {
  const field = (cell: Cell): string => {
    if (typeof cell === 'number') {
      // Between tabs, 1.234 could be read as a thousand and more.
      return delimiter === ',' ? numberText(cell) : numberText(cell).replace(/^-?[1-9]\d{0,2}\.\d{3}$/, '$&0');
    }
    const text = typeof cell === 'string' ? guarded(cell) : String(cell ?? '');
    // Every usual delimiter is quoted, as a spreadsheet may split at another and find a formula there.
    return /[",;|\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const { columns } = table;
  yield `${columns.map(({ name }) => field(name)).join(delimiter)}\n`;
  yield* inBatches(table, (row) => `${columns.map((column) => field(cellOf(column, row))).join(delimiter) || '""'}\n`);
}

function jsonLines(table: Table): Iterable<string> {
  return inBatches(table, (row) => `${jsonRow(table, row)}\n`);
}

function* jsonList(table: Table): Iterable<string> {
  yield '[';
  yield* inBatches(table, (row) => `${row > 0 ? ',' : ''}\n${jsonRow(table, row)}`);
  yield '\n]\n';
}

function jsonRow({ columns }: Table, row: number): string {
  const json = (cell: Cell): string => (typeof cell === 'number' ? numberText(cell) : JSON.stringify(cell));
  return `{${columns.map((column) => `${json(column.name)}:${json(cellOf(column, row))}`).join(',')}}`;
}

/** Written out in full, a large number would be read back as a long id. */
function numberText(value: number): string {
  return Math.abs(value) < 1e15 ? String(value) : value.toExponential();
}

function* inBatches({ rowCount }: Table, textOf: (row: number) => string): Iterable<string> {
  for (let from = 0; from < rowCount; from += ROWS_AT_ONCE)
    yield Array.from({ length: Math.min(ROWS_AT_ONCE, rowCount - from) }, (_, row) => textOf(from + row)).join('');
}

/**
 * A workbook can spell any character as `_x0041_`. The library needs that for what XML cannot hold, for text that
 * looks like such a spelling, and for words such as `constructor`, which it would take for a part of its own index.
 */
function escaped(text: string): string {
  const spelt = (unit: string): string => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
  if (text in Object.prototype) return spelt(text) + text.slice(1);
  return text.replace(/_(?=x[\dA-Fa-f]{4})|[^\t\n\P{Cc}]/gu, spelt);
}

async function workbook({ rowCount, columns }: Table): Promise<Buffer> {
  if (rowCount > SHEET.rows) throw badInput(`A sheet holds at most ${grouped(SHEET.rows)} rows. Write CSV instead.`);
  const long = columns.find(
    (column) => !isNumeric(column) && column.labels.some(({ length }) => length > SHEET.characters),
  );
  if (long) throw badInput(`${quote(long.name)} holds text that is too long for a sheet's cell. Write CSV instead.`);
  const { default: writeWorkbook } = await import('write-excel-file/node');
  const text = (value: string) => ({ value: escaped(value), type: String, format: '@' });
  const cellAt = (column: Column, row: number) => {
    const cell = cellOf(column, row);
    if (typeof cell !== 'string') return cell;
    if (column.kind !== 'date') return text(cell);
    // A sheet counts days since 1900. A little is added to a time, for readers that round its milliseconds down.
    const value = (Date.parse(cell) + (cell.includes('T') ? 0.25 : 0)) / 86_400_000 + 25_569;
    return { value, type: Number, format: cell.includes('T') ? 'yyyy-mm-dd hh:mm:ss' : 'yyyy-mm-dd' };
  };
  const rows = Array.from({ length: rowCount }, (_, row) => columns.map((column) => cellAt(column, row)));
  return writeWorkbook([columns.map(({ name }) => text(name)), ...rows]).toBuffer();
}
