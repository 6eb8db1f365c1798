import { badInput, type InquestError } from '../core/errors.ts';
import { tooLarge } from '../core/limits.ts';
import { clip, plural, quote } from '../core/text.ts';
import { Dictionary } from './dictionary.ts';
import type { Grid } from './grid.ts';
import { inferColumn, isGap, type Spelling, textColumn } from './infer.ts';
import { type Layout, layoutOf } from './layout.ts';
import { CELL, checkColumns, checkShape, MAX_CELLS, MAX_ROWS } from './limits.ts';
import { plainNumberAt } from './numbers.ts';
import { type TableOptions, type WantedColumn, wantedColumns } from './options.ts';
import { lineBreaks, Records } from './records.ts';
import type { Column, Table } from './table.ts';

/** Holds numbers for as long as every cell is a plain one, and from then on labels, whose kind is inferred later. */
class ColumnReader {
  readonly wanted: WantedColumn;
  /** The rows before this one were taken for numbers, and must be read again as labels. */
  labelsFrom = 0;
  private readonly capacity: number;
  private readonly mark: number;
  private readonly dictionary: Dictionary;
  private values: Float64Array | undefined;
  private codes = new Int32Array();

  constructor(wanted: WantedColumn, bytes: Buffer, capacity: number, { decimal }: Spelling) {
    this.wanted = wanted;
    this.capacity = capacity;
    this.mark = decimal?.charCodeAt(0) ?? -1;
    this.dictionary = new Dictionary(bytes);
    if (wanted.asText) this.turnToLabels(0);
    else this.values = new Float64Array(capacity);
  }

  read(records: Records, row: number): void {
    const { index } = this.wanted;
    const start = records.starts[index] as number;
    const end = records.ends[index] as number;
    if (this.values) {
      const value = plainNumberAt(records.bytes, start, end, this.mark);
      this.values[row] = value;
      if (!Number.isNaN(value) || start === end || isGap(records.text(index))) return;
      this.turnToLabels(row);
    }
    this.codes[row] = start === end ? -1 : this.dictionary.codeOf(start, end);
  }

  /** Gaps alone do not make a column of numbers. */
  endOfRows(rowCount: number): void {
    if (this.values?.subarray(0, rowCount).every(Number.isNaN)) this.turnToLabels(rowCount);
  }

  column(rowCount: number, spelling: Spelling): Column {
    const { name, asText } = this.wanted;
    if (this.values) return { name, kind: 'number', values: this.values.subarray(0, rowCount) };
    const codes = this.codes.subarray(0, rowCount);
    const raw = { name, codes, labels: this.dictionary.labels(codes) };
    return asText ? textColumn(raw) : inferColumn(raw, spelling);
  }

  private turnToLabels(row: number): void {
    this.values = undefined;
    this.codes = new Int32Array(this.capacity);
    this.labelsFrom = row;
  }
}

/** `bytes` are UTF-8. */
export function csvTable(path: string, bytes: Buffer, options: TableOptions): Table {
  const layout = layoutOf(path, bytes, options);
  const spelling = spellingOf(
    layout,
    options,
    (row) => `${path}, line ${gridOf(path, bytes, layout, row + 1).lines?.[row]}`,
  );
  const columns = wantedColumns(path, layout.names, options);
  const capacity = capacityFor(path, bytes, layout, columns.length);
  const readers = columns.map((wanted) => new ColumnReader(wanted, bytes, capacity, spelling));
  const rowCount = eachRow(path, bytes, layout, capacity, (records, row) => {
    for (let index = 0; index < readers.length; index++) (readers[index] as ColumnReader).read(records, row);
  });
  for (const reader of readers) reader.endOfRows(rowCount);
  const late = readers.filter(({ labelsFrom }) => labelsFrom > 0);
  eachRow(path, bytes, layout, Math.max(0, ...late.map(({ labelsFrom }) => labelsFrom)), (records, row) => {
    for (const reader of late) if (row < reader.labelsFrom) reader.read(records, row);
  });
  return { name: path, rowCount, columns: readers.map((reader) => reader.column(rowCount, spelling)) };
}

export function csvGrid(path: string, bytes: Buffer, options: TableOptions): Grid {
  const layout = layoutOf(path, bytes, options);
  return gridOf(path, bytes, layout, capacityFor(path, bytes, layout, layout.names.length));
}

