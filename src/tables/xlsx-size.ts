import { createInflateRaw } from 'node:zlib';
import { tooLarge } from '../core/limits.ts';
import { AS_ONE_TEXT, checkColumns, tooMany } from './limits.ts';

const SHEET_ROWS = 1_048_576;
const MAX_CELLS = 25_000_000;
const STRAY = 'Clear any stray cell far from the table, or save it as CSV.';

const ENTRY = 'PK\x03\x04';
const HEADER_BYTES = 30;
const SIZE_ELSEWHERE = 0xffffffff;
/** A row, or a cell that is not empty. Spreadsheets often write empty ones to the edge of the sheet, for their style. */
const ADDRESS = /<(?:\w{1,9}:)?(?:row\s[^<>]*?\br=["'](\d+)|c\s[^<>]*?\br=["']([A-Z]+)(\d+)(?=["'][^<>]*(?<!\/)>))/g;

/**
 * The library unpacks every part into memory, and pads each sheet to its furthest cell. So a workbook is first unpacked
 * here as a stream. Like the library, this walks the entries from the front.
 */
export async function checkWorkbookSize(path: string, bytes: Buffer): Promise<void> {
  let [unpacked, cells] = [0, 0];
  const add = (size: number): void => {
    unpacked += size;
    if (unpacked > AS_ONE_TEXT.bytes) throw tooLarge(`${path}, once unpacked,`, AS_ONE_TEXT);
  };
  for (let at = bytes.indexOf(ENTRY); at >= 0 && at + HEADER_BYTES <= bytes.length; at = bytes.indexOf(ENTRY, at)) {
    const isDeflated = bytes.readUInt16LE(at + 8) !== 0;
    const [packed = 0, stated = 0] = [18, 22].map((field) => bytes.readUInt32LE(at + field) % SIZE_ELSEWHERE);
    const nameEnd = at + HEADER_BYTES + bytes.readUInt16LE(at + 26);
    const name = bytes.toString('latin1', at + HEADER_BYTES, nameEnd);
    const start = nameEnd + bytes.readUInt16LE(at + 28);
    at = start + packed;
    if (!/\.xml(\.rels)?$/.test(name)) continue;
    add(stated);
    const end = packed > 0 ? at : bytes.indexOf('PK\x07\x08', start);
    const content = bytes.subarray(start, end < 0 ? undefined : end);
    const extent = new Extent(path);
    let counted = stated;
    let size = 0;
    for await (const chunk of isDeflated ? createInflateRaw({ chunkSize: 65_536 }).end(content) : inPieces(content)) {
      size += chunk.length;
      add(Math.max(0, size - counted));
      counted = Math.max(counted, size);
      if (cells + extent.after(chunk) > MAX_CELLS) throw tooMany(path, MAX_CELLS, 'cells, with the empty ones', STRAY);
    }
    cells += extent.cells;
    at = start + content.length;
  }
}

function* inPieces(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += 65_536) yield bytes.subarray(at, at + 65_536);
}

/** How far a sheet reaches. */
class Extent {
  private readonly path: string;
  private rows = 0;
  private columns = 0;
  private unfinishedTag = '';

  constructor(path: string) {
    this.path = path;
  }

  get cells(): number {
    return this.rows * this.columns;
  }

  after(chunk: Buffer): number {
    const text = this.unfinishedTag + chunk.toString('latin1');
    this.unfinishedTag = text.slice(text.lastIndexOf('>') + 1).slice(-1000);
    for (const [, anyRow, letters = '', filledRow = '0'] of text.matchAll(ADDRESS)) {
      if (Number(anyRow ?? filledRow) > SHEET_ROWS) throw tooMany(this.path, SHEET_ROWS, 'rows on a sheet', STRAY);
      let column = 0;
      for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
      this.rows = Math.max(this.rows, Number(filledRow));
      this.columns = Math.max(this.columns, column);
    }
    checkColumns(this.path, this.columns);
    return this.cells;
  }
}
