import { createHash } from 'node:crypto';
import { decode, encode, tagOf } from './codec.ts';
import { type ColumnType, canonicalRow, exactDay, exactDecimal, exactTimestamp, sortedSet } from './columns.ts';
import { badInput, InquestError } from './errors.ts';
import { sha256 } from './hash.ts';
import { isJsonObject, isObject, type Json, setKey } from './json.ts';
import { PYTHON, pythonJson } from './python-json.ts';
import { CANONICAL, rowWriter } from './row-text.ts';

const HASHED_AT_ONCE = 32 * 1024;

export interface FingerprintOptions {
  /** Makes row order count. */
  ordered?: boolean;
  /** Gives the hash of Python's `json.dumps(rows, sort_keys=True)`, in which row order always counts. */
  compat?: 'python';
  /** Columns whose values have several spellings. A dot reaches into a nested object: `'profile.tags'`. */
  columns?: Record<string, ColumnType>;
}

/** SHA-256 over canonical rows, as 64 hex digits. Key order never matters; duplicate rows count. */
export function fingerprint(rows: readonly unknown[] | object, options: FingerprintOptions = {}): string {
  const { ordered = false, compat, columns = {} } = options;
  if (compat !== undefined && compat !== 'python') throw badInput(`compat must be 'python', not '${compat}'.`);
  if (!Array.isArray(rows) && !(isObject(rows) && (tagOf(encode(rows, 'rows')) ?? 'object') === 'object')) {
    throw badInput('fingerprint() takes an array of rows, or one plain object. For no rows, pass [].');
  }
  const declared = Object.entries(columns);
  const text = (value: unknown, path: string): string => {
    const encoded = encode(value, path);
    for (const [column, type] of declared) applyType(encoded, column, type, path);
    return compat ? pythonJson(encoded, path) : canonicalRow(encoded);
  };
  if (!Array.isArray(rows)) return sha256(text(rows, 'rows'));
  const general = (value: unknown, index: number, key?: string): string =>
    text(value, `rows[${index}]${key === undefined ? '' : `.${key}`}`);
  const spelling = compat ? PYTHON : CANONICAL;
  const write = declared.length > 0 ? general : rowWriter(spelling, general);
  return hashRows(rows, write, ordered || compat !== undefined, spelling.comma);
}

/** `fingerprint` for rows that are already encoded. */
export function fingerprintEncoded(rows: readonly Json[], ordered: boolean): string {
  return hashRows(rows, rowWriter<Json>(CANONICAL, canonicalRow), ordered, CANONICAL.comma);
}

/** Hashes the rows as one JSON array, without ever holding it as one string. */
function hashRows<T>(
  rows: readonly T[],
  write: (row: T, index: number) => string,
  ordered: boolean,
  comma: string,
): string {
  const sorted = ordered ? undefined : Array.from(rows, write).sort();
  const hash = createHash('sha256');
  let pending = '[';
  for (let index = 0; index < rows.length; index++) {
    pending += (index ? comma : '') + (sorted?.[index] ?? write(rows[index] as T, index));
    if (pending.length < HASHED_AT_ONCE) continue;
    hash.update(pending);
    pending = '';
  }
  return hash.update(`${pending}]`).digest('hex');
}

function applyType(holder: Json | undefined, column: string, type: ColumnType, path: string): void {
  if (Array.isArray(holder)) {
    for (const [index, item] of holder.entries()) applyType(item, column, type, `${path}[${index}]`);
  }
  if (!isJsonObject(holder)) return;
  if (!Object.hasOwn(holder, column)) {
    const [head = '', ...rest] = column.split('.');
    if (rest.length > 0) applyType(holder[head], rest.join('.'), type, `${path}.${head}`);
    return;
  }
  const value = holder[column] ?? null;
  const exact = value === null ? null : exactValue(value, type);
  if (exact === undefined) {
    throw new InquestError(
      'unsupported-value',
      `${path}.${column} is declared as ${type} but holds ${JSON.stringify(value)}. ` +
        'Correct the value, or declare decimal, date, timestamp or set to fit it.',
    );
  }
  setKey(holder, column, exact);
}

function exactValue(value: Json, type: ColumnType): Json | undefined {
  if (type === 'set') return Array.isArray(value) ? sortedSet(value) : undefined;
  const plain = decode(value);
  if (type === 'decimal') return typeof plain === 'object' ? undefined : exactDecimal(String(plain));
  const isDate = plain instanceof Date && !Number.isNaN(plain.getTime());
  if (type === 'timestamp') return exactTimestamp(isDate ? plain.toISOString() : String(plain));
  if (type === 'date') return isDate ? exactDay(plain) : /^\d{4}-\d\d-\d\d$/.exec(String(plain))?.[0];
  return undefined;
}
