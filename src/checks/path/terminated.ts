import { badInput } from '../../core/errors.ts';
import { ranOutOfTokens } from '../../core/model-call.ts';
import { wasCutShort } from '../../core/run.ts';
import { clip } from '../../core/text.ts';
import { atReply, atStep, failure } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { agentSteps, listed } from './stops.ts';

/** The agent came to an end by itself: with a reply that no limit cut off, and with nothing left running. */
export function terminated(...none: never[]): Check {
  if (none.length > 0) throw badInput('terminated() takes no arguments, as in checks.terminated().');
  return {
    name: 'terminated',
    evaluate(run) {
      const { by, reason } = run.ending;
      if (wasCutShort(run)) return finding(false, `the run was cut short: ${clip(reason ?? by)}`);
      if (by === 'unknown') return inconclusive('the run does not say how it ended');
      const steps = agentSteps(run);
      const running = steps.filter(({ unfinished }) => unfinished);
      // The last to start is the one that those around it were waiting for.
      if (running.length > 0)
        return failure(`the run ended before ${listed(running.map(({ name }) => name))} did`, atStep(running.at(-1)));
      const lastCall = steps.findLast(({ model }) => model);
      const choice = lastCall?.model?.choices[0];
      if (ranOutOfTokens(choice?.finish)) return failure('the last model call ran out of tokens', atStep(lastCall));
      if (run.output.trim() !== '') return finding(true, 'the agent replied and left nothing running');
      const wanted = choice?.toolCalls.map(({ name }) => name) ?? [];
      return failure(
        `the reply is empty${wanted.length ? `, and the model last asked for ${listed(wanted)}` : ''}`,
        wanted.length > 0 ? atStep(lastCall) : atReply(run),
      );
    },
  };
}
