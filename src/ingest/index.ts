import { chat } from './chat.ts';
import type { Dialect, ImportedRun } from './dialect.ts';
import { readDocuments } from './documents.ts';
import { type Entry, problem } from './entry.ts';
import { langfuseExports } from './langfuse/exports.ts';
import { tauBench } from './tau-bench.ts';
import { tau2 } from './tau2.ts';

export type { ImportedRun };

// The first to recognise a file reads it, so the loosest format comes last.
const DIALECTS: Dialect[] = [tauBench, tau2, langfuseExports, chat];

/** Detects the format. Yields runs one at a time; JSON Lines is streamed, never held whole. */
export async function* readRuns(path: string): AsyncGenerator<ImportedRun> {
  const documents = readDocuments(path);
  let empty = true;
  try {
    const first = await documents.next();
    if (!first.done) {
      const dialect = detect(first.value);
      for await (const { run, scores } of dialect.read(prepend(first.value, documents))) {
        empty = false;
        yield { format: dialect.format, run, scores };
      }
    }
  } finally {
    await documents.return(undefined);
  }
  if (empty) throw problem({ file: path }, 'the file holds no conversations. Export it again with at least one.');
}

function detect({ value, place }: Entry): Dialect {
  const dialect = DIALECTS.find((each) => each.recognises(Array.isArray(value) ? value[0] : value));
  if (dialect) return dialect;
  const known = DIALECTS.map((each) => each.description).join('; ');
  throw problem(place, `the format is unknown. Convert it to one that Inquest reads: ${known}; OTLP traces.`);
}

async function* prepend<T>(first: T, rest: AsyncIterable<T>): AsyncGenerator<T> {
  yield first;
  yield* rest;
}
