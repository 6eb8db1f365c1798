import { badInput, InquestError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { type SealedRow, verifiedRows } from '../proof/ledger-tree.ts';
import type { Store } from '../store.ts';
import { verify } from '../verify.ts';
import { PostgresBackend } from './backend.ts';
import { bytes } from './batch.ts';
import type { Connection, Query } from './connection.ts';
import { DURABLY, LOCK } from './functions.ts';

const BATCH = { rows: 2000, length: 8_000_000 };
const EVERYTHING = { quietSince: 0, openSince: 0, trialsSince: 0, future: -1, limit: Number.MAX_SAFE_INTEGER };

export interface Copied {
  entries: number;
  /** Those that the target did not have yet. */
  added: number;
  head: string;
  /** Traces in the inbox. */
  waiting: number;
}

/** Copies every entry as it is, with its number, time and salt, so that checkpoints still hold. It is all or nothing. */
export async function copyStore(source: Store, target: Connection): Promise<Copied> {
  const verification = await source.verify();
  const { entries, head, problems } = verification;
  if (problems[0])
    throw new InquestError('tampered', `Nothing was copied. ${clip(problems[0].message, 400)} Run "inquest verify".`);

  const added = await target.transaction(async (query) => {
    const [rights] = await query<{ may: boolean }>(
      `SELECT has_table_privilege('inquest.ledger', 'INSERT') AS may, ${DURABLY}`,
    );
    if (!rights?.may)
      throw badInput("Only the store's owner can copy entries into it. Connect as the role that made it.");
    await query(LOCK);
    const [last] = await query<{ seq: number; hash: string }>(
      'SELECT seq, hash FROM inquest.ledger ORDER BY seq DESC LIMIT 1',
    );
    const taken = badInput(
      `${target.location} holds other entries, and two ledgers cannot be joined. Copy to an empty database, or use "inquest export" and "inquest import".`,
    );
    if (last && last.seq > entries) throw taken;
    let batch: SealedRow[] = [];
    let length = 0;
    for await (const row of verifiedRows(source, verification)) {
      if (row.entry.seq === last?.seq && row.entry.hash !== last.hash) throw taken;
      if (last && row.entry.seq <= last.seq) continue;
      // What it erased would stay in the earlier copy.
      if (last && row.entry.kind === 'erasure')
        throw badInput('Something was erased since the earlier copy. Copy to an empty database.');
      if (batch.length >= BATCH.rows || length >= BATCH.length) {
        await insert(query, batch);
        [batch, length] = [[], 0];
      }
      batch.push(row);
      length += row.payload.body.length;
    }
    await insert(query, batch);
    return entries - (last?.seq ?? 0);
  });

  const backend = new PostgresBackend(target);
  const waiting = await source.inbox.due(EVERYTHING);
  for (const { trace } of waiting) await backend.inbox.add(await source.inbox.read(trace, Number.MAX_SAFE_INTEGER));
  const [problem] = (await verify(backend)).problems;
  if (problem) throw new InquestError('tampered', `The copy does not verify. ${clip(problem.message, 400)}`);
  return { entries, added, head, waiting: waiting.length };
}

async function insert(query: Query, rows: SealedRow[]): Promise<void> {
  const entries = JSON.stringify(rows.map(({ entry }) => entry));
  await query('INSERT INTO inquest.ledger SELECT * FROM json_populate_recordset(NULL::inquest.ledger, $1)', entries);
  await query(
    'INSERT INTO inquest.payloads SELECT * FROM unnest($1::bigint[], $2::text[], $3::bytea[], $4::bigint[], $5::bytea[], $6::bigint[], $7::text[], $8::text[])',
    rows.map(({ entry }) => entry.seq),
    rows.map(({ payload }) => payload.kind),
    rows.map(({ payload }) => bytes(payload.id)),
    rows.map(({ payload }) => payload.parent),
    rows.map(({ payload }) => bytes(payload.case)),
    ...(['trial', 'salt', 'body'] as const).map((column) => rows.map(({ payload }) => payload[column])),
  );
  await query(
    'INSERT INTO inquest.subjects SELECT * FROM unnest($1::bigint[], $2::bytea[])',
    rows.flatMap(({ entry, payload }) => payload.subjects.map(() => entry.seq)),
    rows.flatMap(({ payload }) => payload.subjects.map(bytes)),
  );
}
