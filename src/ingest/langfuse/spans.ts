import { isObject, type JsonObject, mapValues } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';
import { present, type ScoredRun } from '../dialect.ts';
import { objectOf, textAt, under } from '../traces/attributes.ts';
import { traceToRun } from '../traces/to-run.ts';
import { nanoseconds, type Observation, type Trace, unwrapped } from './records.ts';
import { scoreSpan } from './scores.ts';

/** Where Langfuse keeps what an OpenTelemetry span held. */
const OF_THE_SPAN = /^(attributes|resourceAttributes|scope)(\.|$)/;
/** It turns every attribute into text. */
const SETTING = /^(gen_ai\.request|ai\.settings)\.(?!model)/;
const NUMBER = /^-?\d{1,15}(\.\d+)?$/;

/** Observations are turned back into spans, so a trace reads the same from a file, from the API and from the SDK. */
export function runOfTrace(trace: Trace): ScoredRun {
  const spans = (trace.observations ?? []).map((each) => spanOf(each, trace.id));
  const isBare = spans.length === 0;
  if (isBare)
    spans.push(spanOf({ id: trace.id, type: 'SPAN', name: trace.name, startTime: trace.timestamp ?? '' }, trace.id));
  const ids = new Set(spans.map(({ id }) => id));
  const { own } = metadataOf(trace.metadata);
  const whole = present({
    ...contextOf(trace),
    'langfuse.trace.name': trace.name || null,
    'langfuse.trace.input': unwrapped(trace.input),
    'langfuse.trace.output': unwrapped(trace.output),
    'langfuse.trace.metadata': own,
  });
  for (const span of spans)
    if (span.parentId === null || !ids.has(span.parentId)) Object.assign(span.attributes, whole);

  const { run, scores } = traceToRun([...spans, ...(trace.scores ?? []).map((each) => scoreSpan(each, trace.id))]);
  if (!isBare) return { run, scores };
  const gaps = ['The export holds this trace without its observations.'];
  return { run: { ...run, captured: { tools: false, models: false, data: false, gaps } }, scores };
}

function spanOf(given: Observation, traceId: string): Span {
  const { attributes, resource, scope, own } = metadataOf(given.metadata);
  const total = given.calculatedTotalCost;
  return {
    traceId,
    id: given.id,
    parentId: given.parentObservationId || null,
    name: given.name || given.type.toLowerCase(),
    start: nanoseconds(given.startTime),
    end: nanoseconds(given.endTime ?? (given.type === 'EVENT' ? given.startTime : null)),
    attributes: {
      ...attributes,
      ...present({
        ...contextOf(given),
        'langfuse.trace.name': given.traceName || null,
        'langfuse.internal.is_app_root': given.isRootObservation || null,
        'langfuse.observation.type': given.type.toLowerCase(),
        'langfuse.observation.input': content(given.input),
        'langfuse.observation.output': content(given.output),
        'langfuse.observation.metadata': own,
        'langfuse.observation.level': given.level,
        'langfuse.observation.status_message': given.statusMessage || null,
        'langfuse.observation.completion_start_time': given.completionStartTime,
        'langfuse.observation.model.name': given.model || given.providedModelName || null,
        'langfuse.observation.model.parameters': filled(given.modelParameters),
        'langfuse.observation.usage_details': filled(given.usageDetails) ?? oldUsage(given.usage),
        'langfuse.observation.cost_details': filled(given.costDetails) ?? (total ? { total } : null),
      }),
    },
    resource,
    scope,
  };
}

function contextOf({ userId, sessionId, release, version, environment, tags }: Trace | Observation): object {
  return {
    'user.id': userId || null,
    'session.id': sessionId || null,
    'langfuse.release': release || null,
    'langfuse.version': version || null,
    'langfuse.environment': environment || null,
    'langfuse.trace.tags': tags?.length ? tags : null,
  };
}

/** Langfuse 3 nests what the span held, and Langfuse 4 joins the keys with dots. */
function metadataOf(given: unknown): Pick<Span, 'attributes' | 'resource' | 'scope'> & { own: JsonObject | null } {
  const value = unwrapped(given);
  const all = present(isObject(value) ? value : { metadata: value });
  const part = (name: string): JsonObject => ({
    ...objectOf(unwrapped(all[name]) as JsonObject),
    ...under(all, `${name}.`),
  });
  const own = Object.entries(all).filter(([key]) => !OF_THE_SPAN.test(key));
  return {
    attributes: mapValues(part('attributes'), (item, key) =>
      SETTING.test(key) && typeof item === 'string' && NUMBER.test(item) ? Number(item) : item,
    ),
    resource: part('resourceAttributes'),
    scope: textAt(part('scope'), 'name') ?? '',
    own: own.length > 0 ? Object.fromEntries(own) : null,
  };
}

function content(value: unknown): unknown {
  return value === '' || value === 'null' ? null : unwrapped(value);
}

function filled(given: unknown): unknown {
  const value = unwrapped(given);
  return isObject(value) && Object.keys(value).length > 0 ? value : null;
}

/** Langfuse 2 wrote zeros where it had no count, and could count other things than tokens. */
function oldUsage(usage: unknown): unknown {
  const { input, output, total, unit } = Object(usage);
  return (input || output) && (unit ?? 'TOKENS') === 'TOKENS' ? { input, output, total } : null;
}
