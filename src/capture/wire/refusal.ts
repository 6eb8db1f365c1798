import { askedWait } from '../../core/retry-after.ts';

/** A provider's error, whether it came as a status or inside an accepted stream. */
export interface Refusal {
  status: number;
  headers: Record<string, string>;
  body: string;
  message: string;
}

/** `waitMs` is absent where the provider named no time. */
export type Limit = { spent: true } | { spent: false; waitMs?: number };

// A body may hold the prompt or half a reply, so only these fields of it count. Inside text their quotes are escaped.
const CODE = /"(?:code|error_code|status|quotaId|type)": ?"([\w.-]{1,100})"/g;
const NO_MONEY =
  /insufficient_quota|billing_(error|hard_limit)|(spend|usage)_limit_(exceeded|reached)|credit.balance.(is too low|exhausted)|reached your specified (workspace )?API usage limits/i;
// A per-minute "quota", as Gemini calls it, is not spent.
const DAILY = /per[ _-]?day|daily (quota|limit)|\b[RT]PD\b/i;
const THROTTLED = /rate_limit|RESOURCE_EXHAUSTED|throttlingException/;
const OVERLOADED = /overloaded|\bUNAVAILABLE\b|serviceUnavailableException/;
const NAMED_WAIT = /(?:try again|retry) (?:in|after) (?:(\d+)m(?!s))?([\d.]+) ?(ms|s)/i;

/** Undefined unless the error is about a rate, a quota or the provider's load. */
export function limitIn({ status, headers, body, message }: Refusal, now?: number): Limit | undefined {
  const said = [message, ...Array.from(body.matchAll(CODE), ([, code]) => code)].join(' ');
  const inStream = status < 400;
  const throttled = status === 429 || (inStream && THROTTLED.test(said));
  if (status === 402 || NO_MONEY.test(said) || (throttled && DAILY.test(said))) return { spent: true };
  if (!throttled && status !== 503 && status !== 529 && !(inStream && OVERLOADED.test(said))) return undefined;
  return { spent: false, waitMs: askedWait(headers, now) ?? waitInWords(message, body) };
}

/** OpenAI answers 429 to one request that is larger than a whole minute's allowance, and no wait helps it. */
export function isHopeless({ headers, message }: Refusal): boolean {
  return headers['x-should-retry'] === 'false' || /\bRequest too large for /.test(message);
}

/** Gemini sends no header but a `RetryInfo`, and an error in a stream has only its message. */
function waitInWords(message: string, body: string): number | undefined {
  const [, minutes = 0, amount, unit] = NAMED_WAIT.exec(message) ?? [];
  const named = Number(minutes) * 60_000 + Number(amount) * (unit === 'ms' ? 1 : 1000);
  const delay = Number(/"retryDelay": ?"([\d.]+)s"/.exec(body)?.[1]) * 1000;
  // The message has the fraction of a second that `retryDelay` drops.
  return [named, delay].map(Math.round).find(Number.isFinite);
}
