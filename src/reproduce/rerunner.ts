import { differences } from '../core/difference.ts';
import { badInput } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import type { Run, Step } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { type Divergence, divergence } from './divergence.ts';
import { Replayer, type Visit } from './replayer.ts';
import type { Normaliser } from './volatile.ts';

/** Its input names the proxied variables, so a suite that has lost one misses before any process starts. */
function isProxiedTurn({ kind, input }: Step): boolean {
  return kind === 'remote' && Object(input).proxy !== undefined;
}

export function requireRerunnable({ id, steps }: Run): void {
  if (!steps.some(({ via }) => via === 'proxy') || !steps.some(isProxiedTurn))
    throw badInput(
      `--rerun is for a run of agents.command() whose calls went through its proxy, and ${id} is not one.`,
    );
}

/** Starts a command agent's process for real, and answers its calls to the proxy from the recording. */
export class Rerunner extends Replayer {
  constructor(steps: readonly Step[], normaliser: Normaliser, secrets: Secrets) {
    const opened = steps.map((step): Step => {
      if (isProxiedTurn(step)) return { ...step, effect: undefined };
      const parent = steps[step.parent ?? -1];
      // What the process reports of itself is never asked of the recording, so it is put out of reach.
      return parent && isProxiedTurn(parent) && step.via !== 'proxy' ? { ...step, parent: -1 } : step;
    });
    super(opened, normaliser, secrets);
    this.notes.add('the process was started, and its tools were real');
  }

  /** The tool calls that the process reported or traced, then and now. */
  toolChanges(recorded: Run, today: Run): Divergence[] {
    const callsOf = ({ steps }: Run): Json =>
      this.normaliser.value(
        steps.flatMap(({ kind, name, input = null, output = null }) =>
          kind === 'tool' ? { name, input, output } : [],
        ),
      );
    const changes = differences(callsOf(recorded), callsOf(today), 'tools');
    return changes.length > 0 ? [divergence('result', 'the tool calls differ', { differences: changes })] : [];
  }

  protected override sourceOf(visit: Visit, unredacted: Step): Step | 'execute' | undefined {
    return visit.recorded && isProxiedTurn(visit.recorded) ? 'execute' : super.sourceOf(visit, unredacted);
  }
}
