import { badInput } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { type Grid, placeIn, tableOfGrid } from './grid.ts';
import { columnNames } from './header.ts';
import { checkColumns } from './limits.ts';
import { checkOptions, type TableOptions } from './options.ts';
import type { Table } from './table.ts';

/** Each row is an object. Or each is an array, and the first holds the column names. */
export function tableFromRows(rows: readonly object[], name: string, options: TableOptions = {}): Table {
  checkOptions(options);
  return tableOfGrid(gridOfRows(rows, name), options);
}

export function gridOfRows(rows: readonly unknown[], name: string, lines?: number[]): Grid {
  const placeOf = (row: number): string => placeIn({ name, lines }, row);
  if (!Array.isArray(rows)) throw badInput(`${name} must be a list of rows, such as [{ "age": 41 }].`);
  const [header] = rows;
  if (Array.isArray(header)) {
    const uneven = rows.findIndex((row) => !Array.isArray(row) || row.length !== header.length);
    if (uneven >= 0)
      throw badInput(`${placeOf(uneven)}: a row must be a list of ${header.length} cells, as the header is.`);
    const body = rows.slice(1) as unknown[][];
    const nameOf = (cell: unknown): string => {
      if (isObject(cell) || Array.isArray(cell))
        throw badInput(`${placeOf(0)}: the first list must hold column names.`);
      return String(cell);
    };
    const names = columnNames(header.map(nameOf), placeOf(0));
    return { name, names, rowCount: body.length, lines: lines?.slice(1), cells: (at) => body.map((row) => row[at]) };
  }
  const seen = new Set<string>();
  for (const [index, row] of rows.entries()) {
    if (!isObject(row)) throw badInput(`${placeOf(index)}: a row must be an object, such as { "age": 41 }.`);
    for (const key of Object.keys(row)) seen.add(key);
    checkColumns(name, seen.size);
  }
  const keys = [...seen];
  const cells = (at: number): unknown[] => {
    const key = keys[at] as string;
    return rows.map((row) => (Object.hasOwn(row, key) ? row[key] : undefined));
  };
  return { name, names: columnNames(keys, name), rowCount: rows.length, lines, cells };
}
