import { codeIdentity, snapshotCode } from '../../capture/code.ts';
import { outside } from '../../capture/context.ts';
import { outcomeOf } from '../../core/score.ts';
import { Secrets } from '../../core/secrets.ts';
import { forkText, replayDocument, replayText } from '../../report/reproduce-view.ts';
import { divergence } from '../../reproduce/divergence.ts';
import { fork, requireForkable } from '../../reproduce/fork/fork.ts';
import { withOverrides } from '../../reproduce/fork/overrides.ts';
import { agentSuiteOf, changesSince, databasesOf, loadAgentSuite, relocator } from '../../reproduce/origin.ts';
import { prepareReplay, replay, requireReplayable } from '../../reproduce/replay.ts';
import { requireRerunnable } from '../../reproduce/rerunner.ts';
import { caseOf, restore } from '../../reproduce/then-and-now.ts';
import { storeExists, storeLocation } from '../../store/location.ts';
import { codePayload, runPayload, scoresPayload } from '../../store/payloads.ts';
import { catchStrayErrors } from '../../suite/stray-errors.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { Watchdog } from '../../suite/watchdog.ts';
import { type ForkOptions, worldOf } from '../fork-flags.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

type Options = CommonOptions & ForkOptions & { suite?: string; rerun?: boolean };

export default function replayCommand(output: Output, name: string, options: Options): Promise<number> {
  const location = storeLocation(options.store);
  return withStore(location, options.save && storeExists(location) ? 'write' : 'read', async (store) => {
    const recorded = await store.findRun(name);
    const { run } = recorded;
    const { id } = run;
    requireReplayable(run);
    const world = worldOf(options, run);
    if (world) requireForkable(run);
    const { rerun } = options;
    if (rerun) requireRerunnable(run);
    const file = await agentSuiteOf(store, run, options.suite);
    // A process that is started has today's clock, and its times must pass for now.
    prepareReplay(run, { databases: databasesOf(run).map(await relocator(store, run, file)), rewind: !rerun });
    const loaded = await loadAgentSuite(file);
    const changes = await changesSince(store, run, loaded);
    catchStrayErrors((message) => output.warn(message));
    new Watchdog(loaded.suite.timeoutMs ?? DEFAULTS.timeoutMs, (reason) => {
      const reproduced = recorded.run.ending.reason?.startsWith('blocked the event loop') === true;
      const found = reproduced ? null : divergence('ending', `the agent ${reason}`, {});
      const document = {
        run: id,
        reproduced,
        outcome: 'error',
        recordedOutcome: outcomeOf(recorded.scores),
        divergence: found,
        divergences: found ? [found] : [],
        // What the agent had done by then is not known.
        ...{ scores: [], notes: [], messages: null, steps: null, output: null },
        ...changes,
      };
      output.result(document, () => [`${reproduced ? 'REPRODUCED' : 'DIVERGED'} the agent ${reason}`]);
      output.exitNow(reproduced ? EXIT.fine : EXIT.finding);
    }).watch(`the replay of ${id}`);

    if (!world) {
      const result = await replay(store, recorded, loaded, { rerun });
      const how = rerun ? 'against the recorded model calls' : undefined;
      output.result({ run: id, ...replayDocument(result), ...changes }, () => replayText(result, changes, how));
      return result.reproduced ? EXIT.fine : EXIT.finding;
    }

    const { suite } = loaded;
    const secrets = Secrets.fromEnvironment();
    const then = {
      setup: restore(run.setup, suite.setup, secrets),
      vars: restore(run.vars, caseOf(suite, run)?.vars, secrets),
    };
    const given = withOverrides(then, options.set ?? [], suite.setup ?? {});
    const code = options.save ? await snapshotCode(loaded.file) : undefined;
    const result = await fork(store, recorded, loaded, { world, ...given, code: code && codeIdentity(code) });
    const saved = code ? result.run.id : null;
    if (code) {
      const group = [runPayload(result.run), scoresPayload(result.run.id, result.scores)];
      await outside(() => Promise.all([store.append(codePayload(code)), store.append(...group)]));
    }
    const { answers, obstacle = null } = result;
    output.result({ run: id, ...replayDocument(result), ...changes, answers, obstacle, saved }, () => [
      ...forkText(result, world, changes),
      ...(saved ? [`  saved; see ${output.command('compare', id, saved)}`] : []),
    ]);
    // Nothing is known of a fork whose live part could not be reached.
    if (result.obstacle !== undefined && !result.divergences.some(({ kind }) => kind === 'miss'))
      return EXIT.inconclusive;
    return result.reproduced ? EXIT.fine : EXIT.finding;
  });
}
