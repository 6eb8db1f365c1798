import { within } from '../../../src/capture/context.ts';
import { buildRun, failedEnding } from '../../../src/capture/evidence.ts';
import { capture } from '../../../src/capture/http/fetch.ts';
import { Recorder } from '../../../src/capture/recorder.ts';
import { Secrets } from '../../../src/core/secrets.ts';
import { Replayer } from '../../../src/reproduce/replayer.ts';
import { Normaliser } from '../../../src/reproduce/volatile.ts';
import { aRun } from '../../support/runs.ts';

/** Gives `agent` a recording `fetch` to construct its client with, and makes a run of what it did. */
export async function recorded(agent, handler = undefined, secrets = Secrets.fromEnvironment({})) {
  const recorder = new Recorder({ secrets, handler });
  const messages = [];
  let ending = { by: 'finished' };
  try {
    const reply = await within({ recorder, step: null }, () =>
      agent((input, init) => capture(fetch, input, init ?? {})),
    );
    messages.push({ role: 'assistant', content: typeof reply === 'string' ? reply : 'Done.' });
  } catch (error) {
    ending = failedEnding(error);
  }
  recorder.close();
  return buildRun(recorder, { ...aRun(), messages, ending, threadId: 't', given: 0, settings: {} });
}

/** The same agent, answered from `run` alone. */
export async function replayed(run, agent) {
  const secrets = Secrets.fromEnvironment({});
  const replayer = new Replayer(run.steps, new Normaliser(run, [], []), secrets);
  const again = await recorded(agent, replayer, secrets);
  return { ...again, divergences: [...replayer.divergences, ...replayer.unused()] };
}
