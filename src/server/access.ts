import type { MiddlewareHandler } from 'hono';
import { quote } from '../core/text.ts';
import { Refusal } from '../ingest/http-body.ts';
import type { Caller, Env, Role } from './context.ts';
import type { Tokens } from './tokens.ts';

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/**
 * Keeps web pages out. One can point a name of its own at 127.0.0.1, which the Host header gives away, or post from
 * its own origin. `hosts` is undefined where any name may be used, as every request then needs a token.
 */
export function sameSiteOnly(hosts: readonly string[] | undefined): MiddlewareHandler<Env> {
  return async ({ req }, next) => {
    const host = URL.parse(`http://${req.header('host') ?? ''}`);
    if (!host || (hosts && !isLoopback(host.hostname) && !hosts.includes(host.hostname)))
      throw new Refusal(403, `This server does not answer to ${quote(host?.hostname ?? '')}. See --allow-host.`);
    const sent = req.header('origin');
    const origin = sent === undefined ? undefined : URL.parse(sent);
    const isOwn = origin === undefined || origin?.host === host.host || hosts?.includes(origin?.hostname ?? '');
    // A link from another site may open a page, and nothing more.
    const isEmbedded = /^(cross|same)-site$/.test(req.header('sec-fetch-site') ?? '');
    if (!isOwn || (isEmbedded && req.header('sec-fetch-dest') !== 'document'))
      throw new Refusal(403, 'Requests from the pages of another site are refused.');
    await next();
  };
}

/** Names the caller. A request without a valid token has none, and may use only the routes that ask for no role. */
export function identify(access: Tokens | Caller): MiddlewareHandler<Env> {
  return async (c, next) => {
    // A client of the proxy may be able to change nothing but its base URL.
    const inPath = /^\/token\/([^/]+)/.exec(c.req.path)?.[1];
    const token = c.req.header('x-inquest-token') ?? inPath ?? tokenIn(c.req.header('authorization'));
    c.set('caller', 'holderOf' in access ? access.holderOf(token) : access);
    await next();
  };
}

/** Langfuse's clients can only send a user name and password, so a token may be that password. */
function tokenIn(authorization = ''): string | undefined {
  const [, scheme = '', credential = ''] = /^(\w+) +(\S+)$/.exec(authorization.trim()) ?? [];
  if (/^bearer$/i.test(scheme)) return credential;
  return /^basic$/i.test(scheme)
    ? Buffer.from(credential, 'base64')
        .toString()
        .replace(/^[^:]*:/, '')
    : undefined;
}

/** The part of a route's definition that demands one of these roles, and says so in the OpenAPI document. */
export function needs(...roles: Role[]): { middleware: MiddlewareHandler<Env>; security: { token: Role[] }[] } {
  const middleware: MiddlewareHandler<Env> = async (c, next) => {
    const caller = c.get('caller');
    if (!caller) throw new Refusal(401, 'This server needs a token. Send it as "Authorization: Bearer TOKEN".');
    if (!roles.some((role) => caller.roles.includes(role)))
      throw new Refusal(403, `This token does not have the role ${roles.join(' or ')}.`);
    await next();
  };
  return { middleware, security: roles.map((role) => ({ token: [role] })) };
}

/** Each token has its own allowance, and requests without one share another, so they can starve nobody. */
export function rateLimit(perSecond: number): MiddlewareHandler<Env> {
  const counts = new Map<Caller | undefined, number>();
  let since = performance.now();
  return async (c, next) => {
    if (performance.now() - since >= 1000) {
      counts.clear();
      since = performance.now();
    }
    const caller = c.get('caller');
    const count = (counts.get(caller) ?? 0) + 1;
    counts.set(caller, count);
    if (count > perSecond) throw new Refusal(429, `More than ${perSecond} requests came in one second.`, 1);
    await next();
  };
}

/** The name under which a request's decision or mark is sealed. */
export function actorOf(caller: Caller | undefined): string {
  if (caller?.name === undefined)
    throw new Refusal(403, 'Nothing says who you are. Serve with --tokens or INQUEST_ACTOR.');
  return caller.name;
}
