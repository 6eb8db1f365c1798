import type { RecordedResponse } from '../capture/http/response.ts';
import { isHopeless, limitIn } from '../capture/wire/refusal.ts';
import type { Run } from '../core/run.ts';

const MAX_WAIT_MS = 60_000;

export type RateLimit = { spent: true; message: string } | { spent: false; waitMs: number };

/** What the provider said, if the agent gave up straight after a refusal for its rate, its quota or its load. */
export function rateLimitOf(run: Run, attempt: number): RateLimit | undefined {
  const last = run.ending.by === 'error' ? run.steps.findLast(({ model }) => model) : undefined;
  const response = last?.output as RecordedResponse | undefined;
  const { code, message = '' } = last?.model?.failure ?? {};
  if (!response || last?.injected || (code !== 'rejected' && code !== 'provider-error')) return undefined;
  const refusal = { ...response, body: String(response.body), message };
  const limit = limitIn(refusal);
  if (limit?.spent) return { spent: true, message };
  if (!limit || isHopeless(refusal)) return undefined;
  return { spent: false, waitMs: Math.min(MAX_WAIT_MS, limit.waitMs ?? 1000 * 2 ** attempt) };
}
