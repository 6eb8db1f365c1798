import type { RecordedRequest } from '../../capture/http/request.ts';
import { preview } from '../../core/difference.ts';
import { canonical } from '../../core/json.ts';
import type { Step } from '../../core/run.ts';
import type { Secrets } from '../../core/secrets.ts';
import { divergence } from '../../reproduce/divergence.ts';
import { Forker } from '../../reproduce/fork/forker.ts';
import type { Visit } from '../../reproduce/replayer.ts';
import type { Normaliser } from '../../reproduce/volatile.ts';
import { isByPosition } from '../../suite/pins/same-arguments.ts';

/** A tool that says it does not write is believed for these, which it cannot read without. */
const WAYS_TO_READ = /^a (network connection|SQLite database)/;

/** The handler of a shadow: a fork with a live model, in which not even the code of a tool that may write runs. */
export class WriteBlocker extends Forker {
  /** The agent turned out to be remote, and was stopped before its first message. */
  refusedRemote = false;
  /** How long the calls took in the original that were answered from it, and so took no time here. */
  savedMs = 0;
  private readonly allowsRemote: boolean;
  private readonly redact: (step: Step) => Step;

  constructor(steps: readonly Step[], normaliser: Normaliser, secrets: Secrets, allowsRemote: boolean) {
    super(steps, normaliser, secrets, { model: 'live', data: 'then', clock: 'then' });
    this.allowsRemote = allowsRemote;
    this.redact = (step) => secrets.redact(step);
  }

  override unrecordable(under: Step | null, what: string): void {
    if (!WAYS_TO_READ.test(what) || !this.onlyReads(under?.id ?? null)) throw this.block(what);
  }

  /** The guards leave files alone outside a tool that writes. Here every place counts as one. */
  override toolsAround(): Step[] {
    return [{ id: -1, parent: null, kind: 'tool', name: 'shadow', after: 0, start: null, end: null, writes: true }];
  }

  protected override sourceOf(visit: Visit, step: Step): Step | 'execute' | undefined {
    const source = this.decide(visit, step);
    if (typeof source === 'object') {
      step.answeredBy = 'recording';
      this.savedMs += source.start === null || source.end === null ? 0 : source.end - source.start;
    }
    return source;
  }

  private decide(visit: Visit, step: Step): Step | 'execute' | undefined {
    if (step.kind === 'remote') {
      if (this.allowsRemote) return 'execute';
      this.refusedRemote = true;
      throw this.block('a message to a remote agent');
    }
    if (step.kind === 'tool' || step.kind === 'retrieval') {
      const twin = visit.recorded ?? this.takeSameCall(this.redact(step));
      const recorded = twin?.unfinished ? undefined : twin;
      if (recorded && (step.writes || recorded.effect)) return recorded;
      if (step.writes)
        throw this.block(
          `${step.name}(${preview(visit.step.input, 160)}), which may write and which the original has no result for`,
        );
    }
    if (step.kind === 'http' && step.writes && !visit.recorded) {
      // A search is often a POST, but nothing is read by a PUT or a DELETE.
      const isRead = (step.input as RecordedRequest).method === 'POST' && this.onlyReads(step.parent);
      if (!isRead) throw this.block(`${step.name}, which may write and which the original has no result for`);
    }
    return super.sourceOf(visit, step);
  }

  /** The same call elsewhere in the original's tree, or with its arguments as a log writes them. */
  private takeSameCall({ name, input = [] }: Step): Step | undefined {
    const asked = this.normaliser.value(input);
    const found = this.tape.unused().find((step) => {
      if (step.name !== name || (step.kind !== 'tool' && step.kind !== 'retrieval')) return false;
      const logged = this.normaliser.value(step.input ?? []);
      return canonical(logged) === canonical(asked) || isByPosition(logged, asked);
    });
    if (found) this.tape.use(found);
    return found;
  }

  block(what: string): Error {
    return this.stop(divergence('miss', `the candidate was stopped when it tried ${what}`, {}));
  }
}
