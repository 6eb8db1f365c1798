import { z } from 'zod';
import { isObject } from '../../core/json.ts';
import { tryParseExact } from '../exact-json.ts';
import { identifier, timeOf } from '../fields.ts';

const text = z.string().nullish();
const anything = z.unknown().optional();
const time = z.custom<string>((value) => timeOf(value) !== null, 'a time such as 2026-01-06T10:00:00Z');

/** Exports to blob storage write `trace_id` where the API and the UI write `traceId`. */
function record<Shape extends z.ZodRawShape>(shape: Shape) {
  const camel = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return z.preprocess(
    (value) => (isObject(value) ? Object.fromEntries(Object.entries(value).map(([k, v]) => [camel(k), v])) : value),
    z.object(shape),
  );
}

/** What Langfuse 3 keeps on a trace, and Langfuse 4 on each of its observations. */
const SHARED = {
  name: text,
  input: anything,
  output: anything,
  metadata: anything,
  userId: identifier.nullish(),
  sessionId: identifier.nullish(),
  release: text,
  version: text,
  environment: text,
  tags: z.array(z.string()).nullish(),
};

export const observation = record({
  id: identifier,
  traceId: identifier.nullish(),
  parentObservationId: identifier.nullish(),
  isRootObservation: z.boolean().nullish(),
  type: z.string(),
  startTime: time,
  endTime: time.nullish(),
  completionStartTime: time.nullish(),
  ...SHARED,
  traceName: text,
  level: text,
  statusMessage: text,
  model: text,
  providedModelName: text,
  modelParameters: anything,
  usageDetails: anything,
  costDetails: anything,
  // As Langfuse 2 wrote them.
  usage: anything,
  calculatedTotalCost: anything,
});

export const score = record({
  id: identifier.nullish(),
  name: z.string().min(1, 'a name'),
  value: z.union([z.number(), z.string(), z.boolean()], 'a number, text, or true or false').nullish(),
  stringValue: text,
  dataType: text,
  comment: text,
  metadata: anything,
  timestamp: time.nullish(),
  traceId: identifier.nullish(),
  observationId: identifier.nullish(),
  subject: z.object({ kind: z.string(), id: identifier, traceId: identifier.nullish() }).nullish(),
});

/** A list of traces has the ids of their observations and scores where a single trace has the things themselves. */
function withoutIds<T>(item: z.ZodType<T>) {
  const whole = (list: unknown): unknown =>
    Array.isArray(list) ? list.filter((each) => typeof each !== 'string') : list;
  return z.preprocess(whole, z.array(item).nullish()).optional();
}

export const trace = record({
  id: identifier,
  timestamp: time.nullish(),
  ...SHARED,
  observations: withoutIds(observation),
  scores: withoutIds(score),
});

export type Observation = z.infer<typeof observation>;
export type LangfuseScore = z.infer<typeof score>;
export type Trace = z.infer<typeof trace>;

/** Undefined for a score of a session or of a dataset run. */
export function traceIdOf({ traceId, subject }: LangfuseScore): string | undefined {
  return traceId || (subject?.kind === 'trace' ? subject.id : subject?.traceId) || undefined;
}

/** Langfuse keeps values as JSON text, and a download encodes that text once more. */
export function unwrapped(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*["[{]/.test(value)) return value;
  const parsed = tryParseExact(value);
  return parsed === undefined ? value : unwrapped(parsed);
}

/** As a span gives its times. A `Date` would drop the microseconds, which order steps that start together. */
export function nanoseconds(time: string | null | undefined): string | null {
  const milliseconds = timeOf(time);
  if (milliseconds === null || milliseconds <= 0) return null;
  return `${milliseconds}${(/\.\d{3}(\d{1,6})/.exec(time ?? '')?.[1] ?? '').padEnd(6, '0')}`;
}
