import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { guardRealSystems } from '../../capture/guards.ts';
import { loadWithoutWriting } from '../../capture/scratch.ts';
import { badInput } from '../../core/errors.ts';
import { isRemote } from '../../core/run.ts';
import { outcomeOf } from '../../core/score.ts';
import { quote } from '../../core/text.ts';
import { someOf } from '../../gate/objection.ts';
import { colour, scoreLine } from '../../report/style.ts';
import { agentSuiteOf, databasesOf, loadAgentSuite } from '../../reproduce/origin.ts';
import { judgedBy } from '../../reproduce/pin/judged-by.ts';
import { makePin, type PinSettings } from '../../reproduce/pin/make-pin.ts';
import { PinsFile } from '../../reproduce/pin/pins-file.ts';
import { storeLocation } from '../../store/location.ts';
import type { ScoredRun } from '../../store/store.ts';
import { catchStrayErrors } from '../../suite/stray-errors.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { Watchdog } from '../../suite/watchdog.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface Options extends CommonOptions, PinSettings {
  suite?: string;
  out?: string;
  force?: boolean;
}

export default async function pinCommand(output: Output, name: string, options: Options): Promise<number> {
  const home = process.cwd();
  const { recorded, path } = await withStore(storeLocation(options.store), 'read', async (store) => {
    const found = await store.findRun(name);
    return { recorded: found, path: await agentSuiteOf(store, found.run, options.suite) };
  });
  const { run } = recorded;
  // The scores of a run from elsewhere need not be this suite's, which has yet to judge it.
  if (run.origin === 'suite') requireFailure(recorded, options);
  if (run.origin === 'log' || run.steps.some(({ query }) => query?.fingerprintOnly))
    throw badInput(`Run ${run.id} cannot be pinned: it holds no conversation with the rows that it read.`);
  if (!run.tester && !run.messages.some(({ role }) => role === 'user'))
    throw badInput(
      `Run ${run.id} cannot be pinned: it holds no user message. Give record() its input, or let traces carry content.`,
    );
  const suitePath = existsSync(path) ? realpathSync(path) : path;
  const file = new PinsFile(resolve(options.out ?? `${suitePath.replace(/\.\w+$/, '')}.pins.yaml`), suitePath);

  loadWithoutWriting('replay', databasesOf(run));
  guardRealSystems();
  const { suite } = await loadAgentSuite(path);
  catchStrayErrors((message) => output.warn(message));
  new Watchdog(suite.timeoutMs ?? DEFAULTS.timeoutMs, (reason) => {
    output.warn(`Nothing was pinned: the agent ${reason}`);
    output.exitNow(EXIT.inconclusive);
  });

  const { judged, foreign } = await judgedBy(suite, recorded);
  requireFailure(judged, options);
  const pinning = await makePin(judged, suite, options);
  const { pin, failed, runs, score, pseudonyms, needsOriginals, wholeTools } = pinning;
  const notes = [
    ...wholeTools.map((tool) => `${tool} is pinned by its result, as Inquest cannot record what it does`),
    ...(foreign.length > 0 ? [`the run failed ${someOf(foreign)}, which is not among the suite's checks`] : []),
    ...(pinning.run && isRemote(pinning.run) ? ['the agent is remote, so its own tools run, on real data'] : []),
    ...(failed > 0 && failed < runs ? ['it does not always fail, so run it with several --trials'] : []),
  ];
  file.requireFree(pin.id);
  const replaced = pseudonyms?.counts ?? {};
  const isWritten = failed > 0 || options.force === true;
  if (isWritten) file.add(pin);
  const kept = [...(pseudonyms?.neededByChecks ?? [])];
  if (isWritten && kept.length > 0)
    output.warn(
      `The pin holds ${kept.map((value) => quote(value)).join(', ')} unreplaced, as its checks look for that.`,
    );

  const remedy = 'name the values that matter with --keep, or use --keep-personal';
  const why = score
    ? `it could not be judged${needsOriginals ? ` once its personal values were replaced; ${remedy}` : ''}`
    : needsOriginals
      ? `it fails only with the original personal values; ${remedy}`
      : "it does not fail with today's code and setup";
  const shown = relative(home, file.path);
  const counts = Object.entries(replaced).map(([kind, count]) => `${count} ${kind}`);
  const row = (label: string, text: string): string => `  ${colour.dim(label.padEnd(9))}${text}`;
  const document = {
    run: run.id,
    case: pin.id,
    file: isWritten ? file.path : null,
    fails: failed > 0,
    failed,
    runs,
    replaced,
    notes,
  };
  output.result({ ...document, reason: failed > 0 ? score?.reason : why }, () => [
    isWritten
      ? `${colour.green('PINNED')} ${pin.id} in ${shown}: ${failed > 0 ? `it fails ${failed} of ${runs} runs${pinning.run && isRemote(pinning.run) ? '' : ', with no database'}` : why}`
      : `${colour.yellow('NOT PINNED')} ${why}; --force writes it anyway`,
    ...(score ? [`  ${scoreLine(score)}`] : []),
    ...(isWritten && pseudonyms
      ? [row('replaced', `${counts.join(', ') || 'nothing'}; read the free text before you commit it`)]
      : []),
    ...notes.map((note) => row('note', note)),
    ...(isWritten ? [row('run', output.command('run', shown))] : []),
  ]);
  return isWritten ? EXIT.fine : score ? EXIT.inconclusive : EXIT.finding;
}

function requireFailure({ run, scores }: ScoredRun, { force }: Options): void {
  if (outcomeOf(scores) === 'pass' && !force)
    throw badInput(`Run ${run.id} passed, so there is no failure to pin. Add --force to keep it as a case anyway.`);
}
