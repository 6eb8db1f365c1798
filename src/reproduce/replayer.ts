import type { Answer, Handler } from '../capture/handler.ts';
import { holdsUnrecorded } from '../checks/path/values.ts';
import { differences } from '../core/difference.ts';
import { InquestError } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import type { Step } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { plural } from '../core/text.ts';
import { type Divergence, divergence, label } from './divergence.ts';
import { Recording } from './recording.ts';
import { Scheduler } from './scheduler.ts';
import type { Normaliser } from './volatile.ts';

export interface Visit {
  step: Step;
  path: string;
  recorded: Step | undefined;
  parent: Visit | undefined;
  /** It tried something that a replay cannot allow, so its recorded result is given instead of its own. */
  servedWhole?: true;
}

/** A query or retrieval only executes in a fork. */
const COMPARED: readonly Step['kind'][] = ['tool', 'query', 'retrieval'];

/** The handler that answers every effect from a recording, and notes where today's steps depart from it. */
export class Replayer implements Handler {
  /** In the order in which they happened. */
  readonly divergences: Divergence[] = [];
  readonly notes = new Set<string>();
  /** The call that had no recording. It stands even if the agent swallows the exception. */
  miss: Divergence | undefined;
  /** Told after each step has been matched, and after a miss. */
  onProgress: (() => void) | undefined;

  protected readonly tape: Recording;
  protected readonly normaliser: Normaliser;
  private readonly secrets: Secrets;
  protected readonly scheduler: Scheduler;
  private readonly visits = new Map<number | null, Visit>();

  constructor(steps: readonly Step[], normaliser: Normaliser, secrets: Secrets) {
    this.tape = new Recording(steps, normaliser);
    this.normaliser = normaliser;
    this.secrets = secrets;
    this.scheduler = new Scheduler(this.tape.reachable.filter(({ effect }) => effect));
  }

  get recording(): readonly Step[] {
    return this.tape.steps;
  }

  /** Recorded steps that have not happened today. An unread clock or random number changes nothing by itself. */
  unused(): Step[] {
    return this.tape.unused().filter(({ kind }) => kind !== 'clock' && kind !== 'random');
  }

  started(started: Step): Answer | undefined {
    const parent = this.visits.get(started.parent);
    if (this.miss || lineage(parent).some(({ servedWhole }) => servedWhole)) throw this.refusal();
    // The recording was redacted, so today's step is compared as it would be stored.
    const step = this.secrets.redact(started);
    const { path, content } = this.tape.identify(step, parent?.path ?? '');
    // Code that was only restructured still finds its calls, though the replay has then diverged.
    const recorded =
      this.tape.take(path) ?? (this.divergences.length > 0 || step.effect ? this.tape.take(content) : undefined);
    const visit = { step, path, recorded, parent };
    this.visits.set(step.id, visit);
    const source = this.sourceOf(visit, started);
    if (source === undefined) throw this.stop(this.absence('miss', step, content));
    if (source !== 'execute' && holdsUnrecorded(step.input))
      this.notes.add(`${label(step)} got its recorded result, though part of its input cannot be recorded or compared`);
    const isInsideEffect = lineage(parent).some((above) => above.step.effect);
    if (!recorded && source === 'execute' && !isInsideEffect) this.diverge(this.absence('new', step, content));
    this.onProgress?.();
    return source === 'execute' ? undefined : this.answer(source);
  }

  /** The recorded step that answers, or whether the step runs for real. Neither is a miss. */
  protected sourceOf({ step, recorded }: Visit, _unredacted: Step): Step | 'execute' | undefined {
    return step.effect || recorded?.mocked || recorded?.injected ? recorded : 'execute';
  }

  private absence(kind: 'miss' | 'new', step: Step, content: string): Divergence {
    const times = this.tape.count(content);
    if (times > 0)
      return divergence(kind, `${label(step)} happened again, and was recorded only ${plural(times, 'time')}`, {
        step,
      });
    return divergence(kind, `${label(step)} is not in the recording`, { step, ...this.tape.nearest(step) });
  }

  settled(step: Step, result: Pick<Step, 'output' | 'error'>): Answer | undefined {
    const visit = this.visits.get(step.id);
    if (!visit?.recorded || this.miss) return undefined;
    if (visit.servedWhole) return this.answer(visit.recorded);
    if (
      !COMPARED.includes(step.kind) ||
      visit.recorded.unfinished ||
      lineage(visit).some(({ servedWhole }) => servedWhole)
    )
      return undefined;
    const changes = differences(this.outcome(visit.recorded), this.outcome(this.secrets.redact(result)));
    if (changes.length > 0)
      this.diverge(
        divergence('result', `${label(step)} gave another result`, {
          step,
          recorded: visit.recorded,
          differences: changes,
        }),
      );
    return undefined;
  }

  unrecordable(under: Step | null, what: string): void {
    const above = this.above(under?.id ?? null);
    const tool = above.find(({ step }) => step.kind === 'tool');
    if (!tool?.recorded) {
      const message = `${tool ? label(tool.step) : 'the agent'} tried ${what}, which no recording covers`;
      throw this.stop(divergence('miss', message, { step: above[0]?.step }));
    }
    if (tool.recorded.code !== tool.step.code) {
      const message = `${label(tool.step)} tried ${what}, and its code has changed, so its recorded result cannot stand in`;
      throw this.stop(divergence('miss', message, { step: tool.step, recorded: tool.recorded }));
    }
    tool.servedWhole = true;
    this.notes.add(`${label(tool.step)} tried ${what}, so it was stopped and its recorded result was used`);
    throw this.refusal();
  }

  /** Work outside the run's async context. `forAgent` is false for what may be mere background noise, such as metrics. */
  stray(what: string, forAgent: boolean): void {
    const message = `code outside the run's async context tried ${what}, which no recording covers`;
    if (forAgent) throw this.stop(divergence('miss', message, {}));
    this.notes.add(`${message}, and was stopped`);
    throw this.refusal();
  }

  toolsAround(under: Step | null): Step[] {
    return this.above(under?.id ?? null).flatMap(({ step }) => (step.kind === 'tool' ? step : []));
  }

  /** That step and those above it, nearest first. */
  protected above(id: number | null): Visit[] {
    return lineage(this.visits.get(id));
  }

  private answer(recorded: Step): Answer {
    return {
      step: recorded,
      inner: this.tape.takeInner(recorded),
      turn: (phase) => this.scheduler.turn(recorded, phase),
    };
  }

  /** An error is compared by its message: its other fields may hold stacks and live objects. */
  private outcome({ output, error }: Pick<Step, 'output' | 'error'>): Json {
    const thrown = (error as { value?: { message?: Json } } | null | undefined)?.value?.message ?? error;
    return this.normaliser.value(thrown === undefined ? { output: output ?? null } : { error: thrown });
  }

  private diverge(found: Divergence): void {
    this.divergences.push(found);
    this.scheduler.hurry = true;
  }

  protected stop(miss: Divergence): InquestError {
    if (!this.miss) this.diverge(miss);
    this.miss ??= miss;
    this.onProgress?.();
    return this.refusal();
  }

  private refusal(): InquestError {
    return new InquestError(
      'replay-miss',
      `The replay refused this call: ${this.miss?.message ?? 'it would reach a real system'}.`,
    );
  }
}

/** The visit and those above it, nearest first. */
function lineage(visit: Visit | undefined): Visit[] {
  return visit ? [visit, ...lineage(visit.parent)] : [];
}
