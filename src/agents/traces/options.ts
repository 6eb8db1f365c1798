import { isObject } from '../../core/json.ts';
import { fields, must, type Rule, whole } from '../../core/rules.ts';

export interface TraceOptions {
  /** Receive OTLP over HTTP on this port of 127.0.0.1. Default: through an `inquest serve` on the same store. */
  port?: number;
  /** The longest wait for a turn's spans. Default 10,000. */
  waitMs?: number;
}

export interface Traced {
  /** The spans that the agent emits under our `traceparent` become steps of the run. */
  traces?: boolean | TraceOptions;
}

export const traces: Rule = (value, path) => {
  if (isObject(value)) fields({ port: whole(1, 65_535), waitMs: whole(1, 600_000) })(value, path);
  else must((given) => typeof given === 'boolean', 'true, or options such as { port: 4318 }')(value, path);
};

export function traceOptions({ traces: given }: Traced): TraceOptions | undefined {
  return given === true ? {} : given || undefined;
}
