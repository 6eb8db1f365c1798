import { ambient } from '../../capture/context.ts';
import type { RecordedRequest } from '../../capture/http/request.ts';
import { opensAnotherFile } from '../../capture/sources/sql.ts';
import type { QueryRequest } from '../../capture/sources/types.ts';
import { letsProviderWrite, PROVIDER_MAY_WRITE } from '../../capture/wire/mcp.ts';
import type { Query, Step } from '../../core/run.ts';
import type { Secrets } from '../../core/secrets.ts';
import { divergence, label } from '../divergence.ts';
import { Replayer, type Visit } from '../replayer.ts';
import type { Normaliser } from '../volatile.ts';
import { Copies, earlierWrites } from './copies.ts';
import { stepChangeId, type World } from './world.ts';

type Choice = Step | 'execute' | undefined;

/** The handler of a fork. It answers from the recording what its world freezes, and lets the rest run, but no real write. */
export class Forker extends Replayer {
  readonly copies = new Copies();
  /** Reads that ran today, each with its recorded twin. */
  readonly repeated: [today: Step, recorded: Step][] = [];
  /** A read that was to get the data of then, and may have got today's. */
  guess: string | undefined;
  private readonly world: World;
  /** Tables that a write with no recording has changed, as `source.table`. */
  private readonly written = new Set<string>();
  private modelCalls = 0;

  constructor(steps: readonly Step[], normaliser: Normaliser, secrets: Secrets, world: World) {
    super(steps, normaliser, secrets);
    this.world = world;
    this.scheduler.hurry ||= world.model === 'live' || world.data !== 'then';
  }

  override unrecordable(under: Step | null, what: string): void {
    // A read that no recording can hold is today's in any case, but the tool's recorded result is the better answer.
    const [nearest] = this.above(under?.id ?? null).filter(
      ({ step }) => step.kind === 'tool' || step.kind === 'retrieval',
    );
    const isFrozen = nearest?.recorded && !nearest.step.effect && this.keepsData(nearest.recorded);
    if (this.isLive && !isFrozen && this.onlyReads(under?.id ?? null)) return;
    super.unrecordable(under, what);
  }

  protected override sourceOf(visit: Visit, step: Step): Choice {
    const choice = this.choose(visit, step);
    if (!step.effect || step.mocked || step.injected || step.query?.access === 'control') return choice;
    if (choice !== 'execute') step.answeredBy = 'recording';
    else if (step.query) step.answeredBy = this.world.data === 'now' ? "copy of today's data" : 'restored copy';
    else step.answeredBy = 'live';
    return choice;
  }

  private get isLive(): boolean {
    return this.world.model === 'live' || this.world.data !== 'then' || this.world.redraw === true;
  }

  private choose({ recorded: twin, parent }: Visit, step: Step): Choice {
    const { world } = this;
    const early = step.kind === 'model' ? this.earlyModelCall() : undefined;
    // The case's faults and mocks are in force again, and need no recording.
    if (step.mocked || step.injected) return 'execute';
    if (!step.effect) return twin?.mocked ? twin : 'execute';
    const recorded = twin && !twin.unfinished && (twin.injected ?? 'instruction') === 'instruction' ? twin : undefined;
    if (step.query) return this.chooseForQuery(step, step.query, recorded);
    if (step.kind === 'model') return early ?? (world.model === 'live' ? this.liveModel(step) : recorded);
    if (step.kind === 'clock') return (world.clock === 'then' && recorded) || 'execute';
    if (step.kind === 'random') return (!world.redraw && recorded) || 'execute';

    const reads = step.kind === 'http' ? !step.writes || this.onlyReads(parent?.step.id ?? null) : !step.writes;
    if (!reads || !this.isLive || (recorded && this.keepsData(recorded))) return recorded;
    if (recorded) this.repeated.push([step, recorded]);
    else if (world.data === 'then' && world.changed?.includes(step.name)) this.guess ??= label(step);
    return 'execute';
  }

  private liveModel(step: Step): Choice {
    if (!letsProviderWrite((step.input as RecordedRequest).body)) return 'execute';
    const reason = `${label(step)} cannot go live, as ${PROVIDER_MAY_WRITE}`;
    throw this.stop(divergence('miss', reason, { step }));
  }

  private chooseForQuery(step: Step, query: Query, recorded: Step | undefined): Choice {
    const obstacle = this.copies.unavailable.get(query.source);
    if (!this.isLive || obstacle !== undefined) {
      if (!this.isLive || (recorded && this.keepsData(recorded))) return recorded;
      throw this.stop(
        divergence('miss', `${label(step)} needs the database, which cannot be read: ${obstacle}`, { step }),
      );
    }
    if (query.access === 'control') return 'execute';
    const tables = query.tables.map((table) => `${query.source}.${table}`);
    // A recorded answer holds only where the writes before it are the recorded ones.
    const holds =
      recorded &&
      this.keepsData(recorded) &&
      !tables.some((table) => this.written.has(table)) &&
      earlierWrites(this.tape.steps, recorded).every((write) => this.tape.isUsed(write));
    if (!holds && query.access === 'read' && tables.some((table) => this.copies.unrestored.has(table)))
      this.guess ??= label(step);
    if (query.access === 'read') return holds ? recorded : 'execute';
    if (!holds) {
      if (!recorded) for (const table of tables) this.written.add(table);
      return 'execute';
    }
    // Later queries must find it done. It fails where the real data still holds the original run's own write.
    const request = step.input as QueryRequest;
    if (recorded.error === undefined && !opensAnotherFile(request.sql, query.dialect ?? 'sqlite'))
      ambient.sources
        .get(query.source)
        ?.rehearse(request)
        .catch(() => undefined);
    return recorded;
  }

  private keepsData(recorded: Step): boolean {
    const { data, from = 0, rerun } = this.world;
    if (rerun?.includes(stepChangeId(recorded))) return false;
    return data === 'then' || recorded.id < from || (data !== 'now' && data.includes(stepChangeId(recorded)));
  }

  /** Before the fork's step a model call is answered by its place, as a changed setting changes every request. */
  private earlyModelCall(): Step | undefined {
    const recorded = this.tape.reachable.filter(({ kind }) => kind === 'model')[this.modelCalls++];
    if (!recorded || recorded.id >= (this.world.from ?? 0)) return undefined;
    this.tape.use(recorded);
    return recorded;
  }

  /** Whether the nearest tool or retrieval around this place says that it does not write. */
  protected onlyReads(id: number | null): boolean {
    return this.above(id).find(({ step }) => step.kind === 'tool' || step.kind === 'retrieval')?.step.writes === false;
  }
}
