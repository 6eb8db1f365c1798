import { CURSOR, type QueryRequest } from '../../capture/sources/types.ts';
import { tagged, tagOf } from '../../core/codec.ts';
import { isJsonObject, type Json } from '../../core/json.ts';
import type { Query, Row, Step } from '../../core/run.ts';
import type { QueryDatum } from './pin.ts';

type Result = Pick<QueryDatum, 'rows' | 'changes' | 'insertId' | 'output'>;

/** What a driver answered, without the parts that only it cares about. */
export function resultOf({ input, output, query }: Step): Result {
  const { dialect, result, changes, access } = query as Query;
  const whole = dialect === 'mysql' && Array.isArray(output) ? output[0] : output;
  const insertId = Object(whole).lastInsertRowid ?? Object(whole).insertId;
  const written = access === 'write' ? { changes, ...(insertId ? { insertId } : {}) } : {};
  if (!result?.rows) return access === 'write' && !Array.isArray(whole) ? written : { output };
  // The agent's own view has the types that it expects, such as a Date, wherever that view still names its columns.
  const holdsRows = dialect === 'postgres' || (input as QueryRequest).options?.method === CURSOR;
  const seen = [holdsRows ? Object(whole).rows : (whole ?? [])].flat() as Json[];
  const [columns, first] = [result.rows[0], seen[0]].map((row) =>
    isJsonObject(row) && !tagOf(row) ? Object.keys(row).join() : '',
  );
  return { rows: seen.length === result.rows.length && columns === first ? (seen as Row[]) : result.rows, ...written };
}

/** The same as today's driver would give it for today's request. */
export function outputFor({ input, query }: Step, { rows, changes, insertId = 0, output }: Result): Json | undefined {
  if (output !== undefined) return output;
  const { sql, options = {} } = input as QueryRequest;
  const fields = Object.keys(rows?.[0] ?? {}).map((name) => ({ name }));
  const asArrays = options.rowMode === 'array' || options.rowsAsArray === true || options.shape === 'raw';
  const shaped = (rows ?? []).map((row) =>
    options.shape === 'pluck' ? (Object.values(row)[0] ?? null) : asArrays ? Object.values(row) : row,
  );
  if (options.method === CURSOR)
    return { rowCount: changes ?? shaped.length, lastInsertRowid: insertId, fields, rows: shaped };
  if (query?.dialect === 'postgres') {
    const command = /\w+/.exec(sql)?.[0].toUpperCase() ?? '';
    return { command, rowCount: changes ?? shaped.length, oid: null, fields, rows: shaped };
  }
  if (query?.dialect === 'mysql')
    return rows
      ? [shaped, fields]
      : [{ affectedRows: changes ?? 0, changedRows: changes ?? 0, insertId }, tagged('undefined', null)];
  if (options.method === 'run') return { changes: changes ?? 0, lastInsertRowid: insertId };
  return options.method === 'get' ? shaped[0] : options.method === 'all' ? shaped : undefined;
}
