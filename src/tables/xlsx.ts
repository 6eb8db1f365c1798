import readWorkbook from 'read-excel-file/node';
import { badInput, isInquestError, messageOf } from '../core/errors.ts';
import { quote, suggestion } from '../core/text.ts';
import type { Grid } from './grid.ts';
import { columnNames, headerIndex, isTotal } from './header.ts';
import type { TableOptions } from './options.ts';
import { plainName } from './table.ts';
import { checkWorkbookSize } from './xlsx-size.ts';

interface Sheet {
  sheet: string;
  data: unknown[][];
}

export async function xlsxGrid(path: string, bytes: Buffer, options: TableOptions): Promise<Grid> {
  const sheets: Sheet[] = await checkWorkbookSize(path, bytes)
    .then(() => readWorkbook(bytes, { trim: false }))
    .catch((error) => {
      if (isInquestError(error)) throw error;
      throw badInput(`${path} cannot be read as a workbook (${messageOf(error)}). Save it again as xlsx or CSV.`);
    });
  const { data } = sheetOf(path, sheets, options.sheet);
  const header = options.headerRow ? options.headerRow - 1 : headerIndex(data.slice(0, 200).map(textsOf));
  const cells = data[header];
  if (!cells) throw badInput(`${path} has no row of column names${options.headerRow ? '. Correct --header-row' : ''}.`);
  const lines = data.flatMap((row, index) => (index > header && isFilled(row) ? [index + 1] : []));
  if (lines.length > 1 && isTotal(textsOf(data[(lines.at(-1) as number) - 1] ?? []))) lines.pop();
  return {
    name: path,
    names: columnNames(textsOf(cells), `${path}, line ${header + 1}`),
    rowCount: lines.length,
    lines,
    cells: (column) => lines.map((line) => exact(data[line - 1]?.[column])),
  };
}

function sheetOf(path: string, sheets: Sheet[], wanted: string | undefined): Sheet {
  const listed = (some: Sheet[]): string => some.map(({ sheet }) => quote(sheet)).join(', ');
  if (wanted !== undefined) {
    const found = sheets.find(({ sheet }) => plainName(sheet) === plainName(wanted)) ?? sheets[Number(wanted) - 1];
    if (found) return found;
    const hint = suggestion(
      wanted,
      sheets.map(({ sheet }) => sheet),
    );
    throw badInput(`${path} has no sheet "${wanted}".${hint || ` It has ${listed(sheets)}.`}`);
  }
  const filled = sheets.filter(({ data }) => data.some(isFilled));
  // A cover or a sheet of notes has one column.
  const wide = filled.filter(({ data }) => data.some((row) => textsOf(row).filter(Boolean).length > 1));
  const tables = wide.length > 0 ? wide : filled;
  if (tables.length > 1) throw badInput(`${path} has tables on the sheets ${listed(tables)}. Name one with --sheet.`);
  return tables[0] ?? { sheet: '', data: [] };
}

/** A time is kept as a fraction of a day, which the library rounds down: 13:14:15 may come as 13:14:14.999. */
function exact(cell: unknown): unknown {
  return cell instanceof Date && cell.getUTCMilliseconds() === 999 ? new Date(cell.getTime() + 1) : cell;
}

function textsOf(row: unknown[]): string[] {
  return row.map((cell) => String(cell ?? '').trim());
}

function isFilled(row: unknown[]): boolean {
  return row.some((cell) => String(cell ?? '').trim() !== '');
}
