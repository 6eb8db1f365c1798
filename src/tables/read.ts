import { badInput } from '../core/errors.ts';
import { asUtf8, readBytes } from './bytes.ts';
import { csvGrid, csvTable } from './csv.ts';
import { type Grid, placeIn, tableOfGrid } from './grid.ts';
import { unnamed } from './header.ts';
import { jsonGrid } from './json.ts';
import { AS_ONE_TEXT, checkCells, checkShape, TABLE_FILE } from './limits.ts';
import { checkOptions, type TableOptions } from './options.ts';
import { isNumeric, type Table } from './table.ts';
import { withoutFlags } from './without-flags.ts';

/** Reads CSV, TSV, JSON, JSON Lines, Parquet or xlsx. A column's kind comes from its values, alike in every format. */
export async function readTable(path: string, options: TableOptions = {}): Promise<Table> {
  checkOptions(options);
  const opened = await open(path, options);
  const table = Buffer.isBuffer(opened) ? csvTable(path, opened, options) : tableOfGrid(opened, options);
  // A margin, or a delimiter at the end of every line, leaves a column with neither a name nor values.
  const columns = table.columns.filter(
    (column, index) => column.name !== unnamed(index) || isNumeric(column) || column.labels.length > 0,
  );
  return { ...table, columns };
}

export interface TableRow {
  /** Text, unless the format has types. An empty cell is left out. */
  fields: Record<string, unknown>;
  /** In a format that has lines. */
  line: number | undefined;
}

/** The same files row by row, with no kinds inferred. For small tables, whose rows each mean something. */
export async function readRows(path: string): Promise<{ names: string[]; rows: TableRow[] }> {
  const grid = await open(path, {})
    .then((opened) => (Buffer.isBuffer(opened) ? csvGrid(path, opened, {}) : opened))
    .catch((error) => {
      throw withoutFlags(error);
    });
  const { names, rowCount, lines, cells } = grid;
  checkShape(path, rowCount, names.length);
  const columns = names
    .map((name, index) => ({ name, cells: checkCells(cells(index), name, (row) => placeIn(grid, row)) }))
    .filter(({ name, cells }, index) => name !== unnamed(index) || cells.some((cell) => cell != null));
  const rows = Array.from({ length: rowCount }, (_, row) => {
    const entries = columns.map(({ name, cells }) => [name, cells[row] ?? undefined] as const);
    return { fields: Object.fromEntries(entries.filter(([, cell]) => cell !== undefined)), line: lines?.[row] };
  });
  return { names: columns.map(({ name }) => name), rows };
}

/** Delimited text comes back as its bytes in UTF-8, since it has a faster way to columns than through a grid. */
async function open(path: string, options: TableOptions): Promise<Grid | Buffer> {
  const isNamedJson = /\.(json|jsonl|ndjson)$/i.test(path);
  const bytes = readBytes(path, isNamedJson ? AS_ONE_TEXT : TABLE_FILE);
  const magic = bytes.toString('latin1', 0, 4);
  if (magic === '\xd0\xcf\x11\xe0')
    throw badInput(`${path} is an old .xls workbook, or has a password. Save it as xlsx or CSV, without one.`);
  if (magic === 'PK\x03\x04' || /\.xlsx$/i.test(path))
    return (await import('./xlsx.ts')).xlsxGrid(path, bytes, options);
  if (/\.(parquet|pq)$/i.test(path) || (magic === 'PAR1' && bytes.toString('latin1', bytes.length - 4) === magic))
    return (await import('./parquet.ts')).parquetGrid(path, bytes, options);
  const text = asUtf8(path, bytes, options.encoding);
  const isJson = isNamedJson || /^\s*(\[\s*)?\{\s*"/.test(text.toString('latin1', 0, 100));
  return isJson ? jsonGrid(path, text) : text;
}
