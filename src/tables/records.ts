import { unguarded } from './formulas.ts';
import { MAX_COLUMNS } from './limits.ts';

const [TAB, LF, CR, SPACE, QUOTE] = [9, 10, 13, 32, 34] as const;

/** Walks delimited UTF-8 text a record at a time. Cells are byte ranges, so no string is made until one is asked for. */
export class Records {
  /** How many cells the current record has. */
  count = 0;
  starts: number[] = [];
  ends: number[] = [];
  /** Where the current record begins. */
  start = 0;
  /** The first cell whose quotes are broken, or -1. */
  broken = -1;
  readonly bytes: Buffer;
  readonly delimiter: number;
  private position: number;

  constructor(bytes: Buffer, delimiter: string, position = 0) {
    this.bytes = bytes;
    this.delimiter = delimiter.charCodeAt(0);
    this.position = position;
  }

  /** Where the next record begins. */
  get end(): number {
    return this.position;
  }

  next(): boolean {
    const { bytes, delimiter, starts, ends } = this;
    const length = bytes.length;
    let at = this.position;
    if (at >= length) return false;
    this.start = at;
    this.broken = -1;
    // Cells past the limit share one place, so that a row of nothing but delimiters takes no more memory.
    for (let cell = 0; ; cell = cell < MAX_COLUMNS ? cell + 1 : cell) {
      let byte = at < length ? (bytes[at] as number) : LF;
      while (byte !== delimiter && (byte === SPACE || byte === TAB)) byte = ++at < length ? (bytes[at] as number) : LF;
      let start = at;
      const close = byte === QUOTE ? this.closingQuote(at + 1) : -1;
      if (close >= 0) {
        at = close;
        byte = QUOTE;
      } else if (byte === QUOTE && this.broken < 0) this.broken = cell;
      while (byte !== delimiter && (byte > CR || (byte !== LF && byte !== CR)))
        byte = ++at < length ? (bytes[at] as number) : LF;
      let end = at;
      while (end > start && (bytes[end - 1] === SPACE || bytes[end - 1] === TAB)) end--;
      if (close >= 0 && end === close + 1) {
        start++;
        end--;
      } else if (close >= 0 && this.broken < 0) this.broken = cell;
      starts[cell] = start;
      ends[cell] = end;
      at++;
      if (byte === delimiter) continue;
      this.position = byte === CR && bytes[at] === LF ? at + 1 : at;
      this.count = cell + 1;
      return true;
    }
  }

  isBlank(): boolean {
    for (let cell = 0; cell < this.count; cell++) if (this.starts[cell] !== this.ends[cell]) return false;
    return true;
  }

  text(cell: number): string {
    return textAt(this.bytes, this.starts[cell] as number, this.ends[cell] as number);
  }

  cells(): string[] {
    return Array.from({ length: this.count }, (_, cell) => this.text(cell));
  }

  private closingQuote(from: number): number {
    const { bytes } = this;
    for (let at = from; at < bytes.length; at++) {
      if (bytes[at] !== QUOTE) continue;
      if (bytes[at + 1] !== QUOTE) return at;
      at++;
    }
    return -1;
  }
}

/** The text of the cell that `Records` found between two positions. */
export function textAt(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('utf8', start, end);
  const unquoted = bytes[start - 1] === QUOTE ? text.replace(/""|\r\n/g, (pair) => pair[1] as string) : text;
  return unguarded(unquoted);
}

/** How many lines end between two positions, whichever of the three line endings is used. */
export function lineBreaks(bytes: Buffer, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) {
    const byte = bytes[at] as number;
    if (byte <= CR && (byte === LF || (byte === CR && bytes[at + 1] !== LF))) count++;
  }
  return count;
}
