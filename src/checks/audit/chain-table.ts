import { decode } from '../../core/codec.ts';
import { badInput } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import type { Row } from '../../core/run.ts';
import { instantOf } from '../correlation/instant.ts';
import { timeName } from '../correlation/names.ts';
import { columnOf, type Database, type Table } from '../data/database.ts';
import { only, textOf } from '../data/values.ts';

const PAGE = 5000;

export interface ChainColumns {
  /** The whole number that orders the rows. By default, `id`. */
  sequenceColumn?: string;
  /** By default, `hash`. */
  hashColumn?: string;
  /** The hash of the row before. By default, `prev_hash`. */
  previousHashColumn?: string;
  /** By default, a column with a usual name, such as `created_at`. */
  timeColumn?: string;
}

export interface Entry {
  number: bigint;
  /** As `digestText` spells them. */
  hash: string;
  previous: string;
  storedHash: Json;
  at: bigint | undefined;
  row: Row;
  /** The hashed columns in the database's own spelling, with null as empty text. */
  texts: string[];
}

/** Bytes and hexadecimal text as lower-case hexadecimal, null as empty text, and anything else as it is. */
export function digestText(cell: Json): string {
  const value = decode(cell) ?? '';
  if (Buffer.isBuffer(value)) return value.toString('hex');
  return /^[\da-f]+$/i.test(String(value)) ? String(value).toLowerCase() : String(value);
}

/** Reads an audit table in order, a page at a time. */
export class ChainTable {
  readonly name: string;
  readonly previous: string;
  readonly time: string | undefined;
  private readonly sequence: string;
  private readonly hash: string;
  private readonly hashed: string[];
  private readonly database: Database;
  private readonly table: Table;

  static async open(database: Database, name: string, columns: ChainColumns, hashed: string[]): Promise<ChainTable> {
    return new ChainTable(database, await database.table(name), columns, hashed);
  }

  private constructor(database: Database, table: Table, columns: ChainColumns, hashed: string[]) {
    const named = (name: string): string => columnOf(table, name).name;
    this.database = database;
    this.table = table;
    this.name = table.name;
    this.sequence = named(columns.sequenceColumn ?? 'id');
    this.hash = named(columns.hashColumn ?? 'hash');
    this.previous = named(columns.previousHashColumn ?? 'prev_hash');
    this.time = columns.timeColumn ? named(columns.timeColumn) : timeName(table.columns.map(({ name }) => name));
    this.hashed = hashed.map(named);
  }

  async last(): Promise<Entry | null> {
    return (await this.read('IS NOT NULL', 'DESC LIMIT 1'))[0] ?? null;
  }

  async *entries(): AsyncGenerator<Entry> {
    let page = await this.read('IS NOT NULL', `LIMIT ${PAGE}`);
    yield* page;
    while (page.length === PAGE && page[0]?.number !== page.at(-1)?.number) {
      // Each page begins with the last number again, so that a second row with that number is not passed over.
      page = await this.read(`>= ${page.at(-1)?.number}`, `LIMIT ${PAGE}`);
      yield* page.slice(1);
    }
  }

  async unnumbered(): Promise<number> {
    const { database, table, sequence } = this;
    const [row] = await database.select(
      `SELECT count(*) AS n FROM ${table.sql} WHERE ${database.quote(sequence)} IS NULL`,
    );
    return Number(row?.n);
  }

  private async read(test: string, limit: string): Promise<Entry[]> {
    const { database, table, hashed } = this;
    const type = database.source.dialect === 'mysql' ? 'CHAR' : 'TEXT';
    const texts = hashed.map((name, at) => `, CAST(${database.quote(name)} AS ${type}) AS inquest_text_${at}`);
    const sequence = database.quote(this.sequence);
    const rows = await database.select(
      `SELECT t.*${texts.join('')} FROM ${table.sql} t WHERE ${sequence} ${test} ORDER BY ${sequence} ${limit}`,
    );
    return rows.map((row) => this.entryOf(row));
  }

  private entryOf(row: Row): Entry {
    const cell = (name: string): Json => row[name] ?? null;
    const number = textOf(cell(this.sequence));
    if (!/^-?\d+$/.test(number))
      throw badInput(
        `${this.name}.${this.sequence} is not a whole number. Name the column that is one as sequenceColumn`,
      );
    return {
      number: BigInt(number),
      hash: digestText(cell(this.hash)),
      previous: digestText(cell(this.previous)),
      storedHash: cell(this.hash),
      at: instantOf(this.time && textOf(cell(this.time))),
      row: only(row, this.table.columns),
      texts: this.hashed.map((_name, at) => textOf(cell(`inquest_text_${at}`) ?? '')),
    };
  }
}
