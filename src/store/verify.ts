import { messageOf } from '../core/errors.ts';
import { isObject, tryParse } from '../core/json.ts';
import type { AuditRow, Backend } from './backend.ts';
import { hashOfRemains, isBlank, remainsOf } from './erased.ts';
import { commitmentOf, type Entry, GENESIS, type Head, hashOf } from './ledger.ts';
import { type Erasure, type Index, indexOf } from './payloads.ts';

const MAX_PROBLEMS = 20;

export interface Problem {
  /** The entry's sequence number; null for damage to the database itself. */
  seq: number | null;
  message: string;
}

export interface Verification {
  ok: boolean;
  entries: number;
  /** How many of them have had their payload erased. */
  erased: number;
  /** In ledger order, so the first one is the first broken entry. At most 20. */
  problems: Problem[];
  /** The newest entry's hash. Kept elsewhere, it shows whether the newest entries are cut later. */
  head: string;
}

/** Checks every link, payload and index column, one entry at a time. */
export async function verify(backend: Backend): Promise<Verification> {
  const problems: Problem[] = [];
  const unexplained = new Map<number, string>();
  let head = GENESIS;
  let entries = 0;
  let erased = 0;
  try {
    for await (const row of backend.audit()) {
      const { seq, entry, payload } = row;
      const problem = problemWith(row, head);
      if (problem && problems.length < MAX_PROBLEMS) problems.push(problem);
      if (!entry) continue;
      head = entry;
      entries++;
      if (payload && isBlank(payload)) unexplained.set(seq, remainsOf(seq, payload));
      else if (payload && !problem && entry.kind === 'erasure') {
        const erasure = JSON.parse(payload.body) as Erasure;
        problems.push(...erasureProblems(seq, erasure, unexplained).slice(0, MAX_PROBLEMS));
        for (const listed of erasure.entries) if (unexplained.delete(listed)) erased++;
      }
    }
    for (const seq of [...unexplained.keys()].slice(0, MAX_PROBLEMS))
      problems.push({ seq, message: `Entry ${seq} has a payload that was blanked, and no erasure lists it.` });
    for (const line of await backend.damage())
      problems.push({ seq: null, message: `The database is damaged: ${line}` });
  } catch (error) {
    // A server that cannot be reached says nothing about the ledger.
    if (Object(error).isOutage) throw error;
    problems.push({ seq: null, message: `Reading stopped after entry ${head.seq}. ${messageOf(error)}` });
  }
  problems.sort((a, b) => (a.seq ?? Number.MAX_VALUE) - (b.seq ?? Number.MAX_VALUE));
  return { ok: problems.length === 0, entries, erased, problems: problems.slice(0, MAX_PROBLEMS), head: head.hash };
}

/** `blanks` holds the remains of each blank payload that no earlier erasure lists. */
function erasureProblems(at: number, erasure: Erasure, blanks: Map<number, string>): Problem[] {
  const fault = (what: string) => (seq: number) => ({ seq, message: `Entry ${seq} ${what}.` });
  const found = [
    ...erasure.altered.map(fault(`had been changed before entry ${at} erased it`)),
    ...erasure.entries
      .filter((seq) => !blanks.has(seq))
      .map(fault(`was erased by entry ${at}, and is no longer blank`)),
  ];
  const remains = erasure.entries.map((seq) => blanks.get(seq) ?? '');
  if (found.length > 0 || hashOfRemains(erasure.id, remains) === erasure.remains) return found;
  return [fault('(erasure) lists a payload whose index columns were changed afterwards')(at)];
}

function problemWith({ seq, entry, payload }: AuditRow, head: Head): Problem | undefined {
  if (!entry) return { seq, message: `Entry ${seq} is missing from the ledger, though other rows have its number.` };
  if (seq > head.seq + 1) return { seq: head.seq + 1, message: `Entry ${head.seq + 1} is missing.` };
  const fault = linkFault(entry, head) ?? payloadFault(entry, payload);
  const label = payload?.id ? `${entry.kind} ${payload.id}` : entry.kind;
  return fault === undefined ? undefined : { seq, message: `Entry ${seq} (${label}) ${fault}.` };
}

function linkFault(entry: Entry, head: Head): string | undefined {
  if (hashOf(entry) !== entry.hash) return 'does not match its own hash';
  if (entry.seq !== head.seq + 1 || entry.prev !== head.hash) return 'does not follow from the entry before it';
  return entry.time < head.time ? 'is dated before the entry that it follows' : undefined;
}

export function payloadFault(entry: Entry, payload: AuditRow['payload']): string | undefined {
  if (!payload) return 'has lost its payload';
  // The erasure that lists it comes later, and is checked then.
  if (isBlank(payload)) return undefined;
  if (commitmentOf(payload.salt, payload.body) !== entry.commitment)
    return 'has a payload that was changed after sealing';
  const content = tryParse(payload.body);
  const index = isObject(content) ? indexOf(entry.kind, content) : undefined;
  if (!index) return 'has a payload that is not of a known kind';
  const agrees =
    payload.kind === entry.kind &&
    payload.id === index.id &&
    payload.case === index.case &&
    payload.trial === index.trial &&
    sameSubjects(payload.subjects, index) &&
    (payload.parent === null) === (index.parent === null) &&
    payload.parentKind === (index.parent?.kind ?? null) &&
    payload.parentId === (index.parent?.id ?? null);
  return agrees ? undefined : 'has index columns that differ from its payload';
}

function sameSubjects(indexed: readonly string[], { subjects = [] }: Index): boolean {
  if (indexed.length !== subjects.length) return false;
  return indexed.length === 0 || JSON.stringify(indexed.toSorted()) === JSON.stringify(subjects.toSorted());
}
