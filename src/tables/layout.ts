import { badInput } from '../core/errors.ts';
import { tooLarge } from '../core/limits.ts';
import { columnNames, headerIndex, isTotal } from './header.ts';
import { CELL } from './limits.ts';
import { type Mark, markShownBy } from './numbers.ts';
import type { TableOptions } from './options.ts';
import { lineBreaks, Records } from './records.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_ROWS = 200;
const SAMPLE_CELLS = 500_000;

/** What the first rows of a delimited file show. */
export interface Layout {
  delimiter: string;
  names: string[];
  /** Where the rows of data begin and end. */
  start: number;
  end: number;
  /** The decimal mark of its numbers. */
  mark: Mark | undefined;
}

interface Sample {
  delimiter: string;
  /** The header, and the rows below it that are not blank. */
  rows: { cells: string[]; start: number; end: number; broken: boolean }[];
  /** How many of those are sound and as wide as the header. */
  fit: number;
}

export function layoutOf(path: string, bytes: Buffer, options: TableOptions): Layout {
  // Excel's way of naming the delimiter.
  const [hint = '', hinted] = /^"?sep=(.)"?(?:\r\n?|\n)/i.exec(bytes.toString('latin1', 0, 10)) ?? [];
  const stated = options.delimiter?.replace(/^(tab|\\t)$/, '\t') ?? hinted;
  const from = options.headerRow ? startOfLine(bytes, options.headerRow) : hint.length;
  const samples = (stated ? [stated] : DELIMITERS).map((each) => sampleOf(bytes, each, from, !options.headerRow));
  const { delimiter, rows } = stated ? (samples[0] as Sample) : bestOf(path, samples);
  const [header, ...body] = rows;
  if (!header)
    throw badInput(
      options.headerRow
        ? `${path} has nothing from line ${options.headerRow} on. Correct --header-row.`
        : `${path} is empty. A table starts with a row of column names.`,
    );
  const width = header.cells.length;
  const endsInDelimiter = body.length > 1 && body.every(({ cells }) => cells.length === width + 1 && !cells[width]);
  const place = `${path}, line ${lineBreaks(bytes, 0, header.start) + 1}`;
  if (header.end - header.start > CELL.bytes) throw tooLarge(`${place}: the row`, CELL);
  if (header.broken) throw badInput(`${place}: a quote in the header is not closed. Close it, or set --delimiter.`);
  return {
    delimiter,
    names: columnNames(endsInDelimiter ? [...header.cells, ''] : header.cells, place),
    start: header.end,
    end: endOfData(bytes, delimiter, body[0]?.end ?? bytes.length),
    mark: markShownBy(body.flatMap(({ cells }) => cells.filter((cell) => /\d[.,]\d/.test(cell)))),
  };
}

function sampleOf(bytes: Buffer, delimiter: string, from: number, mayHaveTitle: boolean): Sample {
  const sampled = bytes.subarray(0, from + CELL.bytes + 1);
  const records = new Records(sampled, delimiter, from);
  const all: Sample['rows'] = [];
  for (let cells = 0; all.length < SAMPLE_ROWS && cells < SAMPLE_CELLS && records.next(); cells += records.count)
    all.push({ cells: records.cells(), start: records.start, end: records.end, broken: records.broken >= 0 });
  if (all.length > 1 && records.end >= sampled.length && sampled.length < bytes.length) all.pop();
  const header = mayHaveTitle ? headerIndex(all.map(({ cells }) => cells)) : 0;
  const rows = all.slice(Math.max(header, 0)).filter(({ cells }) => cells.some(Boolean));
  const fit = rows.filter(({ cells, broken }) => !broken && cells.length === rows[0]?.cells.length).length;
  return { delimiter, rows, fit };
}

function bestOf(path: string, samples: Sample[]): Sample {
  const widthOf = ({ rows }: Sample): number => rows[0]?.cells.length ?? 0;
  const usual = samples.find(({ delimiter }) => delimiter === (/\.(tsv|tab)$/i.test(path) ? '\t' : ',')) as Sample;
  const order = (a: Sample, b: Sample): number => b.fit - a.fit || widthOf(b) - widthOf(a);
  const splitting = samples.filter((sample) => widthOf(sample) > 1 && !startsInsideCell(sample));
  if (usual.delimiter === '\t' && (splitting.includes(usual) || splitting.every(({ fit }) => fit < usual.fit)))
    return usual;
  const [best = usual, next] = splitting.sort(order);
  if (next && order(best, next) === 0) {
    const [one, other] = [best, next].map(({ delimiter }) => (delimiter === '\t' ? 'tab' : `"${delimiter}"`));
    throw badInput(`${path}: its cells could be separated by ${one} or by ${other}. Say which with --delimiter.`);
  }
  return best;
}

/** A wrong delimiter can take the header for a title, and the lines of a quoted cell for a table. */
function startsInsideCell({ rows: [header] }: Sample): boolean {
  return header !== undefined && header.start > 0 && header.cells.some((cell) => /(^|[,;|\t])"[^"]*$/.test(cell));
}

/** Before a last line of totals, if there is one after `from`. */
function endOfData(bytes: Buffer, delimiter: string, from: number): number {
  const tail = Math.max(from, bytes.length - 4096);
  const lines = bytes.toString('latin1', tail).split(/(?<=[\r\n])/);
  const last = lines.findLastIndex((line) => /\w/.test(line));
  const start = tail + lines.slice(0, last).join('').length;
  const records = new Records(bytes, delimiter, start);
  if (last < 0 || !records.next() || records.broken >= 0) return bytes.length;
  // A quote that only closes belongs to a cell that began on an earlier line.
  const isWhole = (bytes.toString('latin1', start).match(/"/g)?.length ?? 0) % 2 === 0;
  return isWhole && isTotal(records.cells()) ? start : bytes.length;
}

function startOfLine(bytes: Buffer, line: number): number {
  let at = 0;
  for (let passed = 1; passed < line && at < bytes.length; at++) passed += lineBreaks(bytes, at, at + 1);
  return at;
}
