import { isInquestError, messageOf } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { revisionId, type Span } from '../core/span.ts';
import type { Group } from '../store/backend.ts';
import { runPayload, scoresPayload, spansPayload } from '../store/payloads.ts';
import type { SealedTrace } from '../store/traces.ts';
import { importedRun, type ScoredRun } from './dialect.ts';
import { traceToRun } from './traces/to-run.ts';

/** A revision holds the whole trace again, so one that never ends must at some point go on in a run of its own. */
const MAX_REVISIONS = 20;
const MAX_REVISED_SPANS = 20_000;

/** What seals a trace's next revision. It is empty where the spans add nothing, or their trace was erased. */
export function nextRevision(id: string, earlier: SealedTrace, delivered: readonly Span[], secrets: Secrets): Group {
  if (earlier.erased) return [];
  const known = new Map(earlier.spans.map((span) => [span.id, span]));
  const fresh = delivered.filter((span) => {
    const namesake = known.get(span.id);
    known.set(span.id, span);
    return !namesake || JSON.stringify(namesake) !== JSON.stringify(span);
  });
  if (fresh.length === 0) return [];

  const revises = earlier.parts > 0 && earlier.parts < MAX_REVISIONS && earlier.spans.length < MAX_REVISED_SPANS;
  const spans = revises || earlier.revision === 0 ? known : new Map(fresh.map((span) => [span.id, span]));
  const previous = earlier.revision > 0 ? revisionId(id, earlier.revision) : undefined;
  const replaces = revises ? previous : undefined;
  const { run: read, scores } = secrets.redact(readSafely([...spans.values()]));
  const run: Run = {
    name: 'trace',
    ...read,
    ...{ id: revisionId(id, earlier.revision + 1), experiment: null, case: null, trial: null },
    trace: { id, revision: earlier.revision + 1, replaces },
  };
  if (earlier.revision > earlier.parts || (previous && !revises)) {
    const gaps = [...(run.captured.gaps ?? []), "The trace's earlier spans are in another run."];
    run.captured = { ...run.captured, gaps, pathIsWhole: undefined };
  }
  return [
    spansPayload({ run: run.id, trace: id, replaces, spans: fresh }),
    runPayload(run),
    ...(scores.length > 0 ? [scoresPayload(run.id, scores)] : []),
  ];
}

/** The spans were acknowledged. If they cannot be read they are still sealed, and hold up no other trace. */
function readSafely(spans: Span[]): ScoredRun {
  try {
    return traceToRun(spans);
  } catch (error) {
    const gap = `Its spans are sealed, and could not be read${isInquestError(error) ? '' : ', which is a fault in Inquest'}: ${messageOf(error)}`;
    return {
      run: importedRun({
        captured: { tools: false, models: false, data: false, gaps: [gap], lost: ['messages', 'output'] },
      }),
      scores: [],
    };
  }
}
