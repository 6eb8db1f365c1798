import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { badInput } from '../core/errors.ts';
import type { Experiment } from '../core/experiment.ts';
import { newId } from '../core/hash.ts';
import type { Run } from '../core/run.ts';
import { Secrets } from '../core/secrets.ts';
import { experimentPayload, runPayload, scoresPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';
import type { ScoredRun } from './dialect.ts';
import { readRuns } from './index.ts';
import { TraceFiles } from './trace-files.ts';

const BATCH_BYTES = 8 * 1024 * 1024;

export interface ImportPlan {
  experiment: Experiment;
  paths: readonly string[];
  traces: TraceFiles;
}

/** Reads every file to its end, storing nothing, so that a bad one stops the import before it starts. */
export async function planImport(paths: readonly string[]): Promise<ImportPlan> {
  const traces = new TraceFiles();
  const files: NonNullable<Experiment['files']> = [];
  let planned = 0;
  for (const path of paths) {
    const rejections = await traces.add(path);
    let format = 'otlp';
    for await (const imported of rejections ? [] : readRuns(path)) {
      format = imported.format;
      planned++;
    }
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    const sha256 = hash.digest('hex');
    const twin = paths[files.findIndex((file) => file.sha256 === sha256)];
    if (twin) throw badInput(`${path} has the same content as ${twin}, so its runs would count twice. Leave one out.`);
    files.push({ name: basename(path), format, sha256, ...rejections });
  }
  const experiment: Experiment = {
    id: newId(),
    origin: 'import',
    name: files.map(({ name }) => name).join(', '),
    startedAt: new Date().toISOString(),
    planned: planned + traces.traceCount,
    files,
  };
  return { experiment, paths, traces };
}

export async function importFiles(store: Store, { experiment, paths, traces }: ImportPlan): Promise<void> {
  const secrets = Secrets.fromEnvironment();
  const places = new Places();
  await store.append(experimentPayload(experiment));
  let batch: Promise<unknown> = Promise.resolve();
  let bytes = 0;
  const sources = paths
    .filter((path) => !traces.has(path))
    .map((path): [string, AsyncIterable<ScoredRun>] => [basename(path), readRuns(path)]);
  sources.push(['trace', traces.runs(secrets)]);
  for (const [name, runs] of sources) {
    let position = 0;
    for await (const imported of runs) {
      const clean = secrets.redact(imported);
      const place = places.take(clean.run, `${name}#${++position}`);
      const run: Run = { id: newId(), experiment: experiment.id, name, ...clean.run, ...place };
      const payload = runPayload(run);
      batch = Promise.all([
        batch,
        store.append(payload, ...(clean.scores.length > 0 ? [scoresPayload(run.id, clean.scores)] : [])),
      ]);
      batch.catch(() => undefined); // It is awaited below; until then a failure must not count as unhandled.
      bytes += payload.body.length;
      if (bytes < BATCH_BYTES) continue;
      await batch;
      bytes = 0;
    }
  }
  await batch;
}

/** Gives each run a case and trial of its own, keeping the file's wherever they are free. */
class Places {
  private readonly cases = new Map<string, { category: string | null; trials: Set<number>; free: number }>();

  take(
    { case: given, category, trial }: Pick<Run, 'case' | 'category' | 'trial'>,
    fallback: string,
  ): { case: string; trial: number } {
    let id = (given ?? fallback).toWellFormed();
    const owner = this.cases.get(id)?.category;
    // Task 0 of one domain is not a second trial of task 0 of another.
    if (owner !== undefined && owner !== category && category !== null) id = `${category}/${id}`;
    const taken = this.cases.get(id) ?? { category, trials: new Set<number>(), free: 0 };
    this.cases.set(id, taken);
    while (taken.trials.has(taken.free)) taken.free++;
    const index = trial === null || taken.trials.has(trial) ? taken.free : trial;
    taken.trials.add(index);
    return { case: id, trial: index };
  }
}
