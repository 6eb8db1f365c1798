import { badInput } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { checkColumns } from './limits.ts';
import { plainName } from './table.ts';

const MAX_TITLE_ROWS = 30;

/** Which of a sheet's first rows holds the column names, below any titles and notes. -1 if all are blank. */
export function headerIndex(rows: string[][]): number {
  const filled = rows.flatMap((cells, index) => {
    const texts = cells.filter((cell) => cell.trim() !== '');
    return texts.length > 0 ? [{ index, texts, cells }] : [];
  });
  let header = filled[0];
  for (const [position, row] of filled.slice(0, MAX_TITLE_ROWS).entries()) {
    if (!header || row.texts.length <= header.texts.length) continue;
    // A row with too many cells is wider than the header too. It must be reported, and not become the header.
    const leadsRows = filled[position + 1]?.cells.length === row.cells.length;
    const isWord = (text: string): boolean => !/^\W*\d[\d\W]*$|[{"]/.test(text);
    const isSetApart = row.index - header.index > position - filled.indexOf(header);
    const hasUnnamedIndex = header.cells[0] === '' && header.cells.length === header.texts.length + 1;
    const isTitle =
      header.texts.length === 1
        ? row.texts.some(isWord)
        : row.texts.every(isWord) && (isSetApart || header.texts.length * 2 < row.texts.length);
    if (!leadsRows || !isTitle || hasUnnamedIndex) break;
    header = row;
  }
  return header?.index ?? -1;
}

/** Whether a last row sums up the others, and so is none of them. */
export function isTotal(cells: string[]): boolean {
  const [label = '', ...rest] = cells.filter(Boolean);
  return (
    /^(grand )?(totals?|sum):?$/i.test(label) && rest.length > 0 && rest.every((cell) => /^[^\p{L}]+$/u.test(cell))
  );
}

/** `place` is that of the header. */
export function columnNames(cells: string[], place: string): string[] {
  checkColumns(place, cells.length);
  const names = cells.map((cell, index) => cell.trim() || unnamed(index));
  const seen = new Map<string, number>();
  for (const [index, name] of names.entries()) {
    const earlier = seen.get(plainName(name));
    if (earlier !== undefined)
      throw badInput(
        `${place}, column ${index + 1}: the header ${quote(name)} repeats column ${earlier + 1}. ` +
          'Rename one, or name the line of the real header with --header-row.',
      );
    seen.set(plainName(name), index);
  }
  return names;
}

export function unnamed(index: number): string {
  return `column ${index + 1}`;
}
