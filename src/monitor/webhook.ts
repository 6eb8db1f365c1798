import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { outside } from '../capture/context.ts';
import { badInput, codeOf } from '../core/errors.ts';
import { newId } from '../core/hash.ts';
import { askedWait } from '../core/retry-after.ts';
import { Secrets } from '../core/secrets.ts';

/** Where to post. Whoever knows the URL can post there too, so it is a function that no log or JSON can print. */
export interface WebhookTarget {
  request(id: string, body: string): { url: string; headers: Record<string, string> };
  signed: boolean;
}

/** `text` is plain, for people. `id` lets a receiver drop a repeat. Other fields are sent as they are. */
export type WebhookBody = { text: string; id?: string; [field: string]: unknown };

/** A reason never holds the URL. A failure is `lasting` where sending the same again would not help. */
export type Delivery = { delivered: true } | { delivered: false; reason: string; lasting: boolean; waitMs?: number };

export interface Patience {
  retries?: number;
  firstWaitMs?: number;
  timeoutMs?: number;
  /** Ends the waiting between attempts. An attempt under way goes on. */
  signal?: AbortSignal;
}

const LONGEST_WAIT_MS = 60_000;
const SHORTEST_KEY_BYTES = 24;

/** From `--webhook`, else `INQUEST_WEBHOOK_URL`; undefined with neither. */
export function webhookTarget(flag?: string, environment: NodeJS.ProcessEnv = process.env): WebhookTarget | undefined {
  const given = flag ?? (environment.INQUEST_WEBHOOK_URL || undefined);
  if (given === undefined) return undefined;
  const place = flag === undefined ? 'INQUEST_WEBHOOK_URL' : '--webhook';
  const url = URL.parse(given.trim());
  if (!url || !/^https?:$/.test(url.protocol))
    throw badInput(`${place} must be a URL that starts with https:// or http://.`);
  if (url.username || url.password)
    throw badInput(`${place} must not hold a user name or password. Set INQUEST_WEBHOOK_SECRET to sign requests.`);
  const key = keyIn(environment.INQUEST_WEBHOOK_SECRET?.trim());
  return {
    signed: key !== undefined,
    request(id, body) {
      const time = String(Math.floor(Date.now() / 1000));
      const signature = key && createHmac('sha256', key).update(`${id}.${time}.${body}`).digest('base64');
      const headers = { 'content-type': 'application/json', 'webhook-id': id, 'webhook-timestamp': time };
      return { url: url.href, headers: signature ? { ...headers, 'webhook-signature': `v1,${signature}` } : headers };
    },
  };
}

/** The Standard Webhooks libraries decode a secret as base64, so any other text would verify nowhere. */
function keyIn(secret: string | undefined): Buffer | undefined {
  if (!secret) return undefined;
  const key = Buffer.from(/^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/.exec(secret)?.[1] ?? '', 'base64');
  if (key.length >= SHORTEST_KEY_BYTES) return key;
  throw badInput(
    `INQUEST_WEBHOOK_SECRET must be at least ${SHORTEST_KEY_BYTES} bytes in base64. ` +
      'Make one with: echo "whsec_$(openssl rand -base64 32)"',
  );
}

/** Posts JSON that Slack accepts. It never throws for a receiver that is down: the result says so. */
export async function sendWebhook(
  target: WebhookTarget,
  body: WebhookBody,
  patience: Patience = {},
): Promise<Delivery> {
  const { retries = 3, firstWaitMs = 1000, timeoutMs = 10_000, signal } = patience;
  const clean = Secrets.fromEnvironment().redact(body);
  const json = JSON.stringify({ ...clean, text: slackText(clean.text) });
  // A full stop separates the parts that are signed.
  const id = body.id?.replace(/[^\w-]/g, '_') ?? newId();
  for (let tried = 0; ; tried++) {
    const result = await outside(() => post(target, id, json, timeoutMs));
    if (result.delivered || result.lasting || tried >= retries) return result;
    const wait = result.waitMs ?? firstWaitMs * 2 ** tried;
    // Coming back sooner than was asked would only be refused again.
    if (wait > LONGEST_WAIT_MS || !(await sleep(wait, true, { signal }).catch(() => false))) return result;
  }
}

/** Otherwise a name such as `<!channel>` would call everyone, or become a link. */
function slackText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

async function post(target: WebhookTarget, id: string, body: string, timeoutMs: number): Promise<Delivery> {
  const { url, headers } = target.request(id, body);
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    await response.body?.cancel().catch(() => {});
    return response.ok ? { delivered: true } : refused(response);
  } catch (error) {
    // The error's own message may name the address.
    const code = codeOf(Object(error).cause) || 'no connection';
    const reason = signal.aborted ? `it did not answer in ${timeoutMs} ms` : `it could not be reached (${code})`;
    return { delivered: false, reason, lasting: false };
  }
}

function refused({ status, headers }: Response): Delivery {
  const reason = `it answered ${status}${status < 400 ? ', and redirects are not followed' : ''}`;
  const waitMs = askedWait(headers);
  const lasting = status < 500 && status !== 408 && status !== 429;
  return { delivered: false, reason, lasting, ...(waitMs !== undefined && { waitMs }) };
}
