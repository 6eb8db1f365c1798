import { parquetMetadata, parquetRead, parquetSchema, type SchemaElement } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { badInput, isInquestError, messageOf } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import type { Grid } from './grid.ts';
import { columnNames } from './header.ts';
import { checkShape } from './limits.ts';
import { type TableOptions, wantedColumns } from './options.ts';
import { checkPages } from './parquet-size.ts';

/** Only the wanted columns are decoded. */
export async function parquetGrid(path: string, bytes: Buffer, options: TableOptions): Promise<Grid> {
  const file = bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length) as ArrayBuffer;
  try {
    const metadata = parquetMetadata(file);
    const elements = parquetSchema(metadata).children.map(({ element }) => element);
    const names = columnNames(
      elements.map(({ name }) => name),
      path,
    );
    const rowCount = Number(metadata.num_rows);
    const columns: unknown[][] = [];
    const wanted = wantedColumns(path, names, options);
    checkShape(path, rowCount, wanted.length);
    checkPages(path, file, metadata, new Set(wanted.map(({ index }) => elements[index]?.name)));
    for (const { index } of wanted) {
      const element = elements[index] as SchemaElement;
      const cells = new Array<unknown>(rowCount).fill(null);
      let rowsRead = 0;
      await parquetRead({
        ...{ file, metadata, compressors, columns: [element.name] },
        onChunk({ columnData, rowStart }) {
          rowsRead += columnData.length;
          for (let row = 0; row < columnData.length; row++) cells[rowStart + row] = exact(columnData[row], element);
        },
      });
      if (rowsRead !== rowCount) throw new Error(`${quote(element.name)} has ${rowsRead} of ${rowCount} rows`);
      columns[index] = cells;
    }
    return { name: path, names, rowCount, cells: (index) => columns[index] ?? [] };
  } catch (error) {
    if (isInquestError(error)) throw error;
    throw badInput(`${path} cannot be read as Parquet (${messageOf(error)}). Export it again.`);
  }
}

/** A decimal is scaled by multiplying, which turns 0.3 into 0.30000000000000004. */
function exact(cell: unknown, { scale }: SchemaElement): unknown {
  return scale && typeof cell === 'number' ? Number(cell.toFixed(scale)) : cell;
}
