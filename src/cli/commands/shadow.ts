import { codeIdentity, snapshotCode } from '../../capture/code.ts';
import { outside } from '../../capture/context.ts';
import { guardRealSystems } from '../../capture/guards.ts';
import { loadWithoutWriting } from '../../capture/scratch.ts';
import { badInput } from '../../core/errors.ts';
import { whole } from '../../core/rules.ts';
import { plural } from '../../core/text.ts';
import { someOf } from '../../gate/objection.ts';
import { ShadowComparison } from '../../monitor/shadow/comparison.ts';
import { findInputs, type Inputs } from '../../monitor/shadow/inputs.ts';
import { Shadow } from '../../monitor/shadow/shadow.ts';
import { shadowText } from '../../monitor/shadow/view.ts';
import { loadAgentSuite } from '../../reproduce/origin.ts';
import { needsOnlyTheRun } from '../../reproduce/score-afterwards.ts';
import { storeLocation } from '../../store/location.ts';
import { codePayload } from '../../store/payloads.ts';
import type { LoadedSuite } from '../../suite/load.ts';
import { Spend } from '../../suite/spend.ts';
import { catchStrayErrors } from '../../suite/stray-errors.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { Watchdog } from '../../suite/watchdog.ts';
import { flagValues } from '../flags.ts';
import { type CommonOptions, EXIT, EXIT_FOR_VERDICT, type Output } from '../output.ts';
import { type SelectionOptions, selectionOf } from '../selection-flags.ts';
import { stopOnSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

interface Options extends CommonOptions, SelectionOptions {
  limit?: number;
  remoteIsSafe?: boolean;
}

export default async function shadowCommand(output: Output, path: string, options: Options): Promise<number> {
  const { limit = 100 } = flagValues({ limit: whole(1, 1_000_000) }, options);
  const location = storeLocation(options.store);
  const inputs = await withStore(location, 'read', async (store) =>
    findInputs(store.feed, await selectionOf(store, options), limit),
  );
  requireInputs(output, inputs);

  return withStore(location, 'write', async (store) => {
    loadWithoutWriting('inspect', inputs.databases);
    guardRealSystems();
    const loaded = await loadCandidate(output, path);
    const { timeoutMs = DEFAULTS.timeoutMs, concurrency = DEFAULTS.concurrency, maxCost, gate } = loaded.suite;
    const code = await snapshotCode(loaded.file);
    await store.append(codePayload(code));
    catchStrayErrors((message) => output.warn(message));
    const watchdog = new Watchdog(timeoutMs, (reason) => {
      output.warn(`The shadow has no verdict: the agent ${reason}`);
      output.exitNow(EXIT.inconclusive);
    });

    const shadow = new Shadow(store, loaded, codeIdentity(code), options.remoteIsSafe === true);
    const comparison = new ShadowComparison();
    const spend = new Spend();
    let stopped: string | undefined;
    const stop = (reason: string | undefined): void => {
      stopped ??= reason;
    };
    stopOnSignal({ stop, cancel: () => shadow.cancel() }, (message) => output.warn(message));
    const pending = inputs.ids.values();
    const work = async (): Promise<void> => {
      for (const id of pending) {
        stop(spend.objection(maxCost));
        if (stopped !== undefined) return;
        watchdog.watch(`the shadow of ${id}`);
        const pair = await shadow.play(id);
        if (!pair) continue;
        spend.addRun(pair.candidate);
        spend.addChecks(pair.original.scores);
        comparison.add(pair);
      }
    };
    await outside(() => Promise.all(Array.from({ length: concurrency }, work)));
    watchdog.stop();

    for (const what of shadow.strays) output.warn(`Code outside any run tried ${what}, and was stopped.`);
    const result = comparison.result(inputs.ids.length, gate);
    if (stopped !== undefined) result.reasons.push(`stopped early: ${stopped}`);
    output.result(result, () => shadowText(result, (...words) => output.command(...words)));
    return EXIT_FOR_VERDICT[result.verdict];
  });
}

function requireInputs(output: Output, { ids, names, unusable }: Inputs): void {
  const passedOver = `${plural(unusable, 'run holds', 'runs hold')} no user message with a reply`;
  if (ids.length === 0 && unusable > 0)
    throw badInput(`There is nothing to shadow: ${passedOver}. Give record() its input, or let traces carry content.`);
  if (ids.length === 0)
    throw badInput('There are no production runs to shadow. Check --since and --name, or give an --experiment.');
  if (unusable > 0) output.warn(`${passedOver}, and cannot be shadowed.`);
  if (names.length > 1) output.warn(`The runs come from ${someOf(names)}. Choose one with --name.`);
}

/** With only the checks that can judge the original too: its database is gone, and it has no other cases. */
async function loadCandidate(output: Output, path: string): Promise<LoadedSuite> {
  const loaded = await loadAgentSuite(path);
  const all = loaded.suite.checks ?? [];
  const checks = all.filter(needsOnlyTheRun);
  if (checks.length === 0)
    throw badInput(
      `${path} has no top-level checks on the path or the reply. Add some beside its name: checks: [ … ].`,
    );
  const left = all.filter((check) => !checks.includes(check)).map(({ name }) => name);
  if (left.length > 0) output.warn(`Left out, as they need a database or another case: ${someOf(left)}.`);
  return { ...loaded, suite: { ...loaded.suite, checks } };
}
