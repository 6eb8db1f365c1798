import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { codeOf, messageOf } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { currentScores, type Score } from '../core/score.ts';
import type { Secrets } from '../core/secrets.ts';
import { type Totals, totalUsage } from '../core/usage.ts';
import { scoresPayload } from '../store/payloads.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { DEFAULTS, type Suite } from '../suite/suite.ts';
import type { AlertBook } from './alerts.ts';
import { Checker } from './checker.ts';
import type { Metrics } from './metrics.ts';
import { pause } from './pause.ts';
import { isJudgeable, isNamed, isProduction } from './selection.ts';
import { type Seen, signalsFor } from './signals.ts';
import { Watcher } from './watcher.ts';

export interface Surroundings {
  store: Store;
  secrets: Secrets;
  book: AlertBook;
  metrics: Metrics;
  log(message: string): void;
  stopping: AbortSignal;
}

/** A run on its way through. `had` is undefined until the store has been asked, and stays so for an erased run. */
interface Arrival {
  run: Run;
  position: number;
  sealedAt: string;
  /** Too old to pay for, or to wake anyone over. */
  history: boolean;
  /** The revision of its trace that was counted last, which it replaces. */
  counted?: { id: string; usage?: Totals } | undefined;
  had?: Score[];
  added?: Score[];
}

const PAGE = 100;
const POLL_MS = 200;
const RETRY_MS = 1000;
const HISTORY_MS = 7 * 24 * 3600 * 1000;

/** Follows the ledger from its start or `since`, which is all that a restart needs: the scores and alerts are in there too. */
export class Monitor {
  private readonly suite: Suite;
  private readonly around: Surroundings;
  private readonly checker: Checker;
  private readonly watcher: Watcher;
  private position = 0;
  /** The page in hand. It outlasts a failure of the store, so that no check runs twice. */
  private page: { arrivals: Arrival[]; position: number; more: boolean } | undefined;
  private needsReview = false;
  private hasMetOtherTraffic = false;

  constructor(suite: Suite, around: Surroundings) {
    this.suite = suite;
    this.around = around;
    this.checker = new Checker(suite, around.secrets, around.store.judgments);
    this.watcher = new Watcher(suite.name, signalsFor(this.checker.names, suite.monitor), around.book);
    around.metrics.lags.set(suite.name, async () => (await around.store.feed.head()) - this.position);
  }

  /** Until the server stops. */
  async follow(): Promise<void> {
    const { stopping, store, log } = this.around;
    const say = (message: string): void => log(`Monitor ${this.suite.name}: ${message}`);
    for (const note of this.checker.notes()) say(note);
    let trouble: string | undefined;
    let startedAt: number | undefined;
    while (!stopping.aborted) {
      try {
        if (startedAt === undefined && this.since > 0) this.position = await store.feed.positionBefore(this.since);
        startedAt ??= await store.feed.head();
        const more = await this.step(startedAt);
        if (trouble !== undefined) say('It is working again.');
        trouble = undefined;
        await (more ? yieldToOthers() : pause(POLL_MS, stopping));
      } catch (error) {
        if (messageOf(error) !== trouble && !stopping.aborted)
          say(`It will keep trying after this: ${messageOf(error)}`);
        trouble = messageOf(error);
        await pause(RETRY_MS, stopping);
      }
    }
  }

  /** Seals the scores that are ready, all in one transaction. */
  async save(): Promise<void> {
    const unsaved = (this.page?.arrivals ?? []).filter(({ added }) => added?.length);
    const appends = unsaved.map(async (arrival) => {
      const { run, had = [], added = [] } = arrival;
      arrival.added = [];
      try {
        const isStored = await this.around.store.append(scoresPayload(run.id, added));
        arrival.had = isStored ? currentScores([...had, ...added]) : undefined;
      } catch (error) {
        arrival.added = added;
        throw error;
      }
      if (arrival.had && had.length === 0 && !arrival.history)
        this.around.metrics.count(this.suite.name, seenWith(run, arrival.had), arrival.counted?.usage);
    });
    await allDone(appends);
  }

