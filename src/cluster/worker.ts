import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/errors.ts';
import type { CodeSnapshot } from '../core/run.ts';
import { Secrets } from '../core/secrets.ts';
import type { Store } from '../store/store.ts';
import type { LoadedSuite } from '../suite/load.ts';
import { catchStrayErrors } from '../suite/stray-errors.ts';
import { Assignment } from './assignment.ts';
import { Board, type Notice } from './board.ts';
import { type Engine, faultOf } from './engine.ts';
import { matchPlan } from './match.ts';
import { Shift, type Workplace } from './shift.ts';

const POLL_MS = 500;
/** How long one experiment keeps a worker while another waits. */
const TURN_MS = 60_000;
const REST_MS = 60_000;
const QUIET_MS = 30_000;

export interface WorkerEvents {
  joined(experiment: string): void;
  saved(): void;
  warning(message: string): void;
  /** A trial will never yield, and was sealed as an error. The listener must exit without waiting. */
  blocked(reason: string): void;
}

/** What a worker has made of one round of an experiment. */
interface Standing {
  assignment?: Assignment | undefined;
  /** For ever, after a refusal. */
  restsUntil: number;
  leftAt: number;
}

/** Plays the trials of every open experiment that matches its suite, one experiment at a time. */
export class SuiteWorker {
  readonly name = `${hostname()}:${process.pid}`;

  private readonly loaded: LoadedSuite;
  private readonly code: CodeSnapshot;
  private readonly store: Store;
  private readonly events: WorkerEvents;
  private readonly place: Workplace;
  private readonly secrets = Secrets.fromEnvironment();
  private readonly stopping = new AbortController();
  private standings = new Map<string, Standing>();
  private current: { assignment: Assignment; shift: Shift } | undefined;
  private troubledAt = -Infinity;

  constructor(
    loaded: LoadedSuite,
    code: CodeSnapshot,
    store: Store,
    engine: Engine,
    concurrency: number,
    events: WorkerEvents,
  ) {
    this.loaded = loaded;
    this.code = code;
    this.store = store;
    this.events = events;
    const board = new Board(engine, loaded.suite.name);
    this.place = { name: this.name, engine, board, concurrency, trouble: (error) => this.trouble(error) };
  }

  async run(): Promise<void> {
    while (!this.stopping.signal.aborted) {
      // A timer that a trial left behind may still throw. During a shift the runner sees to that.
      const release = catchStrayErrors((message) => this.warn(message));
      const standing = await this.choose().catch((error) => this.trouble(error));
      if (!standing) await this.pause();
      release();
      if (standing?.assignment && !this.stopping.signal.aborted) await this.serve(standing, standing.assignment);
    }
  }

  /** Takes no more jobs. The trials under way finish and are sealed. */
  stop(): void {
    this.stopping.abort();
    this.current?.shift.leave();
    this.current?.assignment.runner.stop('interrupted');
  }

  /** Cancels the trials under way. They are kept as attempts, and go back to the queue. */
  cancel(): void {
    this.current?.assignment.runner.cancel();
  }

  private async choose(): Promise<Standing | undefined> {
    for (const [notice, standing] of await this.offers(await this.place.board.open())) {
      standing.assignment ??= await this.consider(notice, standing);
      if (standing.assignment) return standing;
    }
    return undefined;
  }

  /** The experiments with jobs that this worker has not turned down, the one that has waited longest first. */
  private async offers(notices: Notice[], except?: Standing): Promise<[Notice, Standing][]> {
    const known = this.standings;
    this.standings = new Map(
      notices.map((notice) => [keyOf(notice), known.get(keyOf(notice)) ?? { restsUntil: 0, leftAt: 0 }]),
    );
    const offers: [Notice, Standing][] = [];
    for (const notice of notices) {
      const standing = this.standings.get(keyOf(notice)) as Standing;
      if (standing === except || standing.restsUntil > performance.now()) continue;
      const queue = this.place.board.trials(notice.experiment);
      // A job that is held may be a dead worker's.
      if ((await queue.getJobCountByTypes('waiting', 'active')) > 0 && !(await queue.isPaused()))
        offers.push([notice, standing]);
    }
    return offers.sort(([, a], [, b]) => a.leftAt - b.leftAt);
  }

  private async consider(notice: Notice, standing: Standing): Promise<Assignment | undefined> {
    const { store, events } = this;
    const { board } = this.place;
    const match = await matchPlan(store, this.loaded, this.code, notice);
    if ('why' in match) {
      await board.reply(notice, { worker: this.name, ...match.reply });
      this.warn(`This worker refuses experiment ${notice.experiment}: ${match.why}`);
      standing.restsUntil = Infinity;
      return undefined;
    }
    events.joined(notice.experiment);
    const queue = () => board.trials(notice.experiment);
    const assignment: Assignment = new Assignment(match.loaded, match.planned, notice, store, queue, {
      found: () => undefined,
      saved: events.saved,
      warning: events.warning,
      blocked: () => events.blocked(String(assignment.runner.stopped)),
    });
    return assignment;
  }

  private async serve(standing: Standing, assignment: Assignment): Promise<void> {
    const { notice, runner } = assignment;
    const { board } = this.place;
    board.inUse = notice.experiment;
    const failure = await runner.watchOver(async (play) => {
      const shift = new Shift(this.place, assignment, play);
      const turnEnds = performance.now() + TURN_MS;
      this.current = { assignment, shift };
      shift.start();
      for (await this.pause(); !shift.isOver; await this.pause()) {
        try {
          const notices = await board.open();
          const mayMoveOn = shift.idleMs > POLL_MS || performance.now() > turnEnds;
          if (!notices.some((open) => keyOf(open) === keyOf(notice))) break;
          if (mayMoveOn && (await this.offers(notices, standing)).length > 0) break;
        } catch (error) {
          this.trouble(error);
        }
      }
      await shift.end();
      return shift.failure;
    });
    await board.sweep(notice.experiment).catch(() => undefined);
    this.current = board.inUse = undefined;
    standing.leftAt = performance.now();
    if (failure === undefined) return;
    // Playing on at once would pay for one trial after another that cannot be sealed.
    Object.assign(standing, { assignment: undefined, restsUntil: performance.now() + REST_MS });
    this.warn(`This worker leaves experiment ${notice.experiment} for a minute: ${messageOf(failure)}`);
    const problem = 'it failed to play or seal a trial, and will try again in a minute; see its log';
    await board.reply(notice, { worker: this.name, problem }).catch((error) => this.trouble(error));
  }

  private pause(): Promise<void> {
    return sleep(POLL_MS, undefined, { signal: this.stopping.signal }).catch(() => undefined);
  }

  /** An outage fails many calls a second, and one line says it. */
  private trouble(error: unknown): undefined {
    if (performance.now() - this.troubledAt < QUIET_MS) return;
    this.troubledAt = performance.now();
    this.warn(`A call to the queue or the store failed (${faultOf(error)}). Carrying on.`);
  }

  private warn(message: string): void {
    this.events.warning(this.secrets.redactText(message));
  }
}

function keyOf({ experiment, round }: Notice): string {
  return `${experiment} ${round}`;
}
