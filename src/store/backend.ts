import type { Inbox } from './inbox.ts';
import type { Entry } from './ledger.ts';
import type { Payload, PayloadKind } from './payloads.ts';

/** Payloads that are stored together or not at all. The first one decides whether the group is a duplicate. */
export type Group = readonly Payload[];

export interface StoredPayload {
  seq: number;
  salt: string;
  body: string;
  /** From the ledger; null when the payload has no entry. */
  commitment: string | null;
}

export interface FeedRow extends StoredPayload {
  time: string;
  kind: string;
  id: string | null;
  parentId: string | null;
}

export interface RunRow {
  seq: number;
  /** Its salt is gone. */
  blank: boolean;
  id: string;
  experiment: string | null;
  case: string | null;
  trial: number | null;
  /** The bodies of its score sheets, oldest first. */
  sheets: string[];
}

/** A ledger entry with the payload stored under its number. Either may be missing in a damaged store. */
export interface AuditRow {
  seq: number;
  entry: Entry | null;
  payload: {
    kind: string;
    id: string | null;
    /** Its parent's sequence number. */
    parent: number | null;
    parentKind: string | null;
    parentId: string | null;
    case: string | null;
    trial: number | null;
    /** Its rows in the index of people, in any order. */
    subjects: string[];
    salt: string;
    body: string;
  } | null;
}

/** A payload to erase. It loses its salt, body, case and subjects, and is left with this id. */
export interface Blanking {
  seq: number;
  id: string | null;
}

/** All that a database must do to hold a store. */
export interface Backend {
  readonly inbox: Inbox;
  /**
   * Seals the groups in one durable transaction. False for a group whose id, or case and trial, is already there, and
   * for scores or a mark of a run that was erased.
   */
  append(groups: readonly Group[]): Promise<boolean[]>;
  /** The same before it returns, without the event loop. */
  appendNow(groups: readonly Group[]): void;
  /**
   * Seals `resealed`, then `erasure`, and blanks the payloads, in one durable transaction. It does nothing and gives
   * false if one of them is blank already, or would be left with a child that is not.
   */
  erase(erasure: Payload, blankings: readonly Blanking[], resealed: readonly Payload[]): Promise<boolean>;
  /** Removes what blanked payloads left behind in the database's files, where those are ours. Throws if it could not finish. */
  scrub(): Promise<void>;
  get(kind: PayloadKind, id: string): Promise<StoredPayload | undefined>;
  children(parent: number, kind: PayloadKind): Promise<StoredPayload[]>;
  trial(experiment: number, caseId: string, trial: number): Promise<StoredPayload | undefined>;
  idsStartingWith(kind: PayloadKind, prefix: string, limit: number): Promise<string[]>;
  /** Newest first. */
  newestIds(kind: PayloadKind, limit: number): Promise<string[]>;
  /** The newest entry's number, or 0. */
  head(): Promise<number>;
  /** The ledger's own rows from `first` to `last`, without payloads. */
  entries(first: number, last: number): Promise<Entry[]>;
  /** The entries of these kinds after `first`, up to and with `last`, in order. */
  between(first: number, last: number, kinds: readonly PayloadKind[]): Promise<FeedRow[]>;
  /**
   * Oldest first: every run, or only those of the experiment with this sequence number, or about this person. A revision
   * of a trace that a later one replaced is left out.
   */
  runs(experiment?: number, subject?: string): AsyncIterable<RunRow>;
  /** Every entry and payload, in order, as of one moment. */
  audit(): AsyncIterable<AuditRow>;
  /** What the database engine finds wrong in its own files and indexes. */
  damage(): Promise<string[]>;
  close(): Promise<void>;
}
