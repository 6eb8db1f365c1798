import { loadWithoutWriting } from '../../capture/scratch.ts';
import { driftText } from '../../report/reproduce-view.ts';
import { drift } from '../../reproduce/drift.ts';
import { standInForKeys } from '../../reproduce/keys.ts';
import { isObserved } from '../../reproduce/observed.ts';
import { changesSince, databasesOf, relocator, suiteFileOf } from '../../reproduce/origin.ts';
import { storeLocation } from '../../store/location.ts';
import { loadModule, loadSuite } from '../../suite/load.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default function driftCommand(
  output: Output,
  name: string,
  options: CommonOptions & { suite?: string },
): Promise<number> {
  return withStore(storeLocation(options.store), 'read', async (store) => {
    const { run } = await store.findRun(name);
    const file = options.suite ?? (await suiteFileOf(store, run));
    const locate = await relocator(store, run, file);
    loadWithoutWriting('inspect', databasesOf(run).map(locate));
    standInForKeys(run);
    // Loading the file opens its sources. For a run that had no suite, any module that opens them will do.
    const loaded = file !== undefined && run.origin === 'suite' ? await loadSuite(file) : undefined;
    if (file !== undefined && !loaded) await loadModule(file);

    const result = await drift(run, locate);
    const changes = await changesSince(store, run, loaded);
    output.result({ run: run.id, ...result, ...changes }, () => [
      ...driftText(result, changes),
      ...(isObserved(run) && result.reads.length === 0
        ? ['  It was only observed. Drift needs record() around the agent, and source() around its database.']
        : []),
    ]);
    if (result.drifted === null) return EXIT.inconclusive;
    return result.drifted ? EXIT.finding : EXIT.fine;
  });
}
