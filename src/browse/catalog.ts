import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import Sqlite, { type Database, type Statement } from 'better-sqlite3';
import { codeOf } from '../core/errors.ts';
import type { Score } from '../core/score.ts';
import type { Store } from '../store/store.ts';
import { CATALOG_KINDS, CATALOG_SCHEMA, enter } from './catalog-rows.ts';
import { EXPERIMENT_TABLES } from './experiments/tables.ts';

const ENTRIES_AT_A_TIME = 200;
const PATIENCE_MS = 1000;
const MAX_STATEMENTS = 200;
/** How many of the newest entries are indexed ahead of the rest. A run and its scores are two. */
export const RECENT_ENTRIES = 2000;

/**
 * What lists are paged, filtered and searched in. It is made from the sealed payloads alone, in a temporary file that
 * no other process can open and that goes with this one. So it needs no cover from `verify`, and outlives no erasure.
 */
export class Catalog {
  readonly store: Store;
  /** The ledger entry that it has been brought up to. */
  position: number;
  /** How often an erasure has emptied it. What was read before must not be written into it afterwards. */
  restarts = 0;
  private database: Database = open();
  private statements = new Map<string, Statement>();
  /** The erasures up to this entry had happened before anything was read. */
  private startedAt: number | undefined;
  private following: Promise<void> | undefined;
  private erasure: string | null = null;
  private closed = false;
  /** While it is far behind: a catalog of the newest entries alone. */
  private recent: Catalog | undefined;
  private readonly after: number;
  private readonly counts: ((score: Score) => boolean) | undefined;

  /** A report that counts only some checks gives `counts`. The entries up to `after` are left out. */
  constructor(store: Store, counts?: (score: Score) => boolean, after = 0) {
    this.store = store;
    this.counts = counts;
    this.after = after;
    this.position = after;
  }

  /** Brings it up to the ledger's head as of now. */
  async catchUp(): Promise<void> {
    const head = await this.store.feed.head();
    while (this.position < head && !this.closed) {
      this.following ??= this.follow().finally(() => {
        this.following = undefined;
      });
      await this.following;
    }
    await this.dropRecent();
  }

  /** While it is far behind, what `read` finds among the newest entries. Otherwise nothing. */
  async amongRecent<T>(read: (recent: Catalog) => T): Promise<T | undefined> {
    const after = (await this.store.feed.head()) - RECENT_ENTRIES;
    if (after <= this.position || this.closed) return undefined;
    this.recent ??= new Catalog(this.store, this.counts, after);
    const { recent } = this;
    await recent.catchUp();
    return recent.closed ? undefined : read(recent);
  }

  /** Catching up is left to the next request, but erased words must not wait in the file for one. */
  async forgetErased(): Promise<void> {
    const erasure = await this.store.feed.newestErasure();
    if (erasure !== this.erasure) await Promise.all([this.recent?.catchUp(), this.catchUp()]);
    this.erasure = erasure;
  }

  /** False if it is too far behind to wait for. It goes on catching up. */
  isCurrent(): Promise<boolean> {
    return Promise.race([this.catchUp().then(() => true), sleep(PATIENCE_MS, false, { ref: false })]);
  }

  statement(sql: string): Statement {
    if (this.statements.size > MAX_STATEMENTS) this.statements.clear();
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  all<T>(sql: string, ...parameters: unknown[]): T[] {
    return this.statement(sql).all(...parameters) as T[];
  }

  transaction(work: () => void): void {
    this.database.transaction(work)();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.dropRecent();
    await this.following?.catch(() => undefined);
    this.database.close();
  }

  private async dropRecent(): Promise<void> {
    const { recent } = this;
    this.recent = undefined;
    await recent?.close();
  }

  private async follow(): Promise<void> {
    const { feed } = this.store;
    this.startedAt ??= await feed.head();
    const { changes, position } = await feed.after(this.position, CATALOG_KINDS, ENTRIES_AT_A_TIME);
    if (changes.some(({ kind, seq }) => kind === 'erasure' && seq > (this.startedAt ?? 0))) return this.restart();
    for (const change of changes) {
      if (this.counts && change.kind === 'scores' && change.content)
        change.content.scores = change.content.scores.filter(this.counts);
      if (change.kind !== 'scores' || change.fault !== 'blank' || change.parentId === null) continue;
      // Scores that were blanked without an erasure must not leave a failed run looking unchecked.
      if ((await this.store.run(change.parentId).catch(codeOf)) === 'tampered') change.fault = 'tampered';
    }
    this.transaction(() => {
      for (const change of changes) enter(this, change);
    });
    this.position = position;
    // Spans must not wait behind a long catching-up.
    await nextTurn();
  }

  /** Deleting rows would leave their bytes in the file. */
  private restart(): void {
    this.database.close();
    this.database = open();
    this.statements = new Map();
    this.position = this.after;
    this.restarts++;
    this.startedAt = undefined;
  }
}

function open(): Database {
  return new Sqlite('').exec(CATALOG_SCHEMA).exec(EXPERIMENT_TABLES);
}
