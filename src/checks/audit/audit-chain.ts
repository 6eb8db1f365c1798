import { createHash, getHashes } from 'node:crypto';
import { decode } from '../../core/codec.ts';
import { badInput } from '../../core/errors.ts';
import type { Row } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { type Check, type Finding, finding, inconclusive } from '../check.ts';
import { liveCheck } from '../data/live-check.ts';
import { describeCall, isListOf, isText, requireOptions, requireThat } from '../invariants/arguments.ts';
import { firstFew } from '../invariants/json-reply.ts';
import { type ChainColumns, ChainTable, digestText, type Entry } from './chain-table.ts';

const EXAMPLE = "auditChain('shop', 'audit_log', { hashOf: ['prev_hash', 'event', 'created_at'], separator: '|' })";
const NAMES = ['sequenceColumn', 'hashColumn', 'previousHashColumn', 'timeColumn'] as const;
const SHOWN = 3;

type Digest = string | Uint8Array;

interface Chain extends ChainColumns {
  /** The columns whose text is joined and hashed, in order; or a function from the row to its hash. */
  // biome-ignore lint/suspicious/noExplicitAny: lets an unannotated `(row) => row.event + …` type-check.
  hashOf: string[] | ((row: Record<string, any>) => Digest | Promise<Digest>);
  /** Between those columns. By default, nothing. */
  separator?: string;
  /** By default, `sha256`. */
  algorithm?: string;
  /** The first row's previous hash. By default null, empty text or zeros. */
  genesis?: string;
  /** Numbers may be skipped, as a server's sequence does after a rollback. */
  allowGaps?: boolean;
}

/** After the run, the application's own audit table is one unbroken chain, which still holds the row that ended it before. */
export function auditChain(source: string, table: string, chain: Chain): Check {
  requireThat(isText(source) && isText(table), 'a source and a table', EXAMPLE);
  validate(chain);
  const hashed = Array.isArray(chain.hashOf) ? chain.hashOf : [];
  return {
    ...describeCall('auditChain', source, table, chain),
    ...liveCheck<Entry | null>(source, {
      before: async (database) => (await ChainTable.open(database, table, chain, hashed)).last(),
      after: async (database, _run, head) => verify(await ChainTable.open(database, table, chain, hashed), chain, head),
    }),
  };
}

function validate(chain: Chain): void {
  requireOptions(chain, ['hashOf', 'separator', 'algorithm', ...NAMES, 'genesis', 'allowGaps'], EXAMPLE);
  const {
    hashOf,
    separator,
    algorithm,
    previousHashColumn: previous = 'prev_hash',
    genesis = '',
    allowGaps = false,
  } = chain;
  const isNamed = NAMES.every((name) => chain[name] === undefined || isText(chain[name]));
  requireThat(isNamed && typeof genesis === 'string', 'the names of columns, and genesis, as text', EXAMPLE);
  requireThat(typeof allowGaps === 'boolean', 'true or false for allowGaps', EXAMPLE);
  if (typeof hashOf === 'function') {
    requireThat(
      separator === undefined && algorithm === undefined,
      'separator and algorithm only beside a list of columns',
      EXAMPLE,
    );
    return;
  }
  requireThat(isListOf(hashOf, isText), 'a list of columns, or a function, for hashOf', EXAMPLE);
  const isChained = hashOf.some((name) => name.toLowerCase() === previous.toLowerCase());
  requireThat(isChained, `${previous} among the hashed columns, or the rows would not be chained`, EXAMPLE);
  requireThat(typeof (separator ?? '') === 'string', 'a separator that is text', EXAMPLE);
  requireThat(getHashes().includes(algorithm ?? 'sha256'), 'an algorithm such as sha256, sha512 or sha3-256', EXAMPLE);
}

async function verify(table: ChainTable, chain: Chain, head: Entry | null): Promise<Finding> {
  const problems: string[] = [];
  let [rows, faults, altered, untimed] = [0, 0, 0, 0];
  const note = (problem: string): unknown => ++faults <= SHOWN && problems.push(problem);
  let headStands = head === null;
  let before: Entry | undefined;
  let timed: Entry | undefined;
  for await (const entry of table.entries()) {
    rows++;
    for (const problem of linkProblems(entry, before, chain)) note(problem);
    if (!spellingsOf(await digestOf(entry, chain)).includes(entry.hash)) {
      altered++;
      note(`row ${entry.number} does not match its hash`);
    }
    if (entry.at === undefined) untimed++;
    else if (timed?.at !== undefined && entry.at < timed.at)
      note(`row ${entry.number} is dated before row ${timed.number}`);
    if (entry.at !== undefined) timed = entry;
    headStands ||= entry.number === head?.number && entry.hash === head.hash;
    before = entry;
  }
  if (!headStands) note(`row ${head?.number}, the last before the run, is gone or has another hash`);
  const unnumbered = await table.unnumbered();
  if (unnumbered > 0) note(`${plural(unnumbered, 'row has', 'rows have')} no number`);

  if (faults > 0) {
    const more = faults > SHOWN ? `; and ${faults - SHOWN} more` : '';
    const hint = rows > 0 && altered === rows ? '; no row matches, so hashOf may be wrong' : '';
    return finding(false, `in ${table.name}, ${firstFew(problems)}${more}${hint}`);
  }
  if (!before) return inconclusive(`${table.name} has no rows`);
  if (await ignoresPrevious(before, table.previous, chain))
    return finding(false, `in ${table.name}, a row's hash does not depend on ${table.previous}, so nothing is chained`);
  if (table.time && untimed > 0)
    return inconclusive(`the links of ${table.name} hold, but ${table.time} is no time in ${plural(untimed, 'row')}`);
  const order = table.time ? 'in time order' : 'with no column of times to check';
  return finding(true, `${table.name} is a chain of ${plural(rows, 'row')}, ${order}, ending in ${before.hash}`);
}

function linkProblems({ number, previous }: Entry, before: Entry | undefined, { genesis, allowGaps }: Chain): string[] {
  if (!before) {
    const isFirst = genesis === undefined ? /^0*$/.test(previous) : previous === digestText(genesis);
    return isFirst ? [] : [`row ${number} comes first, but follows a row that is not there`];
  }
  const skipped = number - before.number - 1n;
  return [
    ...(skipped < 0n ? [`two rows have the number ${number}`] : []),
    ...(skipped > 0n && !allowGaps ? [`there is a gap between rows ${before.number} and ${number}`] : []),
    ...(previous === before.hash ? [] : [`row ${number} does not link to row ${before.number}`]),
  ];
}

async function digestOf(
  { row, texts }: Entry,
  { hashOf, separator = '', algorithm = 'sha256' }: Chain,
): Promise<Digest> {
  if (Array.isArray(hashOf)) return createHash(algorithm).update(texts.join(separator)).digest();
  const digest = await hashOf(decode(row) as Row);
  if (isText(digest) || ArrayBuffer.isView(digest)) return digest;
  throw badInput('hashOf must return the hash, as text or bytes');
}

function spellingsOf(digest: Digest): string[] {
  if (typeof digest === 'string') return [digestText(digest)];
  return (['hex', 'base64', 'base64url'] as const).map((encoding) => Buffer.from(digest).toString(encoding));
}

/** A list of columns is known to hold the previous hash. Of a function, only trying another can tell. */
async function ignoresPrevious(entry: Entry, previous: string, chain: Chain): Promise<boolean> {
  if (Array.isArray(chain.hashOf)) return false;
  const row = { ...entry.row, [previous]: entry.storedHash };
  return spellingsOf(await digestOf({ ...entry, row }, chain)).includes(entry.hash);
}