  private async step(startedAt: number): Promise<boolean> {
    this.page ??= await this.read();
    const { arrivals, position, more } = this.page;
    const pending = arrivals.filter(({ added }) => !added).values();
    const work = async (): Promise<void> => {
      for (const arrival of pending) {
        if (this.around.stopping.aborted) return;
        const { run, had, sealedAt, history } = arrival;
        arrival.added = had ? await this.checker.score(run, had, sealedAt, history) : [];
        await yieldToOthers();
      }
    };
    const isFresh = arrivals.some(({ had, history }) => had?.length === 0 && !history);
    await allDone(Array.from({ length: Math.min(this.suite.concurrency ?? DEFAULTS.concurrency, PAGE) }, work));
    await this.save();
    if (isFresh || position >= startedAt) await this.around.book.refresh();
    for (const arrival of arrivals) {
      if (!arrival.added) return false;
      // While the windows are only being rebuilt, there is nothing new to say.
      await this.watch(arrival, isFresh || arrival.position > startedAt);
    }
    if (position >= startedAt) await this.review();
    [this.position, this.page] = [position, undefined];
    return more;
  }

  private async read(): Promise<NonNullable<Monitor['page']>> {
    const { changes, ...page } = await this.around.store.feed.after(this.position, ['run'], PAGE);
    const arrivals: Arrival[] = [];
    for (const { content: run, fault, seq, time } of changes) {
      if (fault === 'tampered') this.around.log(`Entry ${seq} was altered, and is passed over. Run "inquest verify".`);
      if (!run || !this.concerns(run, time)) continue;
      if (!isJudgeable(run)) {
        if (!run.trace?.underWay) this.noteOtherTraffic(run);
        continue;
      }
      const stored = await this.stored(run.id);
      const history = Date.now() - Date.parse(time) > HISTORY_MS;
      arrivals.push({
        run,
        position: seq,
        sealedAt: time,
        history,
        counted: await this.countedBefore(run),
        had: stored && this.checker.own(run, stored.scores),
      });
    }
    for (const { had = [], sealedAt, history } of arrivals) if (!history) await this.checker.charge(had, sealedAt);
    return { arrivals, ...page };
  }

  private concerns(run: Run, sealedAt: string): boolean {
    return isProduction(run) && isNamed(run, this.suite.monitor?.service) && Date.parse(sealedAt) >= this.since;
  }

  private get since(): number {
    const since = this.suite.monitor?.since;
    return since ? Date.parse(since) : 0;
  }

  private noteOtherTraffic({ id }: Run): void {
    if (this.hasMetOtherTraffic) return;
    this.hasMetOtherTraffic = true;
    const lacks = 'no conversation, model call or tool call';
    this.around.log(`Monitor ${this.suite.name}: Traces with ${lacks}, such as ${id}, are passed over.`);
  }

  /** Undefined for a run that will never be readable, which waiting would not mend. */
  private async stored(id: string): Promise<ScoredRun | undefined> {
    try {
      return await this.around.store.run(id);
    } catch (error) {
      if (codeOf(error) === 'tampered') this.around.log(`Run ${id} is passed over: ${messageOf(error)}`);
      else if (codeOf(error) !== 'erased') throw error;
      return undefined;
    }
  }

  /** Revisions in between may have been passed over, as when the trace was under way again. */
  private async countedBefore(run: Run): Promise<Arrival['counted']> {
    for (let id = run.trace?.replaces; id !== undefined; ) {
      const earlier = (await this.stored(id))?.run;
      if (!earlier) return { id };
      if (isNamed(earlier, this.suite.monitor?.service) && isJudgeable(earlier))
        return { id, usage: totalUsage(earlier) };
      id = earlier.trace?.replaces;
    }
    return undefined;
  }

  private async watch({ run, had: scores, position, history, counted }: Arrival, isLive: boolean): Promise<void> {
    if (!scores) return;
    if (this.watcher.count(seenWith(run, scores), position, counted?.id) && !history) this.needsReview = true;
    await this.watcher.noteModels(run, history);
    if (!isLive) return;
    await this.review();
    await yieldToOthers();
  }

  private async review(): Promise<void> {
    if (this.needsReview) await this.watcher.review();
    this.needsReview = false;
  }
}

function seenWith(run: Run, scores: Score[]): Seen {
  return { run, scores, usage: totalUsage(run) };
}

/** Unlike `Promise.all`, it leaves nothing running behind a failure. */
async function allDone(work: Promise<void>[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === 'rejected') throw result.reason;
}
