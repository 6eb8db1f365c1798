import { dateText } from './dates.ts';
import { inferColumn, type RawColumn, type Spelling, textColumn } from './infer.ts';
import { checkCells, checkShape } from './limits.ts';
import { type TableOptions, wantedColumns } from './options.ts';
import type { Column, Table } from './table.ts';

/** Cells as their format gives them, before any column has a kind. */
export interface Grid {
  name: string;
  names: string[];
  rowCount: number;
  /** The line of each row, in a format that has lines. */
  lines?: number[];
  cells(column: number): unknown[];
}

export function placeIn({ name, lines }: Pick<Grid, 'name' | 'lines'>, row: number): string {
  return lines ? `${name}, line ${lines[row]}` : `${name}, row ${row + 1}`;
}

export function tableOfGrid(grid: Grid, options: TableOptions): Table {
  const { name, names, rowCount } = grid;
  const spelling: Spelling = {
    decimalCommas: options.decimal === ',',
    decimal: options.decimal ?? '.',
    dateOrder: options.dateOrder,
    placeOf: (row) => placeIn(grid, row),
  };
  const wanted = wantedColumns(name, names, options);
  checkShape(name, rowCount, wanted.length);
  const columns = wanted.map(({ name, index, asText }) => {
    const cells = checkCells(grid.cells(index), name, spelling.placeOf);
    return asText
      ? textColumn(rawColumn(name, cells))
      : (typedColumn(name, cells) ?? inferColumn(rawColumn(name, cells), spelling));
  });
  return { name, rowCount, columns };
}

function isMissing(cell: unknown): boolean {
  if (cell instanceof Date) return Number.isNaN(cell.getTime());
  return cell === null || cell === undefined || Number.isNaN(cell);
}

function isNumber(cell: unknown): boolean {
  if (typeof cell === 'bigint') return cell < 1e15 && cell > -1e15;
  return Number.isFinite(cell);
}

/** A column that the format has already typed needs no labels. */
function typedColumn(name: string, cells: unknown[]): Column | undefined {
  const first = cells.find((cell) => !isMissing(cell));
  const kind = first instanceof Date ? 'date' : 'number';
  const fits = kind === 'date' ? (cell: unknown) => cell instanceof Date : isNumber;
  if (first === undefined || !cells.every((cell) => fits(cell) || isMissing(cell))) return undefined;
  const values = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) values[row] = Number(cells[row] ?? Number.NaN);
  return { name, kind, values };
}

function rawColumn(name: string, cells: unknown[]): RawColumn {
  const known = new Map<string | number, number>();
  const codes = new Int32Array(cells.length).fill(-1);
  for (let row = 0; row < cells.length; row++) {
    if (isMissing(cells[row])) continue;
    const label = labelOf(cells[row]);
    if (!known.has(label)) known.set(label, known.size);
    codes[row] = known.get(label) as number;
  }
  return { name, codes, labels: [...known.keys()] };
}

function labelOf(cell: unknown): string | number {
  if (isNumber(cell)) return Number(cell);
  if (typeof cell !== 'object') return String(cell);
  if (cell instanceof Date) return dateText(cell);
  if (cell instanceof Uint8Array) return Buffer.from(cell).toString('hex');
  return JSON.stringify(cell, (_key, value: unknown) => (typeof value === 'bigint' ? labelOf(value) : value));
}
