import { previewSides } from '../core/difference.ts';
import { badInput, InquestError } from '../core/errors.ts';
import { replayable } from '../core/replayable.ts';
import type { Run } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { type Divergence, divergence, label } from './divergence.ts';
import { Replayer } from './replayer.ts';
import { Normaliser } from './volatile.ts';

/** Answers an agent's calls to the proxy from a run. That agent is not ours to stop, so a miss ends only its own call. */
export class CallReplayer extends Replayer {
  readonly run: Run;
  onMiss: ((miss: Divergence) => void) | undefined;

  constructor(run: Run, secrets: Secrets) {
    const isProxied = replayable(run) === 'model-calls';
    const calls = run.steps
      .filter(({ kind, effect, via }) => (isProxied ? via === 'proxy' : effect && kind === 'model'))
      .map((step) => ({ ...step, parent: null }));
    if (replayable(run) === 'observed' || calls.length === 0)
      throw badInput(`Run ${run.id} holds no recorded model calls. "inquest show" says how far a run can be replayed.`);
    // An id from the user or a tool is content, while one in a system prompt is made anew by each process.
    const content = run.messages.filter(({ role }) => role !== 'system').map((message) => message.content);
    super(calls, new Normaliser({ ...run, messages: [] }, [], content), secrets);
    this.run = run;
  }

  /** The misses so far, and then the recorded calls that nobody made. */
  findings(): { misses: Divergence[]; unused: Divergence[] } {
    const unused = this.unused().map((recorded) =>
      divergence('unused', `${label(recorded)} was recorded, and did not happen`, { recorded }),
    );
    return { misses: this.divergences, unused };
  }

  protected override stop(miss: Divergence): InquestError {
    this.divergences.push(miss);
    this.scheduler.hurry = true;
    this.onMiss?.(miss);
    const changes = miss.differences.slice(0, 5).map((each) => `${each.path}: ${previewSides(each, 140).join(' → ')}`);
    const nearest = changes.length > 0 ? ` From the nearest recording to this call: ${changes.join('; ')}` : '';
    return new InquestError('replay-miss', `Inquest is replaying run ${this.run.id}, and ${miss.message}.${nearest}`);
  }
}
