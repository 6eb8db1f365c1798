import { isInquestError, messageOf } from '../core/errors.ts';
import { isAgentWork, type Run } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { revisionId, type Span } from '../core/span.ts';
import type { Group } from '../store/backend.ts';
import { runPayload, scoresPayload, spansPayload } from '../store/payloads.ts';
import type { SealedTrace } from '../store/traces.ts';
import { importedRun, type ScoredRun } from './dialect.ts';
import { isScoreSpan } from './langfuse/scores.ts';
import { traceToRun } from './traces/to-run.ts';
import { isLaterCopy } from './traces/tree.ts';

/** A revision holds the whole trace again, so one that never ends must at some point go on in a run of its own. */
const MAX_REVISIONS = 20;
const MAX_REVISED_SPANS = 20_000;
const MAX_REVISED_LENGTH = 64_000_000;

export interface Revision {
  run: Run;
  /** What seals it. */
  group: Group;
}

/** Undefined where the spans add nothing, or their trace was erased. */
export function nextRevision(
  id: string,
  earlier: SealedTrace,
  delivered: readonly Span[],
  secrets: Secrets,
): Revision | undefined {
  if (earlier.erased) return undefined;
  const known = new Map(earlier.spans.map((span) => [span.id, span]));
  const fresh = delivered.filter((span) => {
    const namesake = known.get(span.id);
    return (!namesake || supersedes(span, namesake)) && known.set(span.id, span);
  });
  if (fresh.length === 0) return undefined;

  const revises =
    earlier.parts > 0 &&
    earlier.parts < MAX_REVISIONS &&
    earlier.spans.length < MAX_REVISED_SPANS &&
    earlier.length < MAX_REVISED_LENGTH;
  const spans = revises || earlier.revision === 0 ? known : new Map(fresh.map((span) => [span.id, span]));
  const previous = earlier.revision > 0 ? revisionId(id, earlier.revision) : undefined;
  const replaces = revises ? previous : undefined;
  const { run: read, scores } = secrets.redact(readSafely([...spans.values()]));
  const run: Run = {
    name: 'trace',
    ...read,
    ...{ id: revisionId(id, earlier.revision + 1), experiment: null, case: null, trial: null },
    trace: { id, revision: earlier.revision + 1, replaces, ...(isUnderWay(read) && { underWay: true }) },
  };
  if (earlier.revision > earlier.parts || (previous && !revises)) {
    const gaps = [...(run.captured.gaps ?? []), "The trace's earlier spans are in another run."];
    run.captured = { ...run.captured, gaps, pathIsWhole: undefined };
  }
  const group = [
    spansPayload({ run: run.id, trace: id, replaces, spans: fresh }),
    runPayload(run),
    ...(scores.length > 0 ? [scoresPayload(run.id, scores)] : []),
  ];
  return { run, group };
}

/** Its root span has not come, and it is plainly not over: it has only scores, or the agent has yet to answer. */
function isUnderWay({ ending, steps, captured }: ScoredRun['run']): boolean {
  if (ending.by !== 'unknown') return false;
  if (steps.length === 0) return captured.gaps === undefined;
  const last = steps.findLast(isAgentWork);
  const reply = last?.model?.choices[0];
  return last !== undefined && (!reply?.text || reply.toolCalls.length > 0);
}

/** A retried request may bring a span's copy from before it ended. A score is changed by sending it again. */
function supersedes(span: Span, namesake: Span): boolean {
  if (isScoreSpan(span)) return JSON.stringify(span.attributes) !== JSON.stringify(namesake.attributes);
  return isLaterCopy(span, namesake);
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
