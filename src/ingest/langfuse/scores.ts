import { sha256 } from '../../core/hash.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { OUTCOMES, type Score } from '../../core/score.ts';
import type { Span } from '../../core/span.ts';
import { present } from '../dialect.ts';
import { numberAt, objectOf, textAt } from '../traces/attributes.ts';
import { importedScore } from '../traces/scores.ts';
import { type LangfuseScore, nanoseconds, unwrapped } from './records.ts';

/** The attribute of a span that is there only to carry a score. */
const SCORE = 'langfuse.score';

/** A score as a span of its trace, so that it is stored, waited for and sealed as the trace's own spans are. */
export function scoreSpan(given: LangfuseScore, traceId: string): Span {
  const { id, name, value, stringValue, dataType, comment, metadata, timestamp } = given;
  const observationId = given.observationId ?? (given.subject?.kind === 'observation' ? given.subject.id : null);
  const score = present({ id, name, value, stringValue, dataType, comment, observationId });
  const attributes = { [SCORE]: { ...score, ...present({ metadata: unwrapped(metadata) }) } };
  const time = nanoseconds(timestamp);
  // A score that is sent again under its id replaces itself.
  const spanId = sha256(`score ${id ?? JSON.stringify([attributes, time])}`).slice(0, 16);
  // With no parent it would pass for the root, whose coming shows that a trace is over.
  const parentId = observationId ?? traceId.slice(0, 16);
  return { traceId, id: spanId, parentId, name, start: time, end: time, attributes, resource: {}, scope: '' };
}

export function isScoreSpan({ attributes }: Span): boolean {
  return attributes[SCORE] !== undefined;
}

/** The scores that a trace's spans carry, oldest first. */
export function carriedScores(spans: readonly Span[]): Score[] {
  return [...new Map(spans.filter(isScoreSpan).map((span) => [span.id, span])).values()]
    .sort((a, b) => Number(a.start) - Number(b.start) || (a.id < b.id ? -1 : 1))
    .map(({ attributes }) => readScore(attributes[SCORE]));
}

function readScore(given: Json | undefined): Score {
  const fields = objectOf(given);
  const { value, dataType } = fields;
  const name = textAt(fields, 'name') ?? 'score';
  const explanation = textAt(fields, 'comment');
  const own = ownScore(objectOf(objectOf(fields.metadata).inquest), name, explanation);
  if (own) return own;
  if (dataType === 'BOOLEAN' || typeof value === 'boolean')
    return importedScore({ name, explanation, label: Boolean(Number(value)), value: Number(Boolean(Number(value))) });
  // The number beside a category is only its place in a list.
  const label = typeof value === 'string' ? value : textAt(fields, 'stringValue');
  // Free text is no verdict, and a correction holds what the agent should have said.
  if (dataType === 'TEXT' || dataType === 'CORRECTION')
    return importedScore({ name, explanation, label: label && JSON.stringify(label) });
  return importedScore({
    name,
    explanation,
    label,
    value: label === undefined ? numberAt(fields, 'value') : undefined,
  });
}

/** A score that `inquest send` made, which states its outcome. */
export function ownScore(fields: JsonObject, check: string, reason = ''): Score | undefined {
  const outcome = OUTCOMES.find((each) => each === fields.outcome);
  const value = numberAt(fields, 'value');
  return outcome && { check, outcome, reason, ...(value !== undefined && { value }) };
}
