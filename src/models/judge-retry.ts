import { isHopeless, limitIn } from '../capture/wire/refusal.ts';
import { messageOf } from '../core/errors.ts';
import { askedWait } from '../core/retry-after.ts';
import type { JudgeRequest } from './judge-call.ts';

const MAX_RETRIES = 2;
const LONGEST_WAIT_MS = 20_000;
const FIRST_WAIT_MS = 500;

/** The fields of the AI SDK's APICallError that matter here. */
interface ProviderError {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
}

export function isBadRequest(error: unknown): boolean {
  const { statusCode } = Object(error) as ProviderError;
  return statusCode === 400 || statusCode === 422;
}

/**
 * The request without what a bad request's message objects to, or undefined if nothing is left to take out. The SDK
 * knows what reasoning models refuse only by their names, which a deployment or a gateway hides.
 */
export function withoutRefused<T extends JudgeRequest>(request: T, message: string): T | undefined {
  if (
    !request.completionTokens &&
    /max_completion_tokens/.test(message) &&
    /\bmax_tokens\b.*not supported/.test(message)
  )
    return { ...request, completionTokens: true };
  if (request.temperature !== null && /\btemperature\b/.test(message)) return { ...request, temperature: null };
  // Servers word their refusal of a schema in too many ways to tell it from that of any other bad request.
  return request.schema === null ? undefined : { ...request, schema: null };
}

/** Milliseconds to wait before sending a failed request again, or undefined to give up. */
export function retryWait(error: unknown, retriesSoFar: number, now = Date.now()): number | undefined {
  const { isRetryable, statusCode = 0, responseHeaders = {}, responseBody = '' } = Object(error) as ProviderError;
  const refusal = { status: statusCode, headers: responseHeaders, body: responseBody, message: messageOf(error) };
  const limit = limitIn(refusal, now);
  if (!isRetryable || limit?.spent || isHopeless(refusal) || retriesSoFar >= MAX_RETRIES) return undefined;
  const wait = limit?.waitMs ?? askedWait(responseHeaders, now) ?? FIRST_WAIT_MS * 2 ** retriesSoFar;
  // Coming back sooner than the provider asked would only be refused again.
  return wait > LONGEST_WAIT_MS ? undefined : wait;
}
