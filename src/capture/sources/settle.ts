import { messageOf } from '../../core/errors.ts';
import { canonical } from '../../core/json.ts';
import type { Row, Step } from '../../core/run.ts';
import { ambient, outside } from '../context.ts';
import type { Recorder } from '../recorder.ts';
import { summarise } from './query.ts';
import { subjectsOf } from './subjects.ts';
import type { QueryRequest } from './types.ts';

const MAX_READS = 200;
const MAX_FAILURES = 3;

/** How the gap begins that a run has when some of its reads could not be repeated. */
export function unsettled(source: string): string {
  return `Drift may not recognise this run's own writes to ${source}`;
}

/** The run's own successful writes that can have made this read differ from what the real source now holds. */
export function ownWrites(steps: readonly Step[], read: Step): Step[] {
  const { query } = read;
  if (query?.access !== 'read') return [];
  return steps.filter(({ id, error, query: write }) => {
    if (write?.access !== 'write' || write.source !== query.source || error !== undefined || write.changes === 0)
      return false;
    // In an isolated source it is the other way round: the read saw earlier writes that the real source never had.
    return query.isolated ? id < read.id : id > read.id && write.tables.some((table) => query.tables.includes(table));
  });
}

/**
 * Repeats, read-only, the reads that the run's own writes touched. With the state in which the run left the data,
 * drift can tell those writes from what others did later.
 */
export async function settleReads(recorder: Recorder, sources = ambient.sources): Promise<void> {
  const writes = recorder.steps.filter(({ query }) => query?.access === 'write');
  const { hasAlteredData } = recorder;
  if ((writes.length === 0 && !hasAlteredData) || recorder.options.handler) return;
  const answers = new Map<string, Row[]>();
  let failures = 0;
  for (const step of recorder.steps) {
    const { query } = step;
    const source = query && sources.get(query.source);
    if (!query?.result || !source || query.tables.length === 0) continue;
    if (ownWrites(writes, step).length === 0 && !(hasAlteredData && query.access === 'read')) continue;
    const key = canonical([query.source, step.input ?? null]);
    try {
      if (!answers.has(key) && answers.size >= MAX_READS) throw new Error(`there are more than ${MAX_READS} of them`);
      const rows = answers.get(key) ?? (await outside(() => source.read(step.input as QueryRequest)));
      answers.set(key, rows);
      recorder.about(subjectsOf(source, step.input as QueryRequest, rows));
      const settled = summarise(rows, query);
      if (settled.fingerprint !== query.result.fingerprint) query.settled = settled;
    } catch (error) {
      recorder.gap(`${unsettled(query.source)}: repeating its reads failed, as ${messageOf(error)}.`);
      // One read may fail by itself, as on a table that only the trial had. Many mean that the server is away.
      if (++failures === MAX_FAILURES) return;
    }
  }
}
