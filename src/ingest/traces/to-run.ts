import type { Span } from '../../core/span.ts';
import { importedRun, type ScoredRun } from '../dialect.ts';

/** The run that one trace's spans describe. */
export function traceToRun(spans: readonly Span[]): ScoredRun {
  const unique = [...new Map(spans.map((span) => [span.id, span])).values()];
  const steps = unique.map(({ name }, id) => ({
    id,
    parent: null,
    kind: 'span' as const,
    name,
    after: 0,
    start: null,
    end: null,
  }));
  return { run: importedRun({ steps }), scores: [] };
}
