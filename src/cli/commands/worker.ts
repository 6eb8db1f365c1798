import { snapshotCode } from '../../capture/code.ts';
import { openEngine } from '../../cluster/open-engine.ts';
import { queueLocation } from '../../cluster/queue-location.ts';
import { SuiteWorker } from '../../cluster/worker.ts';
import { badInput } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';
import { shareLocation, storeLocation } from '../../store/location.ts';
import { loadSuite } from '../../suite/load.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { SETTING_RULES } from '../../suite/validate.ts';
import { flagValues } from '../flags.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface WorkerOptions extends CommonOptions {
  queue?: string;
  concurrency?: number;
}

export default async function worker(output: Output, path: string, options: WorkerOptions): Promise<number> {
  const location = storeLocation(options.store);
  const queue = queueLocation(options.queue, location);
  const flags = flagValues({ concurrency: SETTING_RULES.concurrency }, options);
  shareLocation(location);
  // It may have no cases of its own, where they all come from a coordinator's --cases.
  const loaded = await loadSuite(path);
  const { suite, file } = loaded;
  if (!suite.agent) throw badInput(`${path}: agent is missing. Add a function from { messages } to the reply.`);
  const code = await snapshotCode(file);
  const concurrency = flags.concurrency ?? suite.concurrency ?? DEFAULTS.concurrency;

  return withStore(location, 'write', async (store) => {
    const engine = await openEngine(queue);
    let runs = 0;
    const running = new SuiteWorker(loaded, code, store, engine, concurrency, {
      joined: (experiment) => output.say(`Joined experiment ${experiment}.`),
      saved: () => runs++,
      warning: (message) => output.warn(clip(message, 1000)),
      blocked: (reason) => {
        output.fail('bad-input', `This worker must exit, as ${clip(reason, 1000)}. Start it again.`);
        output.exitNow(EXIT.couldNotRun);
      },
    });
    let signals = 0;
    const onSignal = (): void => {
      if (++signals === 1) output.say('Stopping once the trials under way are sealed. Ctrl-C again cancels them.');
      running.stop();
      if (signals > 1) running.cancel();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
    output.say(
      `Worker ${running.name} is listening on ${queue.shown} for ${clip(suite.name)}, ${plural(concurrency, 'trial')} at a time.`,
    );
    await running.run();
    await engine.close();
    output.result({ worker: running.name, runs }, () => [`Sealed ${plural(runs, 'run')}.`]);
    return EXIT.fine;
  });
}