function gridOf(path: string, bytes: Buffer, layout: Layout, limit: number): Grid {
  const rows: string[][] = [];
  const lines: number[] = [];
  let counted = 0;
  const rowCount = eachRow(path, bytes, layout, limit, (records) => {
    rows.push(records.cells());
    lines.push((lines.at(-1) ?? 1) + lineBreaks(bytes, counted, records.start));
    counted = records.start;
  });
  const cells = (index: number): unknown[] => rows.map((row) => row[index] || null);
  return { name: path, names: layout.names, rowCount, lines, cells };
}

/** Between commas, `1,5` is as likely a list as a number, so there it takes --decimal to make it one. */
function spellingOf(
  { delimiter, mark }: Layout,
  { decimal, dateOrder }: TableOptions,
  placeOf: Spelling['placeOf'],
): Spelling {
  const shown = delimiter !== ',' ? mark : mark === ',' ? undefined : '.';
  const decimalCommas = decimal ? decimal === ',' : delimiter !== ',';
  return { decimalCommas, decimal: decimal ?? shown, dateOrder, placeOf };
}

/** No fewer than the rows. Line breaks are quick to count; only where they are too many are the rows counted. */
function capacityFor(path: string, bytes: Buffer, layout: Layout, columns: number): number {
  const limit = Math.min(MAX_ROWS, Math.floor(MAX_CELLS / columns));
  const lines = mostRows(bytes, limit);
  const rows = lines <= limit ? lines : eachRow(path, bytes, layout, limit + 1, () => {});
  checkShape(path, rows, columns);
  return rows;
}

/** Stops counting past `limit`. */
function mostRows(bytes: Buffer, limit: number): number {
  let count = 1;
  for (let at = bytes.indexOf(10); at >= 0 && count <= limit; at = bytes.indexOf(10, at + 1)) count++;
  for (let at = bytes.indexOf(13); at >= 0 && count <= limit; at = bytes.indexOf(13, at + 1))
    if (bytes[at + 1] !== 10) count++;
  return count;
}

/** Visits up to `limit` rows that are not blank, and gives how many there were. */
function eachRow(
  path: string,
  bytes: Buffer,
  { delimiter, start, end, names }: Layout,
  limit: number,
  visit: (records: Records, row: number) => void,
): number {
  const records = new Records(bytes.subarray(0, end), delimiter, start);
  let row = 0;
  while (row < limit && records.next()) {
    // In a table of one column, "" is how a missing value is told from a blank line.
    if (records.isBlank() && !(names.length === 1 && bytes[records.start] === 34)) continue;
    if (records.end - records.start > CELL.bytes) throw tooLarge(`${placeOf(path, records)}: the row`, CELL);
    if (records.count !== names.length || records.broken >= 0) throw badRow(path, records, names);
    visit(records, row++);
  }
  return row;
}

function placeOf(path: string, { bytes, start }: Records): string {
  return `${path}, line ${lineBreaks(bytes, 0, start) + 1}`;
}

function badRow(path: string, records: Records, names: string[]): InquestError {
  checkColumns(placeOf(path, records), records.count);
  const { bytes, starts, ends, count, broken } = records;
  const cells = records.cells();
  const refuse = (cell: number, message: string): InquestError => {
    const line = lineBreaks(bytes, 0, starts[Math.min(cell, count - 1)] as number) + 1;
    const name = names[cell] === undefined ? '' : ` (${quote(names[cell])})`;
    return badInput(`${path}, line ${line}, column ${cell + 1}${name}: ${message}`);
  };
  const json = cells.findIndex((cell, index) => /^[{[]/.test(cell) && bytes[(starts[index] as number) - 1] !== 34);
  const last = cells.findLastIndex((cell) => /[}\]]$/.test(cell));
  if (json >= 0 && last > json) {
    const example = clip(bytes.toString('utf8', starts[json], ends[last]), 60).replaceAll('"', '""');
    return refuse(
      json,
      `this JSON is split over several cells. Put quotes around it and double those inside: "${example}"`,
    );
  }
  if (broken >= 0)
    return refuse(
      broken,
      'a quote opens this cell but does not end it. Quote the whole cell and double the quotes inside: "say ""hi"""',
    );
  const delimiter = String.fromCharCode(records.delimiter);
  const counts = `the row has ${plural(count, 'cell')}, but the header has ${names.length}.`;
  const remedy =
    count > names.length
      ? `Put quotes around a cell that holds the delimiter, as in "a${delimiter}b".`
      : 'Add the empty cells, quote a cell that holds a line break, or remove the row if it is a note or a total.';
  return refuse(
    Math.min(count, names.length),
    `${counts} ${remedy} If the header was misread, set --header-row or --delimiter.`,
  );
}
