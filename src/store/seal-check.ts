import { isObject, tryParse } from '../core/json.ts';
import type { Backend, StoredPayload } from './backend.ts';
import { type Erasures, isBlank } from './erased.ts';
import { commitmentOf, GENESIS, hashOf } from './ledger.ts';

export interface CheckedEntry {
  seq: number;
  kind: 'run' | 'attempt' | 'scores';
  /** Null where the ledger has lost the entry. */
  time: string | null;
  hash: string | null;
  erased: boolean;
  problems: string[];
}

export interface SealCheck {
  id: string;
  ok: boolean;
  entries: CheckedEntry[];
}

/**
 * Checks the entries of one run and of its score sheets: each payload's commitment, each entry's hash, and the links to
 * the entries on either side. Only `verify` speaks for the rest of the chain.
 */
export async function checkSeal(
  backend: Backend,
  erasures: Erasures,
  kind: 'run' | 'attempt',
  id: string,
): Promise<SealCheck> {
  const own = (await backend.get(kind, id)) as StoredPayload;
  const entries: CheckedEntry[] = [];
  for (const stored of [own, ...(await backend.children(own.seq, 'scores'))]) {
    const erased = isBlank(stored) && (await erasures.of(stored.seq).then(Boolean, () => false));
    const links = await checkLinks(backend, stored.seq);
    const fault = erased ? undefined : contentFault(stored, stored === own ? undefined : id);
    if (fault) links.problems.unshift(fault);
    entries.push({ seq: stored.seq, kind: stored === own ? kind : 'scores', erased, ...links });
  }
  return { id, ok: entries.every(({ problems }) => problems.length === 0), entries };
}

function contentFault(stored: StoredPayload, scoresOf: string | undefined): string | undefined {
  if (isBlank(stored)) return 'It was blanked, and no erasure lists it.';
  if (commitmentOf(stored.salt, stored.body) !== stored.commitment) return 'Its content was changed after sealing.';
  if (scoresOf === undefined) return undefined;
  const sheet = tryParse(stored.body);
  return isObject(sheet) && sheet.run === scoresOf ? undefined : 'It holds the scores of another run.';
}

async function checkLinks(backend: Backend, seq: number): Promise<Pick<CheckedEntry, 'time' | 'hash' | 'problems'>> {
  // The head is read first, so an entry that is sealed meanwhile is never taken for a missing one.
  const isNewest = (await backend.head()) <= seq;
  const near = await backend.entries(seq - 1, seq + 1);
  const [before, entry, after] = [-1, 0, 1].map((offset) => near.find((each) => each.seq === seq + offset));
  if (!entry) return { time: null, hash: null, problems: ['It is missing from the ledger.'] };
  const problems = [
    hashOf(entry) !== entry.hash && 'It does not match its own hash.',
    entry.prev !== (seq === 1 ? GENESIS : before)?.hash && 'It does not follow from the entry before it.',
    !isNewest && after?.prev !== entry.hash && 'The entry after it does not follow from it.',
  ];
  return { time: entry.time, hash: entry.hash, problems: problems.filter((problem) => problem !== false) };
}
