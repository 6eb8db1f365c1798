import type { ColumnMetaData, FileMetaData } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { type FileLimit, MIB, tooLarge } from '../core/limits.ts';
import { MAX_CELLS, TABLE_FILE, tooMany } from './limits.ts';

const UNPACKED: FileLimit = { ...TABLE_FILE, bytes: 1000 * MIB };

/**
 * Adds up the pages of the wanted columns before any is unpacked. Each item of a nested list counts as a cell.
 * The library trusts a page's header, and loops for ever on one that lacks a count.
 */
export function checkPages(path: string, file: ArrayBuffer, { row_groups }: FileMetaData, wanted: Set<unknown>): void {
  let [bytes, cells] = [0, 0];
  for (const { meta_data: chunk } of row_groups.flatMap(({ columns }) => columns)) {
    if (!chunk || !wanted.has(chunk.path_in_schema[0])) continue;
    for (const page of pagesOf(file, chunk)) {
      bytes += page.bytes;
      cells += page.cells;
      if (bytes > UNPACKED.bytes) throw tooLarge(`${path}, once unpacked,`, UNPACKED);
      if (cells > MAX_CELLS) throw tooMany(path, MAX_CELLS, 'cells');
    }
  }
}

/** The fields are numbered as in the PageHeader of parquet.thrift. */
function* pagesOf(file: ArrayBuffer, chunk: ColumnMetaData): Generator<{ bytes: number; cells: number }> {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const size = Math.min(Number(chunk.total_compressed_size), file.byteLength - start);
  const reader = { view: new DataView(file, start, size), offset: 0 };
  for (let values = 0; values < chunk.num_values && reader.offset < size - 1; ) {
    const header = deserializeTCompactProtocol(reader);
    const { field_2: bytes, field_3: packed, field_5: data, field_7: dictionary, field_8: dataV2 } = header;
    const parts = [data, dictionary, dataV2].filter(Boolean);
    const levels = dataV2 ? [dataV2.field_2, dataV2.field_3, dataV2.field_5, dataV2.field_6] : [];
    const counts = [bytes, packed, parts[0]?.field_1, ...levels];
    if (parts.length !== 1 || !counts.every((count) => Number.isInteger(count) && count >= 0))
      throw new Error('the header of a page is damaged');
    const count: number = parts[0].field_1;
    if (count > chunk.num_values) throw new Error('a page holds more values than its column');
    if (!dictionary) values += count;
    reader.offset += packed;
    yield { bytes, cells: dictionary ? 0 : count };
  }
}
