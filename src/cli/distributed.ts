import { realpathSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import type { Distribution } from '../cluster/coordinator.ts';
import { openEngine } from '../cluster/open-engine.ts';
import { queueLocation } from '../cluster/queue-location.ts';
import { badInput } from '../core/errors.ts';
import type { LoadedSuite } from '../suite/load.ts';
import type { Output } from './output.ts';
import type { RunOptions } from './run-plan.ts';

export interface Distributed {
  /** The flags that make another command a distributed one on the same queue. */
  flags: string[];
  open(loaded: LoadedSuite): Promise<Distribution>;
}

/** Undefined for a local run. It is called before the suite is loaded, while paths are from the caller's folder. */
export function distributed(output: Output, path: string, options: RunOptions, store: string): Distributed | undefined {
  if (!options.distributed) {
    if (options.queue === undefined) return undefined;
    throw badInput('--queue is for a run on workers. Add --distributed, or leave it out.');
  }
  const queue = queueLocation(options.queue, store);
  const queueFlag = options.queue === undefined ? [] : ['--queue', queue.shown];
  const caseFiles = (options.cases ?? []).map((file) => resolve(file));
  return {
    flags: ['--distributed', ...queueFlag],
    open: async ({ file }) => ({
      engine: await openEngine(queue),
      concurrency: options.concurrency,
      caseFiles: caseFiles.map((cases) => relative(dirname(file), realpathSync(cases)).replaceAll(sep, '/')),
      workerCommand: output.command('worker', path, ...queueFlag),
    }),
  };
}
