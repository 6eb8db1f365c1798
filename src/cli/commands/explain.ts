import { realpathSync } from 'node:fs';
import { badInput } from '../../core/errors.ts';
import { dollars, whole } from '../../core/rules.ts';
import { isRemote } from '../../core/run.ts';
import { explainText } from '../../report/explain-view.ts';
import { explain } from '../../reproduce/explain/explain.ts';
import { isObserved } from '../../reproduce/observed.ts';
import { agentSuiteOf, databasesOf, relocator } from '../../reproduce/origin.ts';
import { requireReplayable } from '../../reproduce/replay.ts';
import { storeLocation, withPassword } from '../../store/location.ts';
import { flagValues } from '../flags.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface Options extends CommonOptions {
  suite?: string;
  repeats?: number;
  maxCost?: number;
  offline?: boolean;
}

export default function explainCommand(output: Output, name: string, options: Options): Promise<number> {
  const { repeats = 5, maxCost } = flagValues({ repeats: whole(3, 1000), maxCost: dollars }, options);
  return withStore(storeLocation(options.store), 'read', async (store) => {
    const recorded = await store.findRun(name);
    const { run } = recorded;
    if (isObserved(run) && (run.origin === 'import' || isRemote(run)))
      throw badInput(
        `Run ${run.id} was only observed, so its code, setup and data cannot be swapped. To see whether today's agent fails it too: ${output.command('pin', run.id, '--suite', 'FILE')}`,
      );
    requireReplayable(run);
    if (run.variant)
      throw badInput(
        `Run ${run.id} is an application that an audit altered. "inquest compare" shows it beside its pair.`,
      );
    const suite = existing(await agentSuiteOf(store, run, options.suite));
    const databases = databasesOf(run).map(await relocator(store, run, suite));
    // Exiting is what ends the jobs and removes the worktree.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(signal, () => {
        output.finished = true;
        process.exit(EXIT.inconclusive);
      });
    const bench = {
      store: withPassword(store.location),
      run,
      suite,
      databases,
      maxCost,
      offline: options.offline === true,
    };
    const explanation = await explain(store, recorded, bench, repeats);
    output.result({ run: run.id, ...explanation }, () => explainText(explanation));
    return explanation.cause === 'unknown' ? EXIT.inconclusive : EXIT.fine;
  });
}

function existing(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    throw badInput(`There is no suite at ${path}. Check the path.`);
  }
}
