import { badInput, type InquestError } from '../core/errors.ts';
import { isDeeper } from '../core/json.ts';
import { type FileLimit, MIB, tooLarge } from '../core/limits.ts';
import { grouped, quote } from '../core/text.ts';

const FEWER = 'Take a sample of its rows, or leave out columns.';

/** A position in the file must fit in 31 bits. */
export const TABLE_FILE: FileLimit = { bytes: 2000 * MIB, remedy: FEWER };
/** JSON, text that is not UTF-8 and a workbook's XML each become one string. */
export const AS_ONE_TEXT: FileLimit = { bytes: 500 * MIB, remedy: 'Save it as CSV in UTF-8.' };
export const CELL: FileLimit = { bytes: 16 * MIB, remedy: 'Shorten it, or look there for a quote that is not closed.' };

/** As in a spreadsheet. */
export const MAX_COLUMNS = 16_384;
/** A column's labels go in a Map, which holds no more than 2^24. */
export const MAX_ROWS = 16_000_000;
export const MAX_CELLS = 100_000_000;
const MAX_NESTING = 100;

export function tooMany(place: string, limit: number, what: string, remedy = FEWER): InquestError {
  return badInput(`${place} has more than ${grouped(limit)} ${what}, which is the limit. ${remedy}`);
}

export function checkColumns(place: string, count: number): void {
  if (count > MAX_COLUMNS) throw tooMany(place, MAX_COLUMNS, 'columns', 'Leave some out, or check where its rows end.');
}

/** Empty cells count, since they take as much memory. */
export function checkShape(place: string, rows: number, columns: number): void {
  if (rows > MAX_ROWS) throw tooMany(place, MAX_ROWS, 'rows');
  if (rows * columns > MAX_CELLS) throw tooMany(place, MAX_CELLS, 'cells');
}

export function checkCells(cells: unknown[], column: string, placeOf: (row: number) => string): unknown[] {
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    const isLong = (typeof cell === 'string' || cell instanceof Uint8Array) && cell.length > CELL.bytes;
    if (!isLong && !isDeeper(cell, MAX_NESTING)) continue;
    const place = `${placeOf(row)}, column ${quote(column)}: the cell`;
    throw isLong ? tooLarge(place, CELL) : tooMany(place, MAX_NESTING, 'levels of nesting', 'Flatten it.');
  }
  return cells;
}
