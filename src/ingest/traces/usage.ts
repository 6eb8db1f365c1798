import type { Json } from '../../core/json.ts';
import type { Usage } from '../../core/run.ts';

export interface TokenCounts {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
  total?: number;
}

/**
 * Undefined unless both input and output were counted. The conventions put cached tokens inside the input and reasoning
 * inside the output, but some senders pass on a provider's figures, which may not. `cacheBeside` says so for a source
 * that is known to; otherwise only figures that cannot be read by the conventions are read the other way.
 */
export function usageFrom(counts: TokenCounts, raw: Json, cacheBeside = false): Usage | undefined {
  const [input, output, cacheRead, cacheWrite, reasoning, total] = [
    counts.input,
    counts.output,
    counts.cacheRead,
    counts.cacheWrite,
    counts.reasoning,
    counts.total,
  ].map((count) => (count !== undefined && Number.isSafeInteger(count) && count >= 0 ? count : undefined));
  if (input === undefined || output === undefined) return undefined;
  const cached = (cacheRead ?? 0) + (cacheWrite ?? 0);
  const thought = reasoning ?? 0;
  const uncounted = total === undefined ? 0 : total - input - output;
  const isCacheBeside = cacheBeside || cached > input || uncounted === cached || uncounted === cached + thought;
  const isReasoningBeside = thought > output || uncounted === thought || uncounted === cached + thought;
  return {
    freshInput: isCacheBeside ? input : input - cached,
    cacheRead: cacheRead ?? null,
    cacheWrite: cacheWrite ?? null,
    output: isReasoningBeside ? output + thought : output,
    reasoning: reasoning ?? null,
    raw,
  };
}
